/* Memory bandwidth: the triad a = b + s * c on arrays far larger than the caches, in GB/s of reads and writes. */
#include "clock.h"

#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 20000000, ROUNDS = 10 };

int main(void) {
  double *a = malloc(3L * LENGTH * sizeof *a), *b = a + LENGTH, *c = b + LENGTH, best = 1e9;
  if (!a) return 1;
#pragma omp parallel for
  for (int i = 0; i < LENGTH; i++) a[i] = b[i] = c[i] = 1;
  for (int round = 0; round < ROUNDS; round++) {
    double start = now();
#pragma omp parallel for simd
    for (int i = 0; i < LENGTH; i++) a[i] = b[i] + 3 * c[i];
    double seconds = now() - start;
    if (seconds < best) best = seconds;
  }
  printf("%.1f\n", a[1] == 4 ? 3e-9 * LENGTH * sizeof *a / best : 0);
  return 0;
}
