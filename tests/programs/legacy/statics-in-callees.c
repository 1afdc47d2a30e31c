/* expect: fast */
/* Tables that lack `const`, and work variables that are static only out of habit. */
#include <stdio.h>

static void show(const char *name, const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%s %08x\n", name, hash);
}

static void fill(void *data, size_t bytes) { /* with doubles in [0, 1) */
  static unsigned seed = 7;
  double *p = data;
  for (; bytes; bytes -= sizeof *p) *p++ = (seed = seed * 1664525u + 1013904223u) / 4294967297.0;
}

static int at_run_time(volatile int n) { return n; }

static double horner(const double *terms, int count, double x) {
  double sum = 0;
  while (count-- > 0) sum = sum * x + terms[count];
  return sum;
}

static double series(double x) {
  static double terms[] = {1, 1, 0.5, 1.0 / 6};
  static int weights[2][2] = {{1, 2}, {3, 4}};
  return horner(terms, 4, x) * weights[x > 0.5][1];
}

void solve(int n, double *column) {
  static double upper[64], pivot;
  static int k;
  upper[0] = 0.25;
  for (k = 1; k < n; k++) {
    pivot = 4 - upper[k - 1];
    upper[k] = 1 / pivot;
    column[k] = (column[k] - column[k - 1]) / pivot;
  }
  for (k = n - 2; k >= 0; k--) column[k] -= upper[k] * column[k + 1];
}

static double field[50][20];

int main(void) {
  int levels = at_run_time(20);
  fill(field, sizeof field);
  #pragma amt map
  for (int i = 0; i < 50; i++) {
    static double first;
    first = series(field[i][0]);
    solve(levels, field[i]);
    field[i][0] += first + series(field[i][1]);
    solve(levels / 2, field[i]);
  }
  solve(levels, field[7]);
  show("field", field, sizeof field);
  return 0;
}
