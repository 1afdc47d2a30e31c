/* The lower half of a matrix of scalar products, and Gaussian elimination on it.
 * usage: triangle [n] */
#include "harness.h"

static void correlate(int n, double x[n][n], double c[n][n]) {
  UNEVEN_MAP
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double sum = i == j ? n : 0;
      for (int k = 0; k < n; k++) sum += x[i][k] * x[j][k];
      c[i][j] = sum;
    }
}

static void eliminate(int n, double c[n][n]) {
  for (int k = 0; k < n - 1; k++) {
    MAP
    for (int i = k + 1; i < n; i++) {
      double factor = c[i][k] / c[k][k];
      SIMD
      for (int j = k + 1; j < n; j++) c[i][j] -= factor * c[k][j];
    }
  }
}

int main(int argc, char **argv) {
  int n = ARGUMENT(1, 1100);
  double *x = random_field((size_t)n * n), *c = random_field((size_t)n * n), start = now();
  correlate(n, (double(*)[n])x, (double(*)[n])c);
  eliminate(n, (double(*)[n])c);
  report_time(start);
  printf("%lx\n", hash_of(0, c, (size_t)n * n));
  return 0;
}
