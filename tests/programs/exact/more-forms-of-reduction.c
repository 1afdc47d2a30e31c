/* expect: fast */
/* tolerance: 1e-9 */
/* A product may divide, a sum may use fma, and a bare reduce finds an array whose iterations only accumulate. */
#include <math.h>
#include <stdio.h>
enum { N = 3000, TAPS = 20 };
static double a[N], wide[N + TAPS];

static void spread(int n, double *out) {
#pragma amt reduce
  for (int i = 0; i < n; i++)
    for (int k = 0; k < TAPS; k++) out[i + k] += a[i] * k;
}

int main(void) {
  double ratio = 1, dot = 0;
  for (int i = 0; i < N; i++) a[i] = 1 + i % 13 * 1e-4;
#pragma amt reduce(*: ratio) reduce(+: dot)
  for (int i = 0; i < N; i++) {
    ratio = ratio * a[N - 1 - i] / (a[i] * a[i]);
    dot = fma(a[i], a[i], dot);
  }
  spread(N, wide);
  printf("%.12e %.12e %.12e\n", ratio, dot, wide[N / 2]);
  return 0;
}
