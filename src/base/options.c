#include "base/options.h"

#include "base/text.h"

static const char *const target_names[] = {"cpu", "serial", "cuda", "mpi", "mpi+cuda"};

const char *target_name(Target target) { return target_names[target]; }

bool target_from_name(const char *name, Target *target) {
  for (int i = 0; i < COUNT_OF(target_names); i++)
    if (same(name, target_names[i])) {
      *target = (Target)i;
      return true;
    }
  return false;
}
