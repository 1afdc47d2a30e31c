/* expect: fast */
/* explain: iterations of i go through the inner loops together */
/* explain: iterations of i go through */
/* explain: iterations of i go through */
/* explain: i, i < ni - 1: in order, vector */
/* explain: iterations of i go through */
/* Columns with scratch of every kind, scalars that live across loops, and a nest in the wrong order. */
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

enum { NK = 19, NJ = 7, NI = 301 };
static double t[NK][NJ][NI], q[NK][NJ][NI], rain[NJ][NI], force[NI];

static void scratch_outside(int nk, int nj, int ni) {
  double flux[NK + 1], wet, total;
  int i, j, k;
  #pragma amt map
  for (j = 0; j < nj; j++)
    for (i = 0; i < ni; i++) {
      flux[0] = total = 0;
      for (k = 0; k < nk; k++) {
        wet = q[k][j][i] - 0.5 * t[k][j][i];
        if (wet > 0) total += wet;
        flux[k + 1] = flux[k] * 0.9 + total;
      }
      for (k = nk - 1; k >= 0; k--) q[k][j][i] -= 0.01 * (flux[k + 1] - flux[k]);
      rain[j][i] = total;
    }
}

static void accumulate(int levels, const double *column, int stride, double *sums) {
  double running = 0;
  for (int k = 0; k < levels; k++) sums[k] = running += column[k * stride];
}

static void scratch_handed_on(int nk, int nj, int ni, double *field) {
  #pragma amt map
  for (int i = 0; i < ni; i++)
    for (int j = 0; j < nj; j++) {
      double sums[nk];
      int foot = j * NI + i;
      accumulate(nk, field + foot, NJ * NI, sums);
      for (int k = 1; k < nk; k++) field[foot + k * NJ * NI] = sums[k - 1] / sums[nk - 1];
    }
}

static void vertical_innermost(int nk) {
  #pragma sir vertical_region(k)
  for (int i = 1; i < NI; i++)
    for (int j = 0; j < NJ; j++)
      for (int k = 1; k < nk; k++) t[k][j][i] += 0.3 * t[k - 1][j][i] - q[k][j][i - 1];
}

static void wrong_order(int nk, int nj, int ni) {
  #pragma amt stencil
  for (int i = 1; i < ni - 1; i++)
    for (int j = 0; j < nj; j++)
      for (int k = 0; k < nk; k++) q[k][j][i] = t[k][j][i - 1] - t[k][j][i + 1];
}

static void attract(int n, const double *x) {
  #pragma amt map
  for (int i = 0; i < n; i++) {
    double pull = 0;
    for (int j = 0; j < n; j++) pull += (x[j] - x[i]) / sqrt(0.1 + (x[j] - x[i]) * (x[j] - x[i]));
    force[i] = pull;
  }
}

int main(void) {
  int nk = at_run_time(NK), nj = at_run_time(NJ), ni = at_run_time(NI);
  fill(t, sizeof t), fill(q, sizeof q);
  scratch_outside(nk, nj, ni);
  show(q, sizeof q), show(rain, sizeof rain);
  scratch_handed_on(nk, nj, ni, &t[0][0][0]);
  show(t, sizeof t);
  vertical_innermost(nk);
  wrong_order(nk, nj, ni);
  attract(ni, rain[2]);
  show(t, sizeof t), show(q, sizeof q), show(force, sizeof force);
  return 0;
}
