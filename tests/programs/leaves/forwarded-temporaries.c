/* expect: fast */
/* explain: slope, in registers */
/* explain: limited, in registers */
/* explain: halo, in a buffer */
/* explain: first, in registers */
/* explain: second, in registers */
/* Temporaries are recomputed or become scalars, unless a read may find an older value. */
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

enum { NK = 5, NJ = 23, NI = 41 };
#define AT(k, j, i) (((k) * NJ + (j)) * ni + (i))
static double q[NK * NJ * NI], r[NK * NJ * NI], work[3][NK * NJ * NI];

static void advect(int ni, const double *in, double *out, double *slope, float *limited, double *halo) {
  double step;
  #pragma sir vertical_region temporary(slope, limited, halo)
  for (int k = 0; k < NK; k++) {
    double weight = 0.1 * k;
    for (int j = 0; j < NJ; j++)
      for (int i = 1; i < ni; i++) slope[AT(k, j, i)] = weight * (in[AT(k, j, i)] - in[AT(k, j, i - 1)]);
    for (int j = NJ - 1; j >= 0; j--)
      for (int i = 1; i < ni - 1; i++) {
        step = slope[AT(k, j, i)] * slope[AT(k, j, i + 1)];
        limited[AT(k, j, i)] = step > 0 ? step : 0;
      }
    for (int j = 2; j < NJ - 2; j++)
      for (int i = 2; i < ni - 2; i++) halo[AT(k, j, i)] = limited[AT(k, j - 1, i)] + limited[AT(k, j, i - 1)];
    for (int j = 2; j < NJ - 2; j++)
      for (int i = 2; i < ni - 2; i++) out[AT(k, j, i)] += halo[AT(k, j + 1, i)] - limited[AT(k, j + 1, i)];
  }
}

static long count_peaks(int n, const double *x, double *first, double *second) {
  long peaks = 0;
  #pragma amt pipeline temporary(first, second)
  {
    #pragma amt map
    for (int i = 0; i < n; i++) first[i] = x[i] * x[i];
    #pragma amt map
    for (int j = 0; j < n; j++) {
      second[j] = 1 - first[j];
      if (second[j] < 0.5) second[j] *= 3;
    }
    #pragma amt reduce(+: peaks)
    for (int i = 0; i < n; i++) peaks += second[i] > first[i];
  }
  return peaks;
}

int main(void) {
  static float narrow[NK * NJ * NI];
  fill(q, sizeof q), fill(r, sizeof r), fill(work, sizeof work);
  advect(at_run_time(NI), q, r, work[0], narrow, work[1]);
  show(r, sizeof r);
  advect(at_run_time(NI), r, q, work[0], narrow, work[1]);
  show(q, sizeof q);
  printf("%ld\n", count_peaks(at_run_time(NK * NJ * NI), r, work[0], work[2]));
  return 0;
}
