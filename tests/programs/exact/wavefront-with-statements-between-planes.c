/* expect: fast */
/* Rows of a three-loop wavefront run along diagonals. What stands before and after a plane's rows runs once. */
#include <stdio.h>
enum { PLANES = 20, ROWS = 21, COLUMNS = 23 };
static double u[PLANES][ROWS][COLUMNS][3], before[PLANES], after[PLANES];

static void sweep(void) {
#pragma amt dp
  for (int k = 1; k < PLANES; k++) {
    before[k] += k;
    for (int j = 1; j < ROWS; j++)
      for (int i = 1; i < COLUMNS; i++)
        for (int m = 0; m < 3; m++)
          u[k][j][i][m] = (u[k - 1][j][i][m] + u[k][j - 1][i][m] + u[k][j][i - 1][m] + before[k]) / 3.5;
    after[k] += u[k][ROWS - 1][COLUMNS - 1][0];
  }
}

int main(void) {
  sweep();
  printf("%a %a %a\n", before[7], after[9], u[PLANES - 1][ROWS - 1][COLUMNS - 1][2]);
  return 0;
}
