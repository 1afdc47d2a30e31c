#pragma once

#include "analysis/reduce/accumulation.h"

typedef VEC(Accumulation *) Accumulations;

/* Makes the statements accumulate into variables that each chunk of the iterations has its own of. `presets`
 * are the lvalues that the loop's header assigns. */
void rewrite_to_partials(Nest *nest, Reduction *reduction, Accumulations accumulations, Nodes presets);
