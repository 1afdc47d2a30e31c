/* expect: fast */
/* reference: yes */
/* Two nests share a bound that each level sets; the fields are reached through a struct. */
#include <stdio.h>

static void show(const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%08x\n", hash);
}

static void fill(double *data, size_t bytes) {
  static unsigned seed = 7;
  for (; bytes; bytes -= sizeof *data) *data++ = (seed = seed * 1664525u + 1013904223u) / 4294967297.0;
}

#define EACH(n, from, to) for (int n = from; n < to; n++)

static double a[6][20][24], b[6][20][24], c[6][20][24];

typedef struct {
  int ny;
  double (*u)[20][24], (*v)[20][24];
} Grid;

static void kernel(const Grid *g) {
  int end;
#ifndef REFERENCE
  #pragma sir vertical_region extend
#endif
  EACH(k, 0, 6) {
    end = 22 - k;
#ifdef REFERENCE
    EACH(j, 0, g->ny) EACH(i, 1, end + 1) g->u[k][j][i] = c[k][j][i] + k;
#else
    EACH(j, 1, g->ny) EACH(i, 1, end) g->u[k][j][i] = c[k][j][i] + k;
#endif
    EACH(j, 1, g->ny) EACH(i, 1, end) g->v[k][j][i] = g->u[k][j - 1][i + 1];
  }
}

int main(void) {
  fill(**c, sizeof c);
  kernel(&(Grid){19, a, b});
  show(a, sizeof a);
  show(b, sizeof b);
  return 0;
}
