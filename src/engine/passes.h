/* The passes between the front end and the emitter. run_passes lists them in order. */
#pragma once

#include "ir/construct.h"

/* What they work on. */
typedef struct {
  Unit *unit;
  Constructs constructs; /* those of the pragmas in source order, and then those that the planner makes */
  Edits edits;           /* take the pragmas out of the text */
  Strings passes;        /* so far */
  Table checksums;       /* by nest, for the verifier */
  Text dump;             /* of the pass that --dump names */
} Compilation;

/* Gives each pragma its verdict, reports those that are kept or refused, and plans the rest. */
Compilation run_passes(Unit *unit);
/* What would become of the loop with `#pragma TEXT` above it; nothing is planned. NULL if that is malformed.
 * Its nest is empty if it was not analysed. */
Construct *try_pragma(Unit *unit, Node *loop, const char *text);
