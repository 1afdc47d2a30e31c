/* expect: kept */
/* A stencil that cannot be analysed is not refused for the sum that each of its points makes. */
#include <stdio.h>

static double u[90], v[90];
static volatile double gain = 0.5;

int main(void) {
  for (int i = 0; i < 90; i++) u[i] = i * 37 % 101;
  #pragma amt stencil
  for (int i = 2; i < 88; i++) {
    double sum = 0;
    for (int s = -2; s <= 2; s++) sum = 0.5 * sum + u[i + s];
    v[i] = sum * gain; /* here */
  }
  printf("%.17g %.17g\n", v[2], v[87]);
  return 0;
}
