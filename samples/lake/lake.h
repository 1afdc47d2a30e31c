/* Heat in a lake's vertical section. Warm water is lighter, and so mixes less with what lies below it. */
#ifndef LAKE_H
#define LAKE_H

struct lake {
  int depth, width;
  double *heat, *next; /* depth * width temperatures, now and one step on */
  double *mixing;      /* between a cell and the one below it */
};

#pragma amt routine("water.c")
double density(double temperature);

#pragma amt routine("sweeps.c")
void find_mixing(struct lake *lake);
#pragma amt routine("sweeps.c")
void diffuse(struct lake *lake);

/* Every thread of a parallel region calls this. */
void count_layers(const struct lake *lake, int *stable_cells);

#endif
