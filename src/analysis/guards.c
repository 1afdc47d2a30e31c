/* Chooses the run-time checks: which arrays are measured, and which pairs of them must not overlap. */
#include "analysis/effects/effects.h"
#include "analysis/reduce/reduce.h"
#include "ir/quota.h"
#include "ir/slice/slice.h"

static bool is_shared(const Array *array) { return array->kind == ARRAY_MEMORY && !array->scans; }

/* Each chunk has its own. */
static bool is_copied(const Array *array) {
  return array->is_private ||
         (array->reduction && array->reduction->is_array && !array->reduction->is_serial);
}

static int path_length(const Array *array) { return array->parent ? 1 + path_length(array->parent) : 0; }

static const Array *ancestor(const Array *array, int length) {
  for (int steps = path_length(array) - length; steps > 0; steps--) array = array->parent;
  return array;
}

/* Whether, from one root, the two paths lead into different members of one struct. */
static bool paths_diverge(const Array *a, const Array *b) {
  if (a->is_loose || b->is_loose || a->level != b->level) return false;
  for (int length = 1; length <= path_length(a) && length <= path_length(b); length++) {
    const Array *left = ancestor(a, length), *right = ancestor(b, length);
    if (left->field != right->field)
      return left->field && right->field && left->field->record == right->field->record &&
             left->level == a->level;
  }
  return false;
}

static bool same_path(const Array *a, const Array *b) {
  return a->field == b->field &&
         (a->parent && b->parent ? same_path(a->parent, b->parent) : a->parent == b->parent);
}

static bool may_overlap(const Nest *nest, const Array *written, const Array *other) {
  if (written->root == other->root && paths_diverge(written, other)) return false;
  if ((other->var && other->var->is_const) || arrays_are_distinct(written, other)) return false;
  return !nest->directive->assumes_noalias ||
         (written->root == other->root && written->level == 0 && other->level == 0);
}

static bool same_shape(const Array *a, const Array *b) {
  if (a->dimensions.count != b->dimensions.count || a->level != b->level) return false;
  return !ANY(dimension, a->dimensions,
              dimension->level != b->dimensions.items[dimension_index]->level ||
                  dimension->stride != b->dimensions.items[dimension_index]->stride);
}

static bool stay_in_iteration(Nest *nest, const Access *write, const Access *other) {
  for (const Loop *loop = write->loop; loop; loop = loop->parent) {
    bool is_relied_on = loop->depth == 1 || loop->is_independent || loop->owns_scratch;
    if (is_relied_on && loop_encloses(loop, other->loop) &&
        !accesses_share_iteration(nest->algebra, write, other, loop))
      return false;
  }
  return write->loop && other->loop;
}

/* Beside the stores to an `ordered` log, such a sum stays in a register only if nothing else can read it. */
static bool is_read_during_sum(const Nest *nest, const Array *sum, const Array *other) {
  return serial_reductions(nest).count > 0 && ANY(store, sum->accesses,
                                                  store->is_write && store->loop && store->loop->parent &&
                                                      !access_varies_with(store, store->loop) &&
                                                      ANY(load, other->accesses, load->loop == store->loop));
}

static bool may_pass_stores_of(const Array *array, const Array *other) {
  return other->is_written && ANY(access, array->accesses, access->store && access->store->is_delayed_store);
}

/* Whether every loop that runs out of order stays independent if the two are one array. The runtime compares
 * the strides, which for variable-length arrays are different symbols. */
