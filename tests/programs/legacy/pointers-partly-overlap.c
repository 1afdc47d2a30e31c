/* expect: fallback */
/* Pointers that overlap with a shift, either way or by one element, take the original loop. */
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

static void shift(int n, const double *in, double *out) {
  #pragma amt map
  for (int i = 0; i < n; i++) out[i] = 0.5 * in[i] + 1e-3 * i + out[i];
}

int main(void) {
  int n = at_run_time(1009);
  double *x = field(2 * n);
  shift(n, x, x + 1);
  shift(n, x + 5, x);
  shift(n, x, x + n - 1);
  show("x", x, 2 * n * sizeof *x);
  free(x);
  return 0;
}
