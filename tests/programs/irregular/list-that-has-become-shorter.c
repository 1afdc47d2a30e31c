/* expect: same */
/* A list that once filled its bound now ends early, and what follows its end marker is no longer valid. */
#include <math.h>
#include <stdio.h>
enum { N = 20000 };
static int count[N];
static double mean[N];

static int average(int bound, const int *counts, double *out) {
#pragma amt map threads(2)
  for (int i = 0; i < bound; i++) {
    if (counts[i] < 0) return i;
    double sum = 0;
    for (int k = 0; k < 20; k++) sum += sqrt(k + i);
    if (sum * sum < 100) continue;
    out[i] = sum + 1000 / counts[i];
  }
  return bound;
}

int main(void) {
  long total = 0;
  for (int i = 0; i < N; i++) count[i] = 1 + i % 9;
  for (int round = 0; round < 4; round++) total += average(N, count, mean);
  for (int i = N / 3; i < N; i++) count[i] = i == N / 3 ? -1 : 0;
  total += average(N, count, mean);
  printf("%ld %a %a\n", total, mean[N / 3 - 1], mean[N - 1]);
  return 0;
}
