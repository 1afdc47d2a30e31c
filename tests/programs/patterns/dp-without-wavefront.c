/* expect: kept */
/* explain: any number of columns to the right */
/* explain: a scalar carries a value */
/* A reversed row and a running floating-point sum leave no wavefront. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void show(const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%08x\n", hash);
}
static void fill(void *data, size_t bytes) {
  static unsigned seed = 7;
  for (double *p = data; bytes; bytes -= sizeof *p) *p++ = (seed = seed * 1664525u + 1013904223u) / 4294967297.0;
}
static int at_run_time(volatile int n) { return n; }

static double h[30][30];

int main(void) {
  int n = at_run_time(30);
  double sum = 0;
  fill(h, sizeof h);
  #pragma amt dp
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) h[i][j] = h[i - 1][n - j] - 0.5 * h[i][j - 1];
  #pragma amt dp
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) {
      h[i][j] += 0.5 * (h[i - 1][j] + h[i][j - 1]);
      sum += h[i][j];
    }
  show(h, sizeof h);
  printf("%a\n", sum);
  return 0;
}
