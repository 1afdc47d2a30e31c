/* expect: fast */
/* targets: cuda */
/* Wavefronts in two and three dimensions, with statements at the ends of rows and counters that live on. */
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
  int n = at_run_time(23), m = at_run_time(31), i, j;
  double *a = field(n * m), *b = field(n * m * 7);
#pragma amt dp
  for (i = 1; i < n - 1; i++) {
    a[i * m] += a[(i - 1) * m + 1];
    for (j = 1; j < m - 2; j++)
      a[i * m + j] = (a[(i - 1) * m + j + 2] + a[i * m + j - 1] + a[(i + 1) * m + j - 1] + a[i * m + j + 1]) / 4;
  }
  printf("%d %d\n", i, j);
#pragma amt dp
  for (int z = 1; z < n; z++)
    for (int y = 1; y < m - 1; y++)
      for (int x = 1; x < 7; x++)
        b[(z * m + y) * 7 + x] = 0.3 * b[((z - 1) * m + y + 1) * 7 + x] + 0.3 * b[(z * m + y - 1) * 7 + x] +
                                 0.4 * b[(z * m + y) * 7 + x - 1];
  show("a", a, n * m * sizeof *a);
  show("b", b, n * m * 7 * sizeof *b);
  free(a), free(b);
  return 0;
}
