/* pragmacc restore FILE... */
#pragma once

#include "base/vec.h"

/* Returns the exit status. */
int restore_run(Arena *arena, Strings words);
