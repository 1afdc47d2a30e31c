/* pragmacc rewrite. It runs in the engine, and writes nothing until every source is done. */
#pragma once

#include "base/vec.h"

/* Takes the words after the verb, and returns the exit status. */
int rewrite_run(Arena *arena, Strings words);
