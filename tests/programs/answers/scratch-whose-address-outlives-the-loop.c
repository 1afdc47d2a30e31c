/* expect: same */
#include <stdio.h>

static double a[400];

int main(void) {
  double pair[2], *kept = NULL;
  #pragma amt map
  for (int i = 0; i < 400; i++) {
    kept = pair;
    pair[0] = i, pair[1] = 2 * i;
    a[i] = pair[0] * pair[1];
  }
  printf("%a %a %a\n", kept[0], kept[1], a[399]);
  return 0;
}
