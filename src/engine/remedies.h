#pragma once

#include "ir/pattern.h"

/* Adds notes to a refusal that a dependence caused, also to those of the pattern's nests. */
void suggest_remedies(const Pattern *pattern);
/* As a pragma would name them. */
const char *reduce_clauses(Arena *arena, Reductions reductions);
