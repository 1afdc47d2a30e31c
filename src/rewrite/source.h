/* One source file, with the project files that it includes, from their bytes to their new contents. */
#pragma once

#include "base/table.h"
#include "rewrite/changes.h"
#include "rewrite/rewrite.h"
#include "rewrite/runtime_header.h"

/* What the sources of one run share. */
typedef struct {
  Arena *arena;
  const RewriteLine *line;
  Changes changes;
  Table originals; /* by Change */
  Runtime runtime;
} Rewriter;

/* `command` is the real compiler with the user's flags. Reports errors, and adds to the changes. */
bool rewrite_source(Rewriter *rewriter, const char *source, Strings command);
