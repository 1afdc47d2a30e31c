/* expect: fast */
/* cflags: -DDACE_DEFER_CAPACITY=32 -Werror=uninitialized */
/* Automatic arrays with run-time dimensions, jumps past them, recursion, and static and extern ones in blocks. */
#include <pragmacc.h>
#include <stdio.h>

static int skipping(int mode) {
  int result = 0;
  if (mode == 0) goto done;
  int row[__dace_defer];
  size_t row_size[1] = {0};
  dace_write_size(row, 9);
  result = row[8] = mode;
  switch (mode) {
  case 1:;
    int more[2][__dace_defer];
    size_t more_size[2] = {2, 0};
    dace_write_size(more, 2, 3);
    result += more[1][2] = 10;
    break;
  default: result++;
  }
done:
  return result;
}

static int nested(int depth) {
  size_t own_size[1] = {0};
  int own[__dace_defer];
  dace_write_size(own, depth + 1);
  own[depth] = depth;
  return (depth > 0 ? nested(depth - 1) : 0) + own[depth];
}

static int remembering(int value) {
  static int seen[__dace_defer];
  static size_t seen_size[1];
  extern short later[2][__dace_defer];
  extern size_t later_size[2];
  dace_write_size(seen, seen_size[0] + 1);
  dace_write_size(later, 2, seen_size[0]);
  later[1][seen_size[0] - 1] = seen[seen_size[0] - 1] = value;
  return seen[0] + later[1][seen_size[0] / 2];
}

static double varying(int n, int parts) {
  double cells[n][parts * __dace_defer][n + 1];
  size_t cells_size[3] = {n, 0, n + 1};
  int count = parts, last = n - 1;
  parts = n = 1; /* the dimensions keep the values that they had */
  dace_write_size(cells, last + 1, 10, last + 2);
#pragma amt map
  for (int k = 0; k <= last; k++)
    for (int j = 0; j < 10 * count; j++)
      for (int i = 0; i <= last + 1; i++) cells[k][j][i] = 1000 * k + 10 * j + i;
  dace_write_size(cells, last + 1, 12, last + 2);
  return cells[last][10 * count - 1][last + 1] + cells[1][2][3];
}

short later[2][__dace_defer];
size_t later_size[2] = {2, 0};

int main(void) {
  for (int mode = 0; mode < 3; mode++) printf("%d %d\n", skipping(mode), remembering(5 + mode));
  printf("%d %g\n", nested(20), varying(6, 3));
  return 0;
}
