/* Generated lines between marker comments: putting them in a file, and taking them out to the last byte.
 * docs/rewriting.md has the format. Every release must read every earlier version of it. */
#pragma once

#include "base/diagnostic.h"

/* Under this macro a rewritten file compiles as its original does. */
#define DISABLING_MACRO "PRAGMACC_DISABLE"
/* pragmacc defines this one too. Without it, an `extend` region that is disabled stops the compile. */
#define REGENERATING_MACRO "PRAGMACC_REGENERATING"
#define RUNTIME_FILE "pragmacc_rt.h"

typedef struct {
  int offset; /* in the original */
  const char *indent;
  const char *lines;          /* each ends in \n, whatever the file's lines end in */
  const char *line_directive; /* numbers the original's next line, or NULL */
} Block;

typedef VEC(Block) Blocks;

/* The blocks must be in order of their offsets. */
Text markers_insert(Arena *arena, const SourceFile *original, Blocks blocks);

typedef struct {
  Text original;
  int blocks;
  VEC(int) lines;  /* by each line's number in the file: that in the original, or 0 if it is generated */
  Location edited; /* a block that is no longer as it was generated, if its file is set */
  bool is_copy;    /* it was written by -o */
} Unmarked;

/* Reports damaged markers and merge conflicts, and then returns false. */
bool markers_remove(Diagnostics *diagnostics, SourceFile *file, Unmarked *result);

/* Eight hexadecimal digits. Layout does not count, so that formatters and line-end conversions keep it. */
const char *text_checksum(Arena *arena, const char *text, size_t length);
