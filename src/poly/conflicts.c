/* Whether two iterations of a loop touch one element, and one of them writes it. */
#include "ir/slice/slice.h"
#include "poly/model.h"

static Accesses one_of_each(Checker *checker, const Array *array, const Loop *loop, bool is_last) {
  Table seen = {0};
  Accesses distinct = {0};
  FOR_EACH(access, array->accesses) {
    if (access->is_reduction || !loop_encloses(loop, access->loop)) continue;
    Text key = {.arena = checker->arena};
    text_add(&key, "%d %d %p %p", access->is_write, access->is_partial, (const void *)access->when,
             (void *)access->loop);
    FOR_EACH(index, access->index) text_add(&key, " %p", (const void *)index);
    const int *known = table_find_name(&seen, key.data);
    if (known && is_last) distinct.items[*known] = access;
    if (known) continue;
    table_put_name(checker->arena, &seen, key.data, arena_copy(checker->arena, &distinct.count, sizeof(int)));
    PUSH(checker->arena, distinct, access);
  }
  return distinct;
}

Accesses distinct_accesses(Checker *checker, const Array *array, const Loop *loop) {
  return one_of_each(checker, array, loop, false);
}

Accesses last_distinct_accesses(Checker *checker, const Array *array, const Loop *loop) {
  return one_of_each(checker, array, loop, true);
}

static bool differ_by_a_constant(const Access *a, const Access *b) {
  int64_t first, second;
  return ANY(index, a->index,
             poly_is_constant(index, &first) && poly_is_constant(b->index.items[index_index], &second) &&
                 first != second);
}

isl_set *conflicting_pairs(Model *model, const Access *earlier, const Access *later, const Loop *loop,
                           Mode mode) {
  isl_set *pairs = isl_set_intersect(
      model_same_element(model, earlier, later),
      isl_aff_lt_set(model_symbol(model, loop->counter, FIRST), model_symbol(model, loop->counter, SECOND)));
  pairs = set_restrict(pairs, model_access(model, earlier, FIRST, mode), mode);
  pairs = set_restrict(pairs, model_access(model, later, SECOND, mode), mode);
  return mode == MAY ? stride_facts(model, division_facts(model, pairs), earlier, later) : pairs;
}

static bool has_data_in_index(const Access *access) { return ANY(index, access->index, index->from_data); }

/* The parameter values for which `earlier` and a later iteration's `later` meet. Each clamp of a position
 * from data doubles the cases, and seldom keeps two iterations apart. */
static isl_set *conflicting_values(Checker *checker, const Access *earlier, const Access *later,
                                   const Loop *loop, Mode mode, const Loop *same) {
  Model model = model_of_accesses(checker, earlier, later);
  model_restart(&model, loop->depth - 1);
  model.is_coarse = has_data_in_index(earlier) && has_data_in_index(later);
  isl_set *pairs = conflicting_pairs(&model, earlier, later, loop, mode);
  if (same && same->depth > loop->depth && loop_encloses(same, earlier->loop) &&
      loop_encloses(same, later->loop))
    pairs = isl_set_intersect(pairs, isl_aff_eq_set(model_symbol(&model, same->counter, FIRST),
                                                    model_symbol(&model, same->counter, SECOND)));
  if (!is_empty(pairs)) pairs = model_define_both(&model, pairs, mode);
  model_close(&model);
  return isl_set_params(pairs);
}

static const char *verb(const Access *access) { return access->is_write ? "written" : "read"; }

/* As in `p[i].force += e; p[j].force -= e;`, which makes a bare `amt reduce` true. */
static bool is_accumulated_member(const Nest *nest, const Access *access) {
  if (!ALL(other, access->array->accesses, other->is_update)) return false;
  return nest->directive->infers_reductions && access->node->kind == NODE_MEMBER &&
         strings_contain(nest->conflicting, access->array->name);
}

