/* expect: fallback */
/* cflags: -fopenmp -Wall -Wextra -Werror */
/* If a guard fails in a replaced region, the original loop has a team of its own, with private scratch. */
#include <stdio.h>

static double cells[400][50];

static void twice(int n, double (*out)[50], double (*in)[50]) {
  int i;
  double t;
#pragma omp parallel private(i, t)
  {
    double weight = n / 8.0;
#pragma omp for nowait
#pragma amt map
    for (int j = 0; j < n; j++)
      for (i = 0; i < 49; i++) {
        t = in[j][i] * weight;
        out[j][i] = t - (int)t;
      }
  }
}

int main(void) {
  for (int i = 0; i < 20000; i++) cells[i / 50][i % 50] = i % 97 / 7.0;
  twice(399, (double (*)[50])&cells[0][1], cells);
  for (int j = 0; j < 400; j += 9) printf("%a\n", cells[j][47]);
  return 0;
}
