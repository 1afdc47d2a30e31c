/* expect: fast */
/* A row that no waiting loop uses is replaced by one that lies outside all the others. */
#include <stdio.h>

static double storage[9][40], spare[40], seen;

static void add(double **rows, int first, int end) {
  #pragma amt map
  for (int j = first; j < end; j++)
    for (int i = 0; i < 40; i++) rows[j][i] += i + j;
}

int main(void) {
  double *rows[9];
  for (int j = 0; j < 9; j++) rows[j] = storage[j];
  for (int t = 0; t < 2; t++) {
    add(rows, 0, 3);
    add(rows, 6, 9);
    rows[4] = spare;
    add(rows, 3, 6);
    seen += spare[5];
  }
  printf("%g\n", seen);
  return 0;
}
