/* expect: fast */
/* targets: cuda mpi */
/* Two parameters lead through the same row tables, and use different rows of them. */
#include <stdio.h>

enum { N = 12 };
static double cells[2][N][N][N], *rows[2][N][N], **planes[2][N];

static void mix(int n, double ***a, double ***b, double ***out) {
#pragma amt map
  for (int k = 1; k < n - 1; k++)
    for (int j = 1; j < n - 1; j++)
      for (int i = 0; i < n; i++) out[k][j][i] = a[k][j - 1][i] + a[k][j + 1][i] - 0.3 * b[k][j][i];
}

int main(void) {
  double sum = 0;
  for (int c = 0; c < 2 * N * N * N; c++) {
    int f = c / (N * N * N), k = c / (N * N) % N, j = c / N % N;
    cells[f][k][j][c % N] = c % 17;
    rows[f][k][j] = cells[f][k][j];
    planes[f][k] = rows[f][k];
  }
  mix(N, planes[0], planes[0], planes[1]);
  mix(N, planes[1], planes[0], planes[0]);
  for (int c = 0; c < N * N * N; c++) sum = 0.99 * sum + cells[0][c / (N * N)][c / N % N][c % N];
  return printf("%a\n", sum) < 0;
}
