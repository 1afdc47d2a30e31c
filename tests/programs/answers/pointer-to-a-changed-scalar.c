/* expect: fallback */
/* A pointer that only reads may lead to the very variable that the loop reduces, or uses as scratch. */
#include <stdio.h>

enum { N = 777 };
static long total = 1;
static double last, out[N];

__attribute__((noinline)) static void accumulate(const long *step) {
  #pragma amt reduce(+: total)
  for (int i = 0; i < N; i++) total += *step & 7;
}

__attribute__((noinline)) static void fill(const double *base) {
  #pragma amt map
  for (int i = 0; i < N; i++) {
    out[i] = *base + i;
    last = i;
  }
}

int main(void) {
  accumulate(&total);
  fill(&last);
  printf("%ld %a %a\n", total, out[500], last);
  return 0;
}
