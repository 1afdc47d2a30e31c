/* `pragmacc tune`. */
#pragma once

#include "base/vec.h"

#define TUNE_USAGE "pragmacc tune --build CMD --run CMD [--budget SECONDS]"

/* Takes the words after the verb, and returns the exit status. */
int tune_run(Arena *arena, Strings words);
