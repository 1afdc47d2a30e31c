#include "ir/offload.h"
#include "ir/quota.h"
#include "poly/model.h"

#include <isl/options.h>

Solver *solver_new(void) {
  isl_ctx *isl = isl_ctx_alloc();
  isl_options_set_on_error(isl, ISL_ON_ERROR_CONTINUE);
  return isl;
}

void solver_free(Solver *solver) { isl_ctx_free(solver); }

static int quota_divisor(const Pattern *pattern) {
  return pattern->unit->wants_all_loops ? TRIAL_QUOTA_DIVISOR : 1;
}

static clock_t deadline_of(const Pattern *pattern) {
  return clock() + MAX_ANALYSIS_SECONDS * CLOCKS_PER_SEC / quota_divisor(pattern);
}

bool is_decided(const Checker *checker) { return pattern_is_decided(checker->pattern); }

void start_query(const Checker *checker) {
  isl_ctx_reset_operations(checker->isl);
  isl_ctx_set_max_operations(
      checker->isl, clock() < checker->deadline ? MAX_QUERY_STEPS / quota_divisor(checker->pattern) : 1);
}

static isl_set *values_that_reach(Checker *checker, const Access *access, Mode mode) {
  Model model = {checker};
  model_add_access(&model, access);
  model_open(&model);
  isl_set *values =
      isl_set_params(model_define(&model, model_access(&model, access, FIRST, mode), FIRST, mode));
  model_close(&model);
  return values;
}

/* Output under a debugging flag only needs the flag to be off. */
static void check_stream(Checker *checker, const Array *stream) {
  Pattern *pattern = checker->pattern;
  const Access *call = stream->accesses.items[0];
  const char *effect = call_effects(call->node) & EFFECT_INPUT_OUTPUT
                           ? "does input or output, which has an order"
                           : "carries hidden state from one call to the next";
  isl_set *may = values_that_reach(checker, call, MAY), *must = values_that_reach(checker, call, MUST);
  if (!call->loop)
    pattern_keep(pattern, call->node->at, "its header calls '%s'", stream->name);
  else if (is_answered(checker, must) && covers_ordinary_runs(checker, must, call, NULL) && !is_empty(must))
    pattern_refuse(pattern, call->node->at, "'%s' %s, so '%s' does not hold", stream->name, effect,
                   pattern->directive->title);
  else if (is_answered(checker, may) && covers_ordinary_runs(checker, may, call, NULL) && !is_empty(may))
    pattern_keep(pattern, call->node->at, "for some data it calls '%s', which %s", stream->name, effect);
  else
    add_hazard(checker, isl_set_copy(may), format(checker->arena, "'%s' is not reached", stream->name));
  isl_set_free(may);
  isl_set_free(must);
}

static void check_claim(Checker *checker) {
  FOR_EACH(array, checker->pattern->arrays) {
    if (is_decided(checker) || !array->is_written || array->scans || array->is_only_guarded) continue;
    if (array->kind == ARRAY_STREAM) check_stream(checker, array);
    if (array->kind == ARRAY_SCALAR) check_scalar(checker, array);
    if (array->kind == ARRAY_MEMORY && !checker->pattern->seeks_wavefront) check_array(checker, array);
    if (array->kind == ARRAY_MEMORY && array->name &&
        strings_contain(checker->pattern->temporaries, array->name))
      array->is_covered = is_written_before_read(checker, array);
  }
  if (checker->pattern->seeks_wavefront && pattern_is_fast(checker->pattern)) find_skews(checker);
}

static void checker_release(Checker *checker) {
  FOR_EACH(limit, checker->owned) isl_pw_aff_free(limit);
  isl_set_free(checker->hazards);
}

static void check_work_variable(const Checker *outer, WorkVariable work) {
  Checker checker = {outer->isl, work.trial, outer->arena, &work.trial->algebra, outer->deadline};
  bool is_scratch = true;
  FOR_EACH(array, work.trial->arrays) {
    bool is_part = array->var == work.var && !array->scans && !array->is_only_guarded;
    is_scratch = is_scratch && !array->fits && (!is_part || is_written_before_read(&checker, array));
  }
  check_assumptions(&checker);
  add_premises(&checker);
  checker_release(&checker);
  if (!is_scratch || !pattern_is_fast(work.trial) || work.trial->guards.hazard)
    pattern_keep(outer->pattern, work.var->at,
                 "'%s' is static, and may carry a value from one use to the next", work.var->name);
}

static void bound_arrays(Checker *checker) {
  Pattern *pattern = checker->pattern;
  check_assumptions(checker);
  FOR_EACH(array, pattern->arrays)
    if (!is_decided(checker) && array->fits) bound_row_lengths(checker, array);
  FOR_EACH(array, pattern->arrays)
    if (!is_decided(checker) && ((array->kind == ARRAY_MEMORY && !array->scans) || array->fits))
      bound_array(checker, array);
  FOR_EACH(array, pattern->arrays)
    if (!is_decided(checker) && array->private_clause && array->level == 0 && array_needs_ends(array))
      bound_known_part(checker, array);
}

void poly_bound(Solver *solver, Pattern *pattern) {
  Checker checker = {solver, pattern, pattern->unit->arena, &pattern->algebra, deadline_of(pattern)};
  bound_arrays(&checker);
  is_answered(&checker, &checker);
  add_premises(&checker);
  checker_release(&checker);
}

void poly_check(Solver *solver, Pattern *pattern) {
  Checker checker = {solver, pattern, pattern->unit->arena, &pattern->algebra, deadline_of(pattern)};
  FOR_EACH(work, pattern->work_variables) check_work_variable(&checker, work);
  check_claim(&checker);
  check_inner_loops(&checker);
  bound_arrays(&checker);
  FOR_EACH(array, pattern->arrays)
    if (pattern_is_fast(pattern) && array->kind == ARRAY_MEMORY && !array->scans)
      bound_halves(&checker, array);
  is_answered(&checker, &checker);
  add_premises(&checker);
  pattern->loops.items[0]->is_independent = !pattern->seeks_wavefront;
  checker_release(&checker);
}

/* The whole of a named array can stand for a part that has no known limits. */
static bool bound_footprint(Checker *checker, Footprint *footprint) {
  if (bound_array(checker, footprint->whole) && bound_array(checker, footprint->near)) return true;
  footprint->whole->is_bounded = footprint->near->is_bounded = footprint->fills = false;
  return footprint->whole->var && footprint->whole->var->type->size > 0;
}

void poly_bound_footprints(Solver *solver, Pattern *pattern) {
  Checker checker = {solver, pattern, pattern->unit->arena, &pattern->algebra, deadline_of(pattern)};
  Plan *plan = &pattern->plan;
  FOR_EACH(part, plan->parts)
    FOR_EACH(footprint, part->footprints) {
      bool is_needed = plan->can_wait || (pattern->remote && pattern->remote->is_described);
      if (!is_needed || bound_footprint(&checker, footprint)) continue;
      plan->can_wait = false;
      plan->why_alone = format(checker.arena, "the part of '%s' that it uses is not known in advance",
                               footprint->whole->name);
      if (pattern->remote)
        keep_at_home(pattern, (Wait){footprint->whole->accesses.items[0]->node->at, plan->why_alone});
    }
  checker_release(&checker);
}
