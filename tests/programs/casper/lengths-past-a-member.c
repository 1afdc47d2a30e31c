/* expect: fast */
/* explain: writes    to.x, as far as its subscripts reach */
/* explain: writes    from.y, as far as its subscripts reach */
/* explain: after     gamma, for 'signgam' */
/* Library calls that change more than the scalar whose address they get. */
#include <math.h>
#include <stdio.h>
#include <string.h>

struct point {
  double x, y, z;
};

static double harmonic(int n) {
  double sum = 0;
  for (int i = 1; i <= n; i++) sum += 1.0 / i;
  return sum;
}

int main(void) {
  struct point from = {1, 2, 3}, to = {0, 0, 0};
  double copied = 0, cleared = 1, logarithm = 0;
  int sign = 0;
#pragma casper graph
  {
#pragma casper task name(copy)
    memcpy(&to.x, &from.x, harmonic(2000000) > 0 ? sizeof to : 0);
#pragma casper task
    copied = to.z;
#pragma casper task name(clear)
    memset(&from.y, 0, harmonic(2000000) > 0 ? 2 * sizeof from.y : 0);
#pragma casper task
    cleared = from.z;
#pragma casper task name(gamma)
    logarithm = lgamma(-1 / harmonic(2000000));
#pragma casper task
    sign = signgam;
  }
  printf("%g %g %g %d\n", copied, cleared, logarithm, sign);
  return 0;
}
