/* expect: kept */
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
