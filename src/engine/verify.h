/* Checks what every pass must leave true. */
#pragma once

#include "engine/passes.h"

/* The first thing that does not hold, or NULL. */
const char *find_inconsistency(Compilation *compilation);
/* Stops with an internal error that names the pass. The wrapper then compiles the original. */
void verify_compilation(Compilation *compilation, const char *pass);
