/* A three-dimensional stencil whose neighbours are clamped to the grid.
 * usage: clamped [n] [steps] */
#include "harness.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define AT(k, j, i) (((k) * n + (j)) * n + (i))

static double *smooth(int n, int steps, const double *source, double *u, double *v) {
  for (int t = 0; t < steps; t++) {
    SWEEP
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) {
          int west = i == 0 ? i : i - 1, east = MIN(i + 1, n - 1);
          v[AT(k, j, i)] = 0.4 * u[AT(k, j, i)] + 0.01 * source[AT(k, j, i)] +
                           0.1 * (u[AT(k, j, west)] + u[AT(k, j, east)] + u[AT(k, MAX(j - 1, 0), i)] +
                                  u[AT(k, MIN(j + 1, n - 1), i)] + u[AT(MAX(k - 1, 0), j, i)] +
                                  u[AT(MIN(k + 1, n - 1), j, i)]);
        }
    double *old = u;
    u = v;
    v = old;
  }
  return u;
}

int main(int argc, char **argv) {
  int n = ARGUMENT(1, 220);
  size_t size = (size_t)n * n * n;
  double *source = random_field(size), *u = random_field(size), *v = random_field(size), start = now();
  u = smooth(n, ARGUMENT(2, 30), source, u, v);
  report_time(start);
  printf("%lx\n", hash_of(0, u, size));
  return 0;
}
