/* expect: fast */
/* reference: yes */
/* A widened statement accumulates only inside the domain. */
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

static void kernel(void) {
  long wet = 0;
  double highest = 0;
#ifdef REFERENCE
  EACH(k, 0, 6) {
    EACH(j, 2, 18) EACH(i, 2, 20) wet += a[k][j][i] > 0.5;
    EACH(j, 1, 18) EACH(i, 2, 22) if (a[k][j][i] > 0.5) b[k][j][i] = 2;
    EACH(j, 2, 18) EACH(i, 2, 20) {
      c[k][j][i] *= b[k][j - 1][i + 2];
      if (c[k][j][i] > highest) highest = c[k][j][i];
    }
  }
#else
  #pragma sir vertical_region extend reduce(+: wet) reduce(max: highest)
  EACH(k, 0, 6) EACH(j, 2, 18) EACH(i, 2, 20) {
    if (a[k][j][i] > 0.5) {
      b[k][j][i] = 2;
      wet++;
    }
    c[k][j][i] *= b[k][j - 1][i + 2];
    if (c[k][j][i] > highest) highest = c[k][j][i];
  }
#endif
  printf("%ld %a\n", wet, highest);
}

int main(void) {
  fill(**a, sizeof a);
  fill(**b, sizeof b);
  fill(**c, sizeof c);
  kernel();
  show(a, sizeof a);
  show(b, sizeof b);
  show(c, sizeof c);
  return 0;
}
