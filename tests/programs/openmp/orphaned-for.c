/* expect: fast */
/* cflags: -fopenmp -std=c89 -pedantic -Wall -Wextra -Wshadow -Werror */
/* explain: shares */
/* The caller opens the region, or none. Counters are global, and a private work array is scratch. */
#include <stdio.h>

#define N 61
static double now[N][N], next[N][N], work[N];
int i, j;

static void smooth(int rows) {
#pragma omp for private(i, work)
#pragma amt map
  for (j = 1; j <= rows; j++) {
    for (i = 0; i < N; i++) work[i] = now[j - 1][i] + now[j + 1][i];
    for (i = 1; i < N - 1; i++) next[j][i] += work[i - 1] - work[i + 1] / 3;
  }
}

int main(void) {
  double sum = 0;
  for (j = 0; j < N; j++)
    for (i = 0; i < N; i++) now[j][i] = (j * 7 + i * i) % 41;
#pragma omp parallel
  {
    smooth(N - 2);
    smooth(2);
    smooth(0);
  }
  smooth(N - 3);
  printf("%d %d %g\n", i, j, work[3]);
  for (j = 0; j < N; j++)
    for (i = 0; i < N; i++) sum += next[j][i] * (1 + i % 3);
  printf("%.17g\n", sum);
  return 0;
}
