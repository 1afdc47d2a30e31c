/* A coverage report should count the user's own lines, so under it loops run as they are written. */
#pragma once

#include "engine/replacements.h"

/* Of a unit that has been planned: false if its loops must be transformed all the same. */
bool may_run_as_written(const Unit *unit);
/* Of a unit that has only been read: leaves the pragmas without which it would compute something else. */
void drop_optional_pragmas(Unit *unit);
/* The text of an `extend` region never runs. This makes it no code at all, rather than code that was missed.
 */
void disable_replaced_regions(Arena *arena, Replacements replacements);
