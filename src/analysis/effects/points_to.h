/* Which objects each pointer of the unit may lead to, by unification (Steensgaard's analysis). It ignores the
 * order of statements and does not tell members apart. Whatever other files can reach is one class. */
#pragma once

#include "ir/unit.h"

typedef struct PointsTo PointsTo;

/* `functions` holds every function with a body. */
PointsTo *points_to_new(const Unit *unit, Functions functions);
/* Whether other files can reach what it points to. It must be a node of a function's own tree, not a copy. */
bool pointer_escapes(PointsTo *graph, Node *pointer);
