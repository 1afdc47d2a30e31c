/* expect: fallback */
/* reference: yes */
/* When a guard fails, each statement still runs over the whole plane. */
#include <stdio.h>

static void show(const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%08x\n", hash);
}

static void fill(double *data, size_t bytes) {
  static unsigned seed = 7;
  for (; bytes; bytes -= sizeof *data) *data++ = (seed = seed * 1664525u + 1013904223u) / 4294967297.0;
}

#define EACH(n, from, to) for (int n = from; n < to; n++)

static double a[6][20][24], b[6][20][24], c[6][20][24];

static void shift(double *x, const double *y, double *z, int nx) {
#ifdef REFERENCE
  static double t[20][24];
  EACH(k, 0, 6) {
    EACH(j, 2, 18) EACH(i, 2, 21) t[j][i] = y[(k * 20 + j) * nx + i - 1];
    EACH(j, 2, 18) EACH(i, 2, 21) x[(k * 20 + j) * nx + i] = t[j][i] + 1;
    EACH(j, 2, 18) EACH(i, 2, 20) z[(k * 20 + j) * nx + i] = x[(k * 20 + j) * nx + i + 1] * t[j][i];
  }
#else
  #pragma sir vertical_region extend
  EACH(k, 0, 6) EACH(j, 2, 18) EACH(i, 2, 20) {
    int here = (k * 20 + j) * nx + i;
    double t = y[here - 1];
    x[here] = t + 1;
    z[here] = x[here + 1] * t;
  }
#endif
}

int main(void) {
  fill(**a, sizeof a);
  fill(**b, sizeof b);
  fill(**c, sizeof c);
  shift(**a, **b, **c, 24);
  shift(**a, **a, **c, 24);
  show(a, sizeof a);
  show(b, sizeof b);
  show(c, sizeof c);
  return 0;
}
