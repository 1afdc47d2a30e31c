/* A running index or a walking pointer that the body of the nest's own loop steps, as in `*p++ = x`. */
#include "analysis/interpret/loops.h"
#include "ir/walk.h"

static bool discards_kid(const Node *node, int index, bool is_discarded) {
  if (node->kind == NODE_VALUE_BLOCK || node->op == OP_COMMA)
    return is_discarded || index < node->kids.count - 1;
  if (node->kind == NODE_LOOP) return index != LOOP_TEST;
  return node->kind == NODE_BLOCK || node->kind == NODE_SEQUENCE ||
         ((node->kind == NODE_IF || node->kind == NODE_SWITCH) && index > 0);
}

static bool uses_value(Node *node, const Var *var, bool is_discarded) {
  if (!node) return false;
  Step step;
  if (is_discarded && node_is_step(node, &step) && step.var == var) return node_mentions(step.amount, var);
  FOR_EACH(kid, node->kids)
    if (uses_value(kid, var, discards_kid(node, kid_index, is_discarded))) return true;
  return node->kind == NODE_VAR && node->var == var;
}

bool is_running_variable(Node *loop, const Var *var) {
  bool is_used = var->type->kind == TYPE_POINTER;
  for (int part = LOOP_TEST; part <= LOOP_BODY; part++)
    is_used |= uses_value(KID(loop, part), var, part != LOOP_TEST);
  return is_used;
}

/* The launcher computes an amount that is not constant, and loads only what it safely can for it. */
static Node *step_amount(Interpreter *in, const Induction *induction) {
  int64_t constant;
  Node *amount;
  if (poly_is_constant(induction->delta, &constant)) {
    amount = node_integer(in->arena, &type_index, constant);
  } else {
    amount = node_literal(in->arena, &type_index, "step");
    Symbol *symbol = symbol_intern(in->algebra, (Symbol){SYMBOL_PRODUCT, .a = induction->delta});
    PUSH(in->arena, in->nest->invariant_uses, (InvariantUse){amount, symbol, NULL});
  }
  Type *type = induction->var->type;
  return type->kind == TYPE_POINTER ? amount : node_convert(in->arena, type, amount);
}

void step_in_header(Interpreter *in, const Induction *induction) {
  Arena *arena = in->arena;
  Loop *loop = in->nest->loops.items[0];
  Var *var = induction->var, *twin = var_new(arena, var->name, var->type);
  loop_add_init(arena, loop->node, node_declare(arena, twin, node_var(arena, var)));
  loop_add_step(arena, loop->node,
                node_assign(arena, OP_ADD, node_var(arena, twin), step_amount(in, induction)));
  KID(loop->node, LOOP_BODY) =
      NODE(arena, NODE_BLOCK, NULL, node_assign(arena, OP_NONE, node_var(arena, var), node_var(arena, twin)),
           KID(loop->node, LOOP_BODY));
  PUSH(arena, loop->stepped, twin);
}
