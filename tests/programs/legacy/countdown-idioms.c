/* expect: fast */
/* Tests that step the counter, and unsigned counters that end by wrapping around. */
#include <math.h>
#include <stdint.h>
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

static double a[600], b[600], grid[30][20];

static void count_down(int n, unsigned u, size_t z, const double *from, double *to) {
  int i;
  size_t k;
  #pragma amt map
  for (i = n; i-- > 0;) to[i] += from[i];
  printf("%d\n", i);
  #pragma amt map
  for (k = z; k--;) to[k] *= 1.5;
  printf("%d\n", k == SIZE_MAX);
  #pragma amt map
  for (i = n; --i >= 0;) {
    if (from[i] < 0.3) continue;
    to[i] -= i;
  }
  #pragma amt map
  for (k = z - 1; k < z; k--) to[k] += k;
  printf("%d\n", k == SIZE_MAX);
  #pragma amt map
  for (unsigned j = u - 1; u > j; --j) to[j] /= j + 1;
  #pragma amt map
  for (unsigned j = u - 1; j != ~0u; j--) to[j] += from[j];
  #pragma amt map
  for (k = z - 1; k != (size_t)-1; k -= 1) to[k] *= from[k];
  #pragma amt map
  for (; n--;) *to++ += *from++;
  printf("%d\n", n);
}

static double rows(size_t ny, size_t nx, double *field) {
  double total = 0;
  #pragma amt map
  for (size_t j = 0; j < ny; j++) {
    double *p = field + j * nx;
    size_t left = nx;
    while (left--) *p++ += 1;
    for (size_t i = nx - 2; i < nx; i--) field[j * nx + i] += field[j * nx + i + 1];
  }
  #pragma amt reduce(max: total)
  for (size_t j = 0; j < ny; j++)
    for (size_t i = nx; i-- > 0;) total = fmax(total, field[j * nx + i]);
  return total;
}

int main(void) {
  int n = at_run_time(599), none = at_run_time(0);
  fill(a, sizeof a);
  fill(grid, sizeof grid);
  count_down(n, n, n, a, b);
  count_down(none, none, none, a, b);
  printf("%a\n", rows(at_run_time(30), at_run_time(20), (double *)grid));
  show("b", b, sizeof b);
  show("grid", grid, sizeof grid);
  return 0;
}
