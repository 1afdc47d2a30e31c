/* expect: fast */
#include <math.h>
#include <stdio.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))

enum { N = 800, BINS = 5 };
static double x[N];
static int bin[N];

__attribute__((noinline)) static void count_if_wanted(int *bins) {
  #pragma amt reduce(+: bins[0:BINS])
  for (int i = 0; i < N; i++)
    if (bins) bins[bin[i]]++;
}

__attribute__((noinline)) static void extremes(double *high, double *low) {
  #pragma amt reduce(max: high[0:BINS]) reduce(min: low[0:BINS])
  for (int i = 0; i < N; i++) {
    high[bin[i]] = MAX(high[bin[i]], x[i]);
    low[bin[i]] = MIN(x[i], low[bin[i]]);
  }
}

__attribute__((noinline)) static void columns(long *sums, const int *a, int rows, int width) {
  #pragma amt reduce
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < width; j++) sums[j] += a[i * width + j];
}

__attribute__((noinline)) static void one_element(long *v, int k) {
  #pragma amt reduce(+: v[k:1])
  for (int i = 0; i < k; i++) v[k] += v[i] * 2;
}

int main(void) {
  static long v[N];
  int bins[BINS] = {0}, *volatile none = NULL;
  long sums[BINS] = {0};
  double high[BINS] = {0, NAN, 1, 2, 1e9}, low[BINS] = {1e9, 1e9, NAN, 1e9, 1e9};
  for (int i = 0; i < N; i++) x[i] = i * 37 % 801, bin[i] = i * i % BINS, v[i] = i;
  x[N - 13] = x[N - 5] = x[77] = NAN; /* MAX forgets what came before a NaN */
  count_if_wanted(none);
  count_if_wanted(bins);
  extremes(high, low);
  columns(sums, bin, N / BINS, BINS);
  one_element(v, N - 1);
  for (int b = 0; b < BINS; b++) printf("%d %a %a %ld\n", bins[b], high[b], low[b], sums[b]);
  printf("%ld\n", v[N - 1]);
  return 0;
}
