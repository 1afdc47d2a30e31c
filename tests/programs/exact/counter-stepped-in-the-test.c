/* expect: same */
/* Each row is added to by one iteration, so a bare reduce must leave its sums in the source's order. */
#include <stdio.h>
enum { ROWS = 40, COLUMNS = 12 };
static double table[ROWS * COLUMNS];

static int add_rows(double *to, int rows) {
  int count = 0;
#pragma amt reduce
  for (int j = rows; j-- > 1;)
    for (int i = 0; i < COLUMNS; i++) {
      to[j * COLUMNS + i] += 0.1 * j;
      to[j * COLUMNS + i] += 0.7 / (i + 1);
      count++;
    }
  return count;
}

int main(void) {
  for (int i = 0; i < ROWS * COLUMNS; i++) table[i] = 1.0 / (i + 3);
  printf("%d\n", add_rows(table, ROWS));
  for (int i = 0; i < ROWS * COLUMNS; i++) printf("%a\n", table[i]);
  return 0;
}
