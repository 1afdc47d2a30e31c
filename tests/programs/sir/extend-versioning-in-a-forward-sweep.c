/* expect: fast */
/* reference: yes */
/* explain: from the old plane */
/* A statement reads its own old plane, and the finished level below. */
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

static double a[6][20][24];

static void kernel(size_t ny, size_t nx) {
#ifdef REFERENCE
  static double next[20][24];
  EACH(k, 1, 6) {
    EACH(j, 1, (int)ny) EACH(i, 1, (int)nx) next[j][i] = a[k][j][i - 1] - a[k][j + 1][i] * a[k - 1][j][i];
    EACH(j, 1, (int)ny) EACH(i, 1, (int)nx) a[k][j][i] += next[j][i];
  }
#else
  #pragma sir vertical_region(k) extend
  for (size_t j = 1; j < ny; j++)
    for (size_t i = 1; i < nx; i++)
      EACH(k, 1, 6) a[k][j][i] += a[k][j][i - 1] - a[k][j + 1][i] * a[k - 1][j][i];
#endif
}

int main(void) {
  fill(**a, sizeof a);
  kernel(19, 23);
  show(a, sizeof a);
  return 0;
}
