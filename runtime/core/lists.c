#include "core.h"

#include <stdlib.h>
#include <string.h>

int pragmacc_grow(void *items, pragmacc_int *capacity, pragmacc_int count, pragmacc_int item_size) {
  void *old, *grown;
  memcpy((void *)&old, items, sizeof old);
  if (!(grown = realloc(old, (size_t)((2 * count + 8) * item_size)))) return 0;
  memcpy(items, (void *)&grown, sizeof grown);
  *capacity = 2 * count + 8;
  return 1;
}
