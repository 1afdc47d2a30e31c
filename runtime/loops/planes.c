/* One level's values of a grid-point variable, or of a field's next version. */
#include "loops.h"

#include <stdio.h>
#include <stdlib.h>

void *pragmacc_plane(pragmacc_int count, pragmacc_int size) {
  pragmacc_int bytes = pragmacc_product(count, size);
  void *plane = malloc(bytes > 0 ? (size_t)bytes : 1);
  if (plane) return plane;
  fprintf(stderr, "pragmacc: error: there is no memory for a plane of %ld bytes in an 'extend' region\n",
          bytes);
  exit(1);
}
