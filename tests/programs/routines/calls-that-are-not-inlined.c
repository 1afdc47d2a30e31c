/* expect: fast */
/* with: calls-that-are-not-inlined/series.c */
/* skip: rewrite */
/* A recursive static function is called where it is. Dead code may name a function that does not exist. Tasks
 * and a recursion use the same bodies. */
#include <stdio.h>

long paths(int n);
extern long base;
static long out[40], more[40];

#pragma amt recursion
static long tree(int depth) { return depth == 0 ? paths(6) : tree(depth - 1) + 2 * tree(depth - 1); }

int main(void) {
#pragma casper graph
  {
#pragma casper task
#pragma amt map
    for (int i = 0; i < 40; i++) out[i] = paths(i % 15);
#pragma casper task
#pragma amt map
    for (int i = 0; i < 40; i++) more[i] = paths(i % 7) + base;
  }
  long sum = 0;
  for (int depth = 0; depth < 9; depth++) sum += tree(depth);
  printf("%ld %ld %ld\n", out[14], more[39], sum);
  return 0;
}
