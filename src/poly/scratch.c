/* Scalars and arrays that each iteration writes before it reads them can be private. */
#include "ir/nest.h"
#include "poly/model.h"

enum { SMALL_ARRAY = 4096 }; /* bytes */

static bool fills_element(const Access *access) {
  return access->is_write && !access->is_partial && !access->array->has_mixed_sizes;
}

/* The reads that `write` precedes: in the same iteration of `shared`, and an earlier one of `next` if given.
 */
static isl_set *covered_by(Model *model, const Access *read, const Access *write, const Loop *shared,
                           const Loop *next, Mode mode) {
  model->shared_depth = shared->depth;
  isl_set *covered =
      isl_set_intersect(model_same_element(model, read, write), model_access(model, write, SECOND, mode));
  if (next)
    covered = isl_set_intersect(covered, isl_aff_gt_set(model_symbol(model, next->counter, FIRST),
                                                        model_symbol(model, next->counter, SECOND)));
  return model_forget_second(model, model_define(model, covered, SECOND, mode));
}

/* The instances of the read that no write of the same iteration precedes. `mode` is for the writes. */
static isl_set *exposed_reads(Model *model, const Access *read, Accesses accesses, Mode mode) {
  model_restart(model, 0);
  isl_set *exposed = model_define(model, model_access(model, read, FIRST, MAY), FIRST, MAY);
  FOR_EACH(write, accesses) {
    if (!(mode == MAY ? write->is_write : fills_element(write))) continue;
    const Loop *next = NULL;
    for (const Loop *shared = common_loop(read, write);
         shared && shared->depth >= model->checker->cover_depth && !is_empty(exposed);
         next = shared, shared = shared->parent) {
      if (!next && write->order > read->order) continue;
      isl_set *covered = covered_by(model, read, write, shared, next, mode);
      exposed = isl_set_coalesce(isl_set_subtract(model_define(model, exposed, FIRST, MAY), covered));
    }
  }
  return exposed;
}

/* The parameter values for which another iteration writes what such a read takes. */
static isl_set *conflict_values(Model *model, isl_set *exposed, const Access *read, const Access *write,
                                bool writer_is_earlier, Mode mode) {
  model_restart(model, 0);
  Symbol *counter = model->checker->nest->loops.items[0]->counter;
  isl_aff *reader = model_symbol(model, counter, FIRST), *writer = model_symbol(model, counter, SECOND);
  isl_set *pairs =
      isl_set_intersect(isl_set_copy(exposed),
                        writer_is_earlier ? isl_aff_gt_set(reader, writer) : isl_aff_lt_set(reader, writer));
  pairs = set_restrict(isl_set_intersect(pairs, model_same_element(model, read, write)),
                       model_access(model, write, SECOND, mode), mode);
  if (mode == MAY) pairs = stride_facts(model, pairs, read, write);
  return isl_set_params(model_define_both(model, pairs, mode));
}

static Model model_of(Checker *checker, const Access *read, Accesses accesses) {
  Model model = {checker};
  model_add_access(&model, read);
  FOR_EACH(access, accesses)
    if (access->is_write) model_add_access(&model, access);
  model_open(&model);
  return model;
}

static void judge_scalar(Checker *checker, const Access *read, const Access *write, isl_set *values,
                         Accesses accesses) {
  if (!covers_ordinary_runs(checker, values, read, write))
    guard_against(checker, isl_set_copy(values),
                  format(checker->arena, "'%s' carries no value", read->array->name));
  else
    judge_carried_scalar(checker, read, write, accesses);
}

/* Refused only if the read would be exposed even if every write that may happen did. */
static void judge_array(Model *model, const Access *read, const Access *write, bool writer_is_earlier,
                        isl_set *values, Accesses accesses) {
  Checker *checker = model->checker;
  if (!covers_ordinary_runs(checker, values, read, write)) {
    guard_against(checker, isl_set_copy(values),
                  format(checker->arena, "each iteration writes what it reads of '%s'", read->array->name));
    return;
  }
  isl_set *exposed = exposed_reads(model, read, accesses, MAY);
  exposed =
      model_define(model, set_restrict(exposed, model_access(model, read, FIRST, MUST), MUST), FIRST, MUST);
  isl_set *certain = conflict_values(model, exposed, read, write, writer_is_earlier, MUST);
  if (!certain || !covers_ordinary_runs(checker, certain, read, write))
    doubt_scratch(checker, read, accesses);
  else if (!keep_if_restored(checker, read, write))
    report_dependence(checker, writer_is_earlier ? write : read, writer_is_earlier ? read : write,
                      checker->nest->loops.items[0]);
  isl_set_free(certain);
  isl_set_free(exposed);
}

