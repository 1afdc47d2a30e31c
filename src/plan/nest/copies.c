/* Builds the pieces with which several iterations of a loop run side by side. */
#include "ir/walk.h"
#include "plan/nest/lowering.h"

Node *index_constant(Arena *arena, int64_t value) { return node_integer(arena, &type_index, value); }

Node *index_operation(Arena *arena, Operator op, Node *left, Node *right) {
  return node_binary(arena, op, operator_compares(op) ? &type_int : &type_index, left, right);
}

Node *index_minimum(Arena *arena, Node *left, Node *right) { return CALL(arena, INTRINSIC_MIN, left, right); }

Var *declare_new(Arena *arena, Node *block, const char *name, Type *type, Node *value) {
  Var *var = var_new(arena, name, type);
  PUSH(arena, block->kids, node_declare(arena, var, value));
  return var;
}

Node *counting_loop(Arena *arena, Var *counter, Node *end, Node *step, Node *body) {
  return NODE(arena, NODE_LOOP, NULL, node_declare(arena, counter, node_integer(arena, counter->type, 0)),
              node_binary(arena, OP_LT, &type_int, node_var(arena, counter), end),
              node_assign(arena, OP_ADD, node_var(arena, counter), step), body);
}

/* In the variable's own type, where the compiler sees that the copies are neighbours. */
void declare_stepped(Arena *arena, const Loop *loop, const Node *iterations, Table *renamed, Node *block) {
  Nodes parts = node_operands(arena, KID(loop->node, LOOP_STEP), OP_COMMA);
  Step step;
  FOR_EACH(part, parts) {
    int64_t amount = 1;
    node_is_step(part, &step);
    if (step.amount) node_constant(step.amount, &amount);
    Node *distance = node_convert(arena, &type_int, node_copy(arena, iterations));
    if (amount != 1)
      distance = node_binary(arena, OP_MUL, &type_int, distance, node_integer(arena, &type_int, amount));
    Node *value = node_binary(arena, step.op, step.var->type, node_var(arena, step.var), distance);
    table_put_pointer(arena, renamed, step.var,
                      declare_new(arena, block, step.var->name, step.var->type, value));
  }
}

void declare_own_scratch(Arena *arena, Node *code, Table *renamed, Node *block) {
  Vars assigned = assigned_variables(arena, code), declared = declared_variables(arena, code);
  FOR_EACH(var, assigned)
    if (!CONTAINS(declared, var) && !var->is_partial && !table_find_pointer(renamed, var))
      table_put_pointer(arena, renamed, var,
                        declare_new(arena, block, var->name, var->type, node_var(arena, var)));
}

Node *count_down(Arena *arena, Var *left, int by, Node *step, Node *body) {
  Node *less = node_assign(arena, OP_SUB, node_var(arena, left), node_integer(arena, &type_int, by));
  return NODE(arena, NODE_LOOP, NULL, NULL,
              node_binary(arena, OP_GE, &type_int, node_var(arena, left), node_integer(arena, &type_int, by)),
              step ? node_binary(arena, OP_COMMA, &type_void, less, step) : less, body);
}
