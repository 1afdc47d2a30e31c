/* What becomes of the user's OpenMP directives above annotated loops, once those are classified. */
#pragma once

#include "ir/construct.h"
#include "ir/openmp.h"

/* regions.c. Takes out each `omp parallel` that holds only fast `omp for` loops and private code. Returns
 * those of the loops. */
Constructs replace_regions(Unit *unit, Constructs loops, Edits *edits);

/* sharing.c. Replaces the regions that can be, and has any other `omp for` shared among the threads of its
 * region, or kept. With no `edits`, no region is replaced. */
void plan_openmp(Unit *unit, Constructs constructs, Edits *edits);
/* It matters which of OpenMP's threads runs an iteration: each has its own thread-local variables, and
 * `ordered` sums must round as under the directive's `reduction`. */
bool needs_directives_threads(const Construct *construct);
