/* `pragmacc rewrite` and `pragmacc restore`. */
#pragma once

#include "base/options.h"
#include "base/vec.h"

#define REWRITE_USAGE "pragmacc rewrite FILE... [-o OUT] [--check] [--diff] [-p BUILD_DIR] [-- cc flags]"

typedef struct {
  Options options;
  Strings sources, flags;
  const char *output, *build_folder; /* or NULL */
  bool checks, shows_diff;
} RewriteLine;

/* Both take the words after the verb, and return the exit status. The first runs in the engine, and writes
 * nothing until every source is done. */
int rewrite_run(Arena *arena, Strings words);
int restore_run(Arena *arena, Strings words);
