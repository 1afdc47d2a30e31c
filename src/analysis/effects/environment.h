/* Keeps errno, the floating-point flags and the bits of results as the serial program has them. */
#pragma once

#include "ir/group.h"

void survey_environment(Unit *unit);
/* After analysis. Keeps the loop if its generated code could not leave errno and the flags right. */
void check_environment(Nest *nest);
/* For code that has these loops. */
Environment environment_of(const Unit *unit, Node *code, Loops loops);
/* Whether it may set errno or raise a flag that its unit reads. */
bool changes_status(const Unit *unit, Node *code);
/* Whether all that may set errno lies in the body of this loop of the nest. */
bool sets_errno_only_in(const Nest *nest, const Loop *loop);
/* A partial result may start as NaN, and fmin and fmax take one without raising a flag. */
bool compares_with_nan(const Reduction *reduction);
/* Whether it may store a value in errno that its unit can read. */
bool sets_errno(const Unit *unit, Node *code);

/* A copy of the code in a function of its own would need its arrays on the stack a second time, beside those
 * of the original. Says so if they are large. */
Wait stack_obstacle(Arena *arena, Node *code);
