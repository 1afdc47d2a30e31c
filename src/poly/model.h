/* Symbolic values and conditions as isl sets, over two instances of a loop's iterations. */
#pragma once

#include "poly/poly.h"

#include <isl/aff.h>
#include <isl/map.h>
#include <isl/set.h>

typedef struct Solver {
  isl_ctx *isl;
  VEC(isl_map *) maps;
} Solver;

typedef struct {
  isl_ctx *isl;
  Nest *nest;
  Arena *arena;
  Algebra *algebra;
  long steps_left;   /* of isl, for this nest */
  int cover_depth;   /* a write covers a read only within one iteration of the loop this deep */
  isl_set *excluded; /* the parameter values that a guard turns away so far, or NULL */
  Table ranges;      /* by condition and subscript */
  VEC(isl_pw_aff *) owned;
  VEC(Cond *) premises;
  const Array *doubted; /* the last one that an obstacle names */
  Polys ascending;      /* each the sum of loads whose table a guard scans */
} Checker;

bool is_decided(const Checker *checker);
Checker checker_of(const Nest *nest);
void checker_release(Checker *checker);
/* Takes the map, and lends it for as long as the solver lives. */
isl_map *kept_by_solver(const Checker *checker, isl_map *map);
/* Renews the quota of isl operations for one question. Once the nest's own is spent, whatever is still asked
 * fails at once. Neither counts time, so the output is the same on every machine. */
void start_query(Checker *checker);
/* False too when the quota runs out, which ends the query. */
bool is_subset(const Checker *checker, isl_set *part, isl_set *whole);

/* What cannot be modelled exactly is either all allowed or all ruled out. */
typedef enum { MAY, MUST } Mode;
typedef enum { FIRST, SECOND } Instance;

typedef struct {
  Checker *checker;
  Symbols parameters, variables;
  isl_local_space *space; /* each variable twice */
  int shared_depth;       /* the instances agree on all that varies no deeper */
  bool uses_run_time_bounds;
  bool is_coarse;       /* among many cases, values from data go unconstrained */
  Symbols undefined[2]; /* used, but not yet constrained */
  Symbols defined[2];
} Model;

/* Add all that the model will speak of, then open it. */
void model_add_poly(Model *model, Poly *poly);
void model_add_cond(Model *model, Cond *cond);
void model_add_access(Model *model, const Access *access);
void model_open(Model *model);
void model_close(Model *model);
/* An open model of one access, or of two. */
Model model_of_accesses(Checker *checker, const Access *first, const Access *second);
/* Starts a new question, with a fresh quota. */
void model_restart(Model *model, int shared_depth);

isl_set *model_universe(const Model *model);
/* NULL if the polynomial is not affine. */
isl_aff *model_value(Model *model, Poly *poly, Instance instance);
isl_aff *model_symbol(Model *model, Symbol *symbol, Instance instance);
isl_set *model_cond(Model *model, Cond *cond, Instance instance, Mode mode);
/* When the access happens, less the definitions of the symbols. */
isl_set *model_access(Model *model, const Access *access, Instance instance, Mode mode);
isl_set *model_same_element(Model *model, const Access *first, const Access *second);
/* Adds the definitions of that instance's symbols that have been used since the last call. */
isl_set *model_define(Model *model, isl_set *set, Instance instance, Mode mode);
isl_set *model_define_both(Model *model, isl_set *set, Mode mode);
isl_set *model_forget_second(const Model *model, isl_set *set);
/* The subscripts that the points reach, once their symbols are defined. */
isl_set *model_elements(Model *model, isl_set *points, Polys subscripts, Mode mode);
/* From the first instance's values of `from` to the other's of `to`, over the points. */
isl_map *model_relation(Model *model, isl_set *points, Polys from, Polys to, Instance other);
/* Gives up precision rather than let the number of pieces explode. */
isl_set *set_restrict(isl_set *set, isl_set *more, Mode mode);

/* definitions.c */
isl_set *symbol_definition(Model *model, Symbol *symbol, Instance instance, Mode mode);
Symbol *run_time_bound(Checker *checker, Symbol *symbol, SymbolKind kind);
/* Quotient and remainder together determine the dividend. */
isl_set *division_facts(Model *model, isl_set *pairs);
/* Two iterations of a loop around both accesses lie at least its stride apart. */
isl_set *stride_facts(Model *model, isl_set *pairs, const Access *first, const Access *second);

/* nodes.c. NULL if the numbers do not fit. */
Node *set_node(Checker *checker, isl_set *parameters);
Node *aff_node(Checker *checker, isl_aff *aff);