static bool may_coincide(Nest *nest, const Array *a, const Array *b) {
  if (nest->seeks_wavefront || is_read_during_sum(nest, a, b) || may_pass_stores_of(a, b) ||
      may_pass_stores_of(b, a))
    return false;
  if (a->dimensions.count != b->dimensions.count || a->level != b->level || a->is_private || b->is_private ||
      a->reduction || b->reduction)
    return false;
  if (paths_diverge(a, b)) return a->level == 0 && same_shape(a, b);
  if (!same_path(a, b) || a->element_size != b->element_size || a->is_reread || b->is_reread || a->is_loose ||
      b->is_loose || a->is_written_unordered || b->is_written_unordered)
    return false;
  if ((long)a->accesses.count * b->accesses.count > 100000) return false;
  FOR_EACH(first, a->accesses)
    FOR_EACH(second, b->accesses)
      if ((first->is_write || second->is_write) && !stay_in_iteration(nest, first, second)) return false;
  return true;
}

/* Through one list, under one condition. Their hulls then start together only if the arrays do. */
static bool are_used_alike(const Array *a, const Array *b) {
  const Access *model = a->accesses.items[0];
  const Array *both[] = {a, b};
  for (int i = 0; i < COUNT_OF(both); i++)
    if (!both[i]->inspection || both[i]->is_bounded || both[i]->is_reread || both[i]->is_private ||
        both[i]->is_written_unordered || both[i]->reduction || both[i]->parent ||
        both[i]->dimensions.count != 1 ||
        ANY(access, both[i]->accesses,
            access->when != model->when || access->loop->parent ||
                access->index.items[0] != model->index.items[0]))
      return false;
  return same_shape(a, b) && a->element_size == b->element_size;
}

static void add_overlap(Nest *nest, Overlap overlap) {
  PUSH_UNIQUE(nest->unit->arena, nest->guards.arrays, overlap.written);
  PUSH_UNIQUE(nest->unit->arena, nest->guards.arrays, overlap.other);
  PUSH(nest->unit->arena, nest->guards.overlaps, overlap);
}

static void ask_for_noalias(Nest *nest, Location at, const char *reason) {
  verdict_ask_for_clause(nest->verdict, at, reason, "assume(noalias)",
                         "if you know that differently named arrays do not overlap");
}

static const Array *unmeasured_of(const Array *written, const Array *other) {
  return !is_measurable(written) ? written : !is_measurable(other) ? other : NULL;
}

static bool are_known_apart(const Nest *nest, const Array *written, const Array *other) {
  return written->root != other->root &&
         (is_restricted(written) || is_restricted(other) || are_separate_allocations(nest, written, other));
}

/* A sparse product waits for its additions, so checks cost it little, but a scan reads all indices twice. An
 * `omp for` cannot be undone. */
static void spare_scan(Nest *nest, Array *array) {
  if (ALL(written, nest->arrays,
          !is_shared(written) || !written->is_written || !may_overlap(nest, written, array) ||
              are_known_apart(nest, written, array)))
    array->is_unscanned = true;
  else if (!nest->unit->has_openmp && may_watch(nest, array))
    watch(nest, array);
  array->is_bounded &= !array->is_unscanned;
}

static void measure_pair(Nest *nest, Array *written, Array *other) {
  if (!unmeasured_of(written, other) || are_known_apart(nest, written, other) ||
      !can_measure(nest, written) || is_measurable(other) || CONTAINS(nest->guards.watched, other))
    return;
  if (is_read_often(nest, other) && may_watch(nest, other) && !directive_wants_remote(nest->directive))
    inspect_if_cheap(nest, other);
  else
    can_measure(nest, other);
  if (!is_measurable(other) && may_watch(nest, other)) watch(nest, other);
}

static void guard_pair(Nest *nest, Array *written, Array *other) {
  const Array *open = unmeasured_of(written, other);
  if (CONTAINS(nest->guards.watched, other)) return;
  if (!open) {
    bool coincides = written->is_bounded && other->is_bounded ? may_coincide(nest, written, other)
                                                              : are_used_alike(written, other);
    if (written->halves[1] && !coincides && !other->is_written)
      for (int half = 0; half < 2; half++) add_overlap(nest, (Overlap){written->halves[half], other});
    else
      add_overlap(nest, (Overlap){written, other, coincides});
  } else if (!are_known_apart(nest, written, other) && !is_copied(open)) {
    ask_for_noalias(nest, first_use(open),
                    format(nest->unit->arena,
                           "'%s' may overlap another array, and the part of it that the loop uses "
                           "is not known in advance",
                           open->name));
  }
}

