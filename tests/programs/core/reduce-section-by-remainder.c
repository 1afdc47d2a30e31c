/* expect: fast */
/* A remainder of data might be negative; that must not make the bins seem to overlap what lies before them. */
#include <stdio.h>

enum { COUNT = 5000, BINS = 8 };

static void histogram(int n, const int *samples, int *bins) {
#pragma amt reduce(+ : bins[0 : BINS])
  for (int i = 0; i < n; i++) bins[samples[i] % BINS]++;
}

int main(void) {
  static int pool[COUNT + BINS];
  for (int i = 0; i < COUNT; i++) pool[i] = i * i % 1009;
  histogram(COUNT, pool, pool + COUNT);
  for (int bin = 0; bin < BINS; bin++) printf("%d\n", pool[COUNT + bin]);
  return 0;
}
