/* The lines that go into the user's text for its deferred arrays. None of that text is taken out. */
#pragma once

#include "ir/unit.h"

typedef struct {
  Location at;
  const char *lines;
  bool follows; /* it belongs to the text before it, not to that after it */
  int order;
} DeferredLines;

typedef VEC(DeferredLines) DeferredInsertions;

/* In the order of each file's text. For a rewritten file they also check that their macros still apply. */
DeferredInsertions deferred_insertions(const Unit *unit, bool is_rewriting);
/* For the top of the main file, after the runtime. */
const char *deferred_opening(const Unit *unit);
