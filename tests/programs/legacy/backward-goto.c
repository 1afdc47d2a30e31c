/* expect: fast */
/* Loops made of `goto`, in an iteration and in a callee. */
#include <math.h>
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

static double root(double x) {
  double guess = 1, next;
again:
  next = (guess + x / guess) / 2;
  if (fabs(next - guess) < 1e-9) return next;
  guess = next;
  goto again;
}

static double a[300], b[300], rows[300][8];

int main(void) {
  int tries = 0, k;
  double x;
  fill(a, sizeof a);
  #pragma amt map
  for (int i = 0; i < 300; i++) {
    tries = 0;
    x = a[i] + 0.01;
  grow:
    x *= 2;
  count:
    if (++tries > 6) continue;
    if (x < 1) goto grow;
    if (tries < 3) goto count;
    b[i] = root(x) + tries;
  }
  #pragma amt map
  for (int i = 0; i < 300; i++) {
    k = 0;
  next:
    rows[i][k] = a[i] * k;
    k++;
    if (k < 8) goto next;
  }
  printf("%d %d %a\n", tries, k, x);
  show("b", b, sizeof b);
  show("rows", rows, sizeof rows);
  return 0;
}
