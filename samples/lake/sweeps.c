#include "lake.h"

void find_mixing(struct lake *lake) {
  int width = lake->width;
#pragma amt stencil
  for (int j = 0; j < lake->depth - 1; j++)
    for (int i = 0; i < width; i++) {
      double step = density(lake->heat[(j + 1) * width + i]) - density(lake->heat[j * width + i]);
      lake->mixing[j * width + i] = step > 0 ? 0.2 / (1 + 50 * step) : 0.2;
    }
}

void diffuse(struct lake *lake) {
  int width = lake->width;
  double *heat = lake->heat, *next = lake->next, *mixing = lake->mixing;
#pragma amt stencil
  for (int j = 1; j < lake->depth - 1; j++)
    for (int i = 1; i < width - 1; i++) {
      int c = j * width + i;
      next[c] = heat[c] + 0.2 * (heat[c - 1] - 2 * heat[c] + heat[c + 1]) +
                mixing[c] * (heat[c + width] - heat[c]) - mixing[c - width] * (heat[c] - heat[c - width]);
    }
  lake->heat = next;
  lake->next = heat;
}
