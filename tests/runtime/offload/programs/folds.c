/* One reduction for each kind of kernel, over a grid of any shape. usage: folds PLANES ROWS COLUMNS */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  if (argc < 4) return 2;
  int nz = atoi(argv[1]), ny = atoi(argv[2]), nx = atoi(argv[3]), n = nz * ny * nx, place = -1, bins[7] = {5};
  double *a = malloc(n * sizeof *a), least = 2, flat = 0, nested = 0;
  unsigned seed = 1;
  for (int i = 0; i < n; i++) a[i] = ((seed = seed * 1664525u + 1013904223u) >> 20) / 4099.0;
#pragma amt reduce(min: least)
  for (int k = 0; k < nz * ny; k++)
    for (int i = 0; i < nx; i++)
      if (a[k * nx + i] <= least) least = a[k * nx + i], place = k * nx + i;
  printf("%d ", place);
#pragma amt reduce(+: bins)
  for (int i = 0; i < n; i++) bins[(int)(a[i] * 7)] += i % 3;
  printf("%d %d %d\n", bins[0], bins[3], bins[6]);
#pragma amt reduce(+: flat)
  for (int i = 0; i < n; i++) flat += a[i];
  printf("%a\n", flat);
#pragma amt reduce(+: nested)
  for (int k = 0; k < nz; k++)
    for (int j = 0; j < ny; j++)
      for (int i = 0; i < nx; i++) nested += a[(k * ny + j) * nx + i] / 3;
  printf("%a\n", nested);
  free(a);
  return 0;
}