static bool has_fixed_layout(const Array *array) {
  return array->level == 0 && array_has_constant_strides(array);
}

static void keep_unbounded(Nest *nest, const Array *array, const char *reason, const char *clause) {
  Diagnostic *problem = verdict_keep(nest->verdict, first_use(array), reason, array->name);
  if (array->level == 0 && !array_section(array))
    diagnostic_note(nest->unit->arena, problem, nest->directive->at,
                    "name its section in a '%s' clause, as in '%s[0:n]'", clause, array->name);
}

/* Whether constant subscripts already keep different index vectors apart. */
static bool is_plainly_injective(const Array *array) {
  int64_t span = array->element_size;
  for (int i = array->dimensions.count - 1; i >= 0; i--) {
    const Dimension *dimension = array->dimensions.items[i];
    int64_t stride, low = INT64_MAX, high = INT64_MIN;
    if (!poly_is_constant(dimension->stride, &stride) || stride < span) return false;
    if (i == 0) break;
    FOR_EACH(extent, dimension->extents) {
      if (extent.low->kind != NODE_INTEGER || extent.high->kind != NODE_INTEGER) return false;
      low = extent.low->value < low ? extent.low->value : low;
      high = extent.high->value > high ? extent.high->value : high;
    }
    if (!array->is_bounded || low < INT32_MIN || high > INT32_MAX || stride > INT32_MAX) return false;
    if (low <= high) span += (high - low) * stride;
  }
  return true;
}

static bool has_sure_layout(const Nest *nest, const Array *array) {
  if (array->level == 0) return is_plainly_injective(array);
  return nest->directive->assumes_noalias && array->dimensions.count <= array->level + 1;
}

static bool may_update_outside_section(const Nest *nest) {
  return ANY(array, nest->arrays, is_copied(array) && !array->is_private && array_needs_ends(array));
}

static void measure_written(Nest *nest, Array *array) {
  if (!array->is_private && !array->reduction && !array->is_bounded && !has_sure_layout(nest, array) &&
      !nest->directive->assumes_independent)
    try_inspection(nest, array, INSPECT_DISJOINT);
  if (array->is_private && !array->is_bounded && !is_plainly_injective(array))
    try_inspection(nest, array, INSPECT_EXTENT);
  if (is_copied(array) || (nest->may_stop && !array->is_only_guarded)) can_measure(nest, array);
}

/* Dependences were tested on index vectors, so two of those must never be one address. An inspector has
 * compared the addresses themselves. */
static void guard_layout(Nest *nest, Array *array) {
  if (array->inspection == INSPECT_DISJOINT || (array->reduction && array->reduction->is_serial)) return;
  if (array->reduction && array->reduction->is_array) {
    if (!is_measurable(array))
      keep_unbounded(nest, array, "the part of '%s' that it reduces is not known in advance", "reduce");
    PUSH_UNIQUE(nest->unit->arena, nest->guards.arrays, array);
    return;
  }
  if (!array->is_private && has_sure_layout(nest, array)) return;
  bool is_whole = array->is_private && is_measurable(array) &&
                  (array->private_clause ? has_fixed_layout(array) : is_plainly_injective(array));
  if (array->is_bounded || is_whole || (array->is_private && array->inspection))
    PUSH_UNIQUE(nest->unit->arena, nest->guards.arrays, array);
  else if (array->is_private)
    keep_unbounded(nest, array,
                   "each iteration needs its own '%s', but the part that it uses is not known in advance",
                   "private");
  else
    verdict_doubt(nest->verdict, first_use(array),
                  format(nest->unit->arena,
                         "a subscript of '%s' has no known limits, so it may reach into another row",
                         array->name));
}

