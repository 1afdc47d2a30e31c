/* expect: fast */
/* cflags: -DDACE_DEFER_CAPACITY=48 */
/* Reductions, a wavefront, a vertical region, temporaries and a recursion, all on deferred arrays. */
#include <pragmacc.h>
#include <stdio.h>

static long table[__dace_defer + 1][__dace_defer + 1], histogram[2 * __dace_defer];
static size_t table_size[2], histogram_size[1];
static float air[__dace_defer][__dace_defer][__dace_defer], flux[__dace_defer][__dace_defer][__dace_defer];
static size_t air_size[3], flux_size[3];

#pragma amt recursion
static long paths(long grid[][__dace_defer + 1], const size_t grid_size[2], int j, int i) {
  if (j == 0 || i == 0) return grid[j + 3][i + 5] % 5;
  return paths(grid, grid_size, j - 1, i) + paths(grid, grid_size, j, i - 1);
}

int main(void) {
  int n = 40, m = 33, levels = 7;
  long sum = 0;
  dace_write_size(table, n, m);
  dace_write_size(histogram, 8);
  dace_write_size(air, levels, n, m);
  dace_write_size(flux, levels, n, m);
#pragma amt dp
  for (int j = 1; j <= n; j++)
    for (int i = 1; i <= m; i++) table[j][i] = (table[j - 1][i] + 3 * table[j][i - 1] + i * j) % 1009;
#pragma amt reduce(+ : sum, histogram)
  for (int j = 0; j <= n; j++)
    for (int i = 0; i <= m; i++) {
      sum += table[j][i];
      histogram[table[j][i] % 16]++;
    }
#pragma sir vertical_region
  for (int k = 1; k < levels; k++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < m; i++) air[k][j][i] = 0.5f * air[k - 1][j][i] + table[j][i];
#pragma amt pipeline temporary(flux) resident(air, table[0:n + 1][0:m + 1])
  {
#pragma amt stencil
    for (int k = 0; k < levels; k++)
      for (int j = 0; j < n; j++)
        for (int i = 0; i < m - 1; i++) flux[k][j][i] = air[k][j][i + 1] - air[k][j][i];
#pragma amt stencil
    for (int k = 0; k < levels; k++)
      for (int j = 0; j < n; j++)
        for (int i = 1; i < m - 1; i++) air[k][j][i] += 0.1f * (flux[k][j][i] - flux[k][j][i - 1]);
  }
  printf("%ld %ld %ld %.9g %ld\n", sum, histogram[0], histogram[15], air[6][20][17], paths(table, table_size, 9, 8));
  return 0;
}
