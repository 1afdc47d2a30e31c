/* expect: same */
/* An error that only the loop's own arithmetic shows, after stores of every kind. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
enum { N = 3000, WIDTH = 12, BINS = 50 };
static struct {
  unsigned low : 3, high : 5;
} flags[N];
static unsigned seeds[N];
static int counts[BINS], keys[N][WIDTH];
static double load[N], masked[N], *rows[N], table[N][WIDTH], bins[BINS], work[WIDTH];

static int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static int step(void) {
#pragma amt map reduce(+ : counts[0 : BINS])
  for (int i = 0; i < N; i++) {
    int used = 1 + i % WIDTH;
    for (int k = 0; k < used; k++) work[k] = load[i] + k;
    for (int k = 0; k < WIDTH; k++) rows[i][k] += work[k % used];
    if (load[i] > 3) masked[i] += 1;
    int drawn = rand_r(&seeds[i]) % BINS;
    counts[drawn]++;
    keys[i][0] += 7;
    qsort(keys[i], WIDTH, sizeof(int), ascending);
    if (load[i] * 2 < -1) return printf("negative load at %d\n", i);
  }
  return 0;
}

static int count_in_bits(void) {
#pragma amt map
  for (int i = 0; i < N; i++) {
    flags[i].high++;
    if (cbrt(load[i]) < -1) return printf("no count for %d\n", i);
  }
  return 0;
}

static int deposit(void) {
#pragma amt reduce(+ : bins) ordered
  for (int i = 0; i < N; i++) {
    int bin = (int)(load[i] * 4.5);
    if (bin < 0) return printf("no bin for %d\n", i);
    bins[bin] += 0.1 * i;
  }
  return 0;
}

int main(void) {
  for (int i = 0; i < N; i++) rows[i] = table[N - 1 - i], load[i] = (seeds[i] = (unsigned)i) % 11;
  for (int round = 0; round < 5; round++) {
    double sum = 0;
    load[N / 3] = round == 3 ? -900 : 1;
    step();
    count_in_bits();
    deposit();
    for (int i = 0; i < N; i++)
      sum += (masked[i] + flags[i].high + seeds[i] % 97 + table[i][3] + keys[i][WIDTH - 1]) * (i % 13) +
             counts[i % BINS] * (i % 3) + bins[i % BINS] + work[i % WIDTH];
    printf("%a\n", sum);
  }
  return 0;
}
