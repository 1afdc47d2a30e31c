/* expect: same */
/* A large loop that works in place is undone when it reads an element that it updates outside its section. */
#include <stdio.h>
enum { N = 1500000 };
static long double x[N];
static double weights[8];

static void count(double *hist, const double *watched) {
#pragma amt reduce(+: hist[0:4])
  for (int i = 0; i < N; i++) {
    hist[(int)(x[i] * 8)] += 1;
    x[i] += *watched;
  }
}

int main(void) {
  for (int i = 0; i < N; i++) x[i] = i % 8 / 8.0;
  count(weights, weights + 6);
  printf("%La %La %a %a\n", x[9], x[N - 1], weights[1], weights[6]);
  return 0;
}
