/* expect: same */
/* with: pure-call-reads-a-hidden-thread-local/other.c */
/* Only the running program shows that a pure function has a thread-local variable to read. */
#include <stdio.h>
enum { N = 2000000 };
void set_scale(int value);
double scaled(int i) __attribute__((pure));
static double out[N], next[N];

int main(void) {
  double sum = 0;
  set_scale(3);
#pragma amt map
  for (int i = 0; i < N; i++) out[i] = scaled(i);
  for (int step = 0; step < 2; step++) {
#pragma amt map
    for (int i = 0; i < N; i++) next[i] = out[i] + scaled(i);
#pragma amt map
    for (int i = 0; i < N; i++) out[i] = next[i] + 1;
  }
  for (int i = 0; i < N; i++) sum += out[i];
  printf("%.17g\n", sum);
  return 0;
}
