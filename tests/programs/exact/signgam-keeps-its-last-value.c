/* expect: fast */
/* targets: */
/* signgam is a scratch scalar: each iteration sees its own, and the last one stays, also in a time loop. */
#include <math.h>
#include <stdio.h>
enum { N = 5000 };
static double x[N], y[N];

static double signed_gamma(double at) {
  double size = lgamma(at);
  return signgam * exp(size);
}

int main(void) {
  int signs = 0;
  for (int i = 0; i < N; i++) x[i] = -0.5 - i % 6;
  for (int t = 0; t < 4; t++) {
#pragma amt map
    for (int i = 0; i < N - t; i++) y[i] = signed_gamma(x[i]);
#pragma amt map
    for (int i = 0; i < N - t; i++) y[i] += lgammaf((float)x[i]);
    signs = 3 * signs + signgam;
  }
  printf("%d %a %a\n", signs, y[0], y[N - 5]);
  return 0;
}
