/* expect: fast */
/* explain: sized_at_run_time */
/* explain: over panels along k */
/* explain: with_a_scalar_sum */
/* explain: over panels along k */
/* explain: by_offsets */
/* explain: over panels along k */
/* explain: reads_its_own_row */
/* explain: jj, jj < n */
#include <stdio.h>

enum { MOST = 80 };
static double left[MOST * MOST], right[MOST * MOST], result[MOST * MOST];

static int lesser(int a, int b) { return a < b ? a : b; }

static void sized_at_run_time(int n, int size, const double *a, const double *b, double *c) {
#pragma amt map
  for (int ii = 0; ii < n; ii += size)
    for (int kk = 0; kk < n; kk += size)
      for (int jj = 0; jj < n; jj += size) {
        int last_row = lesser(ii + size, n);
        for (int i = ii; i < last_row; i++)
          for (int k = kk; k < lesser(n, kk + size); k++)
            for (int j = jj; j < lesser(jj + size, n); j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
      }
}

static void with_a_scalar_sum(int n, const double *a, const double *b, double *c) {
  int jj, kk, i, j, k;
#pragma amt map
  for (jj = 0; jj < n; jj += 16)
    for (kk = 0; kk < n; kk += 16)
      for (i = 0; i < n; i++)
        for (j = jj; j < jj + 16 && j < n; j++) {
          double s = c[i * n + j];
          for (k = kk; k < kk + 16 && k < n; k++) s += a[i * n + k] * b[k * n + j];
          c[i * n + j] = s;
        }
}

/* Its last blocks reach beyond `n`. */
static void by_offsets(int n, const double *a, const double *b, double *c) {
#pragma amt map
  for (int ii = 0; ii < n; ii += 8)
    for (int kk = 0; kk < n; kk += 8)
      for (int i = 0; i < 8; i++)
        for (int j = 0; j < n; j++)
          for (int k = 0; k < 8; k++) c[(ii + i) * MOST + j] += a[(ii + i) * MOST + kk + k] * b[(kk + k) * MOST + j];
}

/* The order of the blocks decides what it reads, so they must stay. */
static void reads_its_own_row(int n, const double *a, double *c) {
#pragma amt map
  for (int i = 0; i < n; i++)
    for (int jj = 0; jj < n; jj += 8)
      for (int k = 0; k < n; k++)
        for (int j = jj; j < lesser(jj + 8, n); j++) c[i * MOST + j] += a[i * n + k] * c[i * MOST + k] / 64;
}

static void show(void) {
  double sum = 0;
  for (int at = 0; at < MOST * MOST; at++) sum += result[at] * (at % 13);
  printf("%a\n", sum);
}

int main(int argc, char **argv) {
  (void)argv;
  for (int at = 0; at < MOST * MOST; at++) left[at] = 1.0 / (1 + at % 17), right[at] = at % 5 - 1.9;
  sized_at_run_time(67, 9 + argc, left, right, result), show();
  with_a_scalar_sum(67, left, right, result), show();
  by_offsets(67, left, right, result), show();
  reads_its_own_row(67, left, result), show();
  return 0;
}
