/* Each thread runs the time loop on its own half, and barriers keep it in step with the other. */
/* expect: same */
/* cflags: -fopenmp */
/* explain: a pragma for the compiler */
#include <omp.h>
#include <stdio.h>

enum { N = 1000, STEPS = 200 };
static double level[2][N], flux[2][N];

static void advance(double *own, double *out, const double *other) {
  for (int t = 0; t < STEPS; t++) {
#pragma omp barrier
#pragma amt map
    for (int i = 0; i < N; i++) out[i] = other[i] / 2 + t;
#pragma omp barrier
#pragma amt map
    for (int i = 0; i < N; i++) own[i] = own[i] / 3 + out[i] * i;
  }
}

int main(void) {
#pragma omp parallel num_threads(2)
  {
    int half = omp_get_thread_num();
    advance(level[half], flux[half], level[1 - half]);
  }
  printf("%a %a\n", level[0][1], level[1][2]);
  return 0;
}
