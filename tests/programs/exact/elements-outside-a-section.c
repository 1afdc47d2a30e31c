/* expect: same */
/* Updates outside a reduced section are made, and those that another pointer reads send the loop to the original,
   after its other stores have been undone. */
#include <stdio.h>
enum { N = 30000, BINS = 20000 };
static int key[N], out[N], bins[BINS];
static double x[N], weights[8];

static void show(void) {
  long sum = 0;
  for (int i = 0; i < N; i++) sum += (long)out[i] * (1 + i % 7) + (long)bins[i % BINS] * (i % 5);
  printf("%ld %a %a\n", sum, weights[1], weights[6]);
}

static void far(int *hist) {
#pragma amt reduce(+: hist[0:4])
  for (int i = 0; i < N; i++) hist[(int)(x[i] * BINS) - BINS / 2] += 1;
}

static void in_place(int *hist, const int *watched) {
#pragma amt reduce(+: hist[0:4])
  for (int i = 0; i < N; i++) {
    hist[key[i]] += 1;
    out[i] += *watched;
  }
}

static void computed(double *hist, const double *watched) {
#pragma amt reduce(+: hist[0:4])
  for (int i = 0; i < N; i++) {
    hist[(int)(x[i] * 8)] += 0.5;
    out[i] = (int)*watched;
  }
}

static void no_section(int *hist) {
#pragma amt reduce(+: hist)
  for (int i = 0; i < N; i++) hist[key[i]] += i % 3;
}

int main(void) {
  for (int i = 0; i < N; i++) key[i] = i % 8, x[i] = i * 37 % 1009 / 1009.0;
  far(bins + BINS / 2);
  show();
  in_place(bins, bins + 6);
  show();
  computed(weights, weights + 6);
  show();
  no_section(bins);
  show();
  return 0;
}
