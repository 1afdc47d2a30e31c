/* usage: seepage [sweeps] */
#include "grid.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  long sweep, sweeps = argc > 1 ? strtol(argv[1], NULL, 10) : 5000;
  double change = 0, outflow = 0;
  int i;
  lay_soil();
  for (sweep = 0; sweep < sweeps; sweep++) {
    set_boundaries();
    change = relax();
  }
  for (i = 2 * NX / 3 + 1; i <= NX; i++) outflow += cond[1][i] * (head[1][i] - head[0][i]);
  printf("last change %.17g m, outflow %.17g\n", change, outflow);
  return 0;
}
