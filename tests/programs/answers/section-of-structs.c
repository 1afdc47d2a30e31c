/* expect: kept */
/* mention: its elements are structs */
#include <stdio.h>

int main(void) {
  struct { long sum, count; } cluster[3] = {{0, 0}};
  #pragma amt reduce(+: cluster[0:3])
  for (int i = 0; i < 777; i++) cluster[i % 3].sum += i, cluster[i % 3].count++;
  printf("%ld %ld\n", cluster[1].sum, cluster[2].count);
  return 0;
}
