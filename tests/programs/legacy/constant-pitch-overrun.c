/* expect: fallback */
/* Rows that are longer than their constant pitch run into each other. */
#include <stdio.h>

static int at_run_time(volatile int n) { return n; }

static double a[12 * 301];

int main(void) {
  int rows = at_run_time(300), used = at_run_time(13);
  double sum = 0;
  #pragma amt map
  for (int j = 0; j < rows; j++)
    for (int i = 0; i < used; i++) a[j * 12 + i] = 0.5 * a[j * 12 + i] + j + i;
  for (int i = 0; i < 12 * 301; i++) sum += a[i] * (i % 101);
  printf("%.17g\n", sum);
  return 0;
}
