/* Written for OpenMP: the directive binds to the caller's region. */
#include "lake.h"

void count_layers(const struct lake *lake, int *stable_cells) {
  int width = lake->width;
#pragma omp for
#pragma amt map
  for (int j = 0; j < lake->depth - 1; j++) {
    const double *row = lake->heat + j * width;
    stable_cells[j] = 0;
    for (int i = 0; i < width; i++) stable_cells[j] += density(row[i + width]) > density(row[i]);
  }
}
