/* expect: fast */
/* explain: in registers: 6 iterations of i by two vectors of j, over panels along k */
/* explain: in registers */
/* explain: iterations of j go through */
/* explain: in registers */
/* explain: in registers */
/* Products in both loop orders, with edges that fill no tile, and with no depth at all. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void show(const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%08x\n", hash);
}
static void fill(void *data, size_t bytes) {
  static unsigned seed = 7;
  for (double *p = data; bytes; bytes -= sizeof *p) *p++ = (seed = seed * 1664525u + 1013904223u) / 4294967297.0;
}
static int at_run_time(volatile int n) { return n; }

static double a[45][45], b[45][45], c[45][45], d[45][45];
static float x[45][45], z[45][45];

static void transposed(int rows, int columns, int depth) {
  int i, j, k;
  #pragma amt map
  for (i = 0; i < rows; i++)
    for (j = columns - 1; j >= 0; j--) {
      c[i][j] *= 0.5;
      for (k = 0; k < depth; k++) c[i][j] += a[i][k] * b[j][k] + b[i][k] * a[j][k];
    }
}

static void depth_outside(int rows, int columns, int depth, double **left, double **right, double **out) {
  #pragma amt map
  for (int i = 0; i < rows; i++) {
    double *row = out[i];
    for (int j = 0; j < columns; j++) row[j] = i - j;
    for (int k = 0; k < depth; k++) {
      double factor = left[i][k];
      const double *other = right[k];
      for (int j = 1; j < columns; j++) row[j] -= factor * other[j];
    }
    for (int j = 0; j < columns; j++) row[j] = fabs(row[j]);
  }
}

static void shortest(int n, const double *from, const double *to, double *best) {
  #pragma amt map
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j += 2) {
      double least = 9;
      int through = -1;
      for (int k = 0; k < n; k++) {
        int at = k * n + j;
        if (from[i * n + k] + to[at] < least) least = from[i * n + k] + to[at], through = k;
      }
      best[i * n + j] = least + through;
    }
}

static void single(int n) {
  #pragma amt map
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += x[i][k] * x[k][j];
      z[i][j] = sum;
    }
}

static void batched(int n, double u[][n][n], double v[][n][n], double w[][n][n]) {
  #pragma amt map
  for (int batch = 0; batch < 3; batch++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++) w[batch][i][j] += u[batch][i][k] * v[batch][k][j];
}

int main(void) {
  double *left[45], *right[45], *out[45];
  fill(a, sizeof a), fill(b, sizeof b), fill(c, sizeof c);
  for (int i = 0; i < 45; i++) {
    left[i] = a[44 - i], right[i] = b[i], out[i] = d[i * 7 % 45];
    for (int j = 0; j < 45; j++) x[i][j] = (float)a[i][j];
  }
  for (int depth = 0; depth < 45; depth += 22) {
    transposed(at_run_time(43), at_run_time(37), depth);
    depth_outside(at_run_time(45), at_run_time(depth), 44 - depth, left, right, out);
    show(c, sizeof c), show(d, sizeof d);
  }
  shortest(at_run_time(45), &a[0][0], &b[0][0], &c[0][0]);
  single(at_run_time(45));
  batched(at_run_time(25), (void *)a, (void *)b, (void *)d);
  show(c, sizeof c), show(d, sizeof d), show(z, sizeof z);
  return 0;
}
