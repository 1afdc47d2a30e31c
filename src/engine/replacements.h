/* The generated code of a unit, in pieces that the wrapper joins and a rewritten file guards one by one. */
#pragma once

#include "emit/emit.h"

typedef VEC(struct Replacement *) Replacements;

/* Code that runs in place of some of the user's statements. Those of two replacements are apart, or the later
 * holds the earlier. */
typedef struct Replacement {
  Span text; /* from the edit that opens its call site to the one that closes it */
  Function *function;
  const Construct *construct;
  Replacements needs; /* earlier ones whose definitions it uses; their text is its own, or a callee's */
  Generated generated;
  Edits edits;         /* the first opens its call site; none if it only serves others */
  bool only_places;    /* the statements still run, inside a scope or after a move */
  bool is_always_used; /* it has only definitions, which run at start-up */
} Replacement;

/* The names of each hold a number of its own, from after `first_number`. */
Replacements emit_replacements(Unit *unit, Constructs constructs, int first_number);
Text kernels_of(Arena *arena, Replacements replacements);
