/* expect: kept */
/* mention: statement of its own */
/* The compiler picks which call comes first, and the loop must give the plain build's choice. */
#define _POSIX_C_SOURCE 200112L
#include <stdio.h>
#include <stdlib.h>

enum { N = 1000 };
static unsigned seeds[N], out[N];

static unsigned next(unsigned *state) { return (*state = *state * 69069u + 1) >> 8; }
static unsigned mix(unsigned a, unsigned b) { return 3 * a + b; }

int main(void) {
  unsigned hash = 0;
  for (int i = 0; i < N; i++) seeds[i] = (unsigned)i;
#pragma amt map
  for (int i = 0; i < N; i++) out[i] = mix((unsigned)rand_r(&seeds[i]), (unsigned)rand_r(&seeds[i]));
#pragma amt map
  for (int i = 0; i < N; i++) {
    unsigned *alias = &seeds[i];
    out[i] += mix(next(alias), next(&seeds[i]));
  }
  for (int i = 0; i < N; i++) hash = hash * 31 + out[i];
  printf("%u\n", hash);
  return 0;
}
