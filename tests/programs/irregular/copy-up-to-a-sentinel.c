/* expect: same */
/* The return is the loop's ordinary end, and its bound is far beyond its arrays. */
#include <stdio.h>
#include <stdlib.h>
enum { BOUND = 400000, USED = 100 };
static double few[USED];

static int copy(int bound, double *to, const double *from) {
#pragma amt map
  for (int i = 0; i < bound; i++) {
    if (from[i] < 0) return i;
    to[i] = 2 * from[i];
  }
  return bound;
}

int main(void) {
  double *from = malloc(BOUND * sizeof *from), *to = malloc(USED * sizeof *to), *next = malloc(sizeof *next);
  long copied = 0;
  for (int i = 0; i < BOUND; i++) from[i] = i == USED ? -1 : i;
  *next = 4;
  for (int bound = 1000; bound <= BOUND; bound *= 2) copied += copy(bound, to, from) + copy(bound, few, from);
  printf("%ld %g %g %g\n", copied, to[USED - 1], few[USED - 1], *next);
  free(from), free(to), free(next);
  return 0;
}
