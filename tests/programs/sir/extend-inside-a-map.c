/* expect: fast */
/* reference: yes */
/* A region in a function that a map calls keeps its meaning there. */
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

static void smooth(double (*rows)[24]) {
#ifdef REFERENCE
  EACH(k, 0, 20) {
    double next[24];
    EACH(i, 1, 23) next[i] = rows[k][i - 1] + rows[k][i + 1];
    EACH(i, 1, 23) rows[k][i] = next[i];
  }
#else
  #pragma sir vertical_region extend
  EACH(k, 0, 20) EACH(i, 1, 23) rows[k][i] = rows[k][i - 1] + rows[k][i + 1];
#endif
}

int main(void) {
  fill(**a, sizeof a);
  #pragma amt map
  EACH(member, 0, 6) smooth(a[member]);
  show(a, sizeof a);
  return 0;
}
