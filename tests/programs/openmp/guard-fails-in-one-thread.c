/* expect: fallback */
/* cflags: -fopenmp */
/* The arrays overlap within the first thread's share, and that thread alone runs the original loop. */
#include <stdio.h>

static double cells[4000];

static void shift(int n, double *out, const double *in) {
#pragma omp for
#pragma amt map
  for (int i = 0; i < n; i++) out[i] = in[i < 100 ? i : i + 2000] + 1;
}

int main(void) {
  for (int i = 0; i < 4000; i++) cells[i] = i % 9;
#pragma omp parallel num_threads(2)
  shift(1000, cells + 1, cells);
  for (int i = 0; i < 1002; i += 50) printf("%g\n", cells[i]);
  return 0;
}
