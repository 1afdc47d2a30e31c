/* expect: fast */
/* cflags: -frounding-math */
/* A share starts from a value that changes nothing, not even the sign of a zero. */
#include <complex.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>

enum { N = 500 };
static double x[N];
static double complex z[N];
static int bin[N];

__attribute__((noinline)) static void sums(double zero, long double *absent) {
  double s = zero, bins[3] = {zero, zero, zero};
  double complex c = __builtin_complex(zero, zero), p = __builtin_complex((double)INFINITY, zero);
  for (int i = 0; i < N; i++) x[i] = zero, z[i] = c, bin[i] = i % 2;
  #pragma amt reduce(+: s, c, bins, *absent) reduce(*: p)
  for (int i = 0; i < N; i++) {
    s += x[i];
    c += z[i];
    bins[bin[i]] += x[i];
    if (x[i] > 1) p *= z[i], *absent += x[i];
  }
  printf("%a %a %a %a %a %a %a\n", s, creal(c), cimag(c), bins[0], bins[2], creal(p), cimag(p));
}

int main(void) {
  const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD};
  long double *volatile none = NULL;
  for (int m = 0; m < 3; m++) {
    fesetround(modes[m]);
    sums(0.0, none);
    sums(-0.0, none);
  }
  return 0;
}
