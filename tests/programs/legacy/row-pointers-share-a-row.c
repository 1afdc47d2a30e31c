/* expect: fallback */
/* Two entries of a row table are the same row, so their updates must stay in order. */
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

static void damp(int ny, int nx, double **a) {
  #pragma amt map
  for (int j = 0; j < ny; j++)
    for (int i = 0; i < nx; i++) a[j][i] = 0.5 * a[j][i] + j;
}

int main(void) {
  double *owned[37], *row[37];
  for (int j = 0; j < 37; j++) row[j] = owned[j] = field(53);
  row[19] = row[17];
  damp(at_run_time(37), at_run_time(53), row);
  for (int j = 0; j < 37; j++) {
    show("row", owned[j], 53 * sizeof(double));
    free(owned[j]);
  }
  return 0;
}
