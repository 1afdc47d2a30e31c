/* expect: fast */
/* The last block is shorter than the others, and no guard minds that. */
#include <stdio.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
enum { N = 75, BLOCK = 16 };
static double a[N * N], b[N * N], c[N * N];

void multiply(int n) {
#pragma amt map
  for (int ii = 0; ii < n; ii += BLOCK)
    for (int kk = 0; kk < n; kk += BLOCK)
      for (int jj = 0; jj < n; jj += BLOCK)
        for (int i = ii; i < MIN(ii + BLOCK, n); i++)
          for (int k = kk; k < MIN(kk + BLOCK, n); k++)
            for (int j = jj; j < MIN(jj + BLOCK, n); j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
  double sum = 0;
  for (int i = 0; i < N * N; i++) a[i] = 1.0 / (1 + i % 19), b[i] = 1.0 / (1 + i % 23);
  multiply(N);
  for (int i = 0; i < N * N; i++) sum += c[i] * (1 + i % 7);
  printf("%a\n", sum);
  return 0;
}
