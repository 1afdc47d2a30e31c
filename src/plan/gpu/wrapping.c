/* Device code has no -fwrapv. Unsigned arithmetic gives the same bits, and a compiler assumes nothing of it.
 */
#include "plan/gpu/gpu.h"

/* Narrower types are promoted first, and the counts of generated code do not overflow. */
static bool may_overflow(const Type *type) {
  return type->kind == TYPE_INTEGER && !type->is_unsigned && type->size >= 4 &&
         !type_equal(type, &type_index);
}

static bool is_ring_operator(Operator op) { return op == OP_ADD || op == OP_SUB || op == OP_MUL; }

static void wrap_operator(Arena *arena, Node *node) {
  Type *type = node->type;
  Node *inner = node_detach(arena, node);
  inner->type = type_unsigned(type->size);
  FOR_EACH(operand, inner->kids) KID(inner, operand_index) = cast_to(arena, inner->type, operand);
  *node = *cast_to(arena, type, inner);
}

/* An unsigned operand makes the whole operation unsigned. */
static void wrap_update(Arena *arena, Node *node) {
  Node *value = KID(node, 1);
  int64_t size = node->type->size > value->type->size ? node->type->size : value->type->size;
  KID(node, 1) = cast_to(arena, type_unsigned(size < 4 ? 4 : size), value);
}

static void wrap_increment(Arena *arena, Node *node) {
  Type *type = node->type, *bits = type_unsigned(type->size);
  Node *update = node_assign(arena, node->op, KID(node, 0), node_integer(arena, bits, 1));
  if (node->is_postfix)
    update = cast_to(
        arena, type,
        node_binary(arena, node->op == OP_ADD ? OP_SUB : OP_ADD, bits, update, node_integer(arena, bits, 1)));
  *node = *update;
}

void make_overflow_wrap(Arena *arena, Node *code) {
  Nodes all = nodes_under(arena, code);
  FOR_EACH(node, all) {
    bool is_arithmetic =
        (node->kind == NODE_UNARY && node->op == OP_NEGATE) ||
        (node->kind == NODE_BINARY && is_ring_operator(node->op) && type_is_integer(KID(node, 0)->type));
    if (is_arithmetic && may_overflow(node->type))
      wrap_operator(arena, node);
    else if (node->kind == NODE_INCREMENT && may_overflow(node->type))
      wrap_increment(arena, node);
    else if (node->kind == NODE_ASSIGN && is_ring_operator(node->op) && type_is_integer(node->type) &&
             type_is_integer(KID(node, 1)->type) && !type_equal(node->type, &type_index))
      wrap_update(arena, node);
  }
}
