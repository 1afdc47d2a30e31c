/* Parameter values for which the fast code would be wrong. A guard tests for them, unless they are usual. */
#include "poly/model.h"

#include <isl/val.h>

/* A claim that holds only for loops shorter than this does not hold. */
enum { LONG_LOOP = 17 };

bool is_empty(isl_set *set) { return isl_set_is_empty(set) == isl_bool_true; }

bool is_answered(Checker *checker, const void *answer) {
  if (answer && checker->steps_left > 0) return true;
  checker->nest->verdict->spent_quota = true;
  verdict_keep(checker->nest->verdict, checker->nest->loop->at,
               "testing its dependences exceeded the analysis quota");
  return false;
}

isl_set *values_that_reach(Checker *checker, const Access *access, Mode mode) {
  Model model = model_of_accesses(checker, access, NULL);
  isl_set *points = model_define(&model, model_access(&model, access, FIRST, mode), FIRST, mode);
  model_close(&model);
  return isl_set_params(points);
}

static isl_set *values_with_iterations(Checker *checker, const Loop *loop, int count) {
  Cond *inside = cond_at_most(checker->algebra, poly_constant(checker->algebra, count - 1),
                              poly_symbol(checker->algebra, loop->counter));
  for (; loop; loop = loop->parent) inside = cond_and(checker->algebra, inside, loop->test);
  return values_that_reach(checker, &(Access){.when = inside}, MAY);
}

/* In a[j*12 + i] the loop over i is meant to stay within 12, so it counts as long at half of that. */
static int within_pitches(Algebra *algebra, int iterations, const Access *access, const Loop *loop) {
  int64_t slope, pitch;
  if (!access || !loop_encloses(loop, access->loop)) return iterations;
  FOR_EACH(index, access->index) {
    if (!poly_is_constant(poly_coefficient(algebra, index, loop->counter), &slope) || slope == 0) continue;
    for (const Loop *outer = loop->parent; outer; outer = outer->parent) {
      if (!poly_is_constant(poly_coefficient(algebra, index, outer->counter), &pitch)) continue;
      int64_t half = llabs(pitch / slope) / 2;
      if (half > 0 && half < iterations) iterations = (int)half;
    }
  }
  return iterations;
}

static isl_set *narrowed_to_long_loops(Checker *checker, isl_set *values, const Loop *loop,
                                       const Access *first, const Access *second) {
  if (!loop) return values;
  values = narrowed_to_long_loops(checker, values, loop->parent, first, second);
  int longest = within_pitches(checker->algebra, LONG_LOOP, first, loop);
  longest = within_pitches(checker->algebra, longest, second, loop);
  const int lengths[] = {longest, 3, 2, 1};
  for (int i = 0; i < COUNT_OF(lengths); i++) {
    isl_set *longer =
        isl_set_intersect(isl_set_copy(values), values_with_iterations(checker, loop, lengths[i]));
    if (!is_empty(longer)) {
      isl_set_free(values);
      return longer;
    }
    isl_set_free(longer);
  }
  return values;
}

bool covers_ordinary_runs(Checker *checker, isl_set *values, const Access *first, const Access *second) {
  isl_set *ordinary = isl_set_universe(isl_set_get_space(values));
  ordinary = narrowed_to_long_loops(checker, ordinary, first->loop, first, second);
  if (second) ordinary = narrowed_to_long_loops(checker, ordinary, second->loop, first, second);
  bool covers = is_subset(checker, ordinary, values);
  isl_set_free(ordinary);
  return covers;
}

void add_guard_test(Checker *checker, Node *test, const char *reason) {
  Guards *guards = &checker->nest->guards;
  guards->failure = node_join(checker->arena, OP_OR, guards->failure, test);
  if (!strings_contain(guards->conditions, reason)) PUSH(checker->arena, guards->conditions, reason);
}

void guard_against(Checker *checker, isl_set *values, const char *reason) {
  if (is_empty(values)) {
    isl_set_free(values);
    return;
  }
  checker->excluded =
      checker->excluded ? isl_set_union(checker->excluded, isl_set_copy(values)) : isl_set_copy(values);
  Node *test = set_node(checker, values);
  if (is_answered(checker, test)) add_guard_test(checker, test, reason);
}

/* The types of the parameters rule out many violations. */
static isl_set *within_types(const Model *model, isl_set *values) {
  FOR_EACH(symbol, model->parameters) {
    if (symbol->type == &type_index || !type_is_integer(symbol->type)) continue;
    isl_ctx *isl = model->checker->isl;
    values = isl_set_lower_bound_val(values, isl_dim_param, (unsigned)symbol_index,
                                     isl_val_int_from_si(isl, type_minimum(symbol->type)));
    if (symbol->type->size < 8)
      values = isl_set_upper_bound_val(values, isl_dim_param, (unsigned)symbol_index,
                                       isl_val_int_from_si(isl, type_maximum(symbol->type)));
  }
  return values;
}

static void check_assumption(Checker *checker, Assumption assumption) {
  Cond *fails = cond_and(checker->algebra, assumption.when, cond_not(checker->algebra, assumption.holds));
  Access violation = {.loop = assumption.loop, .when = fails};
  Model model = model_of_accesses(checker, &violation, NULL);
  isl_set *values =
      isl_set_params(model_define(&model, model_access(&model, &violation, FIRST, MAY), FIRST, MAY));
  isl_set *possible = within_types(&model, isl_set_copy(values));
  if (is_answered(checker, possible) && !is_empty(possible)) {
    if (covers_ordinary_runs(checker, values, &violation, NULL))
      verdict_keep(checker->nest->verdict, assumption.at, "it cannot be shown that %s", assumption.what);
    else
      guard_against(checker, isl_set_copy(values), assumption.what);
  }
  isl_set_free(possible);
  isl_set_free(values);
  model_close(&model);
}

void check_assumptions(Checker *checker) {
  FOR_EACH(assumption, checker->nest->assumptions)
    if (!is_decided(checker)) check_assumption(checker, assumption);
}

void add_premises(Checker *checker) {
  FOR_EACH(premise, checker->premises)
    if (premise != &cond_true)
      add_guard_test(checker, cond_node(checker->arena, cond_not(checker->algebra, premise)),
                     "divisors and masks are positive");
}
