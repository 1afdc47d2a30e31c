/* expect: fallback */
/* Blocks that overlap take the original loop. */
#include <stdio.h>

static void show(const char *name, const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%s %08x\n", name, hash);
}

static void fill(void *data, size_t bytes) { /* with doubles in [0, 1) */
  static unsigned seed = 7;
  double *p = data;
  for (; bytes; bytes -= sizeof *p) *p++ = (seed = seed * 1664525u + 1013904223u) / 4294967297.0;
}

static int at_run_time(volatile int n) { return n; }

static double a[1000];

int main(void) {
  int stride = at_run_time(20), width = at_run_time(21);
  fill(a, sizeof a);
  #pragma amt map
  for (int first = 0; first < 900; first += stride)
    for (int i = 0; i < width; i++) a[first + i] = 2 * a[first + i] + first;
  show("a", a, sizeof a);
  return 0;
}
