/* Decides which tasks of a graph may run together, and what orders them. */
#pragma once

#include "ir/graph.h"

/* batches.c. Returns a construct for each batch, inner ones first. The graphs are analysed, and the other
 * constructs planned. */
Constructs plan_graphs(Unit *unit, Constructs constructs);

/* moving.c. Finds the variables that the task needs in a function of its own, or keeps it in place. */
void prepare_to_move(Task *task);
/* Whether text can go around the statement. */
bool can_enclose(Arena *arena, Node *statement);

/* edges.c. Also gives the tasks their findings. `earlier` is the batch before this one, or NULL. */
void link_batch(const Batch *batch, const Batch *earlier);
