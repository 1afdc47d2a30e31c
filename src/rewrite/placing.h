/* Where blocks go, so that they split as few lines as may be, and in which order. */
#pragma once

#include "rewrite/markers.h"
#include "rewrite/outline.h"

/* A block, and its rank among those at the same offset. */
typedef struct {
  SourceFile *file;
  Block block;
  long rank;
} Insertion;

typedef VEC(Insertion) Insertions;

/* Blocks by which `lines` are compiled in place of a directive while `condition`, for #if, holds. */
void insert_in_place_of(Arena *arena, Insertions *insertions, Span directive, const char *condition,
                        const char *lines);
/* Those of one file, in order. */
Blocks blocks_of(Arena *arena, Insertions insertions, const SourceFile *file);

/* Goes up over the pragmas above a statement, also those that other macros would bring to life: they must
 * stay directly above it. */
Location above_pragmas(Outline *outline, const Function *function, Location statement);
/* The start of the line if only blanks come before the place, else the place. */
int offset_before(Location at);
/* The start of the next line if only blanks and comments come after the place, else the place. */
int offset_after(Arena *arena, Location at);
/* Where the declarations go: below the comments that open the file, such as its licence. */
int after_opening_comments(Arena *arena, SourceFile *file);
