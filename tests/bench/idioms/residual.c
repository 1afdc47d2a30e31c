/* Relaxation on fixed-size flat arrays that stores its residual at each step, and copies back with memcpy.
 * usage: residual [steps] */
#include "harness.h"

#include <string.h>

#define N 2600

static double history[1000];

int main(int argc, char **argv) {
  int steps = ARGUMENT(1, 40) % 1000;
  double *u = random_field(N * N), *v = random_field(N * N), start = now();
  for (int t = 0; t < steps; t++) {
    double change = 0;
#ifdef HAND_OMP
#pragma omp parallel for reduction(max : change)
#else
#pragma amt stencil reduce(max : change)
#endif
    for (int j = 1; j < N - 1; j++)
#ifdef HAND_OMP
#pragma omp simd reduction(max : change)
#endif
      for (int i = 1; i < N - 1; i++) {
        int at = j * N + i;
        v[at] = 0.25 * (u[at - 1] + u[at + 1] + u[at - N] + u[at + N]);
        change = fmax(change, fabs(v[at] - u[at]));
      }
    history[t] = change;
    memcpy(u, v, N * N * sizeof *u);
  }
  report_time(start);
  printf("%lx\n", hash_of(hash_of(0, u, N * N), history, 1000));
  return 0;
}
