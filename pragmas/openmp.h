/* The user's own OpenMP directives, when -fopenmp makes them live. */
#pragma once

#include "ir/construct.h"

/* Keeps the construct if a directive on or in its loop cannot be replaced. */
void openmp_check_loop(Construct *construct);
/* Whether a live directive shares out its iterations. Then it is no time loop, and its body is not ours. */
bool openmp_shares_loop(const Construct *construct);
/* Removes each `omp parallel` that holds only annotated `omp for` loops, and keeps the loops of the others.
 */
void openmp_replace_regions(Unit *unit, Constructs constructs, Edits *edits);
