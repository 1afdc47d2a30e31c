/* expect: fast */
/* cflags: -fopenmp */
/* skip: clang */
/* A loop that OpenMP shares out is not a time loop or a level loop. */
#include <stdio.h>

static double a[40][50], b[40][50];
static int calls;

int main(void) {
  int i, j;
  for (i = 0; i < 40; i++)
    for (j = 0; j < 50; j++) a[i][j] = i * 50 + j;
  #pragma omp parallel num_threads(3) private(i, j)
  {
    #pragma amt stencil
    #pragma omp for
    for (i = 1; i < 39; i++)
      for (j = 1; j < 49; j++) b[i][j] = a[i - 1][j] + a[i][j + 1];
    #pragma sir vertical_region
    #pragma omp for collapse(2)
    for (int k = 0; k < 40; k++)
      for (int m = 0; m < 50; m++) a[k][m] += b[k][m];
    #pragma omp atomic
    calls++;
  }
  double sum = 0;
  for (int k = 0; k < 40; k++)
    for (int m = 0; m < 50; m++) sum += a[k][m] * (k + 1);
  printf("%a %d\n", sum, calls);
  return 0;
}
