#pragma once

#include "ir/construct.h"

/* Adds notes to a refusal that a dependence caused, also to those of the construct's nests. */
void suggest_remedies(const Construct *construct);
/* Adds its warning or error to the unit's, and those of its delegates. */
void report_outcome(const Construct *construct);
/* As a pragma would name them. */
const char *reduce_clauses(Arena *arena, Reductions reductions);
