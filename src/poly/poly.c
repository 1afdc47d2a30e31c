#include "ir/quota.h"
#include "poly/model.h"

#include <isl/options.h>

Solver *solver_new(Arena *arena) {
  isl_ctx *isl = isl_ctx_alloc();
  isl_options_set_on_error(isl, ISL_ON_ERROR_CONTINUE);
  return NEW(arena, Solver, isl);
}

void solver_free(Solver *solver) {
  FOR_EACH(map, solver->maps) isl_map_free(map);
  isl_ctx_free(solver->isl);
}

isl_map *kept_by_solver(const Checker *checker, isl_map *map) {
  PUSH(checker->arena, checker->nest->unit->solver->maps, map);
  return map;
}

static int quota_divisor(const Nest *nest) { return nest->unit->wants_all_loops ? TRIAL_QUOTA_DIVISOR : 1; }

Checker checker_of(const Nest *nest) {
  isl_ctx *isl = nest->unit->solver->isl;
  isl_ctx_reset_operations(isl);
  return (Checker){isl, (Nest *)nest, nest->unit->arena, nest->algebra,
                   MAX_ANALYSIS_STEPS / quota_divisor(nest)};
}

bool is_decided(const Checker *checker) { return verdict_is_decided(checker->nest->verdict); }

/* isl does not tell its count, but any allocation fails once the count is past the limit. */
static long operations_so_far(isl_ctx *isl) {
  for (long limit = 64;; limit += limit / 2) {
    isl_ctx_set_max_operations(isl, (unsigned long)limit);
    isl_val *probe = isl_val_zero(isl);
    isl_val_free(probe);
    if (probe || limit > MAX_QUERY_STEPS) return limit;
  }
}

void start_query(Checker *checker) {
  checker->steps_left -= operations_so_far(checker->isl);
  isl_ctx_reset_operations(checker->isl);
  isl_ctx_set_max_operations(checker->isl,
                             checker->steps_left > 0 ? MAX_QUERY_STEPS / quota_divisor(checker->nest) : 1);
}

/* To compare sets isl makes their divisions explicit, and nested remainders make each such step dear. */
bool is_subset(const Checker *checker, isl_set *part, isl_set *whole) {
  unsigned long limit = isl_ctx_get_max_operations(checker->isl);
  unsigned long own_limit = (unsigned long)operations_so_far(checker->isl) + MAX_SUBSET_STEPS;
  isl_ctx_set_max_operations(checker->isl, limit && limit < own_limit ? limit : own_limit);
  isl_bool answer = isl_set_is_subset(part, whole);
  isl_ctx_set_max_operations(checker->isl, answer == isl_bool_error ? 1 : limit);
  return answer == isl_bool_true;
}

/* Output under a debugging flag only needs the flag to be off. */
static void check_stream(Checker *checker, const Array *stream) {
  Nest *nest = checker->nest;
  const Access *call = stream->accesses.items[0];
  const char *effect = call_effects(call->node) & EFFECT_INPUT_OUTPUT
                           ? "does input or output, which has an order"
                           : "carries hidden state from one call to the next";
  isl_set *may = values_that_reach(checker, call, MAY), *must = values_that_reach(checker, call, MUST);
  if (!call->loop)
    verdict_keep(nest->verdict, call->node->at, "its header calls '%s'", stream->name);
  else if (is_answered(checker, must) && covers_ordinary_runs(checker, must, call, NULL) && !is_empty(must))
    verdict_refuse(nest->verdict, call->node->at, "'%s' %s, so '%s' does not hold", stream->name, effect,
                   nest->directive->title);
  else if (is_answered(checker, may) && covers_ordinary_runs(checker, may, call, NULL) && !is_empty(may))
    verdict_keep(nest->verdict, call->node->at, "for some data it calls '%s', which %s", stream->name,
                 effect);
  else
    guard_against(checker, isl_set_copy(may), format(checker->arena, "'%s' is not reached", stream->name));
  isl_set_free(may);
  isl_set_free(must);
}

/* If data decide whether it is reached, only the kernel can tell. */
static void check_stop(Checker *checker, const Access *stop) {
  isl_set *values = stop->when->from_data ? NULL : values_that_reach(checker, stop, MAY);
  if (!values)
    checker->nest->may_stop = true;
  else if (!is_empty(values) && covers_ordinary_runs(checker, values, stop, NULL))
    verdict_keep(checker->nest->verdict, stop->node->at, "this leaves the loop early, whatever the data are");
  else
    guard_against(checker, isl_set_copy(values), "no error path is taken");
  isl_set_free(values);
}

