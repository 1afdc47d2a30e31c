/* expect: same */
/* Updates outside the section lie within the extent of another array, which touches none of them. Stores that
 * only `assume` vouches for cannot be undone, and need not be. */
#include <stdio.h>

enum { N = 300000 };
static double x[N], moved[N], weights[16];

static void count(double *hist, const double *ends, double *out) {
#pragma amt reduce(+: hist[0:4]) assume(independent)
  for (int i = 0; i < N; i++) {
    hist[(int)(x[i] * 8) * 2] += 1;
    out[(int)(x[i] * 8) + i / 8 * 8] += ends[0] + ends[8];
  }
}

int main(void) {
  for (int i = 0; i < N; i++) x[i] = i % 8 / 8.0;
  weights[5] = weights[13] = 2;
  count(weights, weights + 5, moved);
  printf("%g %g %g\n", weights[6], weights[14], moved[N - 1]);
  return 0;
}
