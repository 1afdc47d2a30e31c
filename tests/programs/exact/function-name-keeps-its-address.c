/* expect: same */
/* __func__ is one static array, also where its function is called from a loop or is a recursion. */
#include <stdio.h>
enum { N = 20000 };
static int is_own[N];

static const char *owner(void) { return __func__; }

#pragma amt recursion
static long leaves(int depth, const char *first) {
  if (depth == 0) return first == __func__;
  long left = leaves(depth - 1, first ? first : __func__), right = leaves(depth - 1, first ? first : __func__);
  return left + right;
}

int main(void) {
  const char *theirs = owner(), *mine = __func__;
#pragma amt map
  for (int i = 0; i < N; i++) is_own[i] = owner() == theirs;
#pragma amt map
  for (int i = 0; i < N; i++) is_own[i] += 2 * (__func__ == mine);
  printf("%d %d %ld\n", is_own[0], is_own[N - 1], leaves(14, NULL));
  return 0;
}
