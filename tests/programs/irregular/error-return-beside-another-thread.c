/* expect: same */
/* Two threads update alternate elements of one array, and one of them meets an error again and again. */
#include <pthread.h>
#include <stdio.h>
enum { N = 100000, ROUNDS = 200 };
static double total[2 * N], valid[2 * N];

static int count(double *to, const double *is_valid) {
#pragma amt map
  for (int i = 0; i < N; i++) {
    if (is_valid[2 * i] < 0) return 1;
    to[2 * i] += 1;
  }
  return 0;
}

static void *count_odd(void *errors) {
  for (int round = 0; round < ROUNDS; round++) *(int *)errors += count(total + 1, valid + 1);
  return NULL;
}

int main(void) {
  int odd_errors = 0, errors = 0;
  double sum = 0;
  pthread_t other;
  valid[2 * N - 2] = -1;
  if (pthread_create(&other, NULL, count_odd, &odd_errors)) return 1;
  for (int round = 0; round < ROUNDS; round++) errors += count(total, valid);
  pthread_join(other, NULL);
  for (int i = 0; i < 2 * N; i++) sum += total[i];
  printf("%d %d %.0f\n", errors, odd_errors, sum);
  return 0;
}
