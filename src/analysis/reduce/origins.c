/* The array that a pointer of the loop walks through, as in `cell = grid + y * w; *cell++ += term;`. The
 * interpreter follows such pointers exactly, and keeps the loop if one is also used to read what is reduced.
 */
#include "analysis/reduce/reduce.h"

typedef struct {
  Arena *arena;
  Nodes all;
  Vars visited;
  Node *origin;
  bool is_mixed;
} Tracer;

/* The pointer or array that an address is computed from. */
static Node *base_of(Node *address) {
  for (;;) {
    bool is_step =
        address->kind == NODE_INCREMENT || (address->kind == NODE_BINARY && address->op != OP_COMMA);
    if (!is_step && address->kind != NODE_CAST && address->kind != NODE_ADDRESS &&
        address->kind != NODE_INDEX)
      return address;
    address = KID(address, 0);
  }
}

static void trace(Tracer *tracer, Node *address) {
  Node *base = base_of(address);
  bool is_set = false;
  if (base->var && CONTAINS(tracer->visited, base->var)) return;
  FOR_EACH(node, tracer->all) {
    Node *value = base->var && base->type->kind == TYPE_POINTER ? value_given(node, base->var) : NULL;
    if (!value) continue;
    PUSH_UNIQUE(tracer->arena, tracer->visited, base->var);
    trace(tracer, value);
    is_set = true;
  }
  tracer->is_mixed |=
      !is_set && (!node_is_lvalue(base) || (tracer->origin && !node_equal(tracer->origin, base)));
  if (!is_set) tracer->origin = base;
}

Node *origin_of(Arena *arena, Nodes all, Node *address) {
  Tracer tracer = {arena, all};
  trace(&tracer, address);
  return tracer.is_mixed ? NULL : tracer.origin;
}

bool starts_walk(Nodes all, const Node *use) {
  FOR_EACH(node, all) {
    const Var *pointer = node->kind == NODE_DECLARE ? node->var : assigned_variable(node);
    Node *value = pointer && pointer->type->kind == TYPE_POINTER ? value_given(node, pointer) : NULL;
    if (value && base_of(value) == use) return true;
  }
  return false;
}
