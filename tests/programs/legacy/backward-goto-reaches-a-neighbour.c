/* expect: kept */
/* The second time round, the write goes to the next iteration's element. */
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

static double a[302];

int main(void) {
  fill(a, sizeof a);
  #pragma amt map
  for (int i = 0; i < 300; i++) {
    int k = i;
  again:
    a[k] += 0.25;
    if (a[k++] < 0.5 && k < i + 2) goto again;
  }
  show("a", a, sizeof a);
  return 0;
}
