/* expect: fast */
/* cflags: -Wall -Wextra -Wshadow -Werror */
/* explain: amt recursion numbers: proven */
/* explain: by 'n', as timed */
/* Calls under ?:, in macros, in declarations, in tests and in each other's arguments. */
#include <stdio.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define ONCE_MAX(a, b) ({ long first = (a), second = (b); first > second ? first : second; })

typedef struct {
  const long low, high;
} range;

#pragma amt recursion name(numbers)
static long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

#pragma amt recursion
static int tak(int x, int y, int z) {
  return y < x ? tak(tak(x - 1, y, z), tak(y - 1, z, x), tak(z - 1, x, y)) : z;
}

#pragma amt recursion
static long peak(int depth, long at) {
  if (depth == 0) return at * 7919 % 1009;
  if (depth % 3 == 0) return MAX(peak(depth - 1, 2 * at), peak(depth - 1, 2 * at + 1));
  if (depth % 3 == 1) return ONCE_MAX(peak(depth - 1, 2 * at), peak(depth - 1, 2 * at + 1));
  if (peak(depth - 1, 2 * at) < peak(depth - 1, 2 * at + 1)) return at % 1013;
  return depth;
}

#pragma amt recursion
static range extremes(range over) {
  if (over.low == over.high) return (range){over.low * 31 % 101, over.low * 31 % 101};
  const long middle = (over.low + over.high) / 2;
  range left = extremes((range){over.low, middle}), right = extremes((range){middle + 1, over.high});
  return (range){left.low < right.low ? left.low : right.low, left.high + right.high};
}

int main(void) {
  range found = extremes((range){1, 5000});
  printf("%ld %ld %d %ld %ld %ld\n", fib(0), fib(24), tak(14, 9, 4), peak(10, 1), found.low, found.high);
  return 0;
}
