/* expect: fast */
/* reference: yes */
/* A read widens only the branch whose level it can see. */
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

static void kernel(int top) {
#ifdef REFERENCE
  EACH(j, 2, 18) EACH(i, 2, 20) a[0][j][i] = 1;
  EACH(k, 1, top) {
    EACH(j, 2, 18) EACH(i, 2, 22) a[k][j][i] = b[k][j][i];
    EACH(j, 2, 18) EACH(i, 2, 20) c[k][j][i] = a[k][j][i + 2];
  }
#else
  #pragma sir vertical_region extend
  EACH(k, 0, top) {
    if (k == 0) {
      EACH(j, 2, 18) EACH(i, 2, 20) a[k][j][i] = 1;
    } else {
      EACH(j, 2, 18) EACH(i, 2, 20) a[k][j][i] = b[k][j][i];
      EACH(i, 2, 20) EACH(j, 2, 18) c[k][j][i] = a[k][j][i + 2];
    }
  }
#endif
}

int main(void) {
  fill(**a, sizeof a);
  fill(**b, sizeof b);
  fill(**c, sizeof c);
  kernel(6);
  show(a, sizeof a);
  show(b, sizeof b);
  show(c, sizeof c);
  return 0;
}
