/* Follows the statement's value forward through its function, until an assignment surely replaces it. */
#include "ir/liveness.h"

#include "ir/walk.h"

typedef struct {
  const Var *var;
  const Node *source;
  bool is_read;
  bool jumps_with_value; /* a break or continue of the innermost construct carries it */
} LiveFlow;

static bool follow(LiveFlow *flow, const Node *node, bool holds);

static bool follow_iteration(LiveFlow *flow, const Node *loop, bool holds) {
  bool after_test = loop->form == LOOP_DO ? holds : follow(flow, KID(loop, LOOP_TEST), holds);
  holds = follow(flow, KID(loop, LOOP_BODY), after_test);
  holds = follow(flow, KID(loop, LOOP_STEP), holds || flow->jumps_with_value);
  return follow(flow, KID(loop, LOOP_TEST), holds) || after_test || flow->jumps_with_value;
}

static bool follow_loop(LiveFlow *flow, const Node *loop, bool holds) {
  bool outer_jumps = flow->jumps_with_value;
  flow->jumps_with_value = false;
  bool at_entry = follow(flow, KID(loop, LOOP_INIT), holds);
  holds = follow_iteration(flow, loop, at_entry);
  if (holds && !at_entry) follow_iteration(flow, loop, true);
  flow->jumps_with_value = outer_jumps;
  return holds;
}

static bool follow_by_kind(LiveFlow *flow, const Node *node, bool holds) {
  switch (node->kind) {
  case NODE_VAR: flow->is_read |= holds && node->var == flow->var; return holds;
  case NODE_LOOP: return follow_loop(flow, node, holds);
  case NODE_BREAK:
  case NODE_CONTINUE: flow->jumps_with_value |= holds; return holds;
  case NODE_UNSUPPORTED: /* a computed goto, perhaps */
  case NODE_GOTO: flow->is_read |= holds; return holds;
  case NODE_DECLARE:
    return follow(flow, KID(node, 1), follow(flow, KID(node, 0), holds)) && node->var != flow->var;
  default: break;
  }
  if (node->kind == NODE_ASSIGN && node->op == OP_NONE && KID(node, 0)->var == flow->var) {
    follow(flow, KID(node, 1), holds);
    return false;
  }
  bool in_order = node->kind == NODE_BLOCK || node->kind == NODE_SEQUENCE || node->kind == NODE_VALUE_BLOCK ||
                  node->op == OP_COMMA,
       after = holds;
  FOR_EACH(kid, node->kids) {
    /* A case may be entered with whatever held before its block. */
    if (kid && kid->kind == NODE_CASE) after |= holds || flow->jumps_with_value;
    after = follow(flow, kid, after) || (!in_order && after);
  }
  return after || (node->kind == NODE_SWITCH && flow->jumps_with_value);
}

static bool follow(LiveFlow *flow, const Node *node, bool holds) {
  if (!node || flow->is_read) return holds;
  return follow_by_kind(flow, node, holds) || node == flow->source;
}

/* An array is followed only so far as to see whether anything else names it. */
static bool is_named_outside(const Node *node, const Var *var, const Node *statement) {
  if (!node || node == statement) return false;
  if (ANY(kid, node->kids, is_named_outside(kid, var, statement))) return true;
  return node->kind == NODE_VAR && node->var == var;
}

bool is_read_later(const Var *var, const Node *statement, const Node *root) {
  LiveFlow flow = {var, statement};
  follow(&flow, root, false);
  return flow.is_read;
}

bool is_read_first(Arena *arena, const Var *var, Node *code) {
  Node *start = NODE(arena, NODE_BLOCK, NULL);
  return is_read_later(var, start, NODE(arena, NODE_BLOCK, NULL, start, code));
}

bool is_live_after(const Var *var, const Node *statement) {
  if (var->storage != STORAGE_AUTOMATIC || var->type->is_volatile || var->has_cleanup) return true;
  if (!type_is_scalar(var->type)) return is_named_outside(statement->owner->body, var, statement);
  return var->address_taken || is_read_later(var, statement, statement->owner->body);
}

bool leaves_pointer_behind(Arena *arena, Node *loop, const Node *statement) {
  Vars declared = {0};
  FOR_EACH_OF(node, nodes_under(arena, loop)) {
    if (node->kind == NODE_DECLARE) PUSH(arena, declared, node->var);
    if (node->kind == NODE_CAST && node->type->kind == TYPE_INTEGER &&
        KID(node, 0)->type->kind == TYPE_POINTER)
      return true;
    if (node->kind != NODE_ASSIGN || node->op != OP_NONE || !type_holds_pointer(node->type)) continue;
    const Var *target = node_storage(KID(node, 0));
    if (!target || (!CONTAINS(declared, target) && is_live_after(target, statement))) return true;
  }
  return false;
}
