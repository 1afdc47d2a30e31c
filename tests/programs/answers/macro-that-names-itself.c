/* expect: fast */
/* Each of these macros applies once in the loop, and once in a clause. */
#include <stdio.h>

static double data[501];

static double advance(double *u, double dt, int workers) {
  double last[2] = {0, 0}, *tail = last;
  int i;
#define dt (dt * 0.5)
#define u (u - 1)
#define workers (workers + 1)
#define tail (*tail)
  #pragma amt map threads(workers)
  for (i = 2; i <= 501; i++) {
    u[i] = i * dt;
    tail = u[i];
  }
  return tail + dt + i;
}

int main(void) {
  double result = advance(data, 3, 1);
  printf("%a %a %a %a\n", result, data[0], data[1], data[500]);
  return 0;
}
