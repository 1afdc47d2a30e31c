/* expect: fast */
/* targets: cuda */
/* Members of a struct that an inlined call or a compound literal gives. */
#include <stdio.h>

struct pair {
  double sum, parts[2];
};

static struct pair split(double x) {
  struct pair made = {0, {x / 3, x / 5}};
  made.sum = made.parts[0] + made.parts[1];
  return made;
}

static double out[500];

int main(void) {
#pragma amt map
  for (int i = 0; i < 500; i++)
    out[i] = split(i).sum + split(i + 1).parts[i % 2] + (struct pair){i, {1, 2}}.sum + (i > 7 ? split(1) : split(i)).sum;
  printf("%a %a %a\n", out[3], out[8], out[499]);
  return 0;
}
