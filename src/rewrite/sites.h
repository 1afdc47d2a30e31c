/* The blocks that put a unit's generated code into its files. */
#pragma once

#include "engine/replacements.h"
#include "rewrite/markers.h"

/* Numbers from here on are easy to find in generated names, where the names of sites take their place. */
enum { FIRST_SITE_NUMBER = 73400000 };

/* A block, and its rank among those at the same offset. */
typedef struct {
  SourceFile *file;
  Block block;
  long rank;
} Insertion;

typedef VEC(Insertion) Insertions;

typedef struct {
  Unit *unit;
  Replacements replacements;
  Edits edits;         /* those of no replacement: pragmas to take out */
  const char *runtime; /* the macro that this version of the runtime defines */
  const char *result;  /* the path that the main file is written to */
  int dialect;
  bool is_copy; /* for -o */
} Rewriting;

/* Warns of loops whose validity cannot be checked, and leaves them alone. Sets `uses_runtime`. */
Insertions insertions_of(const Rewriting *rewriting, Diagnostics *diagnostics, bool *uses_runtime);
/* Blocks by which `lines` are compiled in place of a directive while `condition`, for #if, holds. */
void insert_in_place_of(Arena *arena, Insertions *insertions, Span directive, const char *condition,
                        const char *lines);
/* Those of one file, in order. */
Blocks blocks_of(Arena *arena, Insertions insertions, const SourceFile *file);
