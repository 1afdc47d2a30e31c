/* expect: kept */
/* diagnostic: 23:17: warning: 'amt recursion' has no effect: it writes 'memo[n]', which another call may use */
/* diagnostic: 20:22: note: add 'assume(independent)' if you know that the calls are independent */
/* diagnostic: 27:1: warning: 'amt recursion' has no effect: no two calls of 'both' can run at the same time */
/* diagnostic: 28:45: note: it waits here for the result of a call */
/* diagnostic: 31:43: warning: 'amt recursion' has no effect: other threads would have their own 'bias' */
/* diagnostic: 30:1: note: the pragma is here */
/* diagnostic: 35:19: warning: 'amt recursion' has no effect: 'puts' does input or output, in an order that must not change */
/* diagnostic: 33:1: note: the pragma is here */
/* diagnostic: 40:1: warning: 'amt recursion' has no effect: the function does not call itself */
/* diagnostic: 44:1: warning: 'amt recursion' has no effect: no two calls of 'in_place' can run at the same time */
/* diagnostic: 49:5: note: it waits here to write 'board[row]' */
/* What cannot be decided, and calls that can never run together. */
#include <stdio.h>

static long memo[40];
static int is_verbose;
static _Thread_local int bias;

#pragma amt recursion
static long remembered(int n) {
  if (n < 2) return n;
  if (!memo[n]) memo[n] = remembered(n - 1) + remembered(n - 2);
  return memo[n];
}

#pragma amt recursion
static int both(int n) { return n < 2 ? n : both(n - 1) && both(n - 2); }

#pragma amt recursion
static int biased(int n) { return n < 2 ? bias : biased(n - 1) + biased(n - 2); }

#pragma amt recursion assume(independent)
static int traced(int n) {
  if (is_verbose) puts("call");
  if (memo[n] < 0) puts("negative");
  return n < 2 ? n : traced(n - 1) + traced(n - 2);
}

#pragma amt recursion
static int flat(int n) { return n + 1; }

/* The tasks would read a board that the loop goes on to change. */
#pragma amt recursion assume(independent)
static int in_place(int *board, int row) {
  int count = 0;
  if (row == 5) return board[0] < board[4];
  for (int i = 0; i < 3; i++) {
    board[row] = i;
    count += in_place(board, row + 1);
  }
  return count;
}

int main(void) {
  int board[5];
  bias = 3;
  printf("%ld %d %d %d %d %d\n", remembered(30), both(9), biased(9), traced(9), flat(1), in_place(board, 0));
  return 0;
}
