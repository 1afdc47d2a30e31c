/* expect: fast */
/* The clause names the local total; the global of that name is another variable. */
#include <stdio.h>

static long total = 1000;
static int x[700];

static long offset(void) { return total; }

static long sum(void) {
  long total = 0;
  #pragma amt reduce(+: total)
  for (int i = 0; i < 700; i++) total += x[i] + offset();
  return total;
}

static long steps;
static void count_step(void) { steps++; }

static long sum_and_count(void) {
  long steps = 5;
  #pragma amt reduce
  for (int i = 0; i < 700; i++) {
    steps += x[i];
    count_step();
  }
  return steps;
}

int main(void) {
  for (int i = 0; i < 700; i++) x[i] = i % 13;
  long first = sum(), second = sum_and_count();
  printf("%ld %ld %ld %ld\n", first, total, second, steps);
  return 0;
}
