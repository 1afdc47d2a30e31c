/* Every thread goes through the levels, and the region's threads share each level's points. */
/* expect: fast */
/* cflags: -fopenmp */
#include <stdio.h>

enum { LEVELS = 20, POINTS = 3000 };
static double flux[LEVELS][POINTS];

static void integrate(int n) {
#pragma amt dp
  for (int k = 1; k < LEVELS; k++) {
#pragma omp for
    for (int i = 1; i < n - 1; i++) flux[k][i] += 0.4 * (flux[k - 1][i - 1] + flux[k - 1][i + 1]);
  }
}

int main(void) {
  double sum = 0;
  for (int i = 0; i < LEVELS * POINTS; i++) flux[i / POINTS][i % POINTS] = i % 17;
#pragma omp parallel
  integrate(POINTS);
  for (int i = 0; i < POINTS; i++) sum = sum * 0.99 + flux[LEVELS - 1][i];
  printf("%a\n", sum);
  return 0;
}
