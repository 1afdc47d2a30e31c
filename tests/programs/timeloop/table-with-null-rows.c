/* expect: fast */
/* A plain pointer to one row must be matched with that row, although the table has gaps. */
#include <stdio.h>

static double a[64], b[64];

static void fill(void) {
  for (int i = 0; i < 64; i++) a[i] = i % 7;
}

static void show(void) {
  double sum = 0;
  for (int i = 0; i < 64; i++) sum = 0.9 * sum + a[i] + 3 * b[i];
  printf("%a\n", sum);
}

static double storage[20][64];

static void run(double **rows, int n) {
  for (int t = 0; t < 3; t++) {
    double *last = rows[2 * n - 2];
    #pragma amt map
    for (int j = 0; j < n; j++)
      for (int i = 0; i < 64; i++) rows[2 * j][i] = 0.5 * rows[2 * j][i] + j;
    #pragma amt map
    for (int i = 0; i < 64; i++) a[i] += last[63 - i];
  }
}

int main(void) {
  double *rows[40] = {0};
  for (int j = 0; j < 20; j++) rows[2 * j] = storage[j];
  fill();
  run(rows, 20);
  show();
  return 0;
}
