/* From pragmas to plans. */
#pragma once

#include "ir/pattern.h"

/* Settles the outcome of each pragma, reports those that are kept or refused, and plans the rest. */
Patterns plan_unit(Unit *unit, Edits *edits);

/* What would become of the loop with `#pragma TEXT` above it; nothing is planned. NULL if that is malformed.
 */
Pattern *try_pragma(Unit *unit, Node *loop, const char *text);
