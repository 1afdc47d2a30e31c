/* expect: same */
/* A kernel is abandoned, as it updates an element outside its section that it also reads. Another thread
 * meanwhile counts in an element that the loop's mask leaves out. */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
enum { N = 30000, BINS = 8, ROUNDS = 60, SPARED = N / 2 };
static long counts[BINS + N], totals[N];
static char is_wet[N];
static int is_done;

static void tally(int n, long *bins, const long *weights, long *sums, const char *mask) {
#pragma amt map reduce(+ : bins[0 : BINS])
  for (int i = 0; i < n; i++) {
    if (mask[i]) sums[i] += weights[i];
    int bin = 0;
    for (long rest = weights[i] % 5 + 9 * (i == n - 9); rest > 0; rest--) bin += (int)sqrt(1.5 + i % 2);
    bins[bin] += 1;
  }
}

static void *tick(void *made) {
  for (; !__atomic_load_n(&is_done, __ATOMIC_RELAXED); ++*(long *)made)
    __atomic_add_fetch(&totals[SPARED], 1, __ATOMIC_RELAXED);
  return NULL;
}

int main(void) {
  long made = 0, sum = 0;
  pthread_t other;
  for (int i = 0; i < N; i++) is_wet[i] = i != SPARED, counts[BINS + i] = i % 5;
  if (pthread_create(&other, NULL, tick, &made)) return 1;
  for (int round = 0; round < ROUNDS; round++) tally(N, counts, counts + BINS, totals, is_wet);
  __atomic_store_n(&is_done, 1, __ATOMIC_RELAXED);
  pthread_join(other, NULL);
  totals[SPARED] -= made;
  for (int i = 0; i < N; i++) sum += (totals[i] + counts[i]) * (1 + i % 7);
  printf("%ld\n", sum);
  return 0;
}
