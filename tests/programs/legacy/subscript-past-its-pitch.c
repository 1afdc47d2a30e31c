/* expect: fallback */
/* Rows longer than the pitch run into each other, so the original loop must run. */
#include <stdio.h>
#include <stdlib.h>

static void show(const char *name, const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%s %08x\n", name, hash);
}

static void *field(size_t n) { /* n new doubles in [0, 1) */
  static unsigned seed = 3;
  double *p = malloc(n * sizeof *p);
  while (n--) p[n] = (seed = seed * 1664525u + 1013904223u) / 4294967297.0;
  return p;
}

static int at_run_time(volatile int n) { return n; }

static void damp(int ny, int nx, int pitch, double *a) {
  #pragma amt map
  for (int j = 0; j < ny; j++)
    for (int i = 0; i < nx; i++) a[i + pitch * j] = 0.5 * a[i + pitch * j] + j;
}

int main(void) {
  double *a = field(38 * 53);
  damp(37, at_run_time(54), at_run_time(53), a);
  damp(37, at_run_time(53), at_run_time(0), a);
  show("a", a, 38 * 53 * sizeof *a);
  free(a);
  return 0;
}
