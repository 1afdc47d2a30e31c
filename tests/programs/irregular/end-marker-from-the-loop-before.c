/* expect: same */
/* In a time loop, one sweep writes the data in which the next looks for its end. */
#include <stdio.h>
enum { N = 40000, STEPS = 30 };
static double level[N], flux[N];

static void add(int bound, double *to, const double *from) {
#pragma amt map
  for (int i = 0; i < bound; i++) {
    if (from[i] < 0) {
      printf("dry at %d\n", i);
      return;
    }
    to[i] += from[i];
  }
}

int main(void) {
  double sum = 0;
  for (int t = 0; t < STEPS; t++) {
#pragma amt map
    for (int i = 0; i < N; i++) level[i] = t % 7 == 6 && i == 900 * t ? -1 : 0.5 * flux[i] + i % 3;
    add(N, flux, level);
#pragma amt map
    for (int i = 0; i < N; i++) flux[i] *= 0.25;
  }
  for (int i = 0; i < N; i++) sum += flux[i] * (i % 11);
  printf("%a\n", sum);
  return 0;
}
