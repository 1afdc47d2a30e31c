/* expect: kept */
/* with: pure-call-reads-a-thread-local/other.c */
/* mention: thread */
/* A pure function of another file would read a worker's own copy of a thread-local variable. */
#include <stdio.h>
enum { N = 40000 };
extern __thread double scale;
double scaled(int i) __attribute__((pure));
static double out[N];

int main(void) {
  scale = 3;
#pragma amt map
  for (int i = 0; i < N; i++) out[i] = scaled(i);
  printf("%g %g\n", out[1], out[N - 1]);
  return 0;
}
