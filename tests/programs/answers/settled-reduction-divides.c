/* expect: fast */
/* A share does not know that the result is settled, and meets divisors that the serial loop never uses. */
#include <limits.h>
#include <stdio.h>

enum { N = 900 };
static int value[N], divisor[N];

int main(void) {
  for (int i = 0; i < N; i++) value[i] = i < 5 ? 100 + i : 50, divisor[i] = i < 5 ? i + 1 : 0;
  value[800] = INT_MIN, divisor[800] = -1;
  int high = 0, ratio = 0, odd = 0, all = 1, any = 0;
  #pragma amt reduce(max: high, odd)
  for (int i = 0; i < N; i++) {
    if (value[i] > high) { high = value[i]; ratio = value[i] / divisor[i]; }
    if (value[i] > odd && value[i] % divisor[i] != 0) odd = value[i];
  }
  #pragma amt reduce(&&: all) reduce(||: any)
  for (int i = 0; i < N; i++) {
    all = all && value[i] % divisor[i] == 0;
    any = any || value[i] / divisor[i] < 30;
  }
  printf("%d %d %d %d %d\n", high, ratio, odd, all, any);
  return 0;
}
