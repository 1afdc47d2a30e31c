/* expect: kept */
/* Each iteration writes these before it reads them, but other calls see what the last one left. */
#include <stdio.h>

static void fill(void *data, size_t bytes) { /* with doubles in [0, 1) */
  static unsigned seed = 7;
  double *p = data;
  for (; bytes; bytes -= sizeof *p) *p++ = (seed = seed * 1664525u + 1013904223u) / 4294967297.0;
}

static double cached(int refreshes, double x) {
  static double cache[2];
  if (refreshes) cache[0] = x, cache[1] = x * x;
  return cache[0] + cache[1];
}

static double *pair(double x) {
  static double both[2];
  both[0] = x, both[1] = -x;
  return both;
}

static double a[400];

int main(void) {
  fill(a, sizeof a);
  const double *latest = pair(0);
  #pragma amt map
  for (int i = 0; i < 400; i++) a[i] = cached(1, a[i]);
  #pragma amt map
  for (int i = 0; i < 400; i++) a[i] += pair(a[i] / 2)[1];
  printf("%a %a\n", cached(0, 0), latest[1]);
  return 0;
}
