/* expect: error */
/* mention: carries a value */
#include <stdio.h>

static long total;
static void count(void) { total++; /* here */ }

int main(void) {
  long total = 0;
  #pragma amt reduce(+: total)
  for (int i = 0; i < 700; i++) {
    total += i;
    count();
  }
  printf("%ld\n", total);
  return 0;
}
