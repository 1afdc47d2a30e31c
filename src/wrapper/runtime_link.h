/* Linking the runtime library, and the builds that cannot have it. */
#pragma once

#include "wrapper/job.h"

/* Why code from this line cannot call the runtime, or NULL if it can. */
const char *runtime_obstacle(const Job *job);
/* They cost a program that makes no call to the runtime nothing. `targets` has 1 << Target for each. */
Strings runtime_libraries(Arena *arena, bool has_openmp, unsigned targets);
/* The compiler's `words` for this line, with the runtime if it is a final link that can have it. */
Strings with_runtime(const Job *job, Strings words, Strings auxiliary_units);
