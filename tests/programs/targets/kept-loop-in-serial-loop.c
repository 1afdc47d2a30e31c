/* expect: kept */
/* targets: cuda mpi */
/* A kept loop needs no move of resident data, also inside a plain loop of a group. */
#include <stdio.h>

enum { N = 500 };
static double a[N], b[N];
static volatile double factor = 3;

static void advance(const int *at) {
#pragma amt pipeline resident(a, b)
  for (int t = 0; t < 3; t++) {
#pragma amt stencil
    for (int i = 1; i < N - 1; i++) b[i] = a[i - 1] + a[i + 1] + 1;
#pragma amt map
    for (int i = 0; i < N; i++) a[i] += b[i];
    for (int round = 0; round < 2; round++) {
#pragma amt map
      for (int s = 0; s < 100; s++) a[at[s]] *= factor;
    }
  }
}

int main(void) {
  int at[100];
  for (int s = 0; s < 100; s++) at[s] = s * 77 % N;
  advance(at);
  for (int i = 0; i < N; i++) printf("%g\n", a[i]);
  return 0;
}
