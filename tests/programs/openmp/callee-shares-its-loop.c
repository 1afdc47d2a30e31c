/* expect: kept */
/* cflags: -fopenmp */
/* mention: which has an OpenMP directive */
/* Inlined, the callee's loop would be run whole by every thread. */
#include <stdio.h>

static int counts[40][300];

static void count(int *row) {
#pragma omp for
#pragma amt map
  for (int i = 0; i < 300; i++) row[i]++;
}

int main(void) {
#pragma omp parallel num_threads(3)
  {
#pragma amt map
    for (int j = 0; j < 40; j++) count(counts[j]);
  }
  printf("%d %d\n", counts[0][0], counts[39][299]);
  return 0;
}
