#include "ir/recursion.h"

#include "ir/walk.h"

bool is_self_call(const Recursion *recursion, const Node *node) {
  return node->kind == NODE_CALL && node_callee(node) == recursion->function;
}

bool has_self_call(const Recursion *recursion, const Node *root) {
  if (!root) return false;
  FOR_EACH(kid, root->kids)
    if (has_self_call(recursion, kid)) return true;
  return is_self_call(recursion, root);
}

Node *node_addressed(const Node *node) {
  bool decays = node->kind == NODE_CAST && type_is_array(KID(node, 0)->type);
  return decays || node->kind == NODE_ADDRESS ? KID(node, 0) : NULL;
}
