/* expect: same */
/* A list that once filled its bound now ends early, and what follows its end marker is no longer valid. */
#include <math.h>
#include <stdio.h>
enum { N = 20000 };
static int count[N], copied[N];
static double mean[N];

static double work(int i) {
  double sum = 0;
  for (int k = 0; k < 20; k++) sum += sqrt(k + i);
  return sum;
}

static int by_input(int bound, const int *counts, double *out) {
#pragma amt map threads(2)
  for (int i = 0; i < bound; i++) {
    if (counts[i] < 0) return i;
    double sum = work(i);
    if (sum * sum < 100) continue;
    out[i] = sum + 1000 / counts[i];
  }
  return bound;
}

static int by_stored_value(int bound, const int *counts, int *copy, double *out) {
#pragma amt map threads(2)
  for (int i = 0; i < bound; i++) {
    copy[i] = counts[i];
    if (copy[i] < 0) return i;
    out[i] += work(i) + 1000 / copy[i];
  }
  return bound;
}

static int by_arithmetic_beside_an_error(int bound, const int *counts, double *out) {
#pragma amt map threads(2)
  for (int i = 0; i < bound; i++) {
    if (counts[i] * 0.5 < -0.25) return i;
    out[i] += work(i) + 1000 / counts[i];
    if (out[i] > 1e30) return printf("overflow\n");
  }
  return bound;
}

static long all_three(void) {
  long ends = by_input(N, count, mean);
  ends += by_stored_value(N, count, copied, mean);
  return ends + by_arithmetic_beside_an_error(N, count, mean);
}

int main(void) {
  long total = 0;
  for (int i = 0; i < N; i++) count[i] = 1 + i % 9;
  for (int round = 0; round < 4; round++) total += all_three();
  for (int i = N / 3; i < N; i++) count[i] = i == N / 3 ? -1 : 0;
  total += all_three();
  printf("%ld %a %a %d\n", total, mean[N / 3 - 1], mean[N - 1], copied[N - 1]);
  return 0;
}
