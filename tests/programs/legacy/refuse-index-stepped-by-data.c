/* expect: error */
/* mention: kept */
/* An index that only some iterations step carries a value. */
#include <stdio.h>

int compact(int n, const double *from, double *to) {
  int kept = 0;
  #pragma amt map
  for (int i = 0; i < n; i++)
    if (from[i] > 0) to[kept++] = from[i]; /* here */
  printf("%d\n", kept);
  return kept;
}
