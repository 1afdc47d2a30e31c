/* expect: fast */
/* Statements that need a reduced value wait in the queue, unless that would change what they read. */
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

static double last, *volatile to_last = &last;
static struct __attribute__((packed)) { char tag; double count; } records[4];

int main(void) {
  double *p = to_last, seen = 0;
  int left, count;
  fill();
  for (int t = 0; t < 4; t++) {
    count = 0;
    #pragma amt reduce(+: count)
    for (int i = 0; i < 64; i++) count += a[i] > 5;
    for (left = count; left > 0; left -= 4) {
      #pragma amt map
      for (int i = 1; i < 63; i++) b[i] = 0.5 * (a[i - 1] + a[i + 1]);
      #pragma amt map
      for (int i = 1; i < 63; i++) a[i] = b[i] + 1;
    }
  }
  for (int t = 0; t < 4; t++) {
    #pragma amt reduce(+: count)
    for (int i = 0; i < 64; i++) count += a[i] > 5;
    seen = (last = count, *p);
    records[t].count = count;
  }
  printf("%g %g\n", seen, records[3].count);
  show();
  return 0;
}
