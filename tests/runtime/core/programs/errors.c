/* Each function is one way in which generated code departs from the serial order. An element of x or y is
 * rarely negative (EDOM), zero (ERANGE from log) or large (ERANGE from exp). */
#include "errors.h"

#include <errno.h>
#include <math.h>

#define POINTS(i, j)                                                                                         \
  for (int i = 0; i < ROWS; i++)                                                                             \
    for (int j = 0; j < COLUMNS; j++)
#define INTERIOR(i, j)                                                                                       \
  for (int i = 1; i < ROWS - 1; i++)                                                                         \
    for (int j = 1; j < COLUMNS - 1; j++)

static void no_libm(void) {
#pragma amt map
  POINTS(i, j) z[i][j] = x[i][j] + y[i][j];
}

static void roots(void) {
#pragma amt map
  POINTS(i, j) z[i][j] = sqrt(x[i][j]) + sqrtf((float)y[i][j]);
}

static void guarded_roots(void) {
#pragma amt map
  POINTS(i, j) z[i][j] = y[i][j] > 1.5 ? sqrt(x[i][j]) : 0;
}

static void logarithms(void) {
#pragma amt map
  POINTS(i, j) z[i][j] = log(x[i][j]);
}

static void value_used_in_one_branch(void) {
#pragma amt map
  POINTS(i, j) {
    double power = exp(x[i][j]);
    z[i][j] = y[i][j] > 1.5 ? power : 0;
  }
}

static void by_columns(void) {
#pragma amt map
  for (int j = 0; j < COLUMNS; j++)
    for (int i = 0; i < ROWS; i++) z[i][j] = log(x[i][j]);
}

static void two_nests_in_a_row(void) {
#pragma amt map
  for (int i = 0; i < ROWS; i++) {
    double first = log(y[i][0]);
    for (int j = 0; j < COLUMNS; j++) z[i][j] = first + exp(x[i][j]);
    for (int j = 0; j < COLUMNS; j++) w[i][j] = sqrt(y[i][j]);
  }
}

static void maximum(void) {
  double most = 0;
#pragma amt reduce(max : most)
  POINTS(i, j) most = fmax(most, log(x[i][j]));
  total = most;
}

static void invariant_under_a_test(void) {
#pragma amt map
  POINTS(i, j) z[i][j] = x[i][j] > 100 ? log(scale) : 1;
}

static void settled_early(void) {
  int any = 0;
#pragma amt reduce(|| : any)
  POINTS(i, j) any = any || log(x[i][j]) > 5;
  seen = any;
}

static void time_loop(void) {
  for (int step = 0; step < 4; step++) {
#pragma amt stencil
    INTERIOR(i, j) z[i][j] = w[i - 1][j] + w[i + 1][j] + w[i][j - 1] + log(step == 1 ? x[i][j] : 1);
    total += sqrt(step == 2 ? scale : 1);
#pragma amt stencil
    INTERIOR(i, j) w[i][j] = z[i + 1][j] / 4 + z[i][j + 1] / 4 + 1 / exp(step == 2 ? y[i][j] : 1);
  }
}

static void read_between_sweeps(void) {
  for (int step = 0; step < 3; step++) {
    if (step == 1) errno = 0;
#pragma amt map
    POINTS(i, j) z[i][j] = sqrt(step == 0 ? x[i][j] : 1);
    count += errno == EDOM;
#pragma amt map
    POINTS(i, j) w[i][j] = z[i][j] + exp(step == 1 ? y[i][j] : 1);
  }
}

static void root_of_a_reduced_value(void) {
  for (int step = 0; step < 3; step++) {
    double least = 1;
#pragma amt reduce(min : least)
    POINTS(i, j) least = fmin(least, x[i][j]);
    total += sqrt(least);
#pragma amt map
    POINTS(i, j) w[i][j] = exp(step == 1 + (scale > 0) ? y[i][j] : 1);
  }
}

static void temporaries(void) {
  static Grid t, u;
#pragma amt pipeline temporary(t, u)
  {
#pragma amt map
    POINTS(i, j) t[i][j] = sqrt(x[i][j]);
#pragma amt map
    POINTS(i, j) u[i][j] = exp(y[i][j]);
#pragma amt stencil
    INTERIOR(i, j) z[i][j] = t[i - 1][j] + t[i][j + 1] + u[i][j];
  }
}

static void wavefront(void) {
#pragma amt dp
  INTERIOR(i, j) z[i][j] = z[i - 1][j] / 2 + z[i][j - 1] / 2 + log(x[i][j]);
}

static void unseen_callee(void) {
#pragma amt map assume(independent)
  POINTS(i, j) z[i][j] = elsewhere(x[i][j]);
}

#pragma amt recursion
static double halves(int first, int length) {
  if (length == 1) return log(x[first / COLUMNS][first % COLUMNS]);
  double left = halves(first, length / 2);
  double middle = log(y[first / COLUMNS][(first + length / 2) % COLUMNS]);
  double right = halves(first + length / 2, length - length / 2);
  return left + middle + right;
}

static void recursion(void) { total = halves(0, ROWS * COLUMNS); }

static void fill(Grid to, Grid from) { POINTS(i, j) to[i][j] = log(from[i][j]); }

static void graph(void) {
#pragma casper graph
  {
#pragma casper task in(x)out(z)
    fill(z, x);
#pragma casper task in(y)out(w)
    fill(w, y);
  }
}

#define SHAPE(function) {#function, function}
const Shape shapes[] = {SHAPE(no_libm),
                        SHAPE(roots),
                        SHAPE(guarded_roots),
                        SHAPE(logarithms),
                        SHAPE(value_used_in_one_branch),
                        SHAPE(by_columns),
                        SHAPE(two_nests_in_a_row),
                        SHAPE(maximum),
                        SHAPE(invariant_under_a_test),
                        SHAPE(settled_early),
                        SHAPE(time_loop),
                        SHAPE(read_between_sweeps),
                        SHAPE(root_of_a_reduced_value),
                        SHAPE(temporaries),
                        SHAPE(wavefront),
                        SHAPE(unseen_callee),
                        SHAPE(recursion),
                        SHAPE(graph),
                        {0, 0}};
