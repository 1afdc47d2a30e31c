/* expect: same */
/* An update outside the section hits an element that the loop reads, and its seeds must be put back too. */
#define _POSIX_C_SOURCE 200112L
#include <stdio.h>
#include <stdlib.h>

enum { N = 100000 };
static double x[N], out[N], weights[8];
static unsigned seeds[N];

static void count(double *hist, const double *watched) {
#pragma amt reduce(+: hist[0:4])
  for (int i = 0; i < N; i++) {
    int bin = (int)(x[i] * 8) + rand_r(&seeds[i]) % 2;
    hist[bin] += 1;
    out[i] = *watched;
  }
}

int main(void) {
  for (int i = 0; i < N; i++) x[i] = i % 7 / 8.0, seeds[i] = (unsigned)i;
  count(weights, weights + 6);
  printf("%g %g %u\n", weights[6], out[N - 1], seeds[N - 1]);
  return 0;
}
