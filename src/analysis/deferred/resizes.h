/* A resize moves an array under the other iterations, so none may be inside a construct's iteration. */
#pragma once

#include "ir/construct.h"

/* Refuses the construct, or those of its nests, whose iterations resize an array. */
void refuse_resizes(Construct *construct);
/* Refuses each expression that finds an element while another of its operands may change the array's pitch.
 */
void refuse_moved_elements(Unit *unit);
/* Sections are compared by address, so a task that may resize runs alone. Returns why it may, or NULL. */
const char *why_task_resizes(const Construct *task, bool calls_unseen_code);
