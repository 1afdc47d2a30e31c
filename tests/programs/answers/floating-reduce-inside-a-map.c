/* expect: fast */
/* Inside another pattern a reduce is the original loop, so its sum is the plain build's, however small the map. */
#include <stdio.h>

static double a[6][3000], direct[6], called[6];

static double row_sum(const double *row, int n) {
  double s = 0;
  #pragma amt reduce(+: s)
  for (int j = 0; j < n; j++) s += row[j];
  return s;
}

__attribute__((noinline)) static void sums(int rows, int n) {
  #pragma amt map
  for (int i = 0; i < rows; i++) {
    double s = 0;
    #pragma amt reduce(+: s)
    for (int j = 0; j < n; j++) s += a[i][j];
    direct[i] = s;
  }
  #pragma amt map
  for (int i = 0; i < rows; i++) called[i] = row_sum(a[i], n);
  for (int i = 0; i < rows; i++) printf("%a %a\n", direct[i], called[i]);
}

int main(void) {
  for (int i = 0; i < 6; i++)
    for (int j = 0; j < 3000; j++) a[i][j] = 1.0 / (1 + i + j);
  sums(6, 3000);
  sums(1, 40);
  return 0;
}
