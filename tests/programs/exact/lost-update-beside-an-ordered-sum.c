/* expect: same */
/* An ordered sum adds its terms in place, so it too is undone when another section loses an update. */
#include <stdio.h>
enum { N = 300000 };
static double x[N], sums[8], totals[8];
static int peaks[8];

static void bounded(int *peak, const int *watched) {
#pragma amt reduce(max: peak[0:4]) reduce(+: sums) ordered
  for (int i = 0; i < N; i++) {
    int bin = (int)(x[i] * 8);
    if (i > peak[bin]) peak[bin] = i;
    sums[i % 8] += x[i] * *watched;
  }
}

void computed(int *peak, double *total, const int *watched) {
#pragma amt reduce(max: peak[0:4]) reduce(+: total) ordered
  for (int i = 0; i < N; i++) {
    int bin = (int)(x[i] * 8);
    if (i + N > peak[bin]) peak[bin] = i + N;
    total[bin] += x[i] * *watched;
  }
}

int main(void) {
  for (int i = 0; i < N; i++) x[i] = i % 8 / 8.0;
  peaks[6] = 1;
  bounded(peaks, peaks + 6);
  computed(peaks, totals, peaks + 6);
  printf("%a %a %d %d\n", sums[3], totals[3], peaks[1], peaks[6]);
  return 0;
}
