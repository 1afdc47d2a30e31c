/* expect: fast */
/* reference: yes */
/* Offsets are found in callees, in an index that data pick, and in a short loop. */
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

static double slope(double (*plane)[24], int j, int i) { return plane[j + 1][i] - plane[j][i]; }

static void kernel(void) {
#ifdef REFERENCE
  EACH(k, 0, 6) {
    EACH(j, 1, 18) EACH(i, 2, 21) a[k][j][i] = 3 * b[k][j][i];
    EACH(j, 3, 17) EACH(i, 3, 20) {
      c[k][j][i] = slope(a[k], j, i) + a[k][j][b[k][j][i] > 0.5 ? i - 1 : i + 1];
      EACH(back, 1, 3) c[k][j][i] += a[k][j - back][i];
    }
  }
#else
  #pragma sir vertical_region extend
  EACH(k, 0, 6) EACH(j, 3, 17) {
    double *row = c[k][j];
    EACH(i, 3, 20) {
      double parts[2];
      parts[0] = 3 * b[k][j][i];
      a[k][j][i] = parts[0];
      int upwind = b[k][j][i] > 0.5 ? i - 1 : i + 1;
      parts[1] = slope(a[k], j, i) + a[k][j][upwind];
      EACH(back, 1, 3) parts[1] += a[k][j - back][i];
      row[i] = parts[1];
    }
  }
#endif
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
