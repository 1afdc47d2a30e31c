#include "ir/recursion.h"

#include "ir/walk.h"

bool is_self_call(const Recursion *recursion, const Node *node) {
  return node->kind == NODE_CALL && node_callee(node) == recursion->function;
}

bool has_self_call(const Recursion *recursion, const Node *root) {
  if (!root) return false;
  return ANY(kid, root->kids, has_self_call(recursion, kid)) || is_self_call(recursion, root);
}

Node *node_addressed(const Node *node) {
  bool decays = node->kind == NODE_CAST && type_is_array(KID(node, 0)->type);
  return decays || node->kind == NODE_ADDRESS ? KID(node, 0) : NULL;
}
