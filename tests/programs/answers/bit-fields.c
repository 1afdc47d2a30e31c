/* expect: kept */
/* mention: 'only.low' */
/* Bit-fields side by side are one place in memory: two threads may not store to them at once. */
#include <stdio.h>

enum { N = 2000 };
struct flags { unsigned low : 3, high : 5; char tag; unsigned far : 9; };
struct __attribute__((packed)) tight { unsigned low : 5, high : 7; };
static struct flags cell[N + 1], only;
static struct tight packed[N + 1];

int main(void) {
  #pragma amt map
  for (int i = 0; i < N; i++) cell[i].tag = (char)i, cell[i].far = i, packed[i].high = i;
  #pragma amt map
  for (int i = 0; i < N; i++) {
    if (i == 3) only.low = 5;
    if (i == N - 3) only.high = 9;
  }
  unsigned long sum = only.low + 8 * only.high;
  for (int i = 0; i <= N; i++)
    sum = sum * 31 + cell[i].low + 8 * cell[i].high + cell[i].tag + cell[i].far + packed[i].high;
  printf("%lu\n", sum);
  return 0;
}
