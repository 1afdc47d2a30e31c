/* expect: fast */
/* `amt stencil` above time loops that are not `for` loops. */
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

static double a[40][40], b[40][40];

int main(void) {
  double(*now)[40] = a, (*next)[40] = b, (*spare)[40];
  int steps = at_run_time(5), step = 0;
  fill(a, sizeof a);
  #pragma amt stencil
  do {
    for (int j = 1; j < 39; j++)
      for (int i = 1; i < 39; i++) next[j][i] = (now[j - 1][i] + now[j + 1][i] + now[j][i - 1] + now[j][i + 1]) / 4;
    spare = now, now = next, next = spare;
  } while (++step < steps);
  #pragma amt stencil
  while (steps-- > 0) {
    for (int j = 1; j < 39; j++)
      for (int i = 0; i < 40; i++) b[j][i] = a[j + 1][i] - a[j - 1][i];
    for (int j = 0; j < 40; j++)
      for (int i = 1; i < 39; i++) a[j][i] += 0.1 * (b[j][i + 1] - b[j][i - 1]);
  }
  printf("%d %d\n", step, steps);
  show("a", a, sizeof a);
  show("b", b, sizeof b);
  return 0;
}
