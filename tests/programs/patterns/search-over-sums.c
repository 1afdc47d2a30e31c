/* expect: fast */
/* cflags: -std=c89 -Wall -Wextra -Wshadow -pedantic -Werror */
/* explain: the sums of 4 iterations of c */
/* Several centres are equally near, and the first must win. Their number is no multiple of four. */
#include <stdio.h>

enum { POINTS = 3000, CENTRES = 11, FEATURES = 19 };
static float point[POINTS][FEATURES], centre[CENTRES][FEATURES];
static int label[POINTS];

static double assign(int centres, int features) {
  int i, c, f;
  float d, least;
  double spread = 0;
#pragma amt reduce(+: spread) ordered
  for (i = 0; i < POINTS; i++) {
    int best = -1;
    least = 1e30f;
    for (c = 0; c < centres; c++) {
      d = 0;
      for (f = 0; f < features; f++) d += (point[i][f] - centre[c][f]) * (point[i][f] - centre[c][f]);
      if (d < least) least = d, best = c;
    }
    label[i] = best;
    spread += least;
  }
  return spread;
}

int main(void) {
  int i, centres;
  for (i = 0; i < POINTS * FEATURES; i++) point[i / FEATURES][i % FEATURES] = i * 37 % 101 / 7.0f;
  for (i = 0; i < CENTRES * FEATURES; i++) centre[i / FEATURES][i % FEATURES] = i % (3 * FEATURES) / 5.0f;
  for (centres = 0; centres <= CENTRES; centres++) {
    double sum = assign(centres, FEATURES - centres);
    for (i = 0; i < POINTS; i++) sum += i % 7 * label[i];
    printf("%.17g\n", sum);
  }
  return 0;
}
