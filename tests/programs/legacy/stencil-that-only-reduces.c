/* expect: fast */
/* With no array to write but scratch, the loop is still no time loop, and the one inside it no sweep. */
#include <stdio.h>

static double u[900], window[5];

int main(void) {
  volatile int size = 900;
  int n = size;
  double peak = 0;
  for (int i = 0; i < n; i++) u[i] = i * 37 % 101;
  #pragma amt stencil reduce(max: peak)
  for (int i = 2; i < n - 2; i++) {
    window[0] = u[i - 2];
    for (int s = 1; s < 5; s++) window[s] = 0.5 * window[s - 1] + u[i + s - 2];
    if (window[4] > peak) peak = window[4];
  }
  printf("%.17g %.17g\n", peak, window[3]);
  return 0;
}
