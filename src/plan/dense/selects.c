/* Branches that only choose the value of one variable or element, as a minimum's do. A nest's statements
 * cannot have conditions that depend on data, but their values can. */
#include "plan/dense/dense.h"

static bool jumps_to(const Node *code, const Label *end) {
  return code && (code->label == end || ANY(kid, code->kids, jumps_to(kid, end)));
}

static bool ends_in_jump(Arena *arena, Node *statement, const Label *end) {
  Nodes statements = node_statements(arena, statement);
  return statements.count > 0 && LAST(statements)->label == end;
}

Node *without_jumps(Arena *arena, Node *code, const Label *end) {
  if (!jumps_to(code, end)) return code;
  if (code->kind == NODE_GOTO) return SEQUENCE(arena);
  if (code->kind == NODE_IF)
    return NODE(arena, NODE_IF, NULL, KID(code, 0), without_jumps(arena, KID(code, 1), end),
                without_jumps(arena, KID(code, 2), end));
  if (!is_statement_list(code)) return code;
  Node *first = FIND(kid, code->kids, jumps_to(kid, end));
  int at = INDEX_OF(code->kids, first), later = code->kids.count - at - 1;
  if (later > 0 && (first->kind != NODE_IF || KID(first, 2) || !ends_in_jump(arena, KID(first, 1), end)))
    return code;
  if (later > 0)
    first = NODE(arena, NODE_IF, NULL, KID(first, 0), KID(first, 1),
                 node_new(arena, NODE_BLOCK, NULL, code->kids.items + at + 1, later));
  Node *block = node_new(arena, NODE_BLOCK, NULL, code->kids.items, at);
  PUSH(arena, block->kids, without_jumps(arena, first, end));
  return block;
}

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
