/* expect: fast */
/* The inner loop is the work of a point, so its dependence does not speak against the pragma. */
#include <stdio.h>
enum { N = 30000, K = 5 };
static double u[N], v[N], moments[N][K];

int main(void) {
  for (int i = 0; i < N; i++) u[i] = moments[i][0] = i % 7;
#pragma amt stencil
  for (int i = 1; i < N - 1; i++) {
    v[i] = u[i - 1] + u[i + 1];
    for (int k = 1; k < K; k++) moments[i][k] = moments[i][k - 1] * v[i];
  }
  printf("%g %g\n", moments[3][K - 1], moments[N - 2][K - 1]);
  return 0;
}
