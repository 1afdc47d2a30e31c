/* A resize moves an array under the other iterations, so none may be inside a pattern's iteration. */
#pragma once

#include "ir/pattern.h"

/* Refuses the pattern, or those of its nests, whose iterations resize an array. */
void refuse_resizes(Pattern *pattern);
/* Refuses each expression that finds an element while another of its operands may change the array's pitch.
 */
void refuse_moved_elements(Unit *unit);
/* Sections are compared by address, so a task that may resize runs alone. Returns why it may, or NULL. */
const char *why_task_resizes(const Pattern *task, bool calls_unseen_code);
