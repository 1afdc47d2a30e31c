/* expect: kept */
/* cflags: -fopenmp */
/* mention: all threads may change 'found' */
#include <stdio.h>

static int marks[900], found;

static void mark(void) {
#pragma omp for
#pragma amt map
  for (int i = 0; i < 900; i++)
    if ((marks[i] = i == 3)) found = 1;
}

int main(void) {
#pragma omp parallel
  mark();
  printf("%d\n", found);
  return 0;
}
