/* The structure of task graphs. */
#pragma once

#include "ir/construct.h"

/* Gives each graph its tasks, and reports the tasks that are misplaced or name others wrongly. */
void lower_graphs(Unit *unit, Constructs constructs);
