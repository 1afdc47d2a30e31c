/* expect: kept */
/* diagnostic: 14:27: warning: 'casper task' has no effect: it cannot run on another thread, because of a jump into or out of it */
/* diagnostic: 13:1: note: the pragma is here */
#include <stdio.h>

int main(void) {
  int total = 0, twice = 0;
  for (int round = 0; round < 5; round++) {
#pragma casper graph
    {
#pragma casper task
      total += round;
#pragma casper task
      if (total % 2 == 1) continue;
#pragma casper task
      twice += 2 * total;
    }
  }
  printf("%d %d\n", total, twice);
  return 0;
}
