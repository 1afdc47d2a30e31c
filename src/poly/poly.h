/* Exact questions about accesses. The only layer that knows isl. */
#pragma once

#include "ir/pattern.h"

typedef struct isl_ctx Solver;

Solver *solver_new(void);
void solver_free(Solver *solver);

/* Tests the pragma's claim. Refuses or keeps the pattern, or finds the scratch that must be private, the
 * values for which the claim fails, the inner loops that are independent too, and the range of each
 * subscript. */
void poly_check(Solver *solver, Pattern *pattern);
/* Finds only the ranges, and the values for which they do not hold. */
void poly_bound(Solver *solver, Pattern *pattern);
/* Finds the ranges of a stage's footprints. If one has none, the stage cannot wait. */
void poly_bound_footprints(Solver *solver, Pattern *pattern);
