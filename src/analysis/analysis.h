/* What a loop reads and writes, and what must be checked before it may run in parallel. */
#pragma once

#include "ir/construct.h"

/* Fills in the answer to a nest that holds only the question, unless its verdict is against it already. */
const Nest *analyse_nest(Nest *nest);
/* Its first part: inlines calls, takes out reductions, and finds the loops and the accesses. Returns whether
 * they are complete enough to be tested for dependences. */
bool analyse_accesses(Nest *nest);
/* What the calls of a recursive function share. Returns NULL if that keeps or refuses it. */
struct Recursion *analyse_recursion(Construct *construct);

/* Other analyses find out what some code does by analysing it as a loop that is never compiled. Its directive
 * is a bare `amt map`, with the title and the place of the given one. */
Directive *trial_directive(Arena *arena, const Directive *given);
Node *loop_of_one_iteration(Arena *arena, Node *body);
/* That of a loop whose calls are inlined, or NULL. */
Recurrence *find_recurrence(Arena *arena, Node *loop);
