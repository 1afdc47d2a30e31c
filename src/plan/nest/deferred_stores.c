/* Sends a kernel's accesses to a copy of an array, and has it mark the bytes that it writes. The runtime
 * stores those once it knows that the kernel has not stopped. */
#include "ir/effects.h"
#include "plan/nest/lowering.h"

static Node *call_with(const Nest *nest, const Node *argument) {
  return FIND(node, nodes_under(nest->unit->arena, nest->loop),
              node->kind == NODE_CALL && CONTAINS(node->kids, (Node *)argument));
}

/* A second evaluation of it would miss the deferred stores, or repeat an effect. */
static bool may_change(const Nest *nest, Node *value) {
  return node_has_effects(nest->unit->arena, value) ||
         ANY(array, nest->arrays,
             is_changed_in_place(array) &&
                 ANY(access, array->accesses,
                     !access->through_pointer && node_contains(value, access->node)));
}

/* At most; NULL if that is not known before the call. */
static Node *bytes_written_through(const Nest *nest, const Node *argument) {
  Arena *arena = nest->unit->arena;
  Node *call = call_with(nest, argument);
  if (!call || ANY(kid, call->kids, type_is_integer(kid->type) && may_change(nest, kid))) return NULL;
  if (call_copies_bytes(call) || call_fills_bytes(call)) return node_copy(arena, LAST(call->kids));
  if (same(node_callee(call)->name, "qsort"))
    return index_operation(arena, OP_MUL, cast_to(arena, &type_index, node_copy(arena, KID(call, 2))),
                           cast_to(arena, &type_index, node_copy(arena, KID(call, 3))));
  const Type *named = node_without_casts((Node *)argument)->type;
  switch (argument_use(call, INDEX_OF(call->kids, (Node *)argument)).extent) {
  case EXTENT_ELEMENT: return index_constant(arena, type_pointee(argument->type)->size);
  case EXTENT_STATE: return index_constant(arena, generator_state_bytes(call));
  default: return named->kind == TYPE_ARRAY && named->length > 1 ? index_constant(arena, named->size) : NULL;
  }
}

/* A pointer that a call returns would lead into the copy. */
static bool hands_back_pointer(const Nest *nest, const Node *call) {
  return call->type->kind == TYPE_POINTER &&
         ANY(node, nodes_under(nest->unit->arena, nest->loop),
             CONTAINS(node->kids, (Node *)call) && node->type && node->type->kind != TYPE_VOID);
}

/* The members of one array of structs share a copy, so a whole struct may be used if all of them are written.
 */
static bool shares_copy(const Array *array, const Array *other) {
  return other == array || (other->root == array->root && other->level == 0 && array->level == 0 &&
                            other->is_bounded && array->is_bounded && is_changed_in_place(other) &&
                            !other->is_private && !other->reduction && !array->reduction);
}

/* A bit-field has no bytes of its own. */
static bool can_redirect(const Nest *nest, const Access *access) {
  const Node *call = access->through_pointer ? call_with(nest, access->node) : NULL;
  if (access->through_pointer && (!call || hands_back_pointer(nest, call) ||
                                  (access->is_write && !bytes_written_through(nest, access->node))))
    return false;
  return (access->through_pointer || addressable_lvalue(access->node) == access->node) &&
         ALL(other, nest->arrays,
             other->scans || shares_copy(access->array, other) ||
                 !ANY(twin, other->accesses, twin->node == access->node));
}

/* Only without `assume` is it known that an unseen function does not read the array. */
bool can_defer_stores(const Nest *nest, const Array *array) {
  bool is_trusted = nest->directive->assumes_independent;
  return ALL(access, array->accesses, can_redirect(nest, access)) && !nest->unknown_access &&
         !ANY(call, nest->opaque_calls, is_trusted && !call_is_reentrant(call));
}

static void redirect(const Nest *nest, const Access *access, int row) {
  Arena *arena = nest->unit->arena;
  Node *node = access->node;
  Node *bytes = access->through_pointer && access->is_write ? bytes_written_through(nest, node)
                                                            : index_constant(arena, node->type->size);
  Node *address =
      access->through_pointer ? node_detach(arena, node) : node_address(arena, node_detach(arena, node));
  Intrinsic way = !access->is_write          ? INTRINSIC_DEFERRED_LOAD
                  : access->array->reduction ? INTRINSIC_DEFERRED_UPDATE
                                             : INTRINSIC_DEFERRED_STORE;
  Node *own = cast_to(arena, address->type,
                      CALL(arena, way, address, node_intrinsic(arena, INTRINSIC_DEFERRAL, row), bytes));
  *node = *(access->through_pointer ? own : node_deref(arena, own));
}

/* Writes go first: a node that is both read and written must be marked. */
void defer_stores(Lowering *lowering) {
  Nodes done = {0};
  for (int writes = 1; writes >= 0; writes--)
    FOR_EACH(undone, lowering->launch->undos)
      FOR_EACH(access, COPY_OF(lowering, undone.array)->accesses) {
        if (undone.undo != UNDO_DEFERRED || access->is_write != writes || CONTAINS(done, access->node))
          continue;
        PUSH(lowering->arena, done, access->node);
        redirect(lowering->nest, access, undone_index);
      }
}
