/* expect: fast */
/* reference: yes */
/* Regions with different bounds widen each other within a step, also through a temporary. */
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

static double a[6][20][24], b[6][20][24];

static double flux[6][20][24];

static void step(int n, int m) {
#ifdef REFERENCE
  EACH(k, 0, 6) EACH(j, 2, n) EACH(i, 2, (m + 1 > n ? m + 1 : n)) flux[k][j][i] = a[k][j][i] - a[k][j][i - 1];
  EACH(k, 0, 6) EACH(j, 2, n) EACH(i, 2, m) a[k][j][i] += 0.2 * (flux[k][j][i + 1] - flux[k][j][i]);
#else
  #pragma amt pipeline temporary(flux)
  {
    #pragma sir vertical_region extend
    EACH(k, 0, 6) EACH(j, 2, n) EACH(i, 2, n) flux[k][j][i] = a[k][j][i] - a[k][j][i - 1];
    #pragma sir vertical_region extend
    EACH(k, 0, 6) EACH(j, 2, n) EACH(i, 2, m) a[k][j][i] += 0.2 * (flux[k][j][i + 1] - flux[k][j][i]);
  }
#endif
}

static void smooth(void) {
#ifdef REFERENCE
  EACH(t, 0, 5) EACH(k, 0, 6) {
    EACH(j, 1, 18) EACH(i, 2, 20) b[k][j][i] = a[k][j][i] * 0.5;
    EACH(j, 2, 18) EACH(i, 2, 20) a[k][j][i] = b[k][j - 1][i] + b[k][j][i];
  }
#else
  EACH(t, 0, 5) {
    #pragma sir vertical_region extend
    EACH(k, 0, 6) EACH(j, 2, 18) EACH(i, 2, 20) {
      b[k][j][i] = a[k][j][i] * 0.5;
      a[k][j][i] = b[k][j - 1][i] + b[k][j][i];
    }
  }
#endif
}

int main(void) {
  fill(**a, sizeof a);
  fill(**b, sizeof b);
  EACH(t, 0, 4) step(17, 14 + 2 * t);
  smooth();
  show(a, sizeof a);
  show(b, sizeof b);
  return 0;
}
