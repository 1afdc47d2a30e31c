/* What a loop reads and writes, and what must be checked before it may run in parallel. */
#pragma once

#include "ir/pattern.h"

/* Inlines calls, takes out reductions, and finds the loops and the accesses. Returns whether they are
 * complete enough to be tested for dependences. */
bool analyse_accesses(Pattern *pattern);
/* Once dependences and ranges are known: groups the private arrays, and chooses the guards. */
void analyse_guards(Pattern *pattern);
/* What the calls of a recursive function share. Returns NULL if that keeps or refuses the pattern. */
struct Recursion *analyse_recursion(Pattern *pattern);
