/* expect: fallback */
/* For these bounds the loop reads the element that it sums into. */
#include <stdio.h>

static int at_run_time(volatile int n) { return n; }

static long x[300];

int main(void) {
  int into = at_run_time(150), n = at_run_time(300);
  for (int i = 0; i < 300; i++) x[i] = i % 7;
  #pragma amt reduce(+: x[into])
  for (int j = 0; j < n; j++) x[into] += x[j];
  printf("%ld\n", x[150]);
  return 0;
}
