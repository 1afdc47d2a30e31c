/* expect: fast */
#include <stdio.h>

#define WEIGHT(x) _Generic((x), float: 1, double: 2, const char *: 3, default: 4)
#define SCALED(x) _Generic((x), int: (x) * 2.0, long: (x) * 3.0, default: (x) * 5.0)

static double a[600];
static const float f = 1;

int main(void) {
  #pragma amt map
  for (int i = 0; i < 600; i++)
    a[i] = WEIGHT(f) + 10 * WEIGHT(a[i]) + 100 * WEIGHT(i) + SCALED(i) + SCALED(i + 1L) + SCALED(f);
  printf("%a %a\n", a[0], a[599]);
  return 0;
}
