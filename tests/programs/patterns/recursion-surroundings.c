/* expect: fast */
/* cflags: -frounding-math */
/* explain: amt recursion series */
/* explain: serial, inside an iteration of another pattern */
/* The caller's rounding mode, calls from an annotated loop and from several threads, and a loop inside. */
#include <fenv.h>
#include <pthread.h>
#include <stdio.h>

#pragma amt recursion
static double series(int low, int high) {
  if (high - low < 8) {
    double sum = 0;
#pragma amt reduce(+: sum)
    for (int i = low; i < high; i++) sum += 1.0 / i;
    return sum;
  }
  return series(low, (low + high) / 2) + series((low + high) / 2, high);
}

#pragma amt recursion
static long choose(int n, int k) { return k == 0 || k == n ? 1 : choose(n - 1, k - 1) + choose(n - 1, k); }

static void *work(void *result) {
  *(long *)result = choose(18, (int)*(long *)result);
  return NULL;
}

int main(void) {
  static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TONEAREST};
  long row[17], results[3] = {7, 8, 9};
  pthread_t threads[3];
  for (volatile int i = 0; i < 4; i++) {
    fesetround(modes[i]);
    printf("%a\n", series(1, 20000 + i));
  }
#pragma amt map
  for (int k = 0; k <= 16; k++) row[k] = choose(16, k);
  for (int i = 0; i < 3; i++) pthread_create(&threads[i], NULL, work, &results[i]);
  for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
  printf("%ld %ld %ld %ld %ld\n", row[3], row[8], results[0], results[1], results[2]);
  return 0;
}
