/* expect: kept */
/* mention: may not be valid */
/* After a failed test, later iterations could overrun their buffers. */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 2000 };
static double values[N];
static int place[N];

int main(void) {
#pragma amt map
  for (int i = 0; i < N; i++) {
    double *buffer = calloc(4, sizeof *buffer);
    buffer[place[i]] = cos(i);
    assert(buffer[0] < 2);
    values[i] = buffer[0];
    free(buffer);
  }
  printf("%a\n", values[9]);
  return 0;
}
