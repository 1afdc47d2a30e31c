/* expect: kept */
/* cflags: -fopenmp */
/* mention: its own 'row' */
/* mention: its own 'scale' */
/* mention: its own 'shift' */
/* mention: 'collapse' */
/* A private copy of a global is seen only by the text of the construct, not by functions. */
#include <stdio.h>

static double a[40][50];
int row;
double scale = 1, shift = 5;

static double shifted(double x) { return x + shift; }

int main(void) {
  #pragma omp parallel for
  for (row = 0; row < 40; row++) {
    #pragma amt map
    for (int j = 0; j < 50; j++) a[row][j] = row + j;
  }
  #pragma omp parallel for private(scale)
  for (int i = 0; i < 40; i++) {
    scale = i;
    #pragma amt map
    for (int j = 0; j < 50; j++) a[i][j] *= scale;
  }
  #pragma amt map
  #pragma omp parallel for private(shift)
  for (int i = 0; i < 40; i++) {
    shift = i;
    a[i][0] = shifted(shift);
  }
  #pragma omp parallel for collapse(2)
  for (int i = 0; i < 40; i++) {
    #pragma amt map
    for (int j = 0; j < 50; j++) a[i][j] += 1;
  }
  double sum = 0;
  for (int i = 0; i < 40; i++)
    for (int j = 0; j < 50; j++) sum += a[i][j] * (i + 1);
  printf("%a\n", sum);
  return 0;
}
