/* expect: fast */
/* A float minimum or maximum of doubles keeps the serial loop's zero, for each comparison and each order of
   tiny values and true zeros. */
#include <stdio.h>
enum { N = 600 };
static double x[N];
static int mask[N];

static void extrema(void) {
  float less = 1, at_most = 1, unless = 1, masked = 1, greater = -1;
#pragma amt reduce(min: less, at_most, unless, masked) reduce(max: greater)
  for (int i = 0; i < N; i++) {
    if (x[i] < less) less = x[i];
    if (x[i] <= at_most) at_most = (float)x[i];
    unless = unless < x[i] ? unless : x[i];
    if (mask[i] && x[i] < masked) masked = x[i];
    if (-x[i] > greater) greater = -x[i];
  }
  printf("%g %g %g %g %g\n", less, at_most, unless, masked, greater);
}

int main(void) {
  static const double zeros[] = {1e-60, -1e-60, 0.0, -0.0};
  for (int order = 0; order < 64; order++) {
    for (int i = 0; i < N; i++) x[i] = 5, mask[i] = 1;
    x[10] = zeros[order & 3];
    x[N - 11] = zeros[order >> 2 & 3];
    x[N - 10] = zeros[order >> 4];
    extrema();
  }
  return 0;
}
