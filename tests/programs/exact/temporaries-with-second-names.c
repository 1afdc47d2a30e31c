/* expect: same */
/* Inside its scope a temporary may be read or written through another pointer: at the same point, at a shifted
   one, in a later loop, or by plain code. */
#include <stdio.h>
enum { N = 60000 };
static double x[N + 8], work[N + 8], out[N + 8];

static void show(double extra) {
  double sum = extra;
  for (int i = 0; i < N; i++) sum += out[i] * (1 + i % 7);
  printf("%a\n", sum);
}

static void written(int n, double *t, double *other) {
#pragma amt pipeline temporary(t)
  {
#pragma amt map
    for (int i = 0; i < n; i++) t[i] = 2 * x[i];
#pragma amt map
    for (int i = 0; i < n; i++) other[i] += 1;
#pragma amt map
    for (int i = 0; i < n; i++) out[i] = t[i];
  }
}

static void later(int n, double *t, const double *other) {
#pragma amt pipeline temporary(t)
  {
#pragma amt map
    for (int i = 0; i < n + 2; i++) t[i] = 3 * x[i];
#pragma amt map
    for (int i = 0; i < n; i++) out[i] = t[i] + t[i + 1];
#pragma amt map
    for (int i = 1; i < n; i++) out[i] += other[i];
  }
}

static double plainly(int n, double *t, const double *other) {
  double seen;
#pragma amt pipeline temporary(t)
  {
#pragma amt map
    for (int i = 0; i < n; i++) t[i] = 5 * x[i];
#pragma amt map
    for (int i = 0; i < n; i++) out[i] = t[i] * t[i];
    seen = other[n / 2];
  }
  return seen;
}

static void by_name(const double *other) {
#pragma amt pipeline temporary(work)
  {
#pragma amt map
    for (int i = 0; i < N; i++) work[i] = 7 * x[i];
#pragma amt map
    for (int i = 0; i < N; i++) out[i] = work[i] + other[i];
  }
}

int main(void) {
  for (int i = 0; i < N + 8; i++) x[i] = i % 1001;
  written(N, work, work);
  show(0);
  for (int shift = 0; shift < 2; shift++) {
    later(N, work, work + shift);
    show(0);
  }
  show(plainly(N, work, work));
  by_name(work);
  show(0);
  return 0;
}
