/* Large loops that need an overlap guard. With -DTRUSTED they promise instead, so the difference is its cost.
 * usage: guards flat|rows2|rows3|sparse
 */
#include "clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef TRUSTED
#define STENCIL _Pragma("amt stencil assume(noalias)")
#define MAP _Pragma("amt map assume(noalias)")
#else
#define STENCIL _Pragma("amt stencil")
#define MAP _Pragma("amt map")
#endif

enum { SWEEPS = 100, ENTRIES_A_ROW = 15 };

static volatile int side2 = 2000, side3 = 160, sparse_rows = 300000;
static double started;

static void *new_memory(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory) abort();
  return memory;
}

static double *new_values(size_t count) {
  double *values = new_memory(count, sizeof *values);
  for (size_t i = 0; i < count; i++) values[i] = 1.0 / (1 + i % 17);
  return values;
}

/* The rows of the two tables alternate in memory, as they do when one loop allocates both. */
static void new_tables(int n, double ***a, double ***b) {
  *a = new_memory(n, sizeof **a);
  *b = new_memory(n, sizeof **b);
  for (int j = 0; j < n; j++) {
    (*a)[j] = new_values(n);
    (*b)[j] = new_values(n);
  }
}

static void sweep_flat(int n, const double *a, double *b) {
  STENCIL
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++)
      b[i + n * j] = 0.25 * (a[i - 1 + n * j] + a[i + 1 + n * j] + a[i + n * (j - 1)] + a[i + n * (j + 1)]);
}

static void sweep_rows2(int n, double **a, double **b) {
  STENCIL
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++) b[j][i] = 0.25 * (a[j][i - 1] + a[j][i + 1] + a[j - 1][i] + a[j + 1][i]);
}

static void sweep_rows3(int n, double ***a, double ***b) {
  STENCIL
  for (int k = 1; k < n - 1; k++)
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++)
        b[k][j][i] = 0.16 * (a[k][j][i - 1] + a[k][j][i + 1] + a[k][j - 1][i] + a[k][j + 1][i] +
                             a[k - 1][j][i] + a[k + 1][j][i]);
}

static void multiply(int n, const int *start, const int *column, const double *value, const double *x,
                     double *y) {
  MAP
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int e = start[i]; e < start[i + 1]; e++) sum += value[e] * x[column[e]];
    y[i] = 0.3 * sum;
  }
}

static double run_flat(int n) {
  double *u[2] = {new_values((size_t)n * n), new_values((size_t)n * n)};
  started = now();
  for (int t = 0; t < SWEEPS; t++) sweep_flat(n, u[t % 2], u[1 - t % 2]);
  return u[0][n + 1];
}

static double run_rows2(int n) {
  double **u[2];
  new_tables(n, &u[0], &u[1]);
  started = now();
  for (int t = 0; t < SWEEPS; t++) sweep_rows2(n, u[t % 2], u[1 - t % 2]);
  return u[0][1][1];
}

static double run_rows3(int n) {
  double ***u[2] = {new_memory(n, sizeof(double **)), new_memory(n, sizeof(double **))};
  for (int k = 0; k < n; k++) new_tables(n, &u[0][k], &u[1][k]);
  started = now();
  for (int t = 0; t < SWEEPS; t++) sweep_rows3(n, u[t % 2], u[1 - t % 2]);
  return u[0][1][1][1];
}

static double run_sparse(int n) {
  int entries = n * ENTRIES_A_ROW;
  int *start = new_memory(n + 1, sizeof(int)), *column = new_memory(entries, sizeof(int));
  double *value = new_values(entries), *x[2] = {new_values(n), new_values(n)};
  for (int i = 0; i <= n; i++) start[i] = i * ENTRIES_A_ROW;
  for (int e = 0; e < entries; e++) column[e] = (e / ENTRIES_A_ROW + e % ENTRIES_A_ROW * 211) % n;
  started = now();
  for (int t = 0; t < SWEEPS; t++) multiply(n, start, column, value, x[t % 2], x[1 - t % 2]);
  return x[0][1];
}

int main(int argc, char **argv) {
  const char *loop = argc > 1 ? argv[1] : "flat";
  double result = strcmp(loop, "rows2") == 0    ? run_rows2(side2)
                  : strcmp(loop, "rows3") == 0  ? run_rows3(side3)
                  : strcmp(loop, "sparse") == 0 ? run_sparse(sparse_rows)
                                                : run_flat(side2);
  fprintf(stderr, "seconds %.6f\n", now() - started);
  printf("%.17g\n", result);
  return 0;
}
