/* expect: kept */
/* mention: may not be valid */
#include <math.h>
#include <stdio.h>

enum { N = 40000 };
static double x[N], y[N];
static int depth[N];

static double nested(int levels) { return levels == 1 ? 1 : sin(nested(levels - 1)); }

static int evaluate(void) {
#pragma amt map
  for (int i = 0; i < N; i++) {
    double v = log(x[i]);
    if (v > 5) return i;
    y[i] = v + nested(depth[i]);
  }
  return -1;
}

int main(void) {
  for (int i = 0; i < N; i++) x[i] = 2, depth[i] = 1 + i % 3;
  for (int round = 0; round < 4; round++) printf("%d\n", evaluate());
  x[N / 4] = 1e9;
  for (int i = N / 4; i < N; i++) depth[i] = 0;
  printf("%d %a\n", evaluate(), y[7]);
  return 0;
}
