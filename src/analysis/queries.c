#include "analysis/queries.h"

#include "ir/recursion.h"

bool is_plain_assignment(const Node *node) { return node->kind == NODE_ASSIGN && node->op == OP_NONE; }

Var *assigned_variable(const Node *node) { return node_target(node) ? node_target(node)->var : NULL; }

Function *called_function(const Node *node) { return node->kind == NODE_CALL ? node_callee(node) : NULL; }

Node *value_given(const Node *node, const Var *var) {
  if (node->kind == NODE_DECLARE && node->var == var) return KID(node, 0);
  return is_plain_assignment(node) && KID(node, 0)->var == var ? KID(node, 1) : NULL;
}

bool is_branching(const Node *node) {
  return node->kind == NODE_IF || node->kind == NODE_SWITCH || node->kind == NODE_CONDITIONAL ||
         node->op == OP_AND || node->op == OP_OR;
}

bool discards_kid(const Node *node, int index, bool is_discarded) {
  if (node->kind == NODE_VALUE_BLOCK || node->op == OP_COMMA)
    return is_discarded || index < node->kids.count - 1;
  if (node->kind == NODE_LOOP) return index != LOOP_TEST;
  return node->kind == NODE_BLOCK || node->kind == NODE_SEQUENCE ||
         ((node->kind == NODE_IF || node->kind == NODE_SWITCH) && index > 0);
}

bool stores_to(const Node *root, const Var *var) {
  if (!root) return false;
  if (ANY(kid, root->kids, stores_to(kid, var))) return true;
  return node_target(root) && node_storage(node_target(root)) == var;
}

bool takes_address(const Node *root, const Var *var) {
  if (!root) return false;
  FOR_EACH(kid, root->kids) {
    bool is_subscripted =
        root->kind == NODE_INDEX && kid_index == 0 && kid->kind == NODE_CAST && node_addressed(kid);
    if (takes_address(is_subscripted ? KID(kid, 0) : kid, var)) return true;
  }
  return node_addressed(root) && node_storage(node_addressed(root)) == var;
}

bool may_write(const Node *root, const Var *var) { return stores_to(root, var) || takes_address(root, var); }

Functions functions_reached(Arena *arena, Node *code) {
  Functions reached = {0};
  for (int i = -1; i < reached.count; i++)
    FOR_EACH_OF(node, nodes_under(arena, i < 0 ? code : reached.items[i]->body))
      if (node->kind == NODE_FUNCTION && node->function->body) PUSH_UNIQUE(arena, reached, node->function);
  return reached;
}

bool is_first_visit(Arena *arena, Table *visited, const void *pointer) {
  if (table_find_pointer(visited, pointer)) return false;
  table_put_pointer(arena, visited, pointer, pointer);
  return true;
}

bool has_factor(Poly *poly, const Symbol *symbol) {
  if (!poly) return false;
  FOR_EACH_TERM(term, poly)
    for (int i = 0; i < term_degree(term); i++)
      if (term->factors[i] == symbol) return true;
  return false;
}

bool is_restricted(const Array *array) {
  const Node *pointer = array->root->node;
  return array->level == 0 && pointer && pointer->var && pointer->var->is_restrict;
}

Location first_use(const Array *array) { return array->accesses.items[0]->node->at; }
