/* expect: fast */
/* cflags: -fopenmp */
/* Under `ordered`, each thread sums its own share in order. Each has its own threadprivate variable too. */
#include <math.h>
#include <omp.h>
#include <stdio.h>

static double scale;
#pragma omp threadprivate(scale)
static double out[999];

int main(void) {
  double sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(2)
#pragma amt reduce(+: sum) ordered
  for (int i = 1; i < 5000; i++) sum += sqrt(i) / 7;
#pragma omp parallel num_threads(3)
  scale = omp_get_thread_num() + 1;
#pragma omp parallel for num_threads(3)
#pragma amt map
  for (int i = 0; i < 999; i++) out[i] = scale * i;
  printf("%a %g %g %g\n", sum, out[1], out[500], out[998]);
  return 0;
}
