/* expect: fast */
/* explain: i, i < n: wavefront */
/* explain: j, j < i: wavefront */
/* A row may have shallower loops before and after the one that the wavefront cuts. */
#include <math.h>
#include <stdio.h>

static double a[61][61], scale[61];

static void factorise(int n) {
  int i, j, k;
#pragma amt dp
  for (i = 0; i < n; i++) {
    for (k = 0; k <= i; k++) a[i][k] *= scale[i] * scale[k];
    for (j = 0; j < i; j++) {
      for (k = 0; k < j; k++) a[i][j] -= a[i][k] * a[j][k];
      a[i][j] /= a[j][j];
    }
    for (k = 0; k < i; k++) a[i][i] -= a[i][k] * a[i][k];
    a[i][i] = sqrt(a[i][i]);
  }
}

int main(void) {
  for (volatile int n = 0; n <= 61; n += n < 3 ? 1 : 29) {
    for (int i = 0; i < 61; i++) {
      scale[i] = 1 + i / 50.0;
      for (int j = 0; j < 61; j++) a[i][j] = i == j ? 70 : 1.0 / (1 + i + 2 * j);
    }
    factorise(n);
    double sum = 0;
    for (int i = 0; i < 61 * 61; i++) sum = sum * 0.999 + a[i / 61][i % 61];
    printf("%a\n", sum);
  }
  return 0;
}
