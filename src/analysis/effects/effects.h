/* What code may do besides computing its value. */
#pragma once

#include "ir/group.h"
#include "ir/nest.h"
#include "ir/tree.h"
#include "ir/unit.h"

/* effects.c. The unit's effect summaries, which ir/effects.h then answers from. */

/* Gives each function with a visible body the effects of that body. It comes before any other analysis. */
void summarise_effects(Unit *unit);
/* Whether code in other files can reach this shared array. */
bool array_escapes(const Unit *unit, const Array *array);
/* Whether the callee, or code that it calls, may read or write this shared array, other than directly through
 * the call's own pointer arguments. `caller` is the function whose loop makes the call. */
bool call_may_reach(const Unit *unit, const Node *call, const Function *caller, const Array *array);

/* points_to.c. Which objects each pointer of the unit may lead to, by unification (Steensgaard's analysis).
 * It ignores the order of statements and does not tell members apart. Whatever other files can reach is one
 * class. */

typedef struct PointsTo PointsTo;

/* `functions` holds every function with a body. */
PointsTo *points_to_new(const Unit *unit, Functions functions);
/* Whether other files can reach what it points to. It must be a node of a function's own tree, not a copy. */
bool pointer_escapes(PointsTo *graph, Node *pointer);

/* call_errors.c. What the calls in some code may store in errno, and what else they need of their thread. */

enum {
  CALLS_SET_DOMAIN = 1,   /* EDOM */
  CALLS_SET_RANGE = 2,    /* ERANGE; with both, any value */
  CALLS_SQUARE = 4,       /* pow(x, 2), which sets ERANGE only if the compiler does not optimise */
  CALLS_ROUND = 8,        /* a function of libm that is not correctly rounded */
  CALLS_GO_DEEP = 16,     /* a function that is not the C library's */
  CALLS_READ_UNSEEN = 32, /* a pure function of another file */
  CALLS_SET_ANY = CALLS_SET_DOMAIN | CALLS_SET_RANGE,
};

/* The CALLS_ bits of all that the code calls, directly or not. libm sets nothing unless `has_math_errno`. */
unsigned summarise_calls(Arena *arena, Node *code, bool has_math_errno);

/* environment.c. Keeps errno, the floating-point flags and the bits of results as the serial program has
 * them. */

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
