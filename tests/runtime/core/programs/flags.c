/* Runs each shape on seeded data, and prints the floating-point flags that it raises. Nearly all arithmetic
 * is exact, so that any flag from the runtime or from a skipped branch shows. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 14, COLUMNS = 44 };

#define POINTS(i, j)                                                                                         \
  for (int i = 0; i < ROWS; i++)                                                                             \
    for (int j = 0; j < COLUMNS; j++)
#define INTERIOR(i, j)                                                                                       \
  for (int i = 1; i < ROWS - 1; i++)                                                                         \
    for (int j = 1; j < COLUMNS - 1; j++)

double x[ROWS][COLUMNS], z[ROWS][COLUMNS], w[ROWS][COLUMNS], scale, total;
long double wide[ROWS][COLUMNS];
static int seen;

static void copy(void) {
#pragma amt map
  POINTS(i, j) z[i][j] = x[i][j];
}

static void division(void) {
#pragma amt map
  POINTS(i, j) z[i][j] = 1 / x[i][j];
}

static void guarded_division(void) {
#pragma amt map
  POINTS(i, j) z[i][j] = x[i][j] != 0 ? 1 / x[i][j] : 0;
}

static void long_division(void) {
#pragma amt map
  POINTS(i, j) wide[i][j] = 1.0L / x[i][j];
}

static void clamp(void) {
#pragma amt map
  POINTS(i, j) z[i][j] = fmin(x[i][j], 4);
}

static void maximum(void) {
  double most = 0;
#pragma amt reduce(max : most)
  POINTS(i, j) most = fmax(most, x[i][j]);
  total = most;
}

static void invariant_under_a_test(void) {
#pragma amt map
  POINTS(i, j) z[i][j] = x[i][j] == 3 ? exp(1 / scale) : 1;
}

static void settled_early(void) {
  int any = 0;
#pragma amt reduce(|| : any)
  POINTS(i, j) any = any || 1 / x[i][j] == 0.125;
  seen = any;
}

static void between_sweeps(void) {
  for (int step = 0; step < 4; step++) {
#pragma amt stencil
    INTERIOR(i, j) z[i][j] = w[i - 1][j] + w[i + 1][j] + 1 / (step == 1 ? x[i][j] : 1);
    if (step == 1) seen = fetestexcept(FE_ALL_EXCEPT);
    if (step == 2) feclearexcept(FE_DIVBYZERO);
#pragma amt stencil
    INTERIOR(i, j) w[i][j] = z[i + 1][j] / 4 + z[i][j + 1] / 4;
  }
}

static void rounding_between_sweeps(void) {
  for (int step = 0; step < 4; step++) {
    if (step > 0) fesetround(step % 2 ? FE_UPWARD : FE_DOWNWARD);
#pragma amt map
    POINTS(i, j) w[i][j] = w[i][j] / 3 + 1;
  }
  fesetround(FE_TONEAREST);
  total = w[0][0] + w[ROWS - 1][COLUMNS - 1];
}

static void wavefront(void) {
#pragma amt dp
  INTERIOR(i, j) z[i][j] = z[i - 1][j] - z[i][j - 1] + 1 / x[i][j];
}

#pragma amt recursion
static double halves(int first, int length) {
  if (length == 1) return 1 / x[first / COLUMNS][first % COLUMNS];
  return halves(first, length / 2) + halves(first + length / 2, length - length / 2);
}

static void recursion(void) { total = halves(0, ROWS * COLUMNS); }

static void invert(double to[ROWS][COLUMNS], double by) { POINTS(i, j) to[i][j] = by / x[i][j]; }

static void graph(void) {
#pragma casper graph
  {
#pragma casper task in(x)out(z)
    invert(z, 1);
#pragma casper task in(x)out(w)
    invert(w, 1e-300);
  }
}

static unsigned below(unsigned limit) {
  static unsigned long state = 1;
  state = state * 6364136223846793005UL + 1442695040888963407UL;
  return (unsigned)(state >> 33) % limit;
}

static void make_data(void) {
  static const double rare[] = {0, 3, 8, 0x1p1000, NAN};
  POINTS(i, j) x[i][j] = 1 << below(3), z[i][j] = w[i][j] = 1;
  for (unsigned left = below(4); left > 0; left--) {
    double *row = x[below(ROWS)];
    unsigned column = below(COLUMNS);
    row[column] = rare[below(5)];
  }
  scale = below(2);
  total = seen = 0;
}

#define SHAPE(function) {#function, function}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*volatile run)(void);
  } shapes[] = {SHAPE(copy),
                SHAPE(division),
                SHAPE(guarded_division),
                SHAPE(long_division),
                SHAPE(clamp),
                SHAPE(maximum),
                SHAPE(invariant_under_a_test),
                SHAPE(settled_early),
                SHAPE(between_sweeps),
                SHAPE(rounding_between_sweeps),
                SHAPE(wavefront),
                SHAPE(recursion),
                SHAPE(graph)};
  printf("at the start %x\n", fetestexcept(FE_ALL_EXCEPT));
  for (unsigned s = 0; s < sizeof shapes / sizeof *shapes; s++) {
    printf("%s:", shapes[s].name);
    for (int trial = 0; argc > 1 && trial < atoi(argv[1]); trial++) {
      make_data();
      feclearexcept(FE_ALL_EXCEPT);
      if (!below(4)) feraiseexcept(FE_OVERFLOW);
      shapes[s].run();
      int raised = fetestexcept(FE_ALL_EXCEPT);
      printf(" %x/%x/%a", raised, seen, fabs(total));
    }
    puts("");
  }
  return 0;
}
