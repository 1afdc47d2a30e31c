/* Which objects each pointer of the unit may lead to, by unification (Steensgaard's analysis). It ignores the
 * order of statements and does not tell members apart. Whatever other files can reach is one class. */
#pragma once

#include "ir/unit.h"

/* A class of objects. Two that are equal after `class_of` may be one object. */
typedef struct ObjectClass ObjectClass;
typedef struct PointsTo PointsTo;

/* `functions` holds every function with a body. */
PointsTo *points_to_new(const Unit *unit, Functions functions);
ObjectClass *class_of_variable(PointsTo *graph, const Var *var);
/* For nodes of the functions' own trees, not of copies. The second is NULL if the value leads nowhere. */
ObjectClass *class_of_lvalue(PointsTo *graph, Node *lvalue);
ObjectClass *class_behind_value(PointsTo *graph, Node *value);
/* What the pointers in these objects lead to. */
ObjectClass *class_behind(PointsTo *graph, ObjectClass *objects);
bool classes_meet(ObjectClass *a, ObjectClass *b);
/* Whether other files can reach it. */
bool class_escapes(const PointsTo *graph, ObjectClass *objects);
/* The functions that other files can call. */
Functions entry_points(const PointsTo *graph);
