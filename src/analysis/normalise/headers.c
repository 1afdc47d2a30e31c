/* Rewrites the idioms for counting, so that a loop's header steps its counter, and its test has no effect and
 * relies on no wrap-around. */
#include "analysis/passes.h"
#include "ir/liveness.h"

void loop_add_init(Arena *arena, Node *loop, Node *statement) {
  Node *init = KID(loop, LOOP_INIT);
  KID(loop, LOOP_INIT) =
      init ? NODE(arena, NODE_SEQUENCE, NULL, init, statement) : NODE(arena, NODE_SEQUENCE, NULL, statement);
  loop->form = LOOP_FOR;
}

void loop_add_step(Arena *arena, Node *loop, Node *step) {
  Node *earlier = KID(loop, LOOP_STEP);
  KID(loop, LOOP_STEP) = earlier ? node_binary(arena, OP_COMMA, step->type, earlier, step) : step;
}

static bool is_comparison(const Node *node) {
  return node->kind == NODE_BINARY && operator_compares(node->op);
}

/* What `v op 1` gives, as v's own type. */
static Node *neighbour(Arena *arena, Var *var, Operator op) {
  Type *type = var->type->size < 4 ? &type_int : var->type;
  Node *one = node_integer(arena, type->kind == TYPE_POINTER ? &type_int : type, 1);
  return node_convert(arena, var->type,
                      node_binary(arena, op, type, node_convert(arena, type, node_var(arena, var)), one));
}

/* The ++ or -- of a variable that a test is, or that it compares with something else. */
static Node *tested_increment(Node *test) {
  for (int side = 0; side <= is_comparison(test); side++) {
    Node *operand = node_without_casts(is_comparison(test) ? KID(test, side) : test);
    const Var *var = operand->kind == NODE_INCREMENT ? KID(operand, 0)->var : NULL;
    if (var && (var->type->kind == TYPE_INTEGER || var->type->kind == TYPE_POINTER) &&
        !(is_comparison(test) && node_mentions(KID(test, !side), var)))
      return operand;
  }
  return NULL;
}

/* The variable of `n-- > 0`, or of `n--` where a negative one would overflow; else NULL. */
static Var *counted_off(const Nest *nest, Node *test) {
  int64_t zero;
  bool is_bounded = test->op == OP_GT && node_constant(KID(test, 1), &zero) && zero == 0;
  const Node *count = is_bounded ? KID(test, 0) : test;
  Var *var =
      count->kind == NODE_INCREMENT && count->is_postfix && count->op == OP_SUB ? KID(count, 0)->var : NULL;
  return var && var->type->kind == TYPE_INTEGER && var->type->size >= 4 && var->type->size <= 8 &&
                 (is_bounded || !nest->unit->signed_overflow_wraps) &&
                 !(var->type->is_unsigned && var->type->size == 8)
             ? var
             : NULL;
}

/* Nothing needs the value that the inner loop leaves in it. */
static bool ends_with_loop(const Nest *nest, const Var *var, const Node *loop) {
  return !var_is_in_memory(var) && CONTAINS(declared_variables(nest->unit->arena, nest->loop), (Var *)var) &&
         !is_read_later(var, loop, nest->loop);
}

/* while (i < n) { ...; i++; } is for (own = i; own < n; own++) { ... }. */
static void move_step_into_header(const Nest *nest, Node *loop) {
  Arena *arena = nest->unit->arena;
  Node *body = KID(loop, LOOP_BODY), *test = KID(loop, LOOP_TEST);
  Step step;
  if (body->kind != NODE_BLOCK || body->kids.count < 2 || !node_is_step(LAST(body->kids), &step) ||
      step.amount || LAST(body->kids)->reduction || !is_comparison(test) || KID(test, 0)->var != step.var ||
      continues_loop(body) || !ends_with_loop(nest, step.var, loop))
    return;
  Var *own = var_new(arena, step.var->name, step.var->type);
  node_rename(loop, step.var, own);
  loop_add_step(arena, loop, body->kids.items[--body->kids.count]);
  loop_add_init(arena, loop, node_declare(arena, own, node_var(arena, step.var)));
}

/* `while (n--)` whose `n` nothing else uses is for (pass = 0; pass < n; pass++). */
static void count_passes(const Nest *nest, Node *loop) {
  Arena *arena = nest->unit->arena;
  Location at = KID(loop, LOOP_TEST)->at;
  Var *count = counted_off(nest, KID(loop, LOOP_TEST));
  if (!count || node_mentions(KID(loop, LOOP_BODY), count) || !ends_with_loop(nest, count, loop)) return;
  Node *counted =
      node_counted_loop(arena, var_new(arena, "pass", &type_index),
                        node_convert(arena, &type_index, node_var(arena, count)), KID(loop, LOOP_BODY));
  loop->kids = counted->kids;
  loop->form = LOOP_FOR;
  KID(loop, LOOP_TEST)->at = at;
}

