/* expect: same */
/* The iterations that add to the accumulator also clear it, so the pragma is true. */
#include <stdio.h>
enum { N = 2000 };
static double x[N], y[N];

int main(void) {
  double part = 0;
  for (int i = 0; i < N; i++) x[i] = i % 5;
#pragma amt map
  for (int i = 0; i < N; i++) {
    if (i > 20) continue;
    for (int k = 0; k < x[i]; k++) part += x[i];
    y[i] = part;
    part = 0;
  }
  printf("%g %g\n", y[4], y[18]);
  return 0;
}