static bool is_plainly_covered(const Access *read, Accesses accesses) {
  return ANY(write, accesses, fills_element(write) && access_plainly_covers(write, read));
}

/* A column's solver reads `work[nk - 1]`, which it has written unless there are no levels. A guard against
 * that lets each column have its own copy. */
static bool guard_against_empty_loops(Checker *checker, const Array *array, isl_set *exposed) {
  const Nest *nest = checker->nest;
  Cond *is_any_empty = &cond_false;
  FOR_EACH(access, array->accesses)
    if (access->is_write && access->loop && access->loop->depth > 2 && loop_is_rectangular(access->loop))
      is_any_empty = cond_or(
          checker->algebra, is_any_empty,
          cond_leaf(checker->algebra, COND_NONNEGATIVE,
                    poly_plus(checker->algebra, poly_scale(checker->algebra, access->loop->bound, -1), -1)));
  if (array->kind != ARRAY_MEMORY || is_any_empty == &cond_false ||
      !ALL(access, array->accesses, loop_encloses(nest->loops.items[1], access->loop)))
    return false;
  isl_set *values = isl_set_params(isl_set_copy(exposed)),
          *empty = isl_set_params(isl_map_range(map_over(checker, is_any_empty, (Polys){0}, (Polys){0})));
  bool is_rare = isl_set_is_subset(values, empty) == isl_bool_true;
  if (is_rare)
    guard_against(checker, isl_set_copy(values),
                  format(checker->arena, "each iteration writes what it reads of '%s'", array->name));
  isl_set_free(values);
  isl_set_free(empty);
  return is_rare;
}

/* A scalar's exposed read takes the value from before the loop, which a later write cannot disturb. */
static void check_read(Checker *checker, const Access *read, Accesses accesses) {
  if (is_plainly_covered(read, accesses)) return;
  Array *array = read->array;
  Model model = model_of(checker, read, accesses);
  isl_set *exposed = exposed_reads(&model, read, accesses, MUST);
  bool is_exposed = is_answered(checker, exposed) && !is_empty(exposed) &&
                    !guard_against_empty_loops(checker, array, exposed);
  array->needs_copy_in |= is_exposed;
  array->needs_guard |= !is_empty(exposed);
  for (int earlier = 1; is_exposed && earlier >= (array->kind == ARRAY_SCALAR); earlier--)
    FOR_EACH(write, accesses) {
      if (!write->is_write || is_decided(checker) || checker->steps_left <= 0) continue;
      isl_set *values = conflict_values(&model, exposed, read, write, earlier, MAY);
      if (is_answered(checker, values) && !is_empty(values)) {
        checker->nest->has_conditional_dependence = true;
        checker->nest->verdict->resists_assumption |= read->is_update && !array->private_clause;
        if (array->kind == ARRAY_SCALAR)
          judge_scalar(checker, read, write, values, accesses);
        else
          judge_array(&model, read, write, earlier, values, accesses);
      }
      isl_set_free(values);
    }
  isl_set_free(exposed);
  model_close(&model);
}

void check_reads(Checker *checker, Accesses accesses) {
  FOR_EACH(access, accesses)
    if (!access->is_write && access->array->inspection != INSPECT_SCRATCH && !is_decided(checker) &&
        is_answered(checker, checker))
      check_read(checker, access, accesses);
  is_answered(checker, checker);
}

static bool is_plain_vector(const Array *array) {
  return array->dimensions.count == 1 && !array->parent &&
         poly_equals(array->dimensions.items[0]->stride, array->element_size);
}

