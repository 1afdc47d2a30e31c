/* What a store puts in place, as far as that shows whether an iteration may leave it as it found it. */
#include "analysis/interpret/interpreter.h"
#include "ir/walk.h"

#include <stdlib.h>

/* For values that have no polynomial, such as structs, complex numbers and pointers. */
static bool is_fixed_text(Interpreter *in, Node *value) {
  Nodes all = nodes_under(in->arena, value);
  FOR_EACH(node, all)
    if (node->kind == NODE_CALL || node->kind == NODE_INDEX) return false;
  Vars declared = declared_variables(in->arena, in->nest->loop);
  FOR_EACH(node, all)
    if (node->var && (CONTAINS(declared, node->var) || node_assigns(in->nest->loop, node->var))) return false;
  return true;
}

void mark_filled(Interpreter *in, int first, Node *node, Poly *value) {
  if (first == in->made.count ||
      !(value ? value->depth == 0
              : !type_is_integer(node->type) && node->type->kind != TYPE_FLOATING && is_fixed_text(in, node)))
    return;
  for (int i = first; i < in->made.count; i++)
    in->made.items[i]->stores_invariant = in->made.items[i]->is_write;
}

/* Histograms are often counted in floating point. */
static bool counts_by_one(Node *store) {
  if (store->kind == NODE_INCREMENT) return true;
  const Node *amount = node_without_casts(KID(store, 1));
  return amount->kind == NODE_INTEGER ? amount->value == 1
                                      : amount->kind == NODE_LITERAL && strtod(amount->text, NULL) == 1;
}

void mark_stores(Interpreter *in, int first, Node *store, Poly *operand) {
  if (store->op == OP_NONE) mark_filled(in, first, KID(store, 1), operand);
  bool steps =
      (store->op == OP_ADD || store->op == OP_SUB) && (operand ? operand->depth == 0 : counts_by_one(store));
  for (int i = first; i < in->made.count; i++) {
    Access *write = in->made.items[i];
    if (!write->is_write) continue;
    if (steps) write->step = store->op;
    write->store = store;
  }
}
