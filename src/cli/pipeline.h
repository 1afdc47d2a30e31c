/* From pragmas to plans. */
#pragma once

#include "ir/pattern.h"

/* Settles the outcome of each pragma, reports those that are kept or refused, and plans the rest. */
Patterns plan_unit(Unit *unit, Edits *edits);
