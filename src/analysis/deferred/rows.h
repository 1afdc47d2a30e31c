/* The rows of a deferred array lie side by side, but a capacity apart in the plain build. So a pointer that
 * leaves its row reaches other elements there, and the distance between two rows differs. */
#pragma once

#include "ir/unit.h"

/* Refuses each access, library call, difference or comparison of which the source shows that it does. */
void refuse_pitch_dependent_uses(Unit *unit);
