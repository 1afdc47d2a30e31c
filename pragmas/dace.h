/* Pragmas that bear on deferred arrays. */
#pragma once

#include "ir/construct.h"

/* Checks the block of a `dace fit`, predicts its memory, and adds it to the unit's fits. */
void lower_fit(Construct *construct, const Pragma *pragma);
/* Gives a section that names a whole deferred array the ranges that it has at run time. */
void complete_deferred_section(const Unit *unit, const Pragma *pragma, Section *section);
/* The same for all that need ranges in its directive. */
void complete_deferred_sections(const Unit *unit, const Pragma *pragma);
/* The user's OpenMP clauses need the names of variables, where an array's name is a macro for its view. */
void suspend_in_openmp_clauses(Unit *unit);
