/* The uses of deferred arrays that are refused. */
#pragma once

#include "ir/construct.h"
#include "ir/unit.h"

/* resizes.c. A resize moves an array under the other iterations, so none may be inside a construct's
 * iteration. */

/* Refuses the construct, or those of its nests, whose iterations resize an array. */
void refuse_resizes(Construct *construct);
/* Refuses each expression that finds an element while another of its operands may change the array's pitch.
 */
void refuse_moved_elements(Unit *unit);
/* Sections are compared by address, so a task that may resize runs alone. Returns why it may, or NULL. */
const char *why_task_resizes(const Construct *task, bool calls_unseen_code);

/* rows.c. The rows of a deferred array lie side by side, but a capacity apart in the plain build. So a
 * pointer that leaves its row reaches other elements there, and the distance between two rows differs. */

/* Refuses each access, library call, difference or comparison of which the source shows that it does. */
void refuse_pitch_dependent_uses(Unit *unit);
