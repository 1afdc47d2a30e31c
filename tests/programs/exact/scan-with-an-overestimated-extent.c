/* expect: same */
/* Only loose bounds of `j` are known, so a guard's scan of `counts` would reach far beyond it. */
#include <stdio.h>
#include <stdlib.h>

static void weigh(int n, const int *counts, double *out) {
#pragma amt map
  for (unsigned long cell = 0; cell < (12 * n); cell++) {
    int k = cell / n, j = cell - k * n;
    for (int i = 0; i < j; i++)
      if (counts[i + n * (j + n * k)] > 3) out[i + n * (j + n * k)] = counts[j + n * (i + n * k)] % 97;
  }
}

int main(int argc, char **argv) {
  int n = 7 + argc, *counts = calloc(12 * n * n, sizeof *counts);
  double *out = calloc(12 * n * n, sizeof *out);
  (void)argv;
  for (int at = 0; at < 12 * n * n; at++) counts[at] = at * 5;
  weigh(n, counts, out);
  printf("%a %a\n", out[n], out[12 * n * n - 2]);
  free(counts), free(out);
  return 0;
}