void report_dependence(Checker *checker, const Access *earlier, const Access *later, const Loop *loop) {
  Arena *arena = checker->arena;
  Nest *nest = checker->nest;
  if (is_accumulated_member(nest, later)) {
    verdict_keep(nest->verdict, later->node->at,
                 "'%s' cannot be reduced: it is a member of an array's elements", later->array->name);
    return;
  }
  if (!nest->verdict->conflict) nest->verdict->conflict = later->array;
  bool is_horizontal = nest->directive->kind == DIRECTIVE_VERTICAL_REGION && loop != nest->vertical;
  const char *counter =
      loop->stepped.count > 0 ? format(arena, " of '%s'", loop->stepped.items[0]->name) : "";
  Diagnostic *error =
      verdict_refuse(nest->verdict, later->node->at,
                     "'%s' is %s here after %s%s has %s it, so '%s' does not hold", access_text(arena, later),
                     verb(later), is_horizontal ? "another point of the same level" : "an earlier iteration",
                     is_horizontal ? "" : counter, verb(earlier), nest->directive->title);
  diagnostic_note(arena, error, earlier->node->at, "it is %s here, as '%s'", verb(earlier),
                  access_text(arena, earlier));
}

bool inspect_for_conflicts(Nest *nest, Array *array) {
  if (!nest->verdict->conflict && array->kind == ARRAY_MEMORY &&
      ALL(access, array->accesses, access->is_update))
    nest->verdict->conflict = array;
  return try_inspection(nest, array, INSPECT_DISJOINT);
}

/* One doubt stands for all of an array's. */
static void doubt_dependence(Checker *checker, const Access *earlier, const Access *later) {
  Arena *arena = checker->arena;
  Nest *nest = checker->nest;
  if (checker->doubted != later->array && inspect_for_conflicts(nest, later->array)) return;
  /* A count, as in `hist[k]++`, suggests that several iterations do reach the element. */
  checker->nest->verdict->resists_assumption |= earlier->step || later->step;
  if (checker->doubted == later->array) return;
  checker->doubted = later->array;
  verdict_doubt(
      checker->nest->verdict, later->node->at,
      earlier->node == later->node
          ? format(arena, "two iterations may write the same element as '%s'", access_text(arena, later))
          : format(arena, "'%s' may be the element that another iteration has %s as '%s' (line %d)",
                   access_text(arena, later), verb(earlier), access_text(arena, earlier),
                   earlier->node->at.file ? position_of(earlier->node->at).line : 0));
}

/* Levels of a vertical region may depend on each other: only points of one level may not. */
static bool is_shown(Checker *checker, const Access *earlier, const Access *later, const Loop *loop) {
  isl_set *values = conflicting_values(checker, earlier, later, loop, MUST, checker->nest->vertical);
  bool shown = values && !is_empty(values) && covers_ordinary_runs(checker, values, earlier, later);
  isl_set_free(values);
  return shown;
}

static Access outside_iteration(Checker *checker, const Access *access, Poly *number) {
  Algebra *algebra = checker->algebra;
  Poly *counter = poly_symbol(algebra, checker->nest->loops.items[0]->counter);
  Access copy = *access;
  copy.when =
      cond_and(algebra, copy.when, cond_leaf(algebra, COND_NONZERO, poly_sub(algebra, counter, number)));
  return copy;
}

/* In a step of Floyd-Warshall, all rows read the one that one of them writes. A loop over a range that the
 * caller picks is more likely to miss that row, and a guard then leaves it all its schedules. */
static bool meets_only_at_pivot(Checker *checker, const Access *earlier, const Access *later,
                                const Loop *loop) {
  Nest *nest = checker->nest;
  const Access *write = earlier->is_write ? earlier : later, *other = earlier->is_write ? later : earlier;
  Poly *pivot = nest->pivot ? nest->pivot : meeting_iteration(checker->algebra, loop, write, other);
  if (!pivot || nest->is_fusion || nest->vertical || unit_has_remote_target(nest->unit) ||
      !poly_is_constant(loop->start, &(int64_t){0}) || poly_is_constant(pivot, &(int64_t){0}))
    return false;
  Access first = outside_iteration(checker, earlier, pivot),
         second = outside_iteration(checker, later, pivot);
  isl_set *values = conflicting_values(checker, &first, &second, loop, MAY, NULL);
  bool is_all = is_empty(values);
  isl_set_free(values);
  if (is_all) nest->pivot = pivot;
  return is_all;
}