bool is_written_before_read(Checker *checker, const Array *array) {
  bool is_covered = !array->is_loose;
  FOR_EACH(read, array->accesses) {
    if (read->is_write || !is_covered || is_plainly_covered(read, array->accesses)) continue;
    Model model = model_of(checker, read, array->accesses);
    isl_set *exposed = exposed_reads(&model, read, array->accesses, MUST);
    /* What would read before the start of the array does not happen. */
    Cond *inside = is_plain_vector(array)
                       ? cond_leaf(checker->algebra, COND_NONNEGATIVE, read->index.items[0])
                       : &cond_true;
    exposed = isl_set_intersect(exposed, model_cond(&model, inside, FIRST, MAY));
    if (checker->excluded)
      exposed = isl_set_intersect_params(exposed, isl_set_complement(isl_set_copy(checker->excluded)));
    is_covered = is_empty(exposed);
    isl_set_free(exposed);
    model_close(&model);
  }
  return is_covered;
}

static bool follows_inner_loop(Algebra *algebra, Poly *index, const Loop *loop) {
  for (; loop && loop->parent; loop = loop->parent)
    if (!poly_equals(poly_coefficient(algebra, index, loop->counter), 0)) return true;
  return false;
}

static bool is_read_after(const Array *array, const Access *write) {
  return ANY(read, array->accesses, !read->is_write && !read->is_update && read->order > write->order);
}

/* Whether each iteration writes a stretch of it that its counter does not place: one same stretch, as in
 * clearing it, or one between limits from data that it then reads, as a column's work vector. */
static bool is_swept(const Checker *checker, const Array *array, const Loop *own) {
  FOR_EACH(access, array->accesses) {
    bool sweeps = access->is_write && access->index.count > 0 && !access_varies_with(access, own);
    FOR_EACH(index, access->index)
      sweeps = sweeps && index->depth > 1 &&
               (!index->from_data ||
                (follows_inner_loop(checker->algebra, index, access->loop) && is_read_after(array, access)));
    if (sweeps) return true;
  }
  return false;
}

static bool is_small(Checker *checker, Array *array) {
  if (array->var && array->var->type->size > 0 && array->var->type->size <= SMALL_ARRAY) return true;
  if (array->level > 0 || !bound_array(checker, array)) return false;
  int64_t bytes = 0, stride;
  FOR_EACH(dimension, array->dimensions)
    FOR_EACH(extent, dimension->extents) {
      if (!poly_is_constant(dimension->stride, &stride) || extent.low->kind != NODE_INTEGER ||
          extent.high->kind != NODE_INTEGER || extent.high->value - extent.low->value > SMALL_ARRAY ||
          stride > SMALL_ARRAY)
        return false;
      if ((extent.high->value - extent.low->value) * stride > bytes)
        bytes = (extent.high->value - extent.low->value) * stride;
    }
  return bytes <= SMALL_ARRAY;
}

/* Under assume(independent), an element that data pick, and that is written and then read, may be scratch. A
 * private copy is right either way, and a small one costs little. Of a larger array, a guard can at least
 * tell that it has fewer elements than the loop has iterations. */
static bool may_be_promised_scratch(Checker *checker, Array *array, const Access *write) {
  if (!checker->nest->directive->assumes_independent || write->is_update || !is_read_after(array, write))
    return false;
  if (is_small(checker, array)) return true;
  array->needs_element_each |=
      array->level == 0 && write->loop->depth == 1 && access_is_unconditional(checker->algebra, write);
  return false;
}

/* a[i] = a[i + 1] and out[i / 2] = x are false claims, not scratch. */
bool looks_like_scratch(Checker *checker, Array *array) {
  const Loop *own = checker->nest->loops.items[0];
  bool is_read = false, moves = false;
  FOR_EACH(access, array->accesses) {
    is_read |= !access->is_write && !(access->is_update && ANY(index, access->index, index->from_data));
    FOR_EACH(index, access->index) {
      moves |= access->is_write && (index->from_data || poly_depends_on(index, own->counter));
      if (access->is_write && index->depth == 1 &&
          !(index->from_data &&
            (is_swept(checker, array, own) || may_be_promised_scratch(checker, array, access))))
        return false;
    }
  }
  return is_read || !moves;
}

