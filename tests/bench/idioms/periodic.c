/* Advection on a torus, with two time levels picked by parity.
 * usage: periodic [n] [steps] */
#include "harness.h"

static void advect(int n, int steps, double q[2][n][n]) {
  for (int t = 0; t < steps; t++) {
    SWEEP
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        q[(t + 1) % 2][j][i] = 0.5 * q[t % 2][j][i] + 0.2 * q[t % 2][j][(i + n - 1) % n] +
                               0.1 * q[t % 2][j][(i + 1) % n] + 0.2 * q[t % 2][(j + n - 1) % n][i];
  }
}

int main(int argc, char **argv) {
  int n = ARGUMENT(1, 2500);
  double *q = random_field(2 * (size_t)n * n), start = now();
  advect(n, ARGUMENT(2, 40), (double(*)[n][n])q);
  report_time(start);
  printf("%lx\n", hash_of(0, q, 2 * (size_t)n * n));
  return 0;
}
