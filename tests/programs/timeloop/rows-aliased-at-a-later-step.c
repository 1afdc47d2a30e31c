/* expect: fallback */
/* The guards that passed in the first steps must look again once a row pointer has changed. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 200 };

static double **new_grid(void) {
  double **rows = malloc(N * sizeof *rows);
  static double cells[2][N][N];
  static int used;
  for (int j = 0; j < N; j++) rows[j] = cells[used][j];
  used++;
  return rows;
}

static void relax(int n, int steps, double **a, double **b) {
  for (int t = 0; t < steps; t++) {
    #pragma amt stencil
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++) b[j][i] = 0.25 * (a[j - 1][i] + a[j + 1][i] + a[j][i - 1] + a[j][i + 1]) + j;
    double **old = a;
    a = b;
    b = old;
    if (t == 5) b[n / 2] = a[n / 2];
  }
}

int main(int argc, char **argv) {
  double **a = new_grid(), **b = new_grid(), sum = 0;
  (void)argv;
  relax(N + 1 - argc, 10, a, b);
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++) sum += a[j][i] * (i + 1) + b[j][i];
  printf("%a\n", sum);
  free(a);
  free(b);
  return 0;
}