/* The call gets the iteration's own copy, and no other function can name the shared one. */
static bool is_lent_privately(const Nest *nest, const Array *array) {
  if (!array->private_clause || array->var->is_external) return false;
  FOR_EACH(function, nest->unit->functions)
    if (function != nest->site->owner && node_mentions(function->body, array->var)) return false;
  return !table_find_name(&nest->unit->names_in_initializers, array->var->name);
}

/* An unknown call keeps the loop anyway. If it can also reach an array that every iteration rewrites, as the
 * step of a time loop does, the iterations are probably dependent, so `assume(independent)` is not offered.
 */
static void check_opaque_call(Nest *nest, const Node *call, const Array *array) {
  bool is_private = array->is_private || array->is_only_guarded || array->reduction;
  bool only_reads = call_keeps_to(call, EFFECTS_OF_PURE);
  if (!array->is_written || !is_shared(array) || call_is_reentrant(call)) return;
  bool is_promised = !array->var && (nest->directive->assumes_noalias || is_restricted(array));
  if (is_promised || !(only_reads || is_private) ||
      !call_may_reach(nest->unit, call, nest->site->owner, array))
    return;
  const char *reason =
      format(nest->unit->arena, "this call may read '%s', which the loop changes", array->name);
  if (is_private && (only_reads || (array->var && !is_lent_privately(nest, array))))
    verdict_keep(nest->verdict, call->at, "%s", reason);
  else if (is_private)
    nest->verdict->resists_assumption |= !array->private_clause && !array->reduction;
  else if (array->var)
    verdict_doubt(nest->verdict, call->at, reason);
  else
    ask_for_noalias(nest, call->at, reason);
}

static void for_each_pair(Nest *nest, void (*handle)(Nest *nest, Array *written, Array *other)) {
  FOR_EACH(written, nest->arrays)
    FOR_EACH(other, nest->arrays)
      if (is_shared(written) && written->is_written && is_shared(other) && other != written &&
          (!other->is_written || other_index > written_index) && !(written->is_only_guarded && other->var) &&
          may_overlap(nest, written, other))
        handle(nest, written, other);
}

/* A scalar result is stored only once the launch has succeeded. */
static void save_for_stops(Nest *nest, Array *array) {
  if (array->is_only_guarded || array->is_discarded || (array->reduction && !array->reduction->is_array))
    return;
  if (!is_measurable(array) || array_needs_ends(array))
    verdict_keep(nest->verdict, first_use(array),
                 "an error path would have to undo its stores to '%s', whose extent is not known",
                 array->name);
  PUSH_UNIQUE(nest->unit->arena, nest->guards.arrays, array);
  PUSH(nest->unit->arena, nest->guards.undone, array);
}

/* No guard covers an update outside a reduced section. If it hits another array, the launch is taken back. */
static void save_for_lost_updates(Nest *nest) {
  Arena *arena = nest->unit->arena;
  FOR_EACH(array, nest->arrays) {
    if (!is_changed_in_place(array)) continue;
    if (is_measurable(array))
      PUSH_UNIQUE(arena, nest->guards.arrays, array);
    else if (!nest->directive->assumes_independent)
      verdict_keep(
          nest->verdict, first_use(array),
          "an update outside its section would have to undo its stores to '%s', whose extent is not known",
          array->name);
  }
  if (!nest_is_undoable(nest)) return;
  FOR_EACH(array, nest->arrays)
    if (is_changed_in_place(array) && !array->is_discarded) PUSH(arena, nest->guards.undone, array);
  nest->guards.may_lose_update = nest->guards.undone.count > 0;
}

