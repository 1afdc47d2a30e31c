/* What the user's own OpenMP directives mean for an annotated loop, when -fopenmp makes them live. */
#pragma once

#include "ir/construct.h"

/* Notes the directive that shares out its iterations, or keeps it if one on or in it cannot be honoured. */
void openmp_check_loop(Construct *construct);
/* Whether a live directive shares out its iterations. Then it is no time loop, and its body is not ours. */
bool openmp_shares_loop(const Construct *construct);
