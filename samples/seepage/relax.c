#include "grid.h"

#include <math.h>

/* Of the face between two cells. */
static REAL conductance(REAL a, REAL b) { return 2 * a * b / (a + b); }

REAL relax(void) {
  int i, j;
  REAL north, south, east, west, change = 0;
#pragma amt stencil
  for (j = 1; j <= NY; j++)
    for (i = 1; i <= NX; i++) {
      north = conductance(cond[j][i], cond[j - 1][i]);
      south = conductance(cond[j][i], cond[j + 1][i]);
      west = conductance(cond[j][i], cond[j][i - 1]);
      east = conductance(cond[j][i], cond[j][i + 1]);
      next[j][i] =
          (north * head[j - 1][i] + south * head[j + 1][i] + west * head[j][i - 1] + east * head[j][i + 1]) /
          (north + south + west + east);
    }
#pragma amt map reduce(max : change)
  for (j = 1; j <= NY; j++)
    for (i = 1; i <= NX; i++) {
      change = MAX(change, (REAL)fabs(next[j][i] - head[j][i]));
      head[j][i] = next[j][i];
    }
  return change;
}
