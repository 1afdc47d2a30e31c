/* expect: fast */
/* cflags: -std=c89 -pedantic -Wall -Wextra -Wshadow -Werror */
/* Neither the header nor the generated lines give a warning in C89. */
#include <pragmacc.h>
#include <stdio.h>

static double time[__dace_defer][2 * __dace_defer];
static size_t time_size[2] = {0, 0};

static double last(double rows[__dace_defer][2 * __dace_defer], const size_t rows_size[2]) {
  size_t j = rows_size[0] - 1;
  return rows[j][2 * dace_read_size(rows, 1) - 1];
}

int main(void) {
  int index[3][__dace_defer];
  size_t index_size[2] = {3, 0};
  int i, j, n = 40;
#pragma dace fit(n, step(8)) max(40)
  {
    dace_write_size(time, n, 16);
    dace_write_size(index, 3, n);
  }
  for (j = 0; j < n; j++) index[1][j] = j * j;
#pragma amt map
  for (j = 0; j < n; j++)
    for (i = 0; i < 32; i++) time[j][i] = index[1][j] + i;
  printf("%g\n", last(time, time_size));
  return 0;
}
