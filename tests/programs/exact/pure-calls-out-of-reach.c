/* expect: fast */
/* with: pure-calls-out-of-reach/other.c */
/* targets: */
/* A pure function cannot reach memory that the file keeps to itself, and neither can a recursion that reads
   another array. The library's functions are known also where the program declares them itself. */
#define _POSIX_C_SOURCE 200112L
#include <stdio.h>
#include <stdlib.h>
enum { N = 3000 };
double opacity(int band) __attribute__((pure));
double sqrt();
static int parent[N];

static int height(int node) { return node == 0 ? 0 : 1 + height(parent[node]); }

static void absorb(double *out) {
#pragma amt map
  for (int i = 0; i < N; i++) out[i] = sqrt(opacity(i % 3)) + height(i);
}

void exported(double *restrict out) {
#pragma amt map
  for (int i = 0; i < N; i++) out[i] += opacity(i % 3);
}

int main(void) {
  static double other[N];
  double *out = malloc(N * sizeof *out), *aligned;
  if (posix_memalign((void **)&aligned, 64, N * sizeof *aligned)) return 1;
  for (int i = 0; i < N; i++) parent[i] = i / 2;
  absorb(out);
  absorb(aligned);
  exported(other);
  printf("%a %a %a\n", out[N - 1], aligned[N - 1], other[N - 1]);
  free(aligned);
  free(out);
  return 0;
}
