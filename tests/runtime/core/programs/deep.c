/* Each loop needs about 4 MB of stack on whichever thread runs its last iterations. */
#include <stdio.h>

enum { N = 24, DEPTH = 4000, LARGE = 600000 };

double out[N], grid[N][N];
double walk_elsewhere(int depth, int i);

static double walk(int depth, int i) {
  double row[120];
  if (depth == 0) return i;
  for (int k = 0; k < 120; k++) row[k] = k + depth;
  double below = walk(depth - 1, i);
  return below / 2 + row[(int)below % 120];
}

static void visible_callee(void) {
#pragma amt map
  for (int i = 0; i < N; i++) out[i] += walk(DEPTH, i);
}

static void unseen_callee(void) {
#pragma amt map assume(independent)
  for (int i = 0; i < N; i++) out[i] += walk_elsewhere(DEPTH, i);
}

/* Twice this array would not fit the caller's stack. */
static void large_array(void) {
  for (int step = 0; step < 2; step++) {
#pragma amt map
    for (int i = 0; i < N; i++) {
      double table[LARGE];
      for (int k = 0; k < LARGE; k += 500) table[k] = k + i;
      out[i] += table[500 * i] + table[LARGE - 500];
    }
  }
}

static void growing_array(void) {
#pragma amt map
  for (int i = 0; i < N; i++) {
    double table[20000 * (i + 1)];
    for (int k = 0; k < 20000 * (i + 1); k += 500) table[k] = k + i;
    out[i] += table[500 * i];
  }
}

static void group(void) {
  for (int step = 0; step < 2; step++) {
#pragma amt map
    for (int i = 0; i < N; i++) grid[0][i] = walk(DEPTH, i) + out[i];
#pragma amt map
    for (int i = 0; i < N; i++) out[i] = grid[0][N - 1 - i] / 2;
  }
}

static void wavefront(void) {
#pragma amt dp
  for (int i = 1; i < N; i++)
    for (int j = 1; j < N; j++)
      grid[i][j] = (grid[i - 1][j] + grid[i][j - 1]) / 2 + walk(j == 1 ? DEPTH : 1, i);
}

static void graph(void) {
#pragma casper graph
  {
#pragma casper task out(out[0 : 1])
    out[0] += walk_elsewhere(DEPTH, 1);
#pragma casper task out(out[1 : 1])
    out[1] += walk_elsewhere(DEPTH, 2);
  }
}

int main(void) {
  void (*volatile shapes[])(void) = {visible_callee, unseen_callee, large_array, growing_array,
                                     group,          wavefront,     graph};
  for (int s = 0; s < 7; s++) {
    shapes[s]();
    printf("%a %a %a\n", out[1], out[N - 1], grid[N - 1][N - 1]);
  }
  return 0;
}
