/* The command line of `pragmacc rewrite`. */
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

/* The words after the verb. Reports errors. */
bool rewrite_line_parse(Arena *arena, Strings words, RewriteLine *line);
