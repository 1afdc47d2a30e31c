/* Where the user's flags allow fused multiply-adds, a compiler would make them in a vector loop and perhaps
 * not in its remainder, so that the bits would depend on tiles and threads. Kernels are therefore compiled
 * with contraction off, and fuse by a rule that sees only the source's expression, as clang's default does.
 */
#include "plan/nest/lowering.h"

#include <ctype.h>

static bool is_constant(const Node *node) {
  if (node->kind == NODE_LITERAL) return isdigit((unsigned char)node->text[0]) || node->text[0] == '.';
  bool computes = node->kind == NODE_UNARY || node->kind == NODE_BINARY || node->kind == NODE_CAST;
  FOR_EACH(kid, node->kids) computes = computes && is_constant(kid);
  return computes || node->kind == NODE_INTEGER;
}

/* A compiler folds and rounds a product of constants before it contracts. */
static bool is_fusable_product(const Node *node, const Type *type) {
  return node->kind == NODE_BINARY && node->op == OP_MUL && type_equal(node->type, type) &&
         !is_constant(node);
}

static Node *negated_if(Arena *arena, bool is_negated, Node *value) {
  if (!is_negated) return value;
  Node *negation = NODE(arena, NODE_UNARY, value->type, value);
  negation->op = OP_NEGATE;
  return negation;
}

static Node *multiply_add(Arena *arena, const Node *product, bool subtracts_product, Node *addend) {
  Intrinsic name = product->type->size == sizeof(float) ? INTRINSIC_FMAF : INTRINSIC_FMA;
  return CALL(arena, name, negated_if(arena, subtracts_product, KID(product, 0)), KID(product, 1), addend);
}

/* The target is evaluated once. */
static Node *fused_update(Arena *arena, const Node *update) {
  Node *target = KID(update, 0), *block = NULL;
  if (node_has_effects(arena, target)) {
    Var *place = var_new(arena, "place", type_pointer_to(arena, target->type));
    block =
        NODE(arena, NODE_VALUE_BLOCK, target->type, node_declare(arena, place, node_address(arena, target)));
    target = node_deref(arena, node_var(arena, place));
  }
  Node *store =
      node_assign(arena, OP_NONE, target, multiply_add(arena, KID(update, 1), update->op == OP_SUB, target));
  if (block) PUSH(arena, block->kids, store);
  return block ? block : store;
}

static Node *fused(Arena *arena, const Node *node) {
  bool subtracts = node->op == OP_SUB;
  if ((node->op != OP_ADD && !subtracts) || !node->type || node->type->kind != TYPE_FLOATING ||
      (node->type->size != sizeof(float) && node->type->size != sizeof(double)))
    return NULL;
  if (node->kind == NODE_ASSIGN)
    return is_fusable_product(KID(node, 1), node->type) ? fused_update(arena, node) : NULL;
  if (node->kind != NODE_BINARY) return NULL;
  if (is_fusable_product(KID(node, 0), node->type))
    return multiply_add(arena, KID(node, 0), false, negated_if(arena, subtracts, KID(node, 1)));
  if (is_fusable_product(KID(node, 1), node->type))
    return multiply_add(arena, KID(node, 1), subtracts, KID(node, 0));
  return NULL;
}

void fuse_products(Arena *arena, Node *code) {
  FOR_EACH_OF(node, nodes_under(arena, code)) {
    Node *replacement = fused(arena, node);
    if (replacement) replace_node(node, replacement);
  }
}

static bool is_product(const Node *node) {
  return (node->op == OP_MUL || node->op == OP_DIV) && node->type && type_is_floating(node->type);
}

/* The compiler forms those of complex values itself, and may inline more. */
static bool has_hidden_product(Arena *arena, Node *node) {
  return (node->type && node->type->kind == TYPE_COMPLEX) ||
         (node->kind == NODE_FUNCTION && node->function->body) ||
         (is_product(node) && node->kind == NODE_ASSIGN && node_has_effects(arena, KID(node, 0)));
}

bool shield_products(Arena *arena, Node *code) {
  Nodes all = nodes_under(arena, code);
  if (ANY(node, all, has_hidden_product(arena, node))) return false;
  FOR_EACH(node, all) {
    if (!is_product(node) || is_constant(node)) continue;
    Node *product = node_detach(arena, node), *target = node->kind == NODE_ASSIGN ? KID(node, 0) : NULL;
    if (target) {
      Type *type = KID(node, 1)->type;
      product = node_binary(arena, node->op, type, node_convert(arena, type, node_copy(arena, target)),
                            KID(node, 1));
    }
    Node *rounded = CALL(arena, INTRINSIC_ROUNDED, product);
    replace_node(node, target
                           ? node_assign(arena, OP_NONE, target, node_convert(arena, target->type, rounded))
                           : rounded);
  }
  return true;
}
