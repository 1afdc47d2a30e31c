/* Makes the statements accumulate into variables of which each chunk of the iterations has its own. */
#include "analysis/effects/effects.h"
#include "analysis/reduce/reduce.h"

#include <ctype.h>

static Var *partial_var(Arena *arena, const char *name, const char *suffix, Type *type) {
  char *identifier = format(arena, "%s_%s", name + (name[0] == '*'), suffix);
  for (char *c = identifier; *c; c++)
    if (!isalnum((unsigned char)*c)) *c = '_';
  Var *var = var_new(arena, identifier, type);
  var->is_partial = true;
  return var;
}

/* Partial sums of signed integers may overflow where the serial sum does not, so they wrap. A minimum keeps
 * its winner unrounded, which then wins or loses against an earlier zero as it would in the serial loop. */
static Type *partial_type(const Reduction *reduction) {
  Type *type = reduction->value.target->type;
  if (reduction->compared) return reduction->compared;
  if (reduction->kind == REDUCE_LOGICAL && !reduction->is_array) return &type_int;
  if (reduction->kind == REDUCE_SATURATING) return type_unsigned(type->size);
  if (reduction->kind != REDUCE_ARITHMETIC || type->kind != TYPE_INTEGER) return type;
  return type_unsigned(type->size < 4 && !reduction->is_array ? 4 : type->size);
}

static Node *set(Arena *arena, Var *var, Operator op, Node *value) {
  return node_assign(arena, op, node_var(arena, var), value);
}

static Node *raise_flag(Arena *arena, Var *flag) {
  return set(arena, flag, OP_NONE, node_integer(arena, &type_int, 1));
}

static Node *compare(Arena *arena, Operator op, Var *left, Var *right) {
  return node_binary(arena, op, &type_int, node_var(arena, left), node_var(arena, right));
}

/* As the user's variable would hold it. */
static Node *running_value(Arena *arena, const Reduction *reduction) {
  Var *own = reduction->value.var;
  if (!reduction->compared) return node_var(arena, own);
  return node_convert(arena, own->type,
                      NODE(arena, NODE_CAST, reduction->value.target->type, node_var(arena, own)));
}

static Node *choose(Arena *arena, Node *test, Var *then, Var *otherwise) {
  return NODE(arena, NODE_CONDITIONAL, then->type, test, node_var(arena, then), node_var(arena, otherwise));
}

static Node *updated_value(Arena *arena, const Reduction *reduction, Var *next) {
  Var *own = reduction->value.var;
  if (reduction->kind == REDUCE_UNLESS_HOLDS)
    return choose(
        arena,
        node_binary(arena, reduction->op, &type_int, running_value(arena, reduction), node_var(arena, next)),
        own, next);
  if (reduction->kind == REDUCE_FUNCTION) {
    Node *callee = NEW(arena, Node, .kind = NODE_FUNCTION, .type = reduction->function->type,
                       .function = reduction->function);
    Node *call =
        NODE(arena, NODE_CALL, own->type, callee, node_var(arena, reduction->is_reversed ? next : own),
             node_var(arena, reduction->is_reversed ? own : next));
    call->reduction = (Reduction *)reduction;
    return NODE(arena, NODE_CONDITIONAL, own->type, node_var(arena, reduction->is_set), call,
                node_var(arena, next));
  }
  Node *wins =
      node_binary(arena, reduction->op, &type_int, node_var(arena, next), running_value(arena, reduction));
  if (reduction->kind == REDUCE_IGNORING_NAN)
    wins = node_binary(arena, OP_BIT_OR, &type_int, wins, compare(arena, OP_NE, own, own));
  return choose(arena, wins, next, own);
}

/* The first statement holds the operand, so that a vector loop can compute it apart from the rest. */
static void add_selection(Arena *arena, const Reduction *reduction, Node *operand, Node *block) {
  Var *own = reduction->value.var, *next = var_new(arena, "next", own->type);
  PUSH(arena, block->kids, node_declare(arena, next, node_convert(arena, own->type, operand)));
  PUSH(arena, block->kids, set(arena, own, OP_NONE, updated_value(arena, reduction, next)));
  if (reduction->is_reset)
    PUSH(arena, block->kids, set(arena, reduction->is_reset, OP_BIT_OR, compare(arena, OP_NE, next, next)));
}

static Node *converted_operand(Arena *arena, const Reduction *reduction, Node *value) {
  Type *type = reduction->value.var->type;
  if (reduction->kind == REDUCE_LOGICAL) return node_not(arena, node_not(arena, value));
  if (reduction->kind != REDUCE_ARITHMETIC) return node_convert(arena, type, value);
  return type->kind == TYPE_INTEGER ? node_convert(arena, type->size < 4 ? type_unsigned(4) : type, value)
                                    : value;
}

/* A costly operand is skipped once the chunk has its result. Any other is always evaluated, so that the loop
 * vectorises: `part | 1` costs nothing, but analysis cannot tell that it is true, so no guard relies on it.
 */
static void make_skippable(Nest *nest, const Reduction *reduction, Node *operand) {
  Arena *arena = nest->unit->arena;
  Node *part = node_var(arena, reduction->value.var);
  speculate(nest, operand);
  bool is_costly = !reduction->is_array && (node_contains_kind(operand, NODE_LOOP) ||
                                            (summarise_calls(arena, operand, false) & CALLS_ROUND));
  Node *perhaps = !is_costly
                      ? node_binary(arena, OP_BIT_OR, &type_int, part, node_integer(arena, &type_int, 1))
                  : reduction->op == OP_OR ? node_not(arena, part)
                                           : part;
  *operand = *node_join(arena, OP_AND, perhaps, node_detach(arena, operand));
}

