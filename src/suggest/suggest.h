/* `pragmacc suggest` */
#pragma once

#include "base/vec.h"

/* The words after the verb. Returns the exit status. */
int suggest_run(Arena *arena, Strings words);
