/* A scaled matrix product in the order i-k-j, on flat arrays.
 * usage: product [n] */
#include "harness.h"

static void multiply(int n, double alpha, double beta, const double *a, const double *b, double *c) {
  MAP
  for (int i = 0; i < n; i++) {
    double *row = c + i * n;
    for (int j = 0; j < n; j++) row[j] *= beta;
    for (int k = 0; k < n; k++)
      SIMD
      for (int j = 0; j < n; j++) row[j] += alpha * a[i * n + k] * b[k * n + j];
  }
}

int main(int argc, char **argv) {
  int n = ARGUMENT(1, 1300);
  size_t size = (size_t)n * n;
  double *a = random_field(size), *b = random_field(size), *c = random_field(size), start = now();
  multiply(n, 1.5, 0.5, a, b, c);
  report_time(start);
  printf("%lx\n", hash_of(0, c, size));
  return 0;
}
