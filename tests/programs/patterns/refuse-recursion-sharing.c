/* expect: error */
/* No clause settles what the source shows: a counter behind a pointer or in a callee, output, and rand. */
#include <stdio.h>
#include <stdlib.h>

static long visits;

static void note(long *counter) { *counter = *counter + 1; }

#pragma amt recursion assume(independent)
static int counted(int n) {
  note(&visits);
  return n < 2 ? n : counted(n - 1) + counted(n - 2);
}

#pragma amt recursion assume(independent)
static void leaves(int n, long *found) {
  if (n == 0) {
    ++*found;
    return;
  }
  leaves(n - 1, found);
  leaves(n - 1, found);
}

#pragma amt recursion
static void hanoi(int n, int from, int to) {
  if (n == 0) return;
  hanoi(n - 1, from, 3 - from - to);
  printf("%d %d\n", from, to);
  hanoi(n - 1, 3 - from - to, to);
}

#pragma amt recursion
static int noisy(int n) { return n == 0 ? rand() % 2 : noisy(n - 1) + noisy(n - 1); }

int main(void) {
  leaves(3, &visits);
  hanoi(3, 0, 1);
  return counted(5) + noisy(3);
}
