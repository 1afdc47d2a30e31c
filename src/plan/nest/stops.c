/* Error paths that depend on data: finds those that can be seen before the kernel runs, and chooses how its
 * stores are undone if it meets one of the others. */
#include "ir/effects.h"
#include "ir/slice/slice.h"
#include "plan/nest/lowering.h"

/* After it has passed a test that only the kernel makes, it must come to an end, and store nothing. */
static bool is_straight(Arena *arena, Node *lookahead) {
  return lookahead &&
         !ANY(node, nodes_under(arena, KID(lookahead, LOOP_BODY)),
              node->kind == NODE_LOOP || (node_target(node) && node_target(node)->kind != NODE_VAR));
}

/* A path after which the program goes on may be the loop's ordinary end, beyond which lie no valid data. */
static void plan_lookahead(Launch *launch, Nodes stops) {
  Nest *nest = launch->nest;
  Nodes visible = {0};
  launch->lookahead = lookahead_of(nest, stops);
  nest->foresees_stops = launch->lookahead && !lookahead_rounds(nest->unit->arena, launch->lookahead);
  if (launch->lookahead) return;
  FOR_EACH(stop, stops)
    if (is_straight(nest->unit->arena, lookahead_of(nest, (Nodes){.items = &stop, .count = 1})))
      PUSH(nest->unit->arena, visible, stop);
  launch->lookahead = lookahead_of(nest, visible);
}

void plan_stops(Launch *launch) {
  Nest *nest = launch->nest;
  Nodes stops = nest_stops(nest);
  if (nest->may_stop && nest->outlives_stops) plan_lookahead(launch, stops);
  FOR_EACH(stop, stops)
    if (!kernel_meets_stops(nest))
      replace_node(stop, node_intrinsic(nest->unit->arena, INTRINSIC_NOTHING, 0));
}

/* NULL if that is not known before the call. */
static Node *bytes_written_through(const Nest *nest, const Node *argument) {
  Arena *arena = nest->unit->arena;
  Node *call = FIND(node, nodes_under(arena, nest->loop),
                    node->kind == NODE_CALL && CONTAINS(node->kids, (Node *)argument));
  if (!call || ANY(kid, call->kids, kid != argument && node_has_effects(arena, kid))) return NULL;
  if (same(node_callee(call)->name, "qsort"))
    return index_operation(arena, OP_MUL, cast_to(arena, &type_index, node_copy(arena, KID(call, 2))),
                           cast_to(arena, &type_index, node_copy(arena, KID(call, 3))));
  switch (argument_use(call, INDEX_OF(call->kids, (Node *)argument)).extent) {
  case EXTENT_LENGTH: return node_copy(arena, LAST(call->kids));
  case EXTENT_ELEMENT: return index_constant(arena, type_pointee(argument->type)->size);
  case EXTENT_STATE: return index_constant(arena, generator_state_bytes(call));
  default: return NULL;
  }
}

static bool can_mark(const Nest *nest, const Access *store) {
  return (!store->through_pointer || bytes_written_through(nest, store->node)) &&
         ALL(array, nest->arrays,
             array == store->array || array->scans ||
                 !ANY(access, array->accesses, access->node == store->node));
}

static bool can_mark_all(const Nest *nest, const Array *array) {
  return ALL(access, array->accesses, !access->is_write || can_mark(nest, access));
}

/* Whether the loop touches both ends of the extent that the guards find, so that it lies within the array. */
static bool has_true_extent(const Launch *launch, const Array *array) {
  const Nest *nest = launch->nest;
  if (kernel_meets_stops(nest) && (nest->outlives_stops || array->inspection)) return false;
  return array->inspection ? !launch->inspector->guesses : !array_may_be_unreadable(array);
}

static bool is_only_output(const Nest *nest, const Array *array) {
  if (nest->guards.watched.count > 0) return false;
  if (nest->guards.may_lose_update) return is_overwritten_blindly(array);
  if (array->reduction) return nest->stops_unseen;
  return array->is_private ? !array->needs_copy_in : ALL(access, array->accesses, access->is_write);
}

static bool is_written_throughout(const Launch *launch, const Array *array) {
  return has_true_extent(launch, array) && array_is_filled(launch->nest->algebra, array) &&
         array->dimensions.count == 1 && poly_equals(array->dimensions.items[0]->stride, array->element_size);
}

/* A span with gaps cannot be put back while the program has other threads, and the original loop then runs.
 * That must not decide how a section's sums round. A plain output is not saved at all. */
static bool prefers_marks(const Launch *launch, const Array *array) {
  return launch->nest->guards.may_lose_update && !is_written_throughout(launch, array) &&
         (array->field || !is_overwritten_blindly(array)) && can_mark_all(launch->nest, array);
}

static Undo undo_of(const Launch *launch, const Array *array) {
  const Nest *nest = launch->nest;
  if ((array->is_private && array->needs_marks) || CONTAINS(launch->sections, (Array *)array))
    return UNDO_BY_NOT_MERGING;
  if (array->is_private || (has_true_extent(launch, array) && !prefers_marks(launch, array)))
    return UNDO_SPANS;
  if (nest->stops_unseen && is_only_output(nest, array)) return UNDO_IMPOSSIBLE;
  return can_mark_all(nest, array) ? UNDO_MARKED : UNDO_IMPOSSIBLE;
}

void choose_undos(Launch *launch) {
  const Nest *nest = launch->nest;
  if (!may_be_undone(nest)) return;
  FOR_EACH(array, nest->guards.undone)
    PUSH(nest->unit->arena, launch->undos,
         (UndoneArray){array, undo_of(launch, array), is_only_output(nest, array)});
}

/* `model` is a call of an intrinsic whose first argument is to be the address, and whose last the size. */
static void mark_store(Lowering *lowering, const Access *store, const Node *model) {
  Arena *arena = lowering->arena;
  Node *node = store->through_pointer ? store->node : addressable_lvalue(store->node);
  Node *call = node_copy(arena, model);
  LAST(call->kids) = store->through_pointer ? bytes_written_through(lowering->nest, node)
                                            : index_constant(arena, node->type->size);
  KID(call, 1) =
      store->through_pointer ? node_detach(arena, node) : node_address(arena, node_detach(arena, node));
  Node *address = cast_to(arena, KID(call, 1)->type, call);
  *node = *(store->through_pointer ? address : node_deref(arena, address));
}

static void mark_stores_to(Lowering *lowering, Array *array, const Node *model) {
  Nodes done = {0};
  FOR_EACH(access, COPY_OF(lowering, array)->accesses) {
    if (!access->is_write || CONTAINS(done, access->node)) continue;
    PUSH(lowering->arena, done, access->node);
    mark_store(lowering, access, model);
  }
}

void add_store_marks(Lowering *lowering) {
  Arena *arena = lowering->arena;
  const Launch *launch = lowering->launch;
  Node *blank = index_constant(arena, 0);
  FOR_EACH(undone, launch->undos)
    if (undone.undo == UNDO_MARKED)
      mark_stores_to(lowering, undone.array,
                     CALL(arena, undone.array->reduction ? INTRINSIC_MARK_UPDATE : INTRINSIC_MARK_STORE,
                          blank, node_intrinsic(arena, INTRINSIC_STORE_MARKS, undone_index), blank));
}