/* If it does, the last iteration can work on the array itself, and leave it as the serial loop does. */
static bool last_iteration_writes_all(Checker *checker, Accesses accesses) {
  Algebra *algebra = checker->algebra;
  const Loop *own = checker->nest->loops.items[0];
  Poly *after = poly_scale(algebra, poly_plus(algebra, poly_symbol(algebra, own->counter), 1), own->step);
  Cond *is_last = cond_at_most(algebra, poly_plus(algebra, own->bound, 1), after);
  Model model = {checker};
  model_add_cond(&model, is_last);
  FOR_EACH(access, accesses) model_add_access(&model, access);
  model_open(&model);
  isl_set *written[2] = {NULL, NULL};
  bool is_first = true;
  FOR_EACH(write, accesses) {
    if (!write->is_write) continue;
    for (Mode mode = MAY; mode <= MUST; mode++) {
      isl_set *points = model_access(&model, write, FIRST, mode);
      if (mode == MUST)
        points = isl_set_intersect(
            points, model_cond(&model, fills_element(write) && is_last ? is_last : &cond_false, FIRST, mode));
      points = model_elements(&model, points, write->index, mode);
      written[mode] = is_first ? points : isl_set_coalesce(isl_set_union(written[mode], points));
    }
    is_first = false;
  }
  bool covers = isl_set_is_subset(written[MAY], written[MUST]) == isl_bool_true;
  isl_set_free(written[MAY]);
  isl_set_free(written[MUST]);
  model_close(&model);
  return covers;
}

/* An inspector answers for every read, so guards against single ones could only fail in vain. */
static void check_reads_or_inspect(Checker *checker, Array *array, Accesses distinct) {
  Guards *guards = &checker->nest->guards, before = *guards;
  isl_set *excluded = isl_set_copy(checker->excluded);
  check_reads(checker, distinct);
  if (array->inspection == INSPECT_SCRATCH) {
    guards->failure = before.failure;
    guards->conditions.count = before.conditions.count;
    isl_set_free(checker->excluded);
    checker->excluded = isl_set_copy(excluded);
  }
  isl_set_free(excluded);
}

void privatise(Checker *checker, Array *array, Accesses distinct) {
  check_reads_or_inspect(checker, array, distinct);
  array->needs_copy_in &= !array->inspection;
  array->is_private = array->inspection != INSPECT_DISJOINT;
  if (verdict_is_fast(checker->nest->verdict) && array->is_private)
    array->needs_marks = !last_iteration_writes_all(checker, distinct);
}

static bool is_scratch_of_points(Checker *checker, const Array *array, const Loop *point) {
  if (is_untestable(point, array)) return false;
  FOR_EACH(access, array->accesses) {
    if (!loop_encloses(point, access->loop)) return false;
    for (const Loop *loop = point; loop; loop = loop->parent)
      if (access_varies_with(access, loop)) return false;
  }
  checker->cover_depth = point->depth;
  bool is_scratch = is_written_before_read(checker, array);
  checker->cover_depth = 0;
  return is_scratch;
}

/* The wavefront gives up its third loop if the scratch lasts through that. */
static bool serves_one_point(Checker *checker, const Array *array) {
  Loops *loops = &checker->nest->wavefront;
  for (int count = loops->count; count >= 2; count--) {
    bool is_own = array->kind == ARRAY_LOCAL && array->declared_depth >= count;
    if (!is_own && !is_scratch_of_points(checker, array, loops->items[count - 1])) continue;
    loops->count = count;
    return true;
  }
  return false;
}

void privatise_for_points(Checker *checker, Array *array) {
  array->is_private = !array->reduction && serves_one_point(checker, array);
  array->needs_marks = array->is_private && !last_iteration_writes_all(checker, array->accesses);
}

/* Each piece of a row declares it anew, and before it has the row's scalars back. */
void check_local_array(Checker *checker, Array *array) {
  const Nest *nest = checker->nest;
  bool needs_length =
      array->declared_depth < 2 && nest->rows_have_state && !(array->var && array->var->type->size > 0);
  if (needs_length || !serves_one_point(checker, array))
    verdict_keep(nest->verdict, array->accesses.items[0]->node->at,
                 "it has no wavefront: '%s' lasts through a whole row", array->name);
  array->is_scratch_inside = array->declared_depth < nest->wavefront.count;
}
