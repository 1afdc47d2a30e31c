/* expect: fast */
/* targets: cuda mpi */
/* Regions that become one loop over columns, with neighbours in registers; and one that passes a scalar on. */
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

#define AT(k) ((k) * ny + j) * nx + i

int main(void) {
  int nz = at_run_time(9), ny = at_run_time(13), nx = at_run_time(17), n = nz * ny * nx;
  double *a = field(n), *w = field(n), *c = field(n), *depth = field(nz), last = 0;
#pragma sir vertical_region
  for (int k = 1; k < nz - 1; k++) {
    double dz = depth[k] - depth[k - 1];
    for (int j = 0; j < ny; j++)
      for (int i = 0; i < nx; i++) c[AT(k)] = w[AT(k + 1)] - w[AT(k)] * c[AT(k - 1)] + w[AT(k - 1)] * dz;
    if (k % 3)
      for (int j = 0; j < ny; j++)
        for (int i = 0; i < nx; i++) a[AT(k)] += a[AT(k - 1)] * c[AT(k)] - c[AT(k - 1)];
  }
#pragma sir vertical_region
  for (int k = nz - 2; k >= 0; k--)
    for (int j = 0; j < ny; j++)
      for (int i = 0; i < nx; i++) {
        a[AT(k)] -= 0.5 * a[AT(k + 1)];
        w[AT(k)] = a[AT(k + 1)] + a[AT(k)];
      }
#pragma sir vertical_region
  for (int k = 1; k < nz; k++) {
    for (int j = 0; j < ny; j++)
      for (int i = 0; i < nx; i++) last = a[AT(k)] = a[AT(k - 1)] / 3 + w[AT(k)];
    for (int j = 0; j < ny; j++)
      for (int i = 0; i < nx; i++) c[AT(k)] += last;
  }
  show("a", a, n * sizeof *a);
  show("w", w, n * sizeof *w);
  show("c", c, n * sizeof *c);
  free(a), free(w), free(c), free(depth);
  return 0;
}
