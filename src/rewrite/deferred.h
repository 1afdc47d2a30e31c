/* The blocks that a rewritten file has for its deferred arrays. */
#pragma once

#include "rewrite/sites.h"

/* For the top of the main file, once the runtime is included. */
const char *deferred_declarations(const Rewriting *rewriting);
void insert_deferred(const Unit *unit, Insertions *insertions);
