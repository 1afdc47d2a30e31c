/* Questions about the loops and statements of an analysed pattern. */
#pragma once

#include "ir/pattern.h"

/* The loop whose node this is, or NULL. */
Loop *loop_at(const Pattern *pattern, const Node *node);
Loop *only_inner_loop(const Pattern *pattern, const Loop *outer);
/* The one that nests deeper than all others, or NULL. */
Loop *main_inner_loop(const Pattern *pattern, const Loop *outer);
/* Its header steps nothing but its counters, each by a small constant. */
bool loop_has_constant_steps(Arena *arena, const Loop *loop);
/* Its header sets all its counters and nothing else, so it may run again. */
bool loop_restarts(Arena *arena, const Loop *loop);
/* It and the loops around it have lengths that are known before the pattern starts. */
bool loop_is_rectangular(const Loop *loop);
Poly *loop_trips(Algebra *algebra, const Loop *loop);

/* It stores to more than scalars and what it reduces. */
bool pattern_writes_array(const Pattern *pattern);
/* Whether its guards measure all that it may write. */
bool pattern_is_undoable(const Pattern *pattern);
/* Whether running it again makes up for a run that read stale values, with its reductions left out: it reads
 * nothing that it writes, and data do not decide where it writes. */
bool pattern_is_repeatable(const Pattern *pattern);
/* It is written, or may be one with an array that is. */
bool array_may_change(const Pattern *pattern, const Array *array);
/* Gives a[j*1000 + i] two dimensions. */
void array_split_constant_pitches(Algebra *algebra, Array *array);
/* Every iteration of counted loops makes it. */
bool access_is_unconditional(Algebra *algebra, const Access *access);
/* Whether it touches what `leader`, of the same array, touched in the iteration of their loop before. */
bool access_trails(Algebra *algebra, const Access *access, const Access *leader);
/* It has no loop, and only sets variables from what the pattern does not change. */
bool statement_is_repeatable(const Pattern *pattern, Node *statement);
/* No later statement depends on the variables that it sets, or on whether it ends normally. */
bool statement_leaves_no_scalar(const Pattern *pattern, Node *statement);
