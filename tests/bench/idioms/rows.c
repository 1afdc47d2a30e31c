/* Diffusion on separately allocated rows, with insulated edges and a copy-back nest.
 * usage: rows [n] [steps] */
#include "harness.h"

static double **random_rows(int n) {
  double **rows = malloc((size_t)n * sizeof *rows);
  for (int j = 0; j < n; j++) rows[j] = random_field((size_t)n);
  return rows;
}

static void diffuse(int n, int steps, double **u, double **fresh) {
  int t = 0;
  while (t++ < steps) {
    SWEEP
    for (int j = 1; j < n - 1; j++)
      SIMD
      for (int i = 1; i < n - 1; i++)
        fresh[j][i] = 0.6 * u[j][i] + 0.1 * (u[j - 1][i] + u[j + 1][i] + u[j][i - 1] + u[j][i + 1]);
    MAP
    for (int j = 1; j < n - 1; j++)
      SIMD
      for (int i = 1; i < n - 1; i++) u[j][i] = fresh[j][i];
    for (int i = 0; i < n; i++) {
      u[0][i] = u[1][i];
      u[n - 1][i] = u[n - 2][i];
    }
  }
}

int main(int argc, char **argv) {
  int n = ARGUMENT(1, 2800);
  double **u = random_rows(n), **fresh = random_rows(n), start = now();
  unsigned long hash = 0;
  diffuse(n, ARGUMENT(2, 50), u, fresh);
  report_time(start);
  for (int j = 0; j < n; j++) hash = hash_of(hash, u[j], (size_t)n);
  printf("%lx\n", hash);
  return 0;
}
