/* expect: fast */
/* The call that fails runs on another thread than the code that asks why. */
#include <errno.h>
#include <stdio.h>

static double harmonic(int n) {
  double sum = 0;
  for (int i = 1; i <= n; i++) sum += 1.0 / i;
  return sum;
}

int main(void) {
  double sum = 0;
  FILE *input = NULL;
  errno = 0;
#pragma casper graph
  {
#pragma casper task
    sum = harmonic(4000000);
#pragma casper task
    input = fopen("", "r");
  }
  printf("%g %d %d\n", sum, !input, errno == ENOENT);
  return 0;
}
