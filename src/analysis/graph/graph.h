/* What a task uses: by its clauses, or else by its code. */
#pragma once

#include "ir/graph.h"

/* effects.c */
TaskEffects effects_of_task(const Unit *unit, Node *statement);

/* sections.c. Reports those that name nothing, or have no extent. */
void resolve_sections(Task *task, const Node *graph);

/* tasks.c. Finds what each task uses, and which are ordered against all others. */
void analyse_graph(Construct *graph);
