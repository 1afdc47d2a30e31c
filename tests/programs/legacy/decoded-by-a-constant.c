/* expect: fast */
/* A flat counter is decoded by a constant width, and the array has a pitch of its own. */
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

enum { WIDTH = 13, HEIGHT = 38 };
static double a[50 * 50], b[50 * 50];

static void decode(int pitch, double *by_rows, double *by_columns) {
  #pragma amt map
  for (int cell = 0; cell < WIDTH * HEIGHT; cell++) {
    int j = cell / WIDTH, i = cell % WIDTH;
    by_rows[j * pitch + i] += cell;
    by_columns[i * pitch + j] -= cell;
  }
  #pragma amt map
  for (int cell = 0; cell < 16 * HEIGHT; cell++) by_rows[(cell >> 4) * pitch + (cell & 15)] *= 2;
}

int main(void) {
  fill(a, sizeof a);
  decode(at_run_time(40), a, b);
  show("a", a, sizeof a);
  show("b", b, sizeof b);
  return 0;
}
