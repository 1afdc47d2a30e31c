/* expect: fast */
/* targets: cuda mpi */
/* tolerance: 1e-12 */
/* Scratch that a thread declares, scratch that lives on or is partly read first, and three kinds of section. */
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

static void columns(int ny, int nx, const double *in, double *out) {
  double work[9];
#pragma amt map
  for (int j = 0; j < ny; j++)
    for (int i = 0; i < nx; i++) {
      for (int k = 0; k < 9; k++) work[k] = in[j * nx + i] * k;
      for (int k = 7; k >= 0; k--) work[k] += 0.5 * work[k + 1];
      out[j * nx + i] = work[0];
    }
}

int main(void) {
  int ny = at_run_time(41), nx = at_run_time(29), counts[16] = {3}, *least = malloc(5 * sizeof *least);
  double *a = field(ny * nx), *b = field(ny * nx), *row = field(nx + 1), sums[4] = {1, 2, 3, 4}, total = 0;
  columns(ny, nx, a, b);
#pragma amt map reduce(+: total)
  for (int j = 0; j < ny; j++) {
    for (int i = 1; i <= nx; i++) row[i] = b[j * nx + i - 1] * j;
    for (int i = 0; i < nx; i++) {
      a[j * nx + i] = row[i] - row[i + 1];
      total += row[i];
    }
  }
  for (int k = 0; k < 5; k++) least[k] = 1000;
#pragma amt reduce(+: counts) reduce(min: least[0:5])
  for (int i = 0; i < ny * nx; i++) {
    int value = (int)(b[i] * 100);
    counts[value % 16] -= 2;
    if (value < least[value % 5]) least[value % 5] = value;
  }
#pragma amt reduce(+: sums)
  for (int i = 0; i < ny * nx; i++) sums[i % 4] += b[i];
  show("a", a, ny * nx * sizeof *a);
  show("row", row, (nx + 1) * sizeof *row);
  show("counts", counts, sizeof counts);
  show("least", least, 5 * sizeof *least);
  printf("%.15g %.15g %.15g\n", total, sums[0], sums[3]);
  free(a), free(b), free(row), free(least);
  return 0;
}
