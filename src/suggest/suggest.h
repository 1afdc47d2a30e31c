/* `pragmacc suggest` */
#pragma once

#include "base/vec.h"

#define SUGGEST_USAGE                                                                                        \
  "pragmacc suggest FILE... [--apply] [--diff] [--reductions] [--profile FILE] [--report FILE] [-p "         \
  "BUILD_DIR] [-j N] [-- cc flags]"

typedef struct {
  Strings sources, flags;
  const char *build_folder, *profile, *report; /* or NULL */
  int jobs;
  double deadline; /* by monotonic_seconds, after which a source is given up; or 0 */
  bool applies, shows_diff, allows_rounding;
} SuggestLine;

/* The words after the verb. Returns the exit status. */
int suggest_run(Arena *arena, Strings words);
