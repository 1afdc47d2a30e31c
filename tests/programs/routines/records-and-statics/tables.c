#include <assert.h>

static const double offset[] = {1.5, 2.5, 3.5};

double looked_up(int k) {
  assert(k >= 0 && k < 3);
  return offset[k];
}
