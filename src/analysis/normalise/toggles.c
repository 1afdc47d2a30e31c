/* A variable that each iteration flips, as `start = 3 - start` does in a red-black sweep, has one value in
 * even iterations and the other in odd ones. Each iteration now sets it so, and carries nothing. */
#include "analysis/passes.h"

static bool is_variable(Node *node, const Var *var) { return node_without_implicit_casts(node)->var == var; }

/* c - v, -v, v ^ c and v * -1 undo themselves. */
static bool is_flip(Node *statement, const Var *var) {
  int64_t constant;
  if (statement->kind != NODE_ASSIGN) return false;
  Node *value = node_without_implicit_casts(KID(statement, 1));
  if (statement->op != OP_NONE)
    return node_constant(value, &constant) &&
           (statement->op == OP_BIT_XOR || (statement->op == OP_MUL && constant == -1));
  if (value->kind == NODE_UNARY) return value->op == OP_NEGATE && is_variable(KID(value, 0), var);
  return value->kind == NODE_BINARY && (value->op == OP_SUB || value->op == OP_BIT_XOR) &&
         is_variable(KID(value, value->op == OP_SUB), var) &&
         node_constant(KID(value, value->op != OP_SUB), &constant);
}

static int count_assignments(Arena *arena, Node *code, const Var *var) {
  int count = 0;
  FOR_EACH_OF(node, nodes_under(arena, code)) count += assigned_variable(node) == var;
  return count;
}

bool continues_loop(const Node *code) {
  return code && code->kind != NODE_LOOP &&
         (code->kind == NODE_CONTINUE || ANY(kid, code->kids, continues_loop(kid)));
}

Var *plain_counter(Arena *arena, Node *loop) {
  Node *init = KID(loop, LOOP_INIT) ? node_sole_statement(KID(loop, LOOP_INIT)) : NULL;
  Step step;
  if (!init || !ANY(part, node_operands(arena, KID(loop, LOOP_STEP), OP_COMMA),
                    node_is_step(part, &step) && !step.amount && value_given(init, step.var)))
    return NULL;
  const Type *type = step.var->type;
  bool is_plain = type->kind == TYPE_INTEGER && type->size >= type_int.size && !step.var->address_taken &&
                  count_assignments(arena, loop, step.var) == 1 + count_assignments(arena, init, step.var) &&
                  !node_has_effects(arena, value_given(init, step.var));
  return is_plain ? step.var : NULL;
}

/* It is 1 in every other iteration, from the second on. */
static Node *parity_of(Arena *arena, Node *loop, Var *counter, Node *before) {
  Var *own = var_new(arena, counter ? "origin" : "round", counter ? counter->type : &type_index);
  Node *rounds = node_var(arena, own), *one = node_integer(arena, own->type, 1);
  Node *start = counter ? node_copy(arena, value_given(node_sole_statement(KID(loop, LOOP_INIT)), counter))
                        : node_integer(arena, own->type, 0);
  PUSH(arena, before->kids, node_declare(arena, own, start));
  if (counter)
    rounds = node_binary(arena, OP_SUB, own->type, node_var(arena, counter), rounds);
  else
    loop_add_step(arena, loop, node_assign(arena, OP_ADD, node_var(arena, own), node_copy(arena, one)));
  return node_binary(arena, OP_BIT_AND, own->type, rounds, one);
}

static Node *flipped(Arena *arena, const Node *flip, Var *value) {
  Table renamed = {0};
  Var *var = KID(flip, 0)->var;
  table_put_pointer(arena, &renamed, var, value);
  Node *operand = node_clone(arena, KID(flip, 1), &renamed);
  if (flip->op == OP_NONE) return operand;
  Node *old = node_convert(arena, operand->type, node_var(arena, value));
  return node_convert(arena, var->type, node_binary(arena, flip->op, operand->type, old, operand));
}

/* An inner loop keeps its plain header, so that tiles can cut it. Returns the loop, which may have moved. */
static Node *set_by_parity(Nest *nest, Node *loop, const Node *flip) {
  Arena *arena = nest->unit->arena;
  Var *counter = loop == nest->loop ? NULL : plain_counter(arena, loop);
  Var *var = KID(flip, 0)->var, *first = var_new(arena, format(arena, "first_%s", var->name), var->type);
  Node *before = NODE(arena, NODE_SEQUENCE, NULL, node_declare(arena, first, node_var(arena, var)));
  Node *value = NODE(arena, NODE_CONDITIONAL, var->type, parity_of(arena, loop, counter, before),
                     flipped(arena, flip, first), node_var(arena, first));
  KID(loop, LOOP_BODY) = NODE(arena, NODE_BLOCK, NULL,
                              node_assign(arena, OP_NONE, node_var(arena, var), value), KID(loop, LOOP_BODY));
  if (!counter) {
    loop_add_init(arena, loop, before);
    return loop;
  }
  *loop = *NODE(arena, NODE_BLOCK, NULL, before, node_detach(arena, loop));
  return KID(loop, 1);
}

static void normalise_loop(Nest *nest, Node *loop) {
  Arena *arena = nest->unit->arena;
  Node *body = KID(loop, LOOP_BODY);
  Nodes statements = node_operands(arena, KID(loop, LOOP_STEP), OP_COMMA);
  if (!continues_loop(body) && !node_contains_kind(body, NODE_GOTO))
    PUSH_ALL(arena, statements, node_statements(arena, body));
  FOR_EACH(statement, statements) {
    const Var *var = assigned_variable(statement);
    if (var && var->type->kind == TYPE_INTEGER && !var->address_taken && is_flip(statement, var) &&
        count_assignments(arena, loop, var) == 1 + count_assignments(arena, KID(loop, LOOP_INIT), var) &&
        !CONTAINS(declared_variables(arena, body), var) && !node_mentions(KID(loop, LOOP_TEST), var))
      loop = set_by_parity(nest, loop, statement);
  }
}

void normalise_toggles(Nest *nest) {
  FOR_EACH_OF(loop, nodes_under(nest->unit->arena, nest->loop))
    if (node_is_for(loop) && !node_contains_kind(KID(loop, LOOP_BODY), NODE_CASE)) normalise_loop(nest, loop);
}
