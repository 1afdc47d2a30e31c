/* One of each thing that takes variants. Floating values are printed exactly. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 150, STEPS = 400 };
static double u[N][N], v[N][N], w[N][N];
static float x[5000], y[5000];

static void scale(int n) {
#pragma amt map name(scale)
  for (int i = 0; i < n; i++) y[i] = 0.5f * y[i] + 0.3f * x[i];
}

static double dot(int n) {
  double sum = 0;
#pragma amt reduce(+: sum) name(dot)
  for (int i = 0; i < n; i++) sum += (double)x[i] * y[i];
  return sum;
}

static void heat(int steps) {
  for (int t = 0; t < steps; t++) {
#pragma amt stencil name(there)
    for (int j = 1; j < N - 1; j++)
      for (int i = 1; i < N - 1; i++) v[j][i] = 0.25 * (u[j - 1][i] + u[j + 1][i] + u[j][i - 1] + u[j][i + 1]);
#pragma amt stencil name(back)
    for (int j = 1; j < N - 1; j++)
      for (int i = 1; i < N - 1; i++) u[j][i] = 0.2 * (v[j - 1][i] + v[j + 1][i] + v[j][i - 1]) + 0.4 * v[j][i];
  }
}

static void chain(void) {
#pragma amt pipeline name(chain) temporary(w)
  {
#pragma amt map
    for (int j = 0; j < N; j++)
      for (int i = 0; i < N; i++) w[j][i] = 3 * u[j][i] + 0.1;
#pragma amt map
    for (int j = 0; j < N; j++)
      for (int i = 0; i < N; i++) v[j][i] = w[j][i] * w[j][i] + v[j][i];
  }
}

static void seidel(void) {
#pragma amt dp name(seidel)
  for (int j = 1; j < N - 1; j++)
    for (int i = 1; i < N - 1; i++) u[j][i] = 0.3 * (u[j - 1][i] + u[j][i - 1] + u[j][i + 1]);
}

static void product(void) {
#pragma amt map name(product)
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++) {
      w[j][i] = 0;
      for (int k = 0; k < N; k++) w[j][i] += u[j][k] * v[k][i];
    }
}

#pragma amt recursion name(fib)
static long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

static void show(const char *name, const void *data, size_t bytes) {
  unsigned hash = 2166136261u;
  for (const unsigned char *p = data; bytes--; p++) hash = (hash ^ *p) * 16777619u;
  printf("%s %08x\n", name, hash);
}

int main(void) {
  for (int i = 0; i < N * N; i++) u[i / N][i % N] = x[i % 5000] = (float)(i % 97) / 7;
  heat(STEPS);
  for (int call = 0; call < 12; call++) {
    scale(4990 + call % 3);
    printf("%a %ld\n", dot(4990 + call % 3), fib(15));
    chain();
    show("v", v, sizeof v);
    seidel();
    show("u", u, sizeof u);
    product();
    show("w", w, sizeof w);
  }
  return 0;
}
