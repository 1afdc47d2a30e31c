/* expect: fast */
/* Elimination reads the one row that it does not write, by subscript or through a pointer. */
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

static int at_run_time(volatile int n) { return n; }

static void variable_length(int n, int k, double a[n][n]) {
  #pragma amt map
  for (int i = 0; i < n; i++)
    if (i != k) {
      double factor = a[i][k] / a[k][k];
      for (int j = 0; j < n; j++) a[i][j] -= factor * a[k][j];
    }
}

static void flat(int n, int k, double *a) {
  const double *pivot = a + k * n;
  #pragma amt map
  for (int i = 0; i < n; i++) {
    if (i == k) continue;
    for (int j = 0; j < n; j++)
      if (j != k) a[i * n + j] -= a[i * n + k] * pivot[j];
  }
}

static void by_rows(int n, int k, double **a) {
  const double *pivot = a[k];
  #pragma amt map
  for (int i = 0; i < n; i++)
    if (i != k)
      for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * pivot[j];
  #pragma amt map
  for (int i = k + 1; i < n; i++) {
    a[i][k] /= a[k][k];
    for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j];
  }
}

enum { N = 24 };
static double a[3][N * N], *rows[N];

int main(void) {
  int n = at_run_time(N);
  fill(a, sizeof a);
  for (int i = 0; i < N; i++) rows[i] = a[2] + i * 7 % N * N;
  for (int i = 0; i < N * N; i++) a[0][i] /= 64, a[1][i] /= 64, a[2][i] /= 64;
  for (int i = 0; i < N; i++) a[0][i * N + i] = a[1][i * N + i] = rows[i][i] = 1;
  for (int k = 0; k < n; k++) {
    variable_length(n, k, (double(*)[n])a[0]);
    flat(n, k, a[1]);
    by_rows(n, k, rows);
  }
  show("a", a, sizeof a);
  return 0;
}
