/* expect: same */
/* Loops end at a marker that they compute. Their bound reaches into a counter that another thread raises. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
enum { USED = 30000, BOUND = USED + 100, ROUNDS = 60 };
static struct {
  double values[USED];
  long ticks;
  double rest[BOUND];
} shared;
static double in[BOUND + ROUNDS];
static int is_done;

static int scale(int bound, double *x, const double *by) {
#pragma amt map
  for (int i = 0; i < bound; i++) {
    x[i] = x[i] * 0.5 + by[i];
    if (x[i] < 0) return i;
  }
  return bound;
}

static int copy(int bound, double *x, const double *from) {
#pragma amt map
  for (int i = 0; i < bound; i++) {
    double sum = x[i] + from[i];
    memcpy(&x[i], &sum, sizeof sum);
    if (sum < 0) return printf("%d values\n", i);
  }
  return bound;
}

static void *tick(void *made) {
  for (; !__atomic_load_n(&is_done, __ATOMIC_RELAXED); ++*(long *)made)
    __atomic_add_fetch(&shared.ticks, 1, __ATOMIC_RELAXED);
  return NULL;
}

int main(void) {
  long made = 0, ends = 0;
  pthread_t other;
  for (int i = 0; i < BOUND; i++) in[i] = i == USED - 1 ? -1 : i % 7;
  if (pthread_create(&other, NULL, tick, &made)) return 1;
  for (int round = 0; round < ROUNDS; round++)
    ends += scale(BOUND + round, shared.values, in) + copy(BOUND + round, shared.values, in);
  __atomic_store_n(&is_done, 1, __ATOMIC_RELAXED);
  pthread_join(other, NULL);
  printf("%ld %a %ld\n", ends, shared.values[USED / 2], made - shared.ticks);
  return 0;
}
