/* Loops whose bits a compiler would vary between a vector loop and its remainder. Prints a hash for each. */
#include <complex.h>
#include <math.h>
#include <stdio.h>

enum { N = 67 };

double a[N][N], b[N][N], c[N][N], x[N], y[N];
float f[N * N], g[N * N];
double _Complex p[N * N], q[N * N];
static double t[N][N];

static void show(const char *name, const void *data, size_t bytes) {
  unsigned long hash = 0;
  for (size_t i = 0; i < bytes; i++) hash = hash * 1099511628211UL + ((const unsigned char *)data)[i];
  printf("%s %lx\n", name, hash);
}

static double blend(double u, double v) {
  double product = u * v;
  return product + u / 3 - v * 0.3;
}

#pragma amt recursion
static double descend(int first, int length) {
  if (length == 1) return blend(x[first % N], f[first]);
  double left = descend(first, length / 2) * 0.7, right = descend(first + length / 2, length - length / 2);
  return left + right * 0.3 + 0.1;
}

static void products(int n) {
#pragma amt map
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = 0; k < n; k++) sum += a[i][k] * x[k];
    y[i] = sum;
  }
  show("row sums", y, sizeof y);
#pragma amt map
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j];
  show("product", c, sizeof c);
}

static void maps(int n) {
#pragma amt map
  for (int i = 0; i < n * n; i++) g[i] = (f[i] * f[i] + f[i] / 7 + 0.1F + f[i] * 3) / sqrtf(f[i] + 1);
  show("floats", g, sizeof g);
#pragma amt map
  for (int i = 0; i < 9; i++) y[i] = blend(x[i], y[i]);
  show("small", y, sizeof y);
#pragma amt map
  for (int i = 0; i < n * n / 2; i++) {
    float first = f[2 * i] * 1.1F, second = f[2 * i + 1] * 1.1F;
    g[2 * i] = first - g[2 * i];
    g[2 * i + 1] = second + g[2 * i + 1];
  }
  show("alternating", g, sizeof g);
#pragma amt map
  for (int i = 0; i < n * n; i++) q[i] += p[i] * p[i];
  show("complex", q, sizeof q);
#pragma amt map
  for (int i = 0; i < n * n; i++) g[i] = expf(f[i]) + sinf(f[i]);
  show("libm", g, sizeof g);
}

static void groups(int n) {
#pragma amt stencil
  for (int step = 0; step < 6; step++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = 0.3 * a[i - 1][j] + 0.2 * a[i + 1][j] + 0.3 * a[i][j - 1] + a[i][j + 1] / 5;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) a[i][j] = blend(b[i][j], b[i - 1][j]) / 2;
  }
  show("time loop", a, sizeof a);
#pragma amt pipeline temporary(t)
  {
#pragma amt map
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) t[i][j] = a[i][j] * b[i][j];
#pragma amt map
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) c[i][j] = t[i][j] + c[i][j];
  }
  show("temporary", c, sizeof c);
#pragma amt dp
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) b[i][j] = 0.3 * b[i - 1][j] + 0.3 * b[i][j - 1] + b[i][j] * 0.1;
  show("wavefront", b, sizeof b);
}

int main(int argc, char **argv) {
  int n = N - 1 + argc;
  double sum = 0;
  for (int i = 0; i < N; i++)
    for (int k = 0; k < N; k++) {
      a[i][k] = (i * 31 + k * 17) % 101 / 97.0, b[k][i] = (i + k) % 13 / 3.0, x[k] = k % 23 / 7.0;
      f[i * N + k] = (float)a[i][k];
      p[i * N + k] = a[i][k] + b[k][i] * I;
    }
  products(n);
  maps(n);
  groups(n);
#pragma amt reduce(+ : sum)
  for (int i = 0; i < n * n; i++) sum += f[i] * (double)g[i];
  show("dot", &sum, sizeof sum);
  sum = descend(0, n * n);
  show("recursion", &sum, sizeof sum);
  return !argv;
}
