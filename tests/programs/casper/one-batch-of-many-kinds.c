/* expect: fast */
/* env: OMP_STACKSIZE=1M */
/* explain: together  widen, fuse, sort, */
/* One batch holds an extend region, a pipeline with a temporary, local types, a callback, pure recursion, a compound
 * literal, and tasks that need more stack than a worker has. */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define NK 4
#define NJ 12
static double u[NK][NJ][NJ], b[NK][NJ][NJ], c[NK][NJ][NJ], v[1000], w[1000];
typedef struct {
  double x, y;
} P;
static double len(P p) { return hypot(p.x, p.y); }
static int cmp(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
static long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
static void big(double *o) {
  double t[700000];
  for (int i = 0; i < 700000; i++) t[i] = i;
  *o = t[(int)*o + 5];
}
int main(int argc, char **argv) {
  enum { K = 7 };
  typedef struct {
    int a[K];
  } Loc;
  Loc loc = {{3, 1, 2}};
  int n = 1000 * argc;
  double l = 0, vla[n], o1 = 1, o2 = 2;
  long f1, f2;
  char text[32];
  const double k = 3;
  double (*fn)(double) = sqrt;
  for (int i = 0; i < 1000; i++) v[i] = i;
#pragma casper graph threads(3)
  {
#pragma casper task name(widen) inout(u, b)
#pragma sir vertical_region extend
    for (int k = 0; k < NK; k++)
      for (int j = 2; j < NJ - 2; j++)
        for (int i = 2; i < NJ - 2; i++) {
          u[k][j][i] = i + j;
          b[k][j][i] = u[k][j][i - 2] + u[k][j - 1][i];
        }
#pragma casper task name(fuse) in(v) out(w, vla)
#pragma amt pipeline temporary(w)
    {
#pragma amt map
      for (int i = 0; i < n; i++) w[i] = v[i] * k;
#pragma amt map
      for (int i = 0; i < n; i++) vla[i] = w[i] + 1;
    }
#pragma casper task name(sort) inout(loc)
    qsort(loc.a, K, sizeof *loc.a, cmp);
#pragma casper task
    f1 = fib(20);
#pragma casper task
    f2 = fib(21);
#pragma casper task
    snprintf(text, sizeof text, "%s %d %ld", __func__, K, f1);
#pragma casper task in(vla[0:n])
    {
      assert(n > 0);
      for (int i = 0; i < n; i++) l += fn(vla[i]);
    }
#pragma casper task
    big(&o1);
#pragma casper task
    big(&o2);
#pragma casper task
    switch (argc) {
    case 1:
      c[0][0][0] = 4;
      break;
    default:
      c[0][0][0] = 5;
    }
#pragma casper task name(lit)
    l += len((P){3, 4});
#pragma casper task
    ;
  }
  printf("%g %g %d %ld %s %g %g %g\n", c[0][0][0], vla[999], loc.a[6], f2, text, l, o1, o2);
  printf("%g\n", b[1][5][5]);
}
