/* expect: fast */
/* targets: cuda mpi */
/* A multigrid cycle: the function that holds the loops calls itself, once from a scope with a temporary. */
#include <stdio.h>

static void cycle(int n, double *u, const double *f) {
  double r[n], coarse_u[n / 2 + 1], coarse_f[n / 2 + 1];
  if (n < 8) return;
#pragma amt pipeline temporary(r)
  {
#pragma amt stencil
    for (int i = 1; i < n - 1; i++) r[i] = f[i] + u[i - 1] + u[i + 1] - 2 * u[i];
#pragma amt map
    for (int i = 0; i <= n / 2; i++) {
      coarse_f[i] = i > 0 && i < n / 2 ? r[2 * i] + r[2 * i - 1] : 0;
      coarse_u[i] = 0;
    }
    cycle(n / 2 + 1, coarse_u, coarse_f);
#pragma amt map
    for (int i = 1; i < n - 1; i++) u[i] += coarse_u[i / 2] / 4 + r[i] / 4;
  }
}

int main(void) {
  enum { N = 257 };
  static double u[N], f[N];
  for (int i = 0; i < N; i++) f[i] = i % 5;
  for (int t = 0; t < 3; t++) cycle(N, u, f);
  for (int i = 0; i < N; i += 16) printf("%a\n", u[i]);
  return 0;
}
