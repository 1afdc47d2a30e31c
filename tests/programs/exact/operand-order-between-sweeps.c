/* expect: fast */
/* Between two sweeps, a call changes the other operand of its expression. A wait must not reorder them. */
#include <stdio.h>

enum { N = 2000 };
static unsigned field[N], history[8];
unsigned state = 1;

static unsigned next(unsigned *seed) { return (*seed = *seed * 69069u + 1) >> 8; }

int main(void) {
  unsigned hash = 0;
  for (int t = 0; t < 8; t++) {
#pragma amt map
    for (int i = 0; i < N; i++) field[i] += (unsigned)i * state;
    history[t] = state + next(&state);
#pragma amt map
    for (int i = 0; i < N; i++) field[i] ^= history[t];
  }
  for (int i = 0; i < N; i++) hash = hash * 31 + field[i];
  printf("%u %u\n", hash, history[7]);
  return 0;
}
