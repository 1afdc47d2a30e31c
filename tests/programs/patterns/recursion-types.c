/* expect: fast */
/* cflags: -Wall -Wextra -Wshadow -Werror */
/* Variable-length, function-pointer, complex and local types, sizes from macros, and a loop in a callee. */
#include <complex.h>
#include <stdio.h>

#ifndef N
#define N 6
#endif

typedef enum { EVEN, ODD } parity;

static double grid[32][32];

#pragma amt recursion threads(size > 16 ? 3 : 0)
static double block(int n, double m[n][n], int row, int column, int size) {
  struct {
    int row, column;
  } corner[2] = {{row, column}, {row + size / 2, column + size / 2}};
  double sum = 0;
  if (size == 1) return m[row][column];
  for (int i = 0; i < 4; i++) sum = sum / 3 + block(n, m, corner[i / 2].row, corner[i % 2].column, size / 2);
  return sum;
}

static long double complex spin(long double x) { return x + x * x * I; }

#pragma amt recursion assume(independent)
static long double complex path(long double complex (*f)(long double), long double a, long double b) {
  if (b - a < 1e-3L) return f(a) * (b - a);
  return path(f, a, (2 * a + b) / 3) + path(f, (2 * a + b) / 3, b);
}

#pragma amt recursion
static parity orders(const char used[N], int depth) {
  parity result = EVEN;
  if (depth == N - 1) return used[0] ? ODD : EVEN;
  for (int i = 0; i < N; i++) {
    char next[N];
    for (int k = 0; k < N; k++) next[k] = used[k] || k == i;
    if (!used[i] && (i + depth) % N != 2) result = result != orders(next, depth + 1) ? ODD : EVEN;
  }
  return result;
}

static long squares(int n) {
  long sum = 0;
#pragma amt reduce(+: sum)
  for (int i = 0; i < n; i++) sum += (long)i * i;
  return sum;
}

#pragma amt recursion
static long tree(int n) {
  if (n < N) return squares(50 * n);
  long first = N * tree(n - 1) % 100003;
  return first + tree(n - N);
}

int main(void) {
  const char none[N] = {0};
  for (int i = 0; i < 32 * 32; i++) grid[i / 32][i % 32] = 1.0 / (i + 1);
  long double complex z = path(spin, 0, 2);
  printf("%a %La %La %d %ld\n", block(32, grid, 0, 0, 32), creall(z), cimagl(z), orders(none, 0), tree(25));
  return 0;
}
