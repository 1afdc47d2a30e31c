/* Finding the compiler that does the work, which is never pragmacc itself. */
#pragma once

#include "base/vec.h"

typedef struct {
  Strings command;  /* one word or more */
  Strings flags;    /* those that came with it in PRAGMACC_CC */
  const char *path; /* where the last word was found, or NULL */
  bool found;       /* the first word names a program */
  bool is_cxx;
  bool nested; /* a compiler that pragmacc started has started pragmacc again */
} RealCompiler;

bool is_compiler_name(const char *name);
/* How many leading words name a compiler, as in `pragmacc gcc -c x.c`. */
int launcher_word_count(Arena *arena, Strings words);
/* From the launcher's words if there are any, else PRAGMACC_CC, else the name that pragmacc was started by.
 * Records the choice in the environment, and reports a failure. */
bool real_compiler_find(Arena *arena, const char *own_name, Strings launcher, RealCompiler *compiler);
/* Drops that record, so that the next source may have a compiler of its own. */
void real_compiler_forget(void);