/* conditions.c */
/* Whether it is surely empty; an error counts as not. */
bool is_empty(isl_set *set);
/* Keeps the nest if isl gave no answer or the quota is spent. */
bool is_answered(Checker *checker, const void *answer);
/* The parameter values for which the access happens. */
isl_set *values_that_reach(Checker *checker, const Access *access, Mode mode);
/* Whether the parameter values include all for which the loops around the accesses are long. The
 * second may be NULL. */
bool covers_ordinary_runs(Checker *checker, isl_set *values, const Access *first, const Access *second);
/* The original loop runs for these parameter values. */
void guard_against(Checker *checker, isl_set *values, const char *reason);
void add_guard_test(Checker *checker, Node *test, const char *reason);
void check_assumptions(Checker *checker);
void add_premises(Checker *checker);

/* scratch.c */
/* In every iteration, whatever the parameters are. */
bool is_written_before_read(Checker *checker, const Array *array);
/* Judges each read that may take another iteration's value. */
void check_reads(Checker *checker, Accesses accesses);
bool looks_like_scratch(Checker *checker, Array *array);
void privatise(Checker *checker, Array *array, Accesses distinct);
/* In a wavefront, if each point writes it before it reads it. */
void privatise_for_points(Checker *checker, Array *array);
/* Keeps the wavefront unless the same holds for an array that one of its loops declares. */
void check_local_array(Checker *checker, Array *array);

/* carried.c */
/* The innermost loop around both. */
const Loop *common_loop(const Access *a, const Access *b);
/* For a read of which it cannot be decided whether its own iteration has written it. */
void doubt_scratch(Checker *checker, const Access *read, Accesses accesses);
/* Keeps the nest if the same iteration may take the write back, so that no other sees it. */
bool keep_if_taken_back(Checker *checker, const Access *write);
/* The same, for scratch that each iteration may leave as it found it. */
bool keep_if_restored(Checker *checker, const Access *read, const Access *write);
void judge_carried_scalar(Checker *checker, const Access *read, const Access *write, Accesses accesses);

/* offsets.c. Adds a guard, and says so, if an ascending table of offsets rules out that `access` happens or,
 * given `later`, that the two meet. */
bool rule_out_by_offsets(Checker *checker, const Access *access, const Access *later);
/* An unsigned start[i + 1] - start[i] does not wrap if the table ascends, which its range cannot tell. */
void bound_row_lengths(Checker *checker, Array *values);

/* conflicts.c */
/* Where `earlier` and a later iteration's `later` touch one element, less the definitions of the symbols. */
isl_set *conflicting_pairs(Model *model, const Access *earlier, const Access *later, const Loop *loop,
                           Mode mode);
void report_dependence(Checker *checker, const Access *earlier, const Access *later, const Loop *loop);
/* Returns whether an inspector can settle it. A bare `amt reduce` reduces an array that is only updated. */
bool inspect_for_conflicts(Nest *nest, Array *array);
Accesses distinct_accesses(Checker *checker, const Array *array, const Loop *loop);
/* The same, with the last in the text for each, and not the first. */
Accesses last_distinct_accesses(Checker *checker, const Array *array, const Loop *loop);
void check_array(Checker *checker, Array *array);
/* Whether analysis knows too little of the loop, or of where the array's elements lie, to test them. */
bool is_untestable(const Loop *loop, const Array *array);
void check_inner_loops(Checker *checker);

/* dependences.c. Notes the parameter values that the guards turn away. */
struct Dependences *dependences_new(const Checker *checker);
/* The iteration numbers of the loops around the access, from the outside. */
Polys counters_around(Algebra *algebra, const Access *access);

/* Takes the set, and leaves out the parameter values that the guards turn away. */
isl_set *without_excluded_values(const Checker *checker, isl_set *set);

/* statements.c */
/* From the values of `from` to those of `to`, over the iteration numbers for which `when` holds. */
isl_map *map_over(Checker *checker, Cond *when, Polys from, Polys to);
/* Whether some distance has this sign along the axis. An error of isl counts as one. */
bool has_distance(isl_set *distances, int axis, int sign);

/* ranges.c */
bool bound_array(Checker *checker, Array *array);
/* Beside a private section, a pointer may lead to data that iterations share. */
void bound_known_part(Checker *checker, Array *array);
/* Under `if (i != k)` the loop leaves row k alone, and another pointer may lead there. */
void bound_halves(Checker *checker, Array *array);
