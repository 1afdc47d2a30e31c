/* expect: fast */
/* targets: cuda mpi */
/* A time loop whose own code reads and writes elements, prints, and sets a variable that a sweep reads by address. */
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

static double gain[1] = {1}, largest;

int main(void) {
  int ny = at_run_time(29), nx = at_run_time(21), steps = at_run_time(12);
  double *u = field(ny * nx), *v = field(ny * nx), probes[12], *scale = &largest;
  for (int t = 0; t < steps; t++) {
#pragma amt stencil reduce(max: largest)
    for (int j = 1; j < ny - 1; j++)
      for (int i = nx - 2; i > 0; i--) {
        v[j * nx + i] = gain[0] * (u[(j - 1) * nx + i] + u[(j + 1) * nx + i] + u[j * nx + i + 1]) / 3;
        if (u[j * nx + i] > largest) largest = u[j * nx + i];
      }
    probes[t] = v[(t + 9) * nx + 5];
    v[20 * nx + t] += probes[t];
    gain[0] = probes[t] > 0.5 ? 0.9 : 1.1;
    printf("step %d: %.17g %.17g\n", t, largest, v[3 * nx + 3]);
#pragma amt map
    for (int j = ny - 2; j > 0; j--)
      for (int i = 1; i < nx - 1; i++) u[j * nx + i] = v[j * nx + i] / scale[i / nx];
  }
  show("u", u, ny * nx * sizeof *u);
  show("probes", probes, sizeof probes);
  free(u), free(v);
  return 0;
}
