/* Branches that only choose the value of one variable or element, as a minimum's do. A nest's statements
 * cannot have conditions that depend on data, but their values can. */
#include "plan/dense/dense.h"

Node *only_statement(Arena *arena, Node *branch) {
  Nodes statements = node_statements(arena, branch);
  return statements.count == 1 ? statements.items[0] : NULL;
}

bool collect_choices(Arena *arena, Node *branch, Nodes *assignments) {
  Node *statement = only_statement(arena, branch);
  if (!statement) return false;
  if (statement->kind == NODE_IF)
    return !node_has_effects(arena, KID(statement, 0)) &&
           collect_choices(arena, KID(statement, 1), assignments) &&
           (!KID(statement, 2) || collect_choices(arena, KID(statement, 2), assignments));
  PUSH(arena, *assignments, statement);
  return statement->kind == NODE_ASSIGN && statement->op == OP_NONE &&
         !ANY(kid, statement->kids, node_has_effects(arena, kid)) &&
         node_equal(KID(statement, 0), KID(assignments->items[0], 0));
}

Node *as_branches(Arena *arena, Node *target, Node *value) {
  if (node_equal(value, target)) return NULL;
  if (value->kind != NODE_CONDITIONAL) return node_assign(arena, OP_NONE, target, value);
  Node *then = as_branches(arena, target, KID(value, 1));
  return NODE(arena, NODE_IF, NULL, KID(value, 0), then ? then : BLOCK(arena),
              as_branches(arena, target, KID(value, 2)));
}