static void check_claim(Checker *checker) {
  FOR_EACH(array, checker->nest->arrays)
    if (is_stop(array)) check_stop(checker, array->accesses.items[0]);
  FOR_EACH(array, checker->nest->arrays) {
    if (is_decided(checker) || !array->is_written || array->scans || array->is_only_guarded || is_stop(array))
      continue;
    if (array->kind == ARRAY_STREAM) check_stream(checker, array);
    if (array->kind == ARRAY_SCALAR) check_reads(checker, array->accesses);
    if (array->kind == ARRAY_MEMORY)
      (checker->nest->seeks_wavefront ? privatise_for_points : check_array)(checker, array);
    if (array->kind == ARRAY_LOCAL && checker->nest->wavefront.count > 1) check_local_array(checker, array);
    if (array->kind == ARRAY_MEMORY && array->name &&
        strings_contain(checker->nest->temporaries, array->name))
      array->is_covered = is_written_before_read(checker, array);
  }
}

void checker_release(Checker *checker) {
  FOR_EACH(limit, checker->owned) isl_pw_aff_free(limit);
  isl_set_free(checker->excluded);
}

static void check_work_variable(Checker *outer, WorkVariable work) {
  Checker checker = {outer->isl, work.trial, outer->arena, work.trial->algebra, outer->steps_left};
  bool is_scratch = true;
  FOR_EACH(array, work.trial->arrays) {
    bool is_part = array->var == work.var && !array->scans && !array->is_only_guarded;
    is_scratch = is_scratch && !array->fits && (!is_part || is_written_before_read(&checker, array));
  }
  check_assumptions(&checker);
  add_premises(&checker);
  checker_release(&checker);
  outer->steps_left = checker.steps_left;
  if (!is_scratch || !verdict_is_fast(work.trial->verdict) || work.trial->guards.failure)
    verdict_keep(outer->nest->verdict, work.var->at,
                 "'%s' is static, and may carry a value from one use to the next", work.var->name);
}

static void bound_arrays(Checker *checker) {
  Nest *nest = checker->nest;
  check_assumptions(checker);
  FOR_EACH(array, nest->arrays)
    if (!is_decided(checker) && array->fits) bound_row_lengths(checker, array);
  FOR_EACH(array, nest->arrays)
    if (!is_decided(checker) && ((array->kind == ARRAY_MEMORY && !array->scans) || array->fits))
      bound_array(checker, array);
  FOR_EACH(array, nest->arrays)
    if (!is_decided(checker) && array->private_clause && array->level == 0 && array_needs_ends(array))
      bound_known_part(checker, array);
}

void bound_subscripts(Nest *nest) {
  Checker checker = checker_of(nest);
  bound_arrays(&checker);
  is_answered(&checker, &checker);
  add_premises(&checker);
  checker_release(&checker);
}

void check_dependences(Nest *nest) {
  Checker checker = checker_of(nest);
  FOR_EACH(work, nest->work_variables) check_work_variable(&checker, work);
  check_claim(&checker);
  check_inner_loops(&checker);
  bound_arrays(&checker);
  FOR_EACH(array, nest->arrays)
    if (verdict_is_fast(nest->verdict) && array->kind == ARRAY_MEMORY && !array->scans)
      bound_halves(&checker, array);
  is_answered(&checker, &checker);
  add_premises(&checker);
  nest->loops.items[0]->is_independent = !nest->seeks_wavefront;
  nest->dependences = dependences_new(&checker);
  checker_release(&checker);
}

/* The whole of a named array can stand for a part that has no known limits. */
static bool bound_footprint(Checker *checker, Footprint *footprint) {
  if (bound_array(checker, footprint->whole) && bound_array(checker, footprint->near)) return true;
  footprint->whole->is_bounded = footprint->near->is_bounded = footprint->fills = false;
  return footprint->whole->var && footprint->whole->var->type->size > 0;
}

const Footprint *bound_footprints(const Launch *launch) {
  Checker checker = checker_of(launch->nest);
  const Footprint *unbounded = NULL;
  FOR_EACH(part, launch->parts)
    FOR_EACH(footprint, part->footprints)
      if (!unbounded && !footprint->array->inspection && !bound_footprint(&checker, footprint))
        unbounded = footprint;
  checker_release(&checker);
  return unbounded;
}
