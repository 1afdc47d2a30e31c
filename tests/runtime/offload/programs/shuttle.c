/* In each step, a loop on the host rewrites all that the next one reads. usage: shuttle POINTS STEPS */
#include <stdio.h>
#include <stdlib.h>

static void consume(int n, double *to, const double *from) {
#pragma amt map target(cpu)
  for (int i = 0; i < n; i++) to[i] = 0.5 * from[i];
}

static void fill(int n, double *to, const double *from) {
#pragma amt map name(fill)
  for (int i = 0; i < n; i++) to[i] = from[i] + 1;
}

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  int n = atoi(argv[1]), steps = atoi(argv[2]);
  double *a = calloc(n, sizeof *a), *b = calloc(n, sizeof *b);
  for (int t = 0; t < steps; t++) {
    fill(n, b, a);
    consume(n, a, b);
  }
  printf("%a\n", a[n - 1]);
  free(a), free(b);
  return 0;
}
