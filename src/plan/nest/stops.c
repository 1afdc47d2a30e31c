/* Error paths that depend on data: finds those that can be seen before the kernel runs, and chooses how its
 * stores are taken back if it meets one of the others. */
#include "ir/slice/slice.h"
#include "plan/nest/lowering.h"

/* It finds the cheap ones among the ordinary ends of a loop whose kernel must still test for others. */
static Node *partial_lookahead(const Nest *nest) {
  Nodes visible = {0};
  FOR_EACH_OF(stop, nest_stops(nest))
    if (lookahead_is_contained(nest, lookahead_of(nest, (Nodes){.items = &stop, .count = 1})))
      PUSH(nest->unit->arena, visible, stop);
  return lookahead_of(nest, visible);
}

static void plan_lookahead(Launch *launch) {
  Nest *nest = launch->nest;
  Arena *arena = nest->unit->arena;
  Node *loop = full_lookahead(nest);
  nest->foresees_stops = loop != NULL;
  if (!loop && nest->outlives_stops) loop = partial_lookahead(nest);
  if (loop) launch->lookahead = over_iterations(nest, loop, box_first(arena, 0), box_count(arena, 0));
}

/* Otherwise the last chunk would work on the program's own array. */
static void merge_scratch_by_marks(Arrays group) {
  if (ANY(array, group, ANY(access, array->accesses, access->is_write && access->through_pointer))) return;
  if (ALL(array, group, array->is_discarded)) return;
  FOR_EACH(array, group) array->needs_marks = true;
}

void plan_stops(Launch *launch) {
  Nest *nest = launch->nest;
  if (nest->may_stop) plan_lookahead(launch);
  if (kernel_meets_stops(nest))
    FOR_EACH(group, nest->private_groups) merge_scratch_by_marks(group);
  else
    FOR_EACH_OF(stop, nest_stops(nest))
      replace_node(stop, node_intrinsic(nest->unit->arena, INTRINSIC_NOTHING, 0));
}

/* Whether the loop touches both ends of the extent that the guards find, so that it lies within the array. */
static bool has_true_extent(const Launch *launch, const Array *array) {
  if (kernel_meets_stops(launch->nest)) return false;
  return array->inspection ? !launch->inspector->guesses : !array_may_be_unreadable(array);
}

static bool is_only_output(const Nest *nest, const Array *array) {
  if (nest->guards.watched.count > 0) return false;
  if (nest->guards.may_lose_update) return is_overwritten_blindly(array);
  if (array->reduction) return false;
  return array->is_private ? !array->needs_copy_in
                           : ALL(access, array->accesses,
                                 access->is_write && !access->is_partial && !access->through_pointer);
}

static bool is_written_throughout(const Launch *launch, const Array *array) {
  return has_true_extent(launch, array) && array_is_filled(launch->nest->algebra, array) &&
         array->dimensions.count == 1 && poly_equals(array->dimensions.items[0]->stride, array->element_size);
}

/* A span with gaps cannot be put back while the program has other threads, and the original loop then runs.
 * That must not decide how a section's sums round. A plain output is not saved at all. */
static bool prefers_deferral(const Launch *launch, const Array *array) {
  return launch->nest->guards.may_lose_update && !is_written_throughout(launch, array) &&
         (array->field || !is_overwritten_blindly(array)) && can_defer_stores(launch->nest, array);
}

/* assume(independent) vouches for every iteration within the bounds. */
static Undo undo_of(const Launch *launch, const Array *array) {
  const Nest *nest = launch->nest;
  bool is_vouched_for = kernel_meets_stops(nest) && nest->directive->assumes_independent;
  if ((array->is_private && array->needs_marks) || CONTAINS(launch->sections, (Array *)array))
    return UNDO_BY_NOT_MERGING;
  if (array->is_private) return !kernel_meets_stops(nest) || is_vouched_for ? UNDO_SPANS : UNDO_IMPOSSIBLE;
  if (has_true_extent(launch, array) && !prefers_deferral(launch, array)) return UNDO_SPANS;
  return can_defer_stores(nest, array) ? UNDO_DEFERRED : is_vouched_for ? UNDO_SPANS : UNDO_IMPOSSIBLE;
}

/* Under another name, a load would miss the deferred stores. */
static void forbid_aliases(Nest *nest, const Array *deferred) {
  FOR_EACH(overlap, nest->guards.overlaps) {
    const Array *other = overlap.written == deferred ? overlap.other
                         : overlap.other == deferred ? overlap.written
                                                     : NULL;
    if (other && (other->is_written || !ALL(load, other->accesses, loads_first_value(nest, load))))
      nest->guards.overlaps.items[overlap_index].may_coincide = false;
  }
}

void choose_undos(Launch *launch) {
  Nest *nest = launch->nest;
  if (!may_be_undone(nest)) return;
  FOR_EACH(array, nest->guards.undone) {
    PUSH(nest->unit->arena, launch->undos,
         (UndoneArray){array, undo_of(launch, array), is_only_output(nest, array)});
    if (LAST(launch->undos).undo == UNDO_DEFERRED) forbid_aliases(nest, array);
  }
}
