/* The unit's effect summaries, which ir/effects.h then answers from. */
#pragma once

#include "ir/nest.h"

/* Gives each function with a visible body the effects of that body. It comes before any other analysis. */
void summarise_effects(Unit *unit);
/* Whether code in other files can reach this shared array. */
bool array_escapes(const Unit *unit, const Array *array);
/* Whether the callee, or code that it calls, may read or write this shared array, other than directly through
 * the call's own pointer arguments. `caller` is the function whose loop makes the call. */
bool call_may_reach(const Unit *unit, const Node *call, const Function *caller, const Array *array);
