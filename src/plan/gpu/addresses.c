/* Spells the addresses of a kernel's elements so that nvcc sees which are the same: each is one base for the
 * thread, plus constant multiples of the array's strides. A thread's points then load each element that they
 * share once, and keep it in a register. The user's own subscripts would hide that behind conversions. */
#include "plan/gpu/gpu.h"

Poly *address_of(Algebra *algebra, const Node *node) {
  const Access *access = node->access;
  const Array *array = access ? access->array : NULL;
  if (!array || (node->kind != NODE_INDEX && node->kind != NODE_MEMBER) || !type_is_scalar(node->type) ||
      access->through_pointer || access->shares_node || access->is_reduction || array->level > 0 ||
      array->is_loose || array->has_mixed_sizes || array->is_private || array->inspection || !array->root ||
      (node->field && node->field->bit_width >= 0) || node_has_effects(algebra->arena, (Node *)node))
    return NULL;
  Poly *address = poly_constant(algebra, array->offset);
  FOR_EACH(index, access->index)
    address =
        poly_add(algebra, address, poly_mul(algebra, index, array->dimensions.items[index_index]->stride));
  return address && !address->from_data ? address : NULL;
}

static Node *bytes_after(Arena *arena, Node *pointer, Node *bytes) {
  return node_binary(arena, OP_ADD, pointer->type, pointer, bytes);
}

/* What is left of the address without the loops' counters; NULL unless it is linear in them. */
static Poly *invariant_part(const Nest *nest, Poly *address) {
  Algebra *algebra = nest->algebra;
  FOR_EACH(loop, nest->loops) {
    Poly *stride = address ? poly_coefficient(algebra, address, loop->counter) : NULL;
    if (!stride || stride->depth > 0) return NULL;
    address = poly_sub(algebra, address, poly_mul(algebra, stride, poly_symbol(algebra, loop->counter)));
  }
  return address && address->depth == 0 ? address : NULL;
}

Node *address_node(const Lowering *lowering, const Array *array, Poly *address, IterationOf *iteration,
                   const void *state) {
  Arena *arena = lowering->arena;
  Algebra *algebra = lowering->nest->algebra;
  Poly *start = invariant_part(lowering->nest, address), *zero = poly_constant(algebra, 0);
  if (!start ||
      ANY(loop, lowering->nest->loops,
          poly_coefficient(algebra, address, loop->counter) != zero && !iteration(lowering, loop, state)))
    return NULL;
  Node *offset = invariant_node(lowering->launch, start);
  FOR_EACH(loop, lowering->nest->loops) {
    Poly *stride = poly_coefficient(algebra, address, loop->counter);
    if (stride != zero)
      offset = index_operation(arena, OP_ADD, offset,
                               index_operation(arena, OP_MUL, iteration(lowering, loop, state),
                                               invariant_node(lowering->launch, stride)));
  }
  return bytes_after(arena, as_pointer_to(arena, &type_char, invariant_value(lowering->launch, array->root)),
                     offset);
}

static Node *point_step(Arena *arena) { return node_intrinsic(arena, INTRINSIC_BOX_STEP, 0); }

static Node *threads_first(const Lowering *lowering, const Loop *loop, const void *streamed) {
  int side = INDEX_OF(lowering->band, loop);
  if (loop == streamed) return node_intrinsic(lowering->arena, INTRINSIC_BOX_ORIGIN, 0);
  return side < 0 ? NULL : box_first(lowering->arena, side);
}

/* The multiple of one dimension's stride by which the element lies from the thread's base. */
static Node *distance_along(const Lowering *lowering, Poly *index, Poly *stride, const Loop *streamed) {
  Arena *arena = lowering->arena;
  Node *distance = index_constant(arena, poly_constant_term(index));
  Poly *slope = streamed ? poly_coefficient(lowering->nest->algebra, index, streamed->counter) : NULL;
  if (slope && slope != poly_constant(lowering->nest->algebra, 0))
    distance = index_operation(
        arena, OP_ADD, distance,
        index_operation(arena, OP_MUL, invariant_node(lowering->launch, slope), point_step(arena)));
  return index_operation(arena, OP_MUL, distance, invariant_node(lowering->launch, stride));
}

static bool share_address(const Lowering *lowering, Node *node, const Loop *streamed) {
  Arena *arena = lowering->arena;
  Algebra *algebra = lowering->nest->algebra;
  const Access *access = node->access;
  Poly *base = address_of(algebra, node);
  if (!base || !ALL(index, access->index, invariant_part(lowering->nest, index))) return false;
  FOR_EACH(index, access->index)
    base = poly_sub(
        algebra, base,
        poly_scale(algebra, access->array->dimensions.items[index_index]->stride, poly_constant_term(index)));
  Node *address = address_node(lowering, access->array, base, threads_first, streamed);
  if (!address) return false;
  if (streamed)
    address =
        CALL(arena, INTRINSIC_DEVICE_ROW,
             bytes_after(arena, address, node_intrinsic(arena, INTRINSIC_VIEW_SHIFT, access->array->view)));
  FOR_EACH(index, access->index) {
    Poly *stride = access->array->dimensions.items[index_index]->stride;
    address = bytes_after(arena, address, distance_along(lowering, index, stride, streamed));
    if (streamed && !poly_is_constant(stride, &(int64_t){0}))
      address = CALL(arena, INTRINSIC_DEVICE_ROW, address);
  }
  replace_node(node, node_deref(arena, as_pointer_to(arena, node->type, address)));
  node->access = access;
  return true;
}

bool has_device_address(const Node *element) {
  const Node *node = element->kind == NODE_INDEX ? KID(element, 0) : element;
  while (node->kind == NODE_CAST || node->kind == NODE_BINARY) node = KID(node, 0);
  return node_is_intrinsic_call(node, INTRINSIC_DEVICE_ROW);
}

Nodes share_addresses(Lowering *lowering, const Loop *streamed) {
  Nodes changed = {0};
  FOR_EACH_OF(node, nodes_under(lowering->arena, lowering->nest->loop))
    if (share_address(lowering, node, streamed)) PUSH(lowering->arena, changed, node);
  return changed;
}
