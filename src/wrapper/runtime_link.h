/* Linking the runtime library, and the builds that cannot have it. */
#pragma once

#include "base/options.h"
#include "driver/cc_line.h"
#include "driver/real_compiler.h"

/* Why code from this line cannot call the runtime, or NULL if it can. */
const char *runtime_obstacle(Arena *arena, const RealCompiler *compiler, const CcLine *line);
/* They cost a program that makes no call to the runtime nothing. `targets` has 1 << Target for each. */
Strings runtime_libraries(Arena *arena, bool has_openmp, unsigned targets);
/* The compiler's `words` for this line, with the runtime if it is a final link that can have it. */
Strings with_runtime(Arena *arena, const RealCompiler *compiler, const CcLine *line, const Options *options,
                     Strings words, Strings auxiliary_units);
