/* expect: fallback */
/* One offset out of order makes two rows share elements. */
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

static void scale_rows(int n, const int *start, const double *factor, double *value) {
  #pragma amt map
  for (int row = 0; row < n; row++)
    for (int k = start[row]; k < start[row + 1]; k++) value[k] *= factor[row];
}

enum { N = 211 };
static int start[N + 1];
static double value[4 * N], factor[N];

int main(void) {
  fill(value, sizeof value);
  fill(factor, sizeof factor);
  for (int row = 0; row <= N; row++) start[row] = 4 * row;
  start[N - 1] = 1;
  scale_rows(N, start, factor, value);
  show("value", value, sizeof value);
  return 0;
}
