/* expect: fast */
/* cflags: -Wall -Wextra -Wshadow -pedantic -Werror */
/* with: records-and-statics/eos.c records-and-statics/tables.c */
/* targets: cuda */
/* skip: rewrite */
/* Other sources of the line: an opaque handle, a shared record, shared and static variables, namesakes of static
 * functions, an assertion, libm without its header here, and a third file. */
#include "records-and-statics/eos.h"

#include <stdio.h>

double gravity = 9.81;
static struct cell cells[500];
static double out[500];

static double scaled(double x) { return x / 3; }

int main(void) {
  struct fluid *water = fluid_new(1.25);
  for (int i = 0; i < 500; i++) cells[i] = (struct cell){i % 13 + 1, {i / 7.0, i % 5}};
  for (int round = 0; round < 2; round++) {
#pragma amt map
    for (int i = 0; i < 500; i++) out[i] += scaled(energy(water, &cells[i])) + heavier(cells[i]).rho * gravity;
    gravity += 1;
    retune();
  }
  for (int i = 0; i < 500; i += 31) printf("%a\n", out[i]);
  return 0;
}