static void judge(Checker *checker, const Access *earlier, const Access *later, const Loop *loop,
                  isl_set *values) {
  Nest *nest = checker->nest;
  const char *reason = format(checker->arena, "iterations do not meet in '%s'", later->array->name);
  nest->has_conditional_dependence = true;
  if (is_shown(checker, earlier, later, loop)) {
    if (!keep_if_taken_back(checker, earlier->is_write ? earlier : later))
      report_dependence(checker, earlier, later, loop);
  } else if (nest->directive->assumes_independent) {
    isl_set *certain = conflicting_values(checker, earlier, later, loop, MUST, NULL);
    if (is_answered(checker, certain)) guard_against(checker, certain, reason);
  } else if (has_data_in_index(earlier) || has_data_in_index(later) || later->array->inspection ||
             covers_ordinary_runs(checker, values, earlier, later)) {
    doubt_dependence(checker, earlier, later);
  } else if (!meets_only_at_pivot(checker, earlier, later, loop)) {
    guard_against(checker, isl_set_copy(values), reason);
  }
}

static bool all_share_iteration(Checker *checker, Accesses accesses, const Loop *loop) {
  for (int d = 0; accesses.count > 0 && d < accesses.items[0]->index.count; d++) {
    Access only = {.index = {&accesses.items[0]->index.items[d], 1, 1}};
    bool all = accesses_share_iteration(checker->algebra, &only, &only, loop);
    FOR_EACH(access, accesses) all &= access->index.items[d] == only.index.items[0];
    if (all) return true;
  }
  return accesses.count == 0;
}

/* Called for each pair that may meet; returns whether to go on. */
typedef bool ConflictHandler(Checker *checker, const Access *earlier, const Access *later, Loop *loop,
                             isl_set *values);

/* Flow dependences come first: they make the clearest messages. */
static void find_conflicts(Checker *checker, Accesses accesses, Loop *loop, ConflictHandler *handle) {
  if (all_share_iteration(checker, accesses, loop)) return;
  for (int pass = 0; pass < 2; pass++)
    FOR_EACH(earlier, accesses)
      FOR_EACH(later, accesses) {
        if ((earlier->is_write && !later->is_write) != (pass == 0) || !(earlier->is_write || later->is_write))
          continue;
        if (differ_by_a_constant(earlier, later) ||
            accesses_share_iteration(checker->algebra, earlier, later, loop))
          continue;
        isl_set *values =
            checker->steps_left > 0 ? conflicting_values(checker, earlier, later, loop, MAY, NULL) : NULL;
        bool goes_on = is_empty(values) || handle(checker, earlier, later, loop, values);
        isl_set_free(values);
        if (!goes_on) return;
      }
}

static bool conflict_in_outer_loop(Checker *checker, const Access *earlier, const Access *later, Loop *loop,
                                   isl_set *values) {
  if (!is_answered(checker, values)) return false;
  if (!checker->nest->directive->assumes_independent && rule_out_by_offsets(checker, earlier, later))
    return true;
  judge(checker, earlier, later, loop, values);
  return !is_decided(checker);
}

static bool conflict_in_scratch(Checker *checker, const Access *earlier, const Access *later, Loop *loop,
                                isl_set *values) {
  (void)loop;
  if (values && !later->array->private_clause && rule_out_by_offsets(checker, earlier, later)) return true;
  later->array->is_private = true;
  return false;
}

/* Whether a guard can tell that the other access misses the one element that is reduced. */
static bool guard_keeps_apart(Checker *checker, const Access *target, const Access *other) {
  if (target->loop) return false;
  Model model = model_of_accesses(checker, target, other);
  model_restart(&model, 0);
  isl_set *pairs =
      set_restrict(model_same_element(&model, target, other), model_access(&model, other, SECOND, MAY), MAY);
  isl_set *values = isl_set_params(model_define_both(&model, pairs, MAY));
  model_close(&model);
  bool can_tell = values && (is_empty(values) || !covers_ordinary_runs(checker, values, other, NULL));
  if (can_tell)
    guard_against(
        checker, isl_set_copy(values),
        format(checker->arena, "'%s' is not the reduced element", access_text(checker->arena, other)));
  isl_set_free(values);
  return can_tell;
}

