/* expect: fast */
/* explain: out is apart from the row pointers of out and scale */
/* A table and its rows have different names, and a scalar that a pointer might reach has its own. */
#include <stdio.h>

double scale = 3;

__attribute__((noinline)) static void fill(double **out, int n) {
  #pragma amt map
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) out[j][i] = scale * (i + j);
}

int main(void) {
  static double cells[40][40], *rows[40];
  for (int j = 0; j < 40; j++) rows[j] = cells[j];
  fill(rows, 40);
  printf("%a\n", cells[39][39]);
  return 0;
}
