/* `pragmacc suggest` */
#pragma once

#include "base/vec.h"

#define SUGGEST_USAGE                                                                                        \
  "pragmacc suggest FILE... [--apply] [--diff] [--reductions] [-p BUILD_DIR] [-j N] [-- cc flags]"

typedef struct {
  Strings sources, flags;
  const char *build_folder; /* or NULL */
  int jobs;
  bool applies, shows_diff, allows_rounding;
} SuggestLine;

/* The words after the verb. Returns the exit status. */
int suggest_run(Arena *arena, Strings words);
