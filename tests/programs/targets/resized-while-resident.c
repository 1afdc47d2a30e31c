/* expect: fast */
/* targets: cuda mpi */
/* Resident deferred arrays grow and shrink in each dimension, from nothing and to nothing. */
#include <pragmacc.h>
#include <stdio.h>

static int box[__dace_defer][__dace_defer][__dace_defer];
static size_t box_size[3];
static int line[__dace_defer];
static size_t line_size[1];

int main(void) {
  static const int sizes[][3] = {{0, 0, 0}, {3, 4, 5}, {9, 4, 5}, {10, 4, 5}, {10, 7, 5}, {10, 7, 11}, {8, 6, 9}, {4, 6, 9}};
#pragma amt pipeline resident(box, line)
  for (int s = 0; s < 8; s++) {
    int nk = sizes[s][0], nj = sizes[s][1], ni = sizes[s][2];
    dace_write_size(box, nk, nj, ni);
    dace_write_size(line, 30 * s);
#pragma amt map
    for (int k = 0; k < nk; k++)
      for (int j = 0; j < nj; j++)
        for (int i = s % 2; i < ni; i++) box[k][j][i] = 3 * box[k][j][i] + k + 2 * j + i;
#pragma amt map
    for (int i = 0; i < 30 * s; i++) line[i] += i;
  }
  unsigned hash = 0;
  for (int k = 0; k < 4; k++)
    for (int j = 0; j < 6; j++)
      for (int i = 0; i < 9; i++) hash = hash * 31 + box[k][j][i] + line[k * 54 % 156 + j * 9 + i];
  printf("%u\n", hash);
  return 0;
}
