/* Takes a function's calls to itself out of their expressions. A call under `&&`, `||` or `?:` goes under an
 * `if`, so it starts only once the original would be sure to make it. Any call that stays runs in its place.
 */
#include "plan/tasks/recursion.h"

bool has_jumps(const Node *node) {
  return find_exit(node) || node_contains_kind(node, NODE_GOTO) || node_contains_kind(node, NODE_LABEL);
}

/* It is implicit because it stands for an initialisation. */
static Node *initialise(const Splitter *splitter, Var *var, Node *value) {
  if (!var) return value;
  Node *assignment = assign_to(splitter->arena, var, value);
  assignment->is_implicit = true;
  assignment->at = value->at;
  return assignment;
}

/* Makes `node` a read of a new variable, which is returned; NULL if the node has no value. */
static Var *replace_by_temporary(Splitter *splitter, Node *node) {
  Var *var = node->type->kind == TYPE_VOID ? NULL : var_new(splitter->arena, "result", node->type);
  if (var) PUSH(splitter->arena, splitter->hoisted, var);
  replace_node(node,
               var ? node_var(splitter->arena, var) : node_intrinsic(splitter->arena, INTRINSIC_NOTHING, 0));
  return var;
}

static bool can_hoist(const Node *declaration) {
  const Node *value = KID(declaration, 0);
  const Var *var = declaration->var;
  return var->storage == STORAGE_AUTOMATIC && var->type->kind != TYPE_VLA &&
         !(value && (value->kind == NODE_INITIALIZER || type_is_array(var->type)));
}

static void lift_call(Splitter *splitter, Node *node, Node *before) {
  Node *call = node_detach(splitter->arena, node);
  Node *statement = initialise(splitter, replace_by_temporary(splitter, node), call);
  PUSH(splitter->arena, splitter->lifted, statement);
  PUSH(splitter->arena, before->kids, statement);
}

static void lift_choice(Splitter *splitter, Node *node, Node *before) {
  Arena *arena = splitter->arena;
  Node *condition = KID(node, 0), *then = KID(node, 1), *otherwise = LAST(node->kids);
  if (node->kind == NODE_BINARY) {
    Node *truth = node_not(arena, node_not(arena, then));
    then = node->op == OP_AND ? truth : int_constant(arena, 1);
    otherwise = node->op == OP_AND ? int_constant(arena, 0) : truth;
  }
  Var *result = replace_by_temporary(splitter, node);
  PUSH(arena, before->kids,
       NODE(arena, NODE_IF, NULL, condition, lift_calls(splitter, initialise(splitter, result, then)),
            lift_calls(splitter, initialise(splitter, result, otherwise))));
}

/* A comma expression, or a statement expression such as GNU's MAX macro gives. */
static void lift_series(Splitter *splitter, Node *node, Node *before) {
  Nodes parts = node->kids;
  Var *result = replace_by_temporary(splitter, node);
  FOR_EACH(part, parts)
    PUSH(splitter->arena, before->kids,
         lift_calls(splitter, part_index == parts.count - 1 ? initialise(splitter, result, part) : part));
}

static bool is_series(const Splitter *splitter, Node *node) {
  if (node->kind != NODE_VALUE_BLOCK) return node->kind == NODE_BINARY && node->op == OP_COMMA;
  FOR_EACH_OF(part, nodes_under(splitter->arena, node))
    if (part->kind == NODE_DECLARE && !can_hoist(part)) return false;
  return node->type->kind == TYPE_VOID || LAST(node->kids)->type;
}

static void lift_value(Splitter *splitter, Node *node, Node *before) {
  if (!has_self_call(splitter->recursion, node)) return;
  if (node->kind == NODE_CONDITIONAL ||
      (node->kind == NODE_BINARY && (node->op == OP_AND || node->op == OP_OR))) {
    lift_value(splitter, KID(node, 0), before);
    if (has_self_call(splitter->recursion, node)) lift_choice(splitter, node, before);
  } else if (is_series(splitter, node)) {
    lift_series(splitter, node, before);
  } else if (node->kind != NODE_VALUE_BLOCK) {
    FOR_EACH(kid, node->kids) lift_value(splitter, kid, before);
    if (is_self_call(splitter->recursion, node)) lift_call(splitter, node, before);
  }
}

/* As `k` in `part[k++] = call`: nothing else in the expression can tell when it changes. */
static bool is_unobserved(Nodes all, const Node *target) {
  const Var *var = target->var;
  if (!var || var->storage != STORAGE_AUTOMATIC || var->address_taken) return false;
  return !ANY(node, all, node != target && node->var == var);
}

/* Whether the order of its operands cannot matter. A compound literal lives only as long as its block. */
static bool can_reorder(Splitter *splitter, Node *expression) {
  if (has_jumps(expression) || calls_writer(splitter, expression)) return false;
  Nodes all = nodes_under(splitter->arena, expression);
  FOR_EACH(node, all) {
    if (node != expression && node_target(node) && !is_unobserved(all, node_target(node))) return false;
    if (node_addressed(node) && node_contains_kind(node, NODE_COMPOUND)) return false;
  }
  return true;
}

/* `expression` is the statement, or the part of it that is evaluated first. */
static Node *lift_from(Splitter *splitter, Node *statement, Node *expression) {
  if (!has_self_call(splitter->recursion, expression) || !can_reorder(splitter, expression)) return statement;
  Node *result = SEQUENCE(splitter->arena);
  lift_value(splitter, expression, result);
  if (statement->kind != NODE_VAR && statement->kind != NODE_LITERAL && statement->kind != NODE_INTRINSIC)
    PUSH(splitter->arena, result->kids, statement);
  return result;
}

static Node *lift_declaration(Splitter *splitter, Node *node) {
  if (!can_hoist(node)) return lift_from(splitter, node, KID(node, 0));
  PUSH(splitter->arena, splitter->hoisted, node->var);
  return KID(node, 0) ? lift_calls(splitter, initialise(splitter, node->var, KID(node, 0)))
                      : SEQUENCE(splitter->arena);
}

static Node *lift_loop(Splitter *splitter, Node *loop) {
  Node *init = KID(loop, LOOP_INIT);
  KID(loop, LOOP_INIT) = NULL;
  KID(loop, LOOP_BODY) = lift_calls(splitter, KID(loop, LOOP_BODY));
  return init ? BLOCK(splitter->arena, lift_calls(splitter, init), loop) : loop;
}

Node *lift_calls(Splitter *splitter, Node *statement) {
  if (!statement) return NULL;
  if (statement->kind == NODE_BINARY && statement->op == OP_COMMA)
    statement = node_new(splitter->arena, NODE_SEQUENCE, NULL, statement->kids.items, 2);
  switch (statement->kind) {
  case NODE_BLOCK:
  case NODE_SEQUENCE:
    FOR_EACH(kid, statement->kids) KID(statement, kid_index) = lift_calls(splitter, kid);
    return statement;
  case NODE_IF:
  case NODE_SWITCH:
    for (int i = 1; i < statement->kids.count; i++)
      KID(statement, i) = lift_calls(splitter, KID(statement, i));
    return lift_from(splitter, statement, KID(statement, 0));
  case NODE_DECLARE: return lift_declaration(splitter, statement);
  case NODE_LOOP: return lift_loop(splitter, statement);
  case NODE_RETURN: return lift_from(splitter, statement, KID(statement, 0));
  default: return statement->type ? lift_from(splitter, statement, statement) : statement;
  }
}
