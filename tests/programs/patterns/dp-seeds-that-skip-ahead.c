/* Each plane starts from a seed that a few statements derive from the one before, so planes run in any order. */
/* expect: fast */
/* explain: replays   seed */
/* skip: cuda */
/* skip: mpi */
#include <math.h>
#include <stdio.h>

enum { PLANES = 37, POINTS = 300 };
static double field[PLANES][POINTS], work[POINTS], wave[5000];
static int sizes[2] = {PLANES, POINTS};

static double draw(double *state, double factor) {
  double product = *state * factor;
  *state = product - 1009 * (double)(int)(product / 1009) + 0.25;
  return *state / 1009;
}

static double fill(void) {
  double seed = 314, unused = 0;
#pragma amt dp
  for (int k = 0; k < sizes[0]; k++) {
    double own = seed;
    for (int i = 0; i < sizes[1]; i++) work[i] = draw(&own, 17);
    for (int i = 0; i < sizes[1]; i++) field[k][i] = work[sizes[1] - 1 - i] - work[i];
    if (k != sizes[0] - 3) unused = draw(&seed, 23);
  }
  return seed + unused;
}

static double walk(int n, double x, double dx) {
#pragma amt dp
  for (int i = n - 1; i >= 0; i--) {
    double step = dx * (1 + i % 3);
    x += step;
    wave[i] = cos(x);
    dx *= 0.999;
  }
  return x + dx;
}

int main(void) {
  double sum = fill() + walk(5000, 0.1, 0.003) + walk(0, 1, 1) + walk(1, 2, 3);
  for (int k = 0; k < PLANES; k++)
    for (int i = 0; i < POINTS; i++) sum = sum * 0.999 + field[k][i] + wave[k * 100 + i];
  printf("%a\n", sum);
  return 0;
}
