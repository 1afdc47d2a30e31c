/* expect: fast */
/* targets: cuda mpi */
/* Products in both loop orders, with a transposed operand, and sizes that leave a rim beside the tiles. */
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

static void multiply(int n, int m, int p, const double *a, const double *b, double *c, double *d) {
#pragma amt map
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) c[i * m + j] *= 0.5;
    for (int k = 0; k < p; k++)
      for (int j = 0; j < m; j++) c[i * m + j] += 1.5 * a[i * p + k] * b[k * m + j];
  }
#pragma amt map
  for (int i = 1; i < n; i++)
    for (int j = m - 1; j >= 0; j--) {
      double sum = i;
      for (int k = 2; k < p; k++) sum += a[i * p + k - 1] * b[j * p + k];
      d[i * m + j] = sum;
    }
}

int main(void) {
  static const int sizes[][3] = {{37, 53, 41}, {32, 16, 16}, {5, 70, 3}, {33, 33, 0}};
  for (int s = 0; s < 4; s++) {
    int n = at_run_time(sizes[s][0]), m = sizes[s][1], p = sizes[s][2];
    double *a = field(n * p + 1), *b = field(m * p + 1), *c = field(n * m), *d = field(n * m);
    multiply(n, m, p, a, b, c, d);
    show("c", c, n * m * sizeof *c);
    show("d", d, n * m * sizeof *d);
    free(a), free(b), free(c), free(d);
  }
  return 0;
}
