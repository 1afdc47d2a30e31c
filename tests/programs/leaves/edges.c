/* expect: fast */
/* explain: peels */
/* explain: peels */
/* explain: peels */
/* explain: peels */
/* Clamps, wraps and boundary tests, on rows from shorter than the edges to long ones. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void show(const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%08x\n", hash);
}
static void fill(void *data, size_t bytes) {
  static unsigned seed = 7;
  for (double *p = data; bytes; bytes -= sizeof *p) *p++ = (seed = seed * 1664525u + 1013904223u) / 4294967297.0;
}
static int at_run_time(volatile int n) { return n; }

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
static double u[9][70], v[9][70];

static int clamp(int i, int low, int high) {
  if (i < low) return low;
  return i > high ? high : i;
}

static void clamped(int first, int n) {
  #pragma amt stencil
  for (int j = 0; j < 9; j++)
    for (int i = first; i < n; i++)
      v[j][i] += u[j][MIN(MAX(i - 2, 0), n - 1)] - 2 * u[clamp(j + 1, 0, 8)][clamp(i + 3, first, n - 1)];
}

static void wrapped(int n) {
  #pragma amt map
  for (int i = 0; i < n; i++) u[0][i] += v[1][(i + 1) % n] - 0.5 * v[2][(i + n - 1) % n] + v[3][(i + 5) % n];
}

static void tested(int n) {
  #pragma amt map
  for (int j = 0; j < 9; j++)
    for (int i = n - 1; i >= 0; i--) {
      if (j == 0 || i == 0 || i == n - 1) {
        v[j][i] *= 0.5;
        continue;
      }
      v[j][i] += u[j][i - 1] + (i != 7 ? u[j][i + 1] : 3) + (i < n / 2);
    }
}

static int last_column(int n) {
  int i = -1, side = -2;
  #pragma amt map
  for (i = 0; i < n; i++) {
    side = i > 0 ? i - 1 : n - 1;
    u[4][i] += v[5][side];
  }
  return 100 * i + side;
}

int main(void) {
  fill(u, sizeof u), fill(v, sizeof v);
  for (int n = 1; n <= 70; n += n < 9 ? 1 : 20) {
    clamped(at_run_time(n / 3), n);
    wrapped(n);
    tested(n);
    printf("%d\n", last_column(n));
    show(u, sizeof u), show(v, sizeof v);
  }
  return 0;
}
