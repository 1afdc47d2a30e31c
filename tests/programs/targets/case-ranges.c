/* expect: fast */
/* targets: cuda */
/* cflags: -std=gnu11 */
/* Ranges of cases: negative, wide, nested, in a callee, and over a narrow and an unsigned value. */
#include <stdio.h>

static int kind_of(unsigned char letter) {
  switch (letter) {
  case 'a' ... 'z': return 1;
  case 200 ... 255: return 2;
  default: return 3;
  }
}

static int out[600];

int main(void) {
  long sum = 0;
#pragma amt map
  for (int i = 0; i < 600; i++) {
    int at = i - 300;
    switch (at++) {
    case -250 ... -3: out[i] = kind_of(i); break;
    case 0: out[i] = 40; break;
    case 5 ... 2000000000:
      switch (i * 9000000u) {
      case 0 ... 1000000000u: out[i] = 500; break;
      case 3000000000u ... 4000000000u: out[i] = at;
      }
      break;
    default: out[i] = 7;
    }
  }
  for (int i = 0; i < 600; i++) sum += (long)out[i] * (i + 1);
  printf("%ld\n", sum);
  return 0;
}
