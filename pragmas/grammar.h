/* The grammar of pragmas. */
#pragma once

#include "ir/directive.h"

typedef struct Parser Parser;

typedef enum {
  ABOVE_FOR,
  ABOVE_BLOCK_OR_LOOP,
  ABOVE_FUNCTION,
  ABOVE_BLOCK,
  ABOVE_STATEMENT,
  ABOVE_PROTOTYPE,
  ANYWHERE
} PragmaPlace;

typedef struct {
  const char *family, *name;
  DirectiveKind kind;
  PragmaPlace placement;
  const char *clauses;           /* beyond those that any pragma takes */
  bool (*parse)(Parser *parser); /* an optional argument straight after its name */
} DirectiveSyntax;

/* The pragma must be of one of our families. Returns NULL after reporting an error. */
Directive *parse_directive(Diagnostics *diagnostics, const Pragma *pragma, Target target,
                           const DirectiveSyntax **syntax);
Strings split_words(Arena *arena, const char *words);
