/* If-conversion. Once an iteration has stored to an element, `if (c) element = v` becomes
 * `element = c ? v : element`. That writes nothing new, and the element can stay in a register, with no
 * branch for the processor to mispredict. */
#include "analysis/passes.h"

static bool is_store_to(const Node *statement, const Node *element) {
  return statement->kind == NODE_ASSIGN && node_equal(KID(statement, 0), element);
}

static bool surely_stores(Arena *arena, Node *statement, const Node *element) {
  if (!statement) return false;
  return ANY(part, node_statements(arena, statement),
             part->kind == NODE_IF
                 ? surely_stores(arena, KID(part, 1), element) && surely_stores(arena, KID(part, 2), element)
                 : is_store_to(part, element));
}

/* It is plain code, which runs to its end and leaves the element's address as it is. */
static bool keeps_address(Arena *arena, Node *statement, const Node *element) {
  return ALL(node, nodes_under(arena, statement),
             node->kind < NODE_LOOP && (node->kind != NODE_CALL || !node_has_effects(arena, node)) &&
                 (!node_target(node) || node_equal(node_target(node), element) ||
                  (node_target(node)->var && !var_is_in_memory(node_target(node)->var) &&
                   !node_mentions(element, node_target(node)->var))));
}

static bool is_plain_element(Arena *arena, Node *lvalue) {
  return lvalue->kind == NODE_INDEX &&
         (lvalue->type->kind == TYPE_INTEGER || lvalue->type->kind == TYPE_FLOATING) &&
         !node_has_effects(arena, lvalue) &&
         ALL(node, nodes_under(arena, lvalue),
             node == lvalue || node->kind != NODE_INDEX || !type_is_integer(node->type));
}

static bool is_stored_before(Arena *arena, Nodes statements, int at, const Node *element) {
  for (int i = at; i >= 0 && keeps_address(arena, statements.items[i], element); i--)
    if (i < at && surely_stores(arena, statements.items[i], element)) return true;
  return false;
}

/* A test that reads no element is left alone: it mostly picks the edges, which the planner peels. */
static void convert(Arena *arena, Nodes statements, int at) {
  Node *branch = statements.items[at];
  if (branch->kind != NODE_IF || KID(branch, 2) || !node_contains_kind(KID(branch, 0), NODE_INDEX)) return;
  Node *store = node_sole_statement(KID(branch, 1));
  if (store->kind != NODE_ASSIGN || store->op != OP_NONE || !is_plain_element(arena, KID(store, 0)) ||
      node_has_effects(arena, KID(branch, 0)) || node_has_effects(arena, KID(store, 1)) ||
      !is_stored_before(arena, statements, at, KID(store, 0)))
    return;
  Node *element = KID(store, 0);
  KID(store, 1) = NODE(arena, NODE_CONDITIONAL, element->type, KID(branch, 0),
                       node_convert(arena, element->type, KID(store, 1)), node_copy(arena, element));
  KID(store, 1)->at = branch->at;
  *branch = *store;
}

/* Reductions have been taken out, and keep their own forms. */
void normalise_selects(Nest *nest) {
  Arena *arena = nest->unit->arena;
  FOR_EACH_OF(node, nodes_under(arena, nest->loop)) {
    if (node->kind != NODE_BLOCK) continue;
    FOR_EACH(statement, node->kids)
      if (statement->kind == NODE_IF && !ANY(part, nodes_under(arena, statement), part->reduction))
        convert(arena, node->kids, statement_index);
  }
}
