/* expect: fast */
/* explain: because   of a clause whose value is not known before the first loop */
/* explain: because   of a clause whose value is not known before the first loop */
/* explain: because   of a clause whose value is not known before the first loop */
/* explain: tiles     2 * SIDE */
/* A group evaluates its loops' clauses before it starts, if they mean the same there. */
#include <stdio.h>

static double a[64], b[64];

static void fill(void) {
  for (int i = 0; i < 64; i++) a[i] = i % 7;
}

static void show(void) {
  double sum = 0;
  for (int i = 0; i < 64; i++) sum = 0.9 * sum + a[i] + 3 * b[i];
  printf("%a\n", sum);
}

#define WORKERS workers
#define SIDE (3 + 1)
static int *volatile nowhere;

int main(void) {
  int *side = nowhere, count = 0;
  fill();
  for (int t = 0; t < 4; t++) {
    int workers = 2 + t;
    #pragma amt map threads(WORKERS)
    for (int i = 0; i < 64; i++) a[i] += workers;
  }
  for (int t = 0; t < 4; t++)
    if (side) {
      #pragma amt map tile(*side)
      for (int i = 0; i < 64; i++) a[i] += 1;
    }
  for (int t = 0; t < 4; t++) {
    enum { BLOCK = 4 };
    #pragma amt map tile(BLOCK)
    for (int i = 0; i < 64; i++) a[i] += 1;
  }
  for (int t = 0; t < 4; t++) {
    count = 0;
    #pragma amt reduce(+: count) tile(2 * SIDE)
    for (int i = 0; i < 64; i++) count += a[i] > 16;
  }
  printf("%d\n", count);
  show();
  return 0;
}
