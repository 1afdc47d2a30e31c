/* A loop far too small for threads, called a million times.
 * usage: small_loops map|reduce
 */
#include "clock.h"

#include <stdio.h>
#include <string.h>

enum { LENGTH = 100, CALLS = 1000000 };

static void axpy(int n, double a, const double *x, double *y) {
#pragma amt map
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}

static double dot(int n, const double *x, const double *y) {
  double sum = 0;
#pragma amt reduce(+: sum)
  for (int i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

/* Through these the compiler cannot specialise the loops, as it could not in another file. */
static void (*volatile call_axpy)(int, double, const double *, double *) = axpy;
static double (*volatile call_dot)(int, const double *, const double *) = dot;

int main(int argc, char **argv) {
  static double x[LENGTH], y[LENGTH];
  double total = 0;
  for (int i = 0; i < LENGTH; i++) x[i] = y[i] = 1.0 / (i + 1);

  double start = now();
  if (argc > 1 && strcmp(argv[1], "reduce") == 0)
    for (int call = 0; call < CALLS; call++) total += call_dot(LENGTH, x, y);
  else
    for (int call = 0; call < CALLS; call++) call_axpy(LENGTH, 1e-6, x, y);
  fprintf(stderr, "seconds %.6f\n", now() - start);

  printf("%.10e %.10e\n", total, y[LENGTH - 1]);
  return 0;
}
