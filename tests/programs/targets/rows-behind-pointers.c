/* expect: fast */
/* targets: cuda */
/* Rows that were allocated one by one, with their tables swapped each step. */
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

static double **rows(int ny, int nx) {
  double **table = malloc(ny * sizeof *table);
  for (int j = ny - 1; j >= 0; j--) table[j] = field(nx + j % 3);
  return table;
}

int main(void) {
  int ny = at_run_time(19), nx = at_run_time(27);
  double **u = rows(ny, nx), **v = rows(ny, nx);
#pragma amt pipeline resident(u[0:ny][0:nx])
  for (int t = 0; t < 5; t++) {
#pragma amt stencil
    for (int j = 1; j < ny - 1; j++)
      for (int i = 1; i < nx - 1; i++) v[j][i] = 0.3 * u[j - 1][i] + 0.4 * u[j][i + 1] + 0.3 * u[j + 1][i];
    double **swapped = u;
    u = v;
    v = swapped;
  }
  for (int j = 0; j < ny; j++) {
    show("u", u[j], nx * sizeof **u);
    free(u[j]), free(v[j]);
  }
  free(u), free(v);
  return 0;
}
