/* The user's own OpenMP directives, and how a loop under `omp for` is shared among the threads of its region.
 */
#pragma once

#include "ir/nest.h"

#define OPENMP_PRIVATE_CLAUSES "private firstprivate lastprivate reduction linear"

typedef struct {
  const char *name, *text;
  Tokens arguments;  /* between its parentheses */
  Strings variables; /* that they list, without modifiers and sections */
} OpenmpClause;

typedef VEC(OpenmpClause *) OpenmpClauses;

/* Its words up to the first clause, such as "parallel for"; empty for another family's pragma. */
const char *openmp_name(Arena *arena, const Pragma *pragma);
/* With or without a final `simd`. */
bool openmp_is(Arena *arena, const Pragma *pragma, const char *name);
/* Whether the word after `omp` is one of these. */
bool openmp_starts_with(const Pragma *pragma, const char *words);
/* Any directive but `simd` and `declare`. */
bool openmp_involves_team(const Pragma *pragma);
OpenmpClauses openmp_clauses(Arena *arena, const Pragma *pragma);
/* These three take the clauses with any of the space-separated names. */
const OpenmpClause *openmp_clause(Arena *arena, const Pragma *pragma, const char *names);
Strings openmp_variables(Arena *arena, const Pragma *pragma, const char *names);
/* Each with a space before it. */
const char *openmp_clause_text(Arena *arena, const Pragma *pragma, const char *names);

/* The loops that it shares out; none if it is not about a loop. */
Nodes openmp_bound_loops(Arena *arena, const Pragma *pragma);
/* Whether it gives each thread its own copy, by a clause or as a counter. */
bool openmp_privatises(Arena *arena, const Pragma *pragma, const Var *var);
/* Whether it is a construct whose statement is the node or holds it. */
bool openmp_encloses(Arena *arena, const Pragma *pragma, const Node *node);
/* Whether each thread that runs the statement has a variable of its own under this name. */
bool openmp_is_private(const Unit *unit, const Node *statement, const Var *var);
bool pragma_lies_in(const Pragma *pragma, const Node *statement);

enum { MOST_COLLAPSED_LOOPS = 3 };

/* Its counter goes from `start` by `step`, and stops short of `limit`. All are of type_index. */
typedef struct {
  Node *start, *limit, *step;
} SharedLoop;

/* The directive is repeated above a loop over *shares* of the iterations, so its clauses keep their meaning.
 * A thread runs each share in rectangular *pieces*, and the construct's nest is one piece. */
typedef struct Sharing {
  const char *region;  /* the clauses of a parallel region of its own, or NULL */
  const char *clauses; /* of the repeated directive */
  const char *chunk;   /* C text, or NULL */
  bool is_dynamic;
  VEC(SharedLoop) loops;
} Sharing;
