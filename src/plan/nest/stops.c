/* Error paths that depend on data: finds those that can be seen before the kernel runs, and chooses how its
 * stores are undone if it meets one of the others. */
#include "ir/effects.h"
#include "ir/slice/slice.h"
#include "plan/nest/lowering.h"

enum { SEED_BYTES = 6 }; /* of erand48 and its kin */

static Nodes stops_of(const Nest *nest) {
  Nodes stops = {0};
  FOR_EACH_OF(node, nodes_under(nest->unit->arena, nest->loop))
    if (node_is_intrinsic_call(node, INTRINSIC_STOP)) PUSH(nest->unit->arena, stops, node);
  return stops;
}

/* A path after which the program goes on may be the loop's ordinary end, beyond which lie no valid data. */
static void plan_lookahead(Launch *launch, Nodes stops) {
  Nest *nest = launch->nest;
  Nodes visible = {0};
  launch->lookahead = lookahead_of(nest, stops);
  nest->foresees_stops = launch->lookahead && !lookahead_rounds(nest->unit->arena, launch->lookahead);
  if (launch->lookahead) return;
  FOR_EACH(stop, stops)
    if (lookahead_of(nest, (Nodes){.items = &stop, .count = 1})) PUSH(nest->unit->arena, visible, stop);
  launch->lookahead = lookahead_of(nest, visible);
}

void plan_stops(Launch *launch) {
  Nest *nest = launch->nest;
  Nodes stops = stops_of(nest);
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
  if (!call || ANY(kid, call->kids, node_has_effects(arena, kid))) return NULL;
  if (same(node_callee(call)->name, "qsort"))
    return index_operation(arena, OP_MUL, cast_to(arena, &type_index, node_copy(arena, KID(call, 2))),
                           cast_to(arena, &type_index, node_copy(arena, KID(call, 3))));
  switch (argument_use(call, INDEX_OF(call->kids, (Node *)argument)).extent) {
  case EXTENT_LENGTH: return node_copy(arena, LAST(call->kids));
  case EXTENT_ELEMENT: return index_constant(arena, type_pointee(argument->type)->size);
  case EXTENT_STATE:
    return index_constant(arena, same(node_callee(call)->name, "rand_r") ? type_int.size : SEED_BYTES);
  default: return NULL;
  }
}

static bool can_mark(const Nest *nest, const Access *store) {
  return (!store->through_pointer || bytes_written_through(nest, store->node)) &&
         ALL(array, nest->arrays,
             array == store->array || array->scans ||
                 !ANY(access, array->accesses, access->node == store->node));
}

/* Whether the loop touches both ends of the extent that the guards find, so that it lies within the array. */
static bool has_true_extent(const Launch *launch, const Array *array) {
  const Nest *nest = launch->nest;
  if (kernel_meets_stops(nest) && (nest->outlives_stops || array->inspection)) return false;
  return array->inspection ? !launch->inspector->guesses : !array_may_be_unreadable(array);
}

static bool is_only_output(const Nest *nest, const Array *array) {
  if (nest->guards.watched.count > 0) return false;
  if (array->reduction) return nest->stops_unseen;
  return array->is_private ? !array->needs_copy_in : ALL(access, array->accesses, access->is_write);
}

static Undo undo_of(const Launch *launch, const Array *array) {
  const Nest *nest = launch->nest;
  if ((array->is_private && array->needs_marks) || CONTAINS(launch->sections, (Array *)array))
    return UNDO_BY_NOT_MERGING;
  if (array->is_private || has_true_extent(launch, array)) return UNDO_SPANS;
  if (nest->stops_unseen && is_only_output(nest, array)) return UNDO_IMPOSSIBLE;
  return ALL(access, array->accesses, !access->is_write || can_mark(nest, access)) ? UNDO_MARKED
                                                                                   : UNDO_IMPOSSIBLE;
}

void choose_undos(Launch *launch) {
  const Nest *nest = launch->nest;
  if (!may_be_undone(nest)) return;
  FOR_EACH(array, nest->guards.undone)
    PUSH(nest->unit->arena, launch->undos,
         (UndoneArray){array, undo_of(launch, array), is_only_output(nest, array)});
}

static Node *marking(Arena *arena, const Array *array, int row, Node *address, Node *bytes) {
  Node *marks = node_intrinsic(arena, INTRINSIC_STORE_MARKS, row);
  return cast_to(
      arena, address->type,
      CALL(arena, array->reduction ? INTRINSIC_MARK_UPDATE : INTRINSIC_MARK_STORE, address, marks, bytes));
}

static void mark_store(Lowering *lowering, const Access *store, int row) {
  Arena *arena = lowering->arena;
  Node *node = store->node;
  if (store->through_pointer) {
    Node *bytes = bytes_written_through(lowering->nest, node);
    *node = *marking(arena, store->array, row, node_detach(arena, node), bytes);
    return;
  }
  node = addressable_lvalue(node);
  Node *address = node_address(arena, node_detach(arena, node));
  *node =
      *node_deref(arena, marking(arena, store->array, row, address, index_constant(arena, node->type->size)));
}

void add_store_marks(Lowering *lowering) {
  Nodes done = {0};
  FOR_EACH(undone, lowering->launch->undos)
    FOR_EACH(access, COPY_OF(lowering, undone.array)->accesses) {
      if (undone.undo != UNDO_MARKED || !access->is_write || CONTAINS(done, access->node)) continue;
      PUSH(lowering->arena, done, access->node);
      mark_store(lowering, access, undone_index);
    }
}
