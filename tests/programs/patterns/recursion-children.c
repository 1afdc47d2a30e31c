/* expect: fast */
/* explain: effects   none outside its own variables */
/* explain: defers */
/* explain: copies */
/* Loops over children: sums keep their order, and a task gets its own copy of a board that the loop reuses. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct cell {
  double mass;
  struct cell *child[4];
} cell;

static cell pool[6000];
static int used;

static cell *grow(int depth) {
  cell *made = &pool[used++];
  made->mass = 1.0 / used;
  for (int i = 0; i < 4 && depth > 0; i++)
    if ((used + i) % 7) made->child[i] = grow(depth - 1);
  return made;
}

#pragma amt recursion
static double mass(const cell *at) {
  double sum = at->mass;
  for (int i = 0; i < 4; i++) {
    if (!at->child[i]) continue;
    double weight = 1 + 0.1 * i;
    sum += weight * mass(at->child[i]);
  }
  return sum;
}

#pragma amt recursion
static int tallest(const cell *at) {
  int best = 0, where = 0;
  if (!at) return 0;
  for (int i = 0; i < 4; i++) {
    int height = tallest(at->child[i]);
    if (height > best) {
      best = height;
      where = i;
    }
  }
  return best + 4 + where;
}

static int is_safe(const int *board, int row) {
  for (int i = 0; i < row; i++)
    if (board[i] == board[row] || abs(board[i] - board[row]) == row - i) return 0;
  return 1;
}

#pragma amt recursion
static long queens(const int *board, int row, int n) {
  long count = 0;
  if (row == n) return 1;
  int next[n];
  memcpy(next, board, row * sizeof *next);
  for (int column = 0; column < n; column++) {
    next[row] = column;
    if (is_safe(next, row)) count += queens(next, row + 1, n);
  }
  return count;
}

static double blend(const double *parts) { return parts[0] - parts[1] * parts[2] + parts[3]; }

#pragma amt recursion
static double gathered(const cell *at) {
  double parts[4] = {0};
  int found = 0;
  for (int i = 0; i < 4; i++)
    if (at->child[i]) parts[found++] = gathered(at->child[i]);
  return at->mass + blend(parts) / 3;
}

/* More children than one call may have outstanding. */
#pragma amt recursion
static float wide(int level, int at) {
  float sum = 0;
  if (level == 0) return 1.0f / (float)(at + 1);
  for (int i = 0; i < (level == 2 ? 9000 : 3); i++) sum += wide(level - 1, at + i);
  return sum;
}

int main(void) {
  const cell *root = grow(6);
  int empty[1] = {0};
  printf("%a %d %ld %a %a\n", mass(root), tallest(root), queens(empty, 0, 8), gathered(root), wide(2, 0));
  return 0;
}