/* for (i = n; i-- > 0;) is for (i = n, i--; i + 1 > 0; i--). */
static void move_increment_out_of_test(Arena *arena, Node *loop) {
  Node *increment = tested_increment(KID(loop, LOOP_TEST));
  if (!increment) return;
  Var *var = KID(increment, 0)->var;
  loop_add_init(arena, loop, node_copy(arena, increment));
  loop_add_step(arena, loop, node_copy(arena, increment));
  Location at = increment->at;
  *increment = increment->is_postfix ? *neighbour(arena, var, increment->op == OP_ADD ? OP_SUB : OP_ADD)
                                     : *node_var(arena, var);
  increment->at = at;
}

static bool falls_by_one(Arena *arena, Node *loop, const Var *var) {
  Nodes parts = node_operands(arena, KID(loop, LOOP_STEP), OP_COMMA);
  int changes = 0, decrements = 0;
  FOR_EACH(part, parts) {
    Step step;
    int64_t amount = 1;
    changes += node_assigns(part, var);
    decrements += node_is_step(part, &step) && step.var == var && step.op == OP_SUB &&
                  (!step.amount || node_constant(step.amount, &amount)) && amount == 1;
  }
  return changes == 1 && decrements == 1 && !var->address_taken && !node_assigns(KID(loop, LOOP_BODY), var);
}

/* Only for the nest's own header do guards check that what it reads from memory stays as it is. */
static bool is_steady_bound(Arena *arena, Node *loop, Node *bound, bool is_own) {
  FOR_EACH_OF(node, nodes_under(arena, bound)) {
    bool in_memory = node->kind == NODE_INDEX || node->kind == NODE_MEMBER || node->kind == NODE_CALL ||
                     (node->var && node->var->address_taken);
    if ((in_memory && !is_own) || (node->var && (node_assigns(KID(loop, LOOP_BODY), node->var) ||
                                                 node_assigns(KID(loop, LOOP_STEP), node->var))))
      return false;
  }
  return !node_has_effects(arena, bound);
}

/* The bits of a constant such as -1, ~0u or SIZE_MAX. */
static bool constant_bits(const Node *node, uint64_t *bits) {
  bool is_unary = node->kind == NODE_UNARY && (node->op == OP_NEGATE || node->op == OP_COMPLEMENT);
  if (node->type->kind != TYPE_INTEGER || node->type->size < 4 || node->type->size > 8) return false;
  if (node->kind == NODE_INTEGER)
    *bits = (uint64_t)node->value;
  else if (!(is_unary || node->kind == NODE_CAST) || !constant_bits(KID(node, 0), bits))
    return false;
  if (is_unary) *bits = ~*bits + (node->op == OP_NEGATE);
  if (node->type->size == 4) *bits = node->type->is_unsigned ? (uint32_t)*bits : (uint64_t)(int32_t)*bits;
  return true;
}

static bool is_greatest(const Node *node) {
  uint64_t bits;
  return constant_bits(node, &bits) && bits == (node->type->size == 4 ? UINT32_MAX : UINT64_MAX);
}

/* An unsigned for (i = n - 1; i < n; i--) runs i + 1 times, or not at all. */
static void count_down_to_wrap(Arena *arena, Node *loop, int side, bool is_own) {
  Node *test = KID(loop, LOOP_TEST), *bound = KID(test, !side);
  Var *var = node_without_implicit_casts(KID(test, side))->var;
  Operator op = side ? operator_mirrored(test->op) : test->op;
  if (!var || var->type->kind != TYPE_INTEGER || !var->type->is_unsigned ||
      !type_equal(var->type, KID(test, side)->type) ||
      !(op == OP_LT || (op == OP_NE && is_greatest(bound))) || !falls_by_one(arena, loop, var) ||
      !is_steady_bound(arena, loop, bound, is_own))
    return;
  Var *left = var_new(arena, "left", var->type);
  Node *count = neighbour(arena, var, OP_ADD), *zero = node_integer(arena, var->type, 0);
  if (op == OP_LT)
    count = NODE(arena, NODE_CONDITIONAL, var->type, node_binary(arena, OP_LE, &type_int, count, bound),
                 node_copy(arena, count), node_copy(arena, zero));
  loop_add_init(arena, loop, node_declare(arena, left, count));
  loop_add_step(arena, loop,
                node_assign(arena, OP_SUB, node_var(arena, left), node_integer(arena, var->type, 1)));
  KID(loop, LOOP_TEST) = node_binary(arena, OP_GT, &type_int, node_var(arena, left), zero);
  KID(loop, LOOP_TEST)->at = test->at;
}

void normalise_headers(Nest *nest) {
  FOR_EACH_OF(loop, nodes_under(nest->unit->arena, nest->loop)) {
    if (loop->kind != NODE_LOOP || loop->form == LOOP_DO || !KID(loop, LOOP_TEST)) continue;
    if (loop->form == LOOP_WHILE && loop != nest->loop) count_passes(nest, loop);
    if (loop->form == LOOP_WHILE && loop != nest->loop) move_step_into_header(nest, loop);
    move_increment_out_of_test(nest->unit->arena, loop);
    for (int side = 0; side < 2 && is_comparison(KID(loop, LOOP_TEST)); side++)
      count_down_to_wrap(nest->unit->arena, loop, side, loop == nest->loop);
  }
}
