/* Two arrays that are only declared here may be one. From -O3 on the compilers themselves assume otherwise. */
/* expect: fallback */
/* cflags: -O1 */
/* with: aliased-in-another-file/fields.c */
#include <stdio.h>
extern double field[2000], field_[2000];

int main(void) {
#pragma amt map
  for (int i = 1; i < 2000; i++) field[i] = field_[i - 1] + 1;
  printf("%g\n", field[1999]);
  return 0;
}
