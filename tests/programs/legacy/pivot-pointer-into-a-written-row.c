/* expect: fallback */
/* The pointer leads to the row next to the one that is left alone. */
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

static double a[30][30];

static void eliminate(int n, int k, double (*m)[30], const double *pivot) {
  #pragma amt map
  for (int i = 0; i < n; i++)
    if (i != k)
      for (int j = 0; j < n; j++) m[i][j] -= 0.5 * pivot[j];
}

int main(void) {
  fill(a, sizeof a);
  eliminate(at_run_time(30), 9, a, a[10]);
  eliminate(at_run_time(30), 9, a, a[8]);
  show("a", a, sizeof a);
  return 0;
}
