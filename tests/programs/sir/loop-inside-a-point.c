/* expect: fast */
/* A nest whose outer loop stores or reduces by itself is one deep, so the loop inside may carry a dependence. */
#include <stdio.h>

enum { NK = 9, NI = 70, NL = 24 };
static double bins[NK][NI][NL], total[NK][NI];

static void levels_outside(int nk, int ni, int nl) {
  #pragma sir vertical_region
  for (int k = 1; k < nk; k++)
    for (int i = 0; i < ni; i++) {
      for (int l = 1; l < nl; l++) bins[k][i][l] += 0.5 * bins[k][i][l - 1];
      total[k][i] = total[k - 1][i] + bins[k][i][nl - 1];
    }
}

static void levels_inside(int nk, int ni, int nl) {
  #pragma sir vertical_region(k)
  for (int i = 0; i < ni; i++)
    for (int k = 1; k < nk; k++) {
      for (int l = nl - 1; l > 0; l--) bins[k][i][l - 1] = 0.25 * bins[k][i][l] + i;
      total[k][i] += total[k - 1][i] * 0.125 + bins[k][i][0];
    }
}

static double largest(int nk, int ni, int nl) {
  double most = 0;
  #pragma sir vertical_region reduce(max: most)
  for (int k = 0; k < nk; k++)
    for (int i = 0; i < ni; i++) {
      for (int l = 2; l < nl; l++) bins[k][i][l] -= 0.5 * bins[k][i][l - 2];
      if (total[k][i] > most) most = total[k][i];
    }
  return most;
}

int main(void) {
  volatile int nk = NK, ni = NI, nl = NL;
  double sum = 0;
  for (int k = 0; k < NK; k++)
    for (int i = 0; i < NI; i++)
      for (int l = 0; l < NL; l++) bins[k][i][l] = (k + 3 * i + 5 * l) % 7;
  levels_outside(nk, ni, nl);
  levels_inside(nk, ni, nl);
  sum = largest(nk, ni, nl);
  for (int k = 0; k < NK; k++)
    for (int i = 0; i < NI; i++) sum += (total[k][i] + bins[k][i][i % NL]) * (i + k);
  printf("%.17g\n", sum);
  return 0;
}
