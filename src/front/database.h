/* compile_commands.json */
#pragma once

#include "base/vec.h"

typedef struct {
  const char *folder; /* in which it runs */
  const char *source; /* an absolute path */
  Strings words;
} CompileCommand;

typedef VEC(CompileCommand) CompileCommands;

/* Returns false if the folder has no such file, or it is malformed. */
bool database_read(Arena *arena, const char *folder, CompileCommands *commands);
