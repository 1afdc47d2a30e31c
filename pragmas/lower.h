/* The steps that lower.c leaves to other files. */
#pragma once

#include "ir/foreign.h"

/* lower.c. An error with one note. */
/* Beside the file that holds the token, as for a quoted include. */
const char *named_path(Arena *arena, const Token *file);
void report_with_note(Unit *unit, Location at, const char *message, Location note_at, const char *note);

/* fit.c. Checks the block of a `dace fit`, predicts its memory, and adds it to the unit's fits. */
void lower_fit(Construct *construct, const Pragma *pragma);

/* deferred_clauses.c */
/* Gives each section that names a whole deferred array the ranges that it has at run time. */
void complete_deferred_sections(const Unit *unit, const Pragma *pragma);
/* The user's OpenMP clauses need the names of variables, where an array's name is a macro for its view. */
void suspend_in_openmp_clauses(Unit *unit);

/* graphs.c. Gives each graph its tasks, and reports the tasks that are misplaced or name others wrongly. */
void lower_graphs(Unit *unit, Constructs constructs);

/* kernels.c. Gives the construct its foreign kernel, or reports why not. */
void lower_kernel(Construct *construct, const Pragma *pragma);

/* kernel_parameters.c. Decides how each is passed. Returns false after an error. */
bool classify_parameters(const ForeignKernel *kernel);

/* tuning.c. Gives each pragma its variants from --tuned-params. */
void tune_constructs(Unit *unit, Constructs constructs);
