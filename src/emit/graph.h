/* Prints a batch of tasks as C. */
#pragma once

#include "emit/emitter.h"
#include "ir/graph.h"

/* The text that the user's code has around a construct or a group, which a printed task needs too. */
typedef struct {
  const Construct *construct;
  const char *opening, *closing;
} InnerSite;

typedef VEC(InnerSite) InnerSites;

/* graph.c. `inner` holds the sites in its tasks, each before those around it. */
void emit_batch(Construct *construct, InnerSites inner, Generated *generated, Edits *edits);

/* graph_bodies.c. The statement of a task, with its constructs' calls. */
Node *task_body(Emitter *emitter, const Task *task, InnerSites inner);

/* graph_site.c. What goes before the batch's statements. */
const char *batch_site(Emitter *emitter);
const char *lone_task_site(Emitter *emitter);
