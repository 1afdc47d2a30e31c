/* expect: same */
/* Updates beyond the clause's section send the loop back to the host, and none is lost or made twice. */
#include <stdio.h>
#include <stdlib.h>

static void show(const char *name, const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%s %08x\n", name, hash);
}

static double *field(size_t n) {
  static unsigned seed = 3;
  double *p = malloc(n * sizeof *p);
  while (n--) p[n] = (seed = seed * 1664525u + 1013904223u) / 4294967297.0;
  return p;
}

static int at_run_time(volatile int n) { return n; }

int main(void) {
  int n = at_run_time(900), *counts = calloc(12, sizeof *counts);
  double *a = field(n);
#pragma amt reduce(+: counts[0:8])
  for (int i = 0; i < n; i++) counts[(int)(a[i] * 12)]++;
  show("counts", counts, 12 * sizeof *counts);
  free(a), free(counts);
  return 0;
}
