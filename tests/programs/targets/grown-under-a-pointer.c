/* A pointer into a resident array still leads to its elements after the leading dimension has grown. */
/* expect: fast */
/* targets: cuda mpi */
/* cflags: -DDACE_DEFER_CAPACITY=40000 */
#include <pragmacc.h>
#include <stdio.h>

static double field[__dace_defer][4];
static size_t field_size[2] = {0, 4};

static void bump(int n, double *values) {
#pragma amt map
  for (int i = 0; i < n; i++) values[i] = 2 * values[i] + i % 7;
}

int main(void) {
  dace_write_size(field, 1, 4);
  double *first = field[0], sum = 0;
#pragma amt pipeline resident(field)
  {
    for (int rows = 2; rows < 40000; rows += rows / 2) {
      dace_write_size(field, rows, 4);
      bump(4 * rows, first);
    }
  }
  for (size_t j = 0; j < dace_read_size(field, 0); j++) sum += field[j][j % 4];
  printf("%.17g %d\n", sum, first == field[0]);
  return 0;
}
