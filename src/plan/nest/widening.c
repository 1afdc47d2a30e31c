/* Subscripts in `unsigned int` may wrap round as far as a compiler knows, so it cannot vectorise them. Where
 * the guards show that they do not, the kernel computes them in 64 bits. */
#include "plan/nest/lowering.h"

static bool is_narrow(const Type *type) { return type->kind == TYPE_INTEGER && type->size == sizeof(int); }

static bool is_sum_or_product(const Node *node) {
  return node->kind == NODE_BINARY && (node->op == OP_ADD || node->op == OP_SUB || node->op == OP_MUL);
}

/* Analysis took each of its operands for the number that it is. Another variable may have wrapped already. */
static bool is_exact(const Nest *nest, const Node *node) {
  if (!is_narrow(node->type)) return false;
  if (node->kind == NODE_INTEGER) return node->value >= 0 && node->value <= INT32_MAX;
  if (node->kind != NODE_VAR)
    return (node->kind == NODE_CAST || (is_sum_or_product(node) && node->type->is_unsigned)) &&
           ALL(kid, node->kids, is_exact(nest, kid));
  return (find_capture(nest->captures, node->var) && !node_assigns(nest->loop, node->var)) ||
         ANY(loop, nest->loops, CONTAINS(loop->stepped, node->var) && counts_up_unsigned(loop));
}

static Node *widened(Arena *arena, Node *node) {
  if (node->kind == NODE_CAST) return widened(arena, KID(node, 0));
  return node->kids.count == 0
             ? cast_to(arena, &type_index, node)
             : index_operation(arena, node->op, widened(arena, KID(node, 0)), widened(arena, KID(node, 1)));
}

static void widen_under(const Nest *nest, Node *node) {
  if (is_narrow(node->type) && node->type->is_unsigned && is_sum_or_product(node) && is_exact(nest, node))
    replace_node(node, widened(nest->unit->arena, node));
  else if (node->type->size == type_index.size && type_is_integer(node->type) &&
           (is_sum_or_product(node) || node->kind == NODE_CAST))
    FOR_EACH(kid, node->kids) widen_under(nest, kid);
}

static bool wraps(const Symbol *symbol, const void *unused) {
  (void)unused;
  return symbol->kind == SYMBOL_WRAP || symbol->kind == SYMBOL_UNKNOWN;
}

void widen_subscripts(Nest *nest) {
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses)
      if (array->kind == ARRAY_MEMORY && array->is_bounded && access->node->kind == NODE_INDEX &&
          !access->through_pointer && !ANY(offset, access->offsets, poly_reaches(offset.index, wraps, NULL)))
        widen_under(nest, KID(access->node, 1));
}

bool has_narrow_subscript(Arena *arena, const Access *access) {
  return ANY(node, nodes_under(arena, access->node),
             node->type && is_narrow(node->type) && node->type->is_unsigned &&
                 (node->kids.count > 0 || (node->var && !CONTAINS(access->loop->stepped, node->var) &&
                                           node_assigns(access->loop->node, node->var))));
}
