/* expect: kept */
/* mention: 'table[(int)x[i]]' may lie outside its array */
/* mention: this loop may not end */
/* What cannot be made harmless for data that the serial loop never reaches keeps the loop. */
#include <stdio.h>

enum { N = 900 };
static double x[N];
static int table[4] = {1, 1, 0, 1}, start[N];

static int halvings(int n) {
  int count = 0;
  for (; n % 2 == 0; n /= 2) count ^= 1;
  return count;
}

int main(void) {
  int all = 1, any = 0;
  for (int i = 0; i < N; i++) x[i] = i < 4 ? i : 1e9, start[i] = i < 4 ? i + 1 : 0;
  #pragma amt reduce(&&: all)
  for (int i = 0; i < N; i++) all = all && table[(int)x[i]];
  #pragma amt reduce(||: any)
  for (int i = 0; i < N; i++) any = any || halvings(start[i]);
  printf("%d %d\n", all, any);
  return 0;
}
