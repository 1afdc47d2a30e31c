/* expect: error */
/* diagnostic: 20:35: error: the calls of 'counted' are not independent: one writes '*counter' */
/* diagnostic: 20:46: note: and another reads '*counter' here */
/* diagnostic: 22:1: note: the pragma is here */
/* diagnostic: 31:7: error: the calls of 'leaves' are not independent: one writes '*found' */
/* diagnostic: 31:7: note: and another reads '*found' here */
/* diagnostic: 28:1: note: the pragma is here */
/* diagnostic: 42:3: error: the calls of 'hanoi' are not independent: 'printf' does input or output in one of them */
/* diagnostic: 42:3: note: and in another, so their order matters */
/* diagnostic: 38:1: note: the pragma is here */
/* diagnostic: 47:43: error: the calls of 'noisy' are not independent: 'rand' changes hidden state in one of them */
/* diagnostic: 47:43: note: and in another, so their order matters */
/* diagnostic: 46:1: note: the pragma is here */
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
