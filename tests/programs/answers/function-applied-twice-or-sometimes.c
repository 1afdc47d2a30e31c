/* expect: fast */
#include <stdio.h>

struct line { int slope, offset; };

static struct line then(struct line p, struct line q) {
  return (struct line){p.slope * q.slope % 1009, (p.offset * q.slope + q.offset) % 1009};
}

int main(void) {
  struct line twice = {1, 0}, sometimes = {3, 4};
  #pragma amt reduce(then: twice, sometimes)
  for (int i = 0; i < 700; i++) {
    struct line first = {i + 1, i}, second = {2, 3};
    twice = then(then(twice, first), second);
    sometimes = i % 200 > 150 ? then(sometimes, first) : sometimes;
  }
  printf("%d %d %d %d\n", twice.slope, twice.offset, sometimes.slope, sometimes.offset);
  return 0;
}
