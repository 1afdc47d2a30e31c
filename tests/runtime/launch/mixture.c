/* Loops of every kind, called again and again at sizes that change. Prints every bit of what they leave. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 40, LEVELS = 6, LENGTH = 5000, BINS = 32 };
static double u[N][N], v[N][N], column[LEVELS][N][N], x[LENGTH + 1], y[LENGTH + 1], bins[BINS];

static void show(const void *data, size_t bytes) {
  unsigned long hash = 5381;
  for (size_t i = 0; i < bytes; i++) hash = hash * 33 ^ ((const unsigned char *)data)[i];
  printf("%lx ", hash);
}

static double dot(int n, double start, const double *a, const double *b) {
  double sum = start;
#pragma amt reduce(+: sum)
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

static void mix(int n, double *to, const double *from) {
#pragma amt map
  for (int i = 0; i < n; i++) to[i] = 0.3 * to[i] + 0.7 * from[i] + 0.001;
}

static void mix_rows(int n, double **to, double **from) {
#pragma amt map
  for (int j = 0; j < n; j++)
    for (int i = 0; i < N; i++) to[j][i] = 0.6 * to[j][i] + 0.4 * from[j][i] + 0.001 * j;
}

static double diffuse(int n, int steps, double (*a)[N], double (*b)[N]) {
  double change = 0;
  for (int t = 0; t < steps; t++) {
#pragma amt stencil reduce(+: change)
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++) {
        b[j][i] = 0.25 * (a[j - 1][i] + a[j + 1][i] + a[j][i - 1] + a[j][i + 1]);
        change += fabs(b[j][i] - a[j][i]);
      }
    double(*old)[N] = a;
    a = b, b = old;
  }
  return change;
}

static void descend(int n) {
#pragma sir vertical_region
  for (int k = 1; k < LEVELS; k++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++) column[k][j][i] = 0.5 * column[k - 1][j][i] + u[j][i] / (k + 1);
}

static int exceeds(int n, double limit) {
  int found = 0;
#pragma amt reduce(||: found)
  for (int i = 0; i < n; i++) found = found || exp(x[i]) > limit;
  return found;
}

static int stays_below(int n, double limit) {
  int all = 1;
#pragma amt reduce(&&: all)
  for (int i = 0; i < n; i++) all = all && x[i] < limit;
  return all;
}

static void uneven(int n) {
#pragma amt reduce(+: bins)
  for (int i = 0; i < n; i++) {
    double value = x[i];
    while (value > 0.01) value *= 0.7;
    bins[i * i % BINS] += value;
  }
#pragma amt dp
  for (int j = 1; j < N; j++)
    for (int i = 1; i < N; i++) v[j][i] = 0.4 * (v[j - 1][i] + v[j][i - 1]) + 0.1;
}

int main(void) {
  double *to[N], *from[N];
  for (int i = 0; i <= LENGTH; i++) x[i] = i * 37 % 101 / 101.0, y[i] = 1.0 / (i + 3);
  for (int j = 0; j < N; j++) to[j] = memcpy(u[j], x + j, sizeof *u), from[j] = v[j];
  for (int round = 0; round < 60; round++) {
    int n = round % 4 == 3 ? round / 3 : LENGTH >> round % 3, side = N - round % 5 / 4 * 9;
    /* The same arguments as before, but every fifth time two rows are one. */
    to[7] = round % 5 == 2 ? u[30] : u[7];
    mix(n, y, x);
    mix(n, x + round % 2, x);
    mix_rows(N, to, from);
    printf("%.17g %.17g %.17g ", dot(n, 0, x, y), dot(n, 0.1, x, y), diffuse(side, 1 + round % 3, u, v));
    printf("%d %d ", exceeds(n, 2 + round * 0.02), stays_below(n, 0.6 + round * 0.01));
    descend(side);
    uneven(n);
    show(u, sizeof u), show(v, sizeof v), show(column, sizeof column);
    show(x, sizeof x), show(y, sizeof y);
    printf("%.17g\n", bins[round % BINS]);
  }
  return 0;
}
