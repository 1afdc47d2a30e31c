/* expect: same */
/* A successful exit is the loop's ordinary end, and its bound is far beyond its arrays. */
#include <stdio.h>
#include <stdlib.h>

static void copy(int most, const int *from, int *to) {
#pragma amt map
  for (int i = 0; i < most; i++) {
    if (from[i] < 0) {
      puts("end marker");
      exit(0);
    }
    to[i] = 2 * from[i];
  }
}

int main(void) {
  enum { MOST = 400000, USED = 50 };
  int *from = calloc(MOST, sizeof *from), *to = malloc(USED * sizeof *to);
  puts("this line waits in a buffer that follows the array");
  from[USED] = -1;
  copy(MOST, from, to);
  return 1;
}
