#include <pragmacc.h>

static double entries[2][__dace_defer]; static size_t entries_size[2] = {2, 0};

double logged(int count) {
  dace_write_size(entries, 2, count);
  if (count > 0) _Pragma("amt map name(fill)") for (int i = 0; i < count; i++) entries[1][i] = i;
  return entries[1][count - 1];
}