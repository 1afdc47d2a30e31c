#include "grid.h"

#include <math.h>

REAL head[NY + 2][NX + 2], next[NY + 2][NX + 2], cond[NY + 2][NX + 2];

/* Sand with wavy bands of clay, and a sheet pile under the middle of the dam. */
void lay_soil(void) {
  int i, j;
  double depth;
#pragma amt map
  for (j = 0; j < NY + 2; j++)
    for (i = 0; i < NX + 2; i++) {
      depth = (double)j / NY + 0.05 * sin(9.0 * i / NX);
      cond[j][i] = i == NX / 2 && j < NY / 2 ? 1e-6 : 1.05 + cos(25 * depth);
      head[j][i] = 10.0 * (NX + 1 - i) / (NX + 1);
    }
}

/* Ten metres of water upstream and none downstream; nothing flows through the other edges. */
void set_boundaries(void) {
  int i, j;
  for (i = 1; i <= NX; i++) {
    head[0][i] = i < NX / 3 ? 10 : i > 2 * NX / 3 ? 0 : head[1][i];
    head[NY + 1][i] = head[NY][i];
  }
  for (j = 1; j <= NY; j++) {
    head[j][0] = head[j][1];
    head[j][NX + 1] = head[j][NX];
  }
}
