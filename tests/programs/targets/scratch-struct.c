/* expect: fast */
/* targets: cuda mpi */
/* Each member of a struct outside the loop is scratch; in the second loop, one is read afterwards. */
#include <stdio.h>

enum { N = 300 };
typedef struct {
  double re, im;
} pair;
static pair a[N];

static void rotate(int sign) {
  pair w;
#pragma amt map
  for (int i = 0; i < N; i++) {
    w.re = a[i].re + i;
    w.im = sign < 0 ? -a[i].im : a[i].im + 1;
    a[i].re = w.im;
    a[i].im = w.re;
  }
}

static double rotate_and_tell(void) {
  pair w;
#pragma amt map
  for (int i = 0; i < N; i++) {
    w.re = a[i].re + i;
    w.im = a[i].im + 1;
    a[i].re = w.re * w.im;
  }
  return w.im;
}

int main(void) {
  rotate(1);
  rotate(-1);
  double last = rotate_and_tell();
  return printf("%g %g %g\n", last, a[7].re, a[N - 1].im) < 0;
}
