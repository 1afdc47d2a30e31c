/* usage: lake [cells along a side] [steps] */
#include "lake.h"

#include <stdio.h>
#include <stdlib.h>

static void report(const struct lake *lake, int *stable_cells) {
  long stable = 0;
  double sum = 0;
#pragma omp parallel
  count_layers(lake, stable_cells);
  for (int j = 0; j < lake->depth - 1; j++) stable += stable_cells[j];
  for (int c = 0; c < lake->depth * lake->width; c++) sum += lake->heat[c];
  printf("mean %.17g degrees, %ld stable cells\n", sum / lake->depth / lake->width, stable);
}

static void simulate(struct lake *lake, int steps) {
  for (int j = 0; j < lake->depth; j++)
    for (int i = 0; i < lake->width; i++)
      lake->heat[j * lake->width + i] = lake->next[j * lake->width + i] = j == 0 ? 22 : 6 + (i * j) % 5;
  for (int step = 0; step < steps; step++) {
    find_mixing(lake);
    diffuse(lake);
  }
}

int main(int argc, char **argv) {
  int side = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 2000;
  size_t cells = side > 2 ? (size_t)side * side : 0;
  double *fields = cells ? calloc(3 * cells, sizeof *fields) : NULL;
  int *stable_cells = fields ? calloc(side, sizeof *stable_cells) : NULL;
  if (stable_cells) {
    struct lake lake = {side, side, fields, fields + cells, fields + 2 * cells};
    simulate(&lake, argc > 2 ? (int)strtol(argv[2], NULL, 10) : 200);
    report(&lake, stable_cells);
  } else {
    fputs("lake: a side needs at least 3 cells, and the grid must fit in memory\n", stderr);
  }
  free(fields);
  int status = !stable_cells;
  free(stable_cells);
  return status;
}
