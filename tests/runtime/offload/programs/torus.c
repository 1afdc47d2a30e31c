/* Periodic neighbours, by remainders and by choices. Arguments: the side, the steps. */
#include <stdio.h>
#include <stdlib.h>

static void by_remainders(int n, double *out, const double *in) {
#pragma amt stencil
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      out[j * n + i] = 0.25 * (in[(j + 1) % n * n + i] + in[(j + n - 1) % n * n + i] + in[j * n + (i + 1) % n] +
                               in[j * n + (i + n - 1) % n]);
}

static void by_choices(int n, double out[n][n], double in[n][n]) {
#pragma amt stencil
  for (int j = 0; j < n; j++) {
    int south = j == 0 ? n - 1 : j - 1, north = j + 1;
    if (north == n) north = 0;
    for (int i = 0; i < n; i++) out[j][i] = 0.5 * in[j][i] + 0.3 * in[south][i] + 0.2 * in[north][i];
  }
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  int n = atoi(argv[1]), steps = atoi(argv[2]);
  double *u = calloc((size_t)n * n, sizeof *u), *v = calloc((size_t)n * n, sizeof *v), sum = 0;
  for (int i = 0; i < n * n; i++) u[i] = i * 37 % 101;
  for (int t = 0; t < steps; t++) {
    by_remainders(n, v, u);
    by_choices(n, (double(*)[n])u, (double(*)[n])v);
  }
  for (int i = 0; i < n * n; i++) sum += u[i] * (i % 13);
  printf("%a\n", sum);
  free(u);
  free(v);
  return 0;
}
