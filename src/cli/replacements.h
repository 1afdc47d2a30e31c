/* The generated code of a unit, in pieces that the wrapper joins and that a rewritten file guards one by one.
 */
#pragma once

#include "emit/emit.h"

/* Code that runs in place of some of the user's statements. Those of two replacements are apart, or nest. It
 * uses nothing that another replacement defines. */
typedef struct {
  Span text; /* from the edit that opens its call site to the one that closes it */
  Function *function;
  VEC(const Directive *) directives; /* it is right only where these are active */
  const char *summary;               /* for people: lines of text */
  Generated generated;
  Edits edits; /* the first opens its call site */
} Replacement;

typedef VEC(Replacement *) Replacements;

typedef enum { NUMBERED_BY_UNIT, NUMBERED_BY_FUNCTION } Numbering;

Replacements emit_replacements(Unit *unit, Patterns patterns, Numbering numbering);
