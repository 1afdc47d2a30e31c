/* expect: fast */
/* reference: yes */
/* cflags: -std=c89 -Wall -Wextra -Wshadow -pedantic -Werror */
/* Scalars and counters from outside are one for each point, and end as at the domain's last. */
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

static double a[6][20][24], b[6][20][24], c[6][20][24];

static void kernel(int n) {
  int i, j, k;
  double t = 0, weight;
#ifdef REFERENCE
  for (k = 5; k >= 0; k--) {
    weight = 1.0 / (k + 1);
    for (j = 1; j < n + 1; j++)
      for (i = 1; i < n; i++) b[k][j][i] = a[k][j][i] * weight;
    for (j = 1; j < n; j++)
      for (i = 1; i < n; i++) {
        t = b[k][j + 1][i] > 0.1 ? b[k][j + 1][i] : -a[k][j][i] * weight;
        c[k][j][i] = t;
      }
  }
#else
  #pragma sir vertical_region extend
  for (k = 5; k >= 0; k--) {
    weight = 1.0 / (k + 1);
    for (j = 1; j < n; j++)
      for (i = 1; i < n; i++) {
        t = a[k][j][i] * weight;
        b[k][j][i] = t;
        if (b[k][j + 1][i] > 0.1) t = b[k][j + 1][i];
        else t = -t;
        c[k][j][i] = t;
      }
  }
#endif
  printf("%d %d %d %.17g\n", i, j, k, t);
}

int main(void) {
  fill(**a, sizeof a);
  fill(**b, sizeof b);
  fill(**c, sizeof c);
  kernel(18);
  show(a, sizeof a);
  show(b, sizeof b);
  show(c, sizeof c);
  return 0;
}
