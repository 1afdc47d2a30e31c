/* A static array is in reach of another file's pure function once an alias gives it an external name. */
/* expect: same */
/* cflags: -O0 */
/* with: static-exported-by-an-alias/before.c */
#include <stdio.h>
static double field[2000];
extern double field_[2000] __attribute__((alias("field")));
__attribute__((pure)) double before(int i);

int main(void) {
#pragma amt map
  for (int i = 1; i < 2000; i++) field[i] = before(i) + 1;
  printf("%g\n", field[1999]);
  return 0;
}