static Node *accumulating_step(Arena *arena, Reduction *reduction, const Accumulation *accumulation,
                               Operand operand) {
  Node *block = NODE(arena, NODE_VALUE_BLOCK, &type_void),
       *value = converted_operand(arena, reduction, operand.value);
  block->at = accumulation->statement->at;
  Operator op =
      reduction->kind == REDUCE_LOGICAL ? (reduction->op == OP_AND ? OP_BIT_AND : OP_BIT_OR) : operand.op;
  if (reduction->is_serial) {
    op = reduction->term_op;
    value = serial_term(arena, reduction, operand);
  }
  if (reduction->is_array) {
    PUSH(arena, block->kids, node_assign(arena, op, node_copy(arena, accumulation->target), value));
    LAST(block->kids)->reduction = reduction;
  } else if (op != OP_NONE) {
    PUSH(arena, block->kids, set(arena, reduction->value.var, op, value));
  } else {
    add_selection(arena, reduction, value, block);
  }
  if (reduction->is_set && !reduction->is_serial)
    PUSH(arena, block->kids, raise_flag(arena, reduction->is_set));
  if (!reduction->is_array) block->reduction = reduction;
  return block;
}

static Node *accumulating_block(Nest *nest, Reduction *reduction, const Accumulation *accumulation) {
  Arena *arena = nest->unit->arena;
  Node *block = NODE(arena, NODE_VALUE_BLOCK, &type_void);
  block->at = accumulation->statement->at;
  block->has_open_order = true;
  FOR_EACH(operand, accumulation->operands) {
    if (operand.skippable) make_skippable(nest, reduction, operand.skippable);
    Node *step = accumulating_step(arena, reduction, accumulation, operand);
    PUSH(arena, block->kids, operand.when ? NODE(arena, NODE_IF, NULL, operand.when, step, NULL) : step);
  }
  return block->kids.count == 1 && KID(block, 0)->kind == NODE_VALUE_BLOCK ? KID(block, 0) : block;
}

static void store_unrounded(Arena *arena, const Reduction *reduction, const Accumulation *accumulation) {
  Nodes all = nodes_under(arena, KID(accumulation->statement, 1));
  Var *own = reduction->value.var;
  FOR_EACH(node, all)
    if (node->kind == NODE_ASSIGN && node_equal(KID(node, 0), reduction->value.target))
      *node = *set(arena, own, OP_NONE,
                   node_convert(arena, own->type, node_copy(arena, accumulation->operands.items[0].value)));
}

static void rewrite_if(Arena *arena, Reduction *reduction, const Accumulation *accumulation) {
  Node *statement = accumulation->statement;
  if (reduction->compared) store_unrounded(arena, reduction, accumulation);
  replace_lvalue(arena, statement, reduction->value.target, running_value(arena, reduction));
  FOR_EACH(follower, reduction->followers)
    replace_lvalue(arena, statement, follower.target, node_var(arena, follower.var));
  if (reduction->is_set)
    KID(statement, 1) =
        NODE(arena, NODE_BLOCK, NULL, KID(statement, 1), raise_flag(arena, reduction->is_set));
  statement->reduction = reduction;
}

/* Every chunk runs the header, and the first one's values are stored before the results are folded in. */
static void rewrite_preset(Arena *arena, Reduction *reduction, Partial own, Nodes presets) {
  Partial preset = {own.target, partial_var(arena, node_root(own.target)->name, "start", own.target->type)};
  bool is_preset = false;
  FOR_EACH(target, presets) {
    is_preset |= node_equal(target, own.target);
    if (node_equal(target, own.target)) *target = *node_var(arena, preset.var);
  }
  if (is_preset) PUSH(arena, reduction->presets, preset);
}

void rewrite_to_partials(Nest *nest, Reduction *reduction, Accumulations accumulations, Nodes presets) {
  Arena *arena = nest->unit->arena;
  reduction->value.var = partial_var(arena, reduction->name, "part", partial_type(reduction));
  for (int i = 0; i < reduction->followers.count; i++) {
    Partial *follower = &reduction->followers.items[i];
    follower->var = partial_var(arena, node_root(follower->target)->name, "part", follower->target->type);
  }
  bool has_identity = reduction->kind == REDUCE_ARITHMETIC || reduction->kind == REDUCE_IGNORING_NAN ||
                      (reduction->kind == REDUCE_IF_BEATS && reduction->followers.count == 0);
  if ((!has_identity || reduction->is_serial) && !reduction->is_array)
    reduction->is_set = partial_var(arena, reduction->name, "set", &type_int);
  if (reduction->kind == REDUCE_UNLESS_HOLDS && !reduction->is_array)
    reduction->is_reset = partial_var(arena, reduction->name, "reset", &type_int);
  if (!reduction->is_array) rewrite_preset(arena, reduction, reduction->value, presets);
  FOR_EACH(follower, reduction->followers) rewrite_preset(arena, reduction, follower, presets);
  FOR_EACH(accumulation, accumulations) {
    FOR_EACH(expression, accumulation->if_winning) speculate(nest, expression);
    if (accumulation->has_more)
      rewrite_if(arena, reduction, accumulation);
    else
      *accumulation->statement = *accumulating_block(nest, reduction, accumulation);
  }
}
