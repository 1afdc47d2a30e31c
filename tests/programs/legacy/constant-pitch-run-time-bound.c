/* expect: fast */
/* Short rows of a constant pitch, of which a run-time number of elements is used. */
#include <stdio.h>

static int at_run_time(volatile int n) { return n; }

static double a[12 * 300], b[12 * 300];

static void scale(int rows, int used) {
  #pragma amt map
  for (int j = 0; j < rows; j++)
    for (int i = 0; i < used; i++) a[j * 12 + i] = 2 * b[j * 12 + i] + j;
}

static void push(int atoms, int dimensions, double *x, const double *v) {
  #pragma amt map
  for (int p = 0; p < atoms; p++)
    for (int d = 0; d < dimensions; d++) x[3 * p + d] += 0.5 * v[3 * p + d];
}

static void pairs_backward(int rows, int used, double *x) {
  #pragma amt stencil
  for (int j = rows - 1; j >= 0; j--)
    for (int i = 0; i < used; i++) x[8 * j + 2 * i + 1] = x[8 * j + 2 * i] - i;
}

int main(void) {
  double sum = 0;
  for (int i = 0; i < 12 * 300; i++) b[i] = i % 17;
  scale(at_run_time(300), at_run_time(11));
  push(at_run_time(1200), at_run_time(3), b, a);
  pairs_backward(at_run_time(450), at_run_time(4), a);
  for (int i = 0; i < 12 * 300; i++) sum += (a[i] + 3 * b[i]) * (i % 101);
  printf("%.17g\n", sum);
  return 0;
}
