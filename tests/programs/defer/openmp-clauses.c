/* expect: same */
/* cflags: -fopenmp */
/* The program's own OpenMP directives may share a deferred array, also under default(none). */
#include <pragmacc.h>
#include <stdio.h>

static int grid[__dace_defer][__dace_defer];
static size_t grid_size[2];

int main(void) {
  int n = 30;
  dace_write_size(grid, n, n + 1);
#pragma omp parallel for default(none) shared(grid, n)
  for (int j = 0; j < n; j++)
    for (int i = 0; i <= n; i++) grid[j][i] = j * i;
  printf("%d\n", grid[29][30]);
  return 0;
}
