/* expect: fast */
/* cflags: -std=c89 -pedantic -Wall -Wextra -Wshadow -Werror -Wno-deprecated-non-prototype -Wno-strict-prototypes */
/* A K&R definition with promoted and register parameters, jumps, and names that generated code also uses. */
#include <stdio.h>

#define WORKERS 3
#define name 1
#define flags 2

static int sum = 7;

#pragma amt recursion threads(WORKERS)
double halves(depth, x, tag)
register int depth;
float x;
char tag;
{
  static const double weights[3] = {0.5, 0.25, 0.125};
  double result = sum, pcc_call = 0;
  if (depth <= 0) goto done;
  switch (depth % 3) {
  case 0:
    result += halves(depth - 1, x / 2, tag);
    /* falls through */
  default: {
    double part = halves(depth - 1, x + name, tag + 1);
    pcc_call = weights[depth % 3] * part;
    break;
  }
  case 1: pcc_call = halves(depth - 2, x * flags, tag);
  }
  result -= halves(depth - 2, x, tag);
done:
  return result + pcc_call + x + tag;
}

int main(void) {
  printf("%.17g\n", halves(16, 0.3f, 'a'));
  return 0;
}
