/* expect: error */
/* mention: total */
/* A header sets its variables for the first iteration only. */
#include <stdio.h>

void prefix_sums(int n, const int *from, int *to) {
  #pragma amt map
  for (int i = 0, total = 0; i < n; i++) {
    total += from[i]; /* here */
    to[i] = total;
  }
  printf("%d\n", to[0]);
}
