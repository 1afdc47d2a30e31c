#pragma once

#include "analysis/accumulation.h"

typedef VEC(Accumulation *) Accumulations;

/* Makes the statements accumulate into variables that each share of the iterations has its own of. */
void rewrite_to_partials(Arena *arena, Reduction *reduction, Accumulations accumulations);