/* A reduced element is updated after the loop, so nothing else may touch it. */
static void check_reduced(Checker *checker, const Array *array) {
  FOR_EACH(target, array->accesses)
    FOR_EACH(other, array->accesses) {
      if (!target->is_reduction || other == target || (other->is_reduction && other->loop) ||
          differ_by_a_constant(target, other) || guard_keeps_apart(checker, target, other))
        continue;
      verdict_keep(checker->nest->verdict, other->node->at,
                   "'%s' may be an element of what is reduced as '%s'", access_text(checker->arena, other),
                   array->reduction->name);
    }
}

void check_array(Checker *checker, Array *array) {
  Loop *loop = checker->nest->loops.items[0];
  Accesses distinct = distinct_accesses(checker, array, loop);
  if (array->reduction) check_reduced(checker, array);
  if (array->reduction || !(array->private_clause || looks_like_scratch(checker, array))) {
    find_conflicts(checker, distinct, loop, conflict_in_outer_loop);
    return;
  }
  find_conflicts(checker, distinct, loop, conflict_in_scratch);
  if (array->is_private) privatise(checker, array, distinct);
}

static bool conflict_in_inner_loop(Checker *checker, const Access *earlier, const Access *later, Loop *loop,
                                   isl_set *values) {
  if (values && checker->excluded && is_subset(checker, values, checker->excluded)) return true;
  loop->is_independent = false;
  if (!loop->is_claimed || !values || later->array->kind == ARRAY_LOCAL || later->array->is_private)
    return false;
  if (!access_varies_with(earlier->is_write ? earlier : later, loop) ||
      !is_shown(checker, earlier, later, loop))
    return true;
  report_dependence(checker, earlier, later, loop);
  return false;
}

/* No guard checks the layout of a local array, and none that its members stay apart. */
bool is_untestable(const Loop *loop, const Array *array) {
  return !loop->bound || loop->has_unknown_call ||
         (array && array->kind == ARRAY_LOCAL &&
          (array->is_loose || array->has_mixed_sizes || !array_has_constant_strides(array)));
}

static bool is_scratch_of(Checker *checker, const Array *array, const Loop *loop) {
  if (!ALL(access, array->accesses, loop_encloses(loop, access->loop))) return false;
  checker->cover_depth = loop->depth;
  bool is_scratch = loop->has_inner_loop && is_written_before_read(checker, array);
  checker->cover_depth = 0;
  return is_scratch;
}

/* A short loop is not worth the question. */
static bool could_be_declared_in(const Array *array, const Loop *loop) {
  int64_t bound;
  return array->kind == ARRAY_LOCAL && array->declared_depth == loop->depth - 1 &&
         !is_untestable(loop, array) && (!poly_is_constant(loop->bound, &bound) || bound >= NEAR);
}

static void check_inner_loop(Checker *checker, Loop *loop) {
  bool has_scratch = false;
  loop->is_independent = !is_untestable(loop, NULL);
  FOR_EACH(array, checker->nest->arrays) {
    bool is_own = array->kind == ARRAY_LOCAL && array->declared_depth >= loop->depth;
    if (array->kind > ARRAY_LOCAL || array->scans || !array->is_written || is_own) continue;
    array->is_scratch_inside |= could_be_declared_in(array, loop) && is_scratch_of(checker, array, loop);
    if (!(loop->is_independent || loop->is_claimed)) continue;
    if (array->is_private && is_scratch_of(checker, array, loop) && (has_scratch = true)) continue;
    Accesses inside = distinct_accesses(checker, array, loop);
    if (inside.count > 0 && is_untestable(loop, array)) loop->is_independent = false;
    find_conflicts(checker, inside, loop, conflict_in_inner_loop);
  }
  loop->owns_scratch = has_scratch && loop->is_independent;
  loop->is_independent &= !has_scratch;
}

void check_inner_loops(Checker *checker) {
  FOR_EACH(loop, checker->nest->loops)
    if (loop->depth > 1 && !is_decided(checker)) check_inner_loop(checker, loop);
}