static void check_stops(Nest *nest) {
  const Array *stream = FIND(array, nest->arrays, is_stop(array));
  Location at = first_use(stream);
  if (nest->seeks_wavefront || nest->is_fusion)
    verdict_keep(nest->verdict, at,
                 "for some data it takes this error path, and a wavefront cannot be undone");
  else if (nest->allocates && nest->outlives_stops)
    verdict_keep(nest->verdict, at, "on this error path, other iterations could not free their memory");
  else if (nest->unknown_access)
    verdict_keep(nest->verdict, at, "this error path would have to undo stores of which nothing is known");
}

/* Three launches in a row cannot be taken back, and share no copies. */
static void check_pivot(Nest *nest) {
  Algebra *algebra = nest->algebra;
  const Loop *own = nest->loops.items[0];
  Poly *pivot = nest->pivot;
  nest->pivot = NULL;
  if (!why_irregular(nest) && !ANY(array, nest->arrays, is_copied(array)) &&
      !ANY(reduction, nest->reductions, reduction_depends_on_order(reduction))) {
    nest->pivot = pivot;
    return;
  }
  Cond *is_inside = cond_and(algebra, cond_leaf(algebra, COND_NONNEGATIVE, pivot),
                             cond_at_most(algebra, poly_scale(algebra, pivot, own->step), own->bound));
  nest->guards.failure =
      node_join(algebra->arena, OP_OR, nest->guards.failure, cond_node(algebra->arena, is_inside));
  PUSH(algebra->arena, nest->guards.conditions, "no iteration writes what all the others read");
}

void analyse_guards(Nest *nest) {
  group_privates(nest);
  FOR_EACH(array, nest->arrays)
    if (is_shared(array) && (array->is_written || array->is_private)) measure_written(nest, array);
  FOR_EACH(array, nest->arrays)
    if (is_shared(array) && has_costly_scan(nest, array)) spare_scan(nest, array);
  for_each_pair(nest, measure_pair);
  FOR_EACH(array, nest->arrays)
    if (is_changed_in_place(array) && may_update_outside_section(nest) &&
        !nest->directive->assumes_independent)
      can_measure(nest, array);
  settle_inspections(nest);
  if (nest->may_stop) check_stops(nest);
  if (nest->pivot) check_pivot(nest);
  FOR_EACH(array, nest->arrays) {
    FOR_EACH(call, nest->opaque_calls) check_opaque_call(nest, call, array);
    if (array->fits && !array->is_bounded)
      verdict_keep(nest->verdict, first_use(array),
                   "an index may wrap around, and its range is not known in advance");
    if (array->level > MAX_DIMENSIONS)
      verdict_keep(nest->verdict, first_use(array), "it follows more than %d pointers in a row",
                   MAX_DIMENSIONS);
    if (array->fits) PUSH(nest->unit->arena, nest->guards.ranges, array);
    if (array->is_probed) guard_speculation(nest, array);
  }
  FOR_EACH(written, nest->arrays) {
    if (!is_shared(written) || !(written->is_written || written->is_private)) continue;
    written->escapes = array_escapes(nest->unit, written);
    guard_layout(nest, written);
    if ((written->needs_element_each || nest->unit->options.verify) && is_measurable(written))
      PUSH_UNIQUE(nest->unit->arena, nest->guards.arrays, written);
    if (kernel_may_stop(nest)) save_for_stops(nest, written);
  }
  for_each_pair(nest, guard_pair);
  if (nest->may_stop) check_later_iterations(nest);
  if (may_update_outside_section(nest) && !kernel_may_stop(nest)) save_for_lost_updates(nest);
  bool checks = may_be_undone(nest) || nest->guards.inspected.count > 0 || nest->guards.failure ||
                nest->guards.ranges.count > 0 || nest->guards.overlaps.count > 0;
  FOR_EACH(array, nest->guards.arrays)
    checks |= array->is_probed || array->needs_element_each || array->known_part ||
              (array->is_written && (array->level > 0 || !is_plainly_injective(array)));
  if (checks && nest->verdict->outcome == OUTCOME_PROVEN) nest->verdict->outcome = OUTCOME_GUARDED;
}
