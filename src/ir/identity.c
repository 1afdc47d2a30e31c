#include "ir/identity.h"

#include "ir/liveness.h"
#include "ir/recursion.h"
#include "ir/walk.h"

enum { DEEPEST_CALL = 4 };

/* What a pointer may lead to: a set of these. A null pointer has none. */
enum { TO_COPY = 1, TO_OTHER = 2 };

typedef struct {
  Arena *arena;
  const Var *var;
  Nodes all;
  Table targets; /* of each pointer variable whose every use is in the code */
  int depth;
  bool follows_names; /* the copies are those of __func__, not of `var` */
} Tracker;

static unsigned targets_of(const Tracker *tracker, const Node *value);

static bool is_function_name(const Node *node) { return node->kind == NODE_LITERAL && node->is_implicit; }

static unsigned place_of(const Tracker *tracker, const Node *lvalue) {
  if (tracker->follows_names && is_function_name(lvalue)) return TO_COPY;
  if (lvalue->kind == NODE_VAR) return lvalue->var == tracker->var ? TO_COPY : TO_OTHER;
  if (lvalue->kind == NODE_MEMBER || lvalue->kind == NODE_UNARY) return place_of(tracker, KID(lvalue, 0));
  return lvalue->kind == NODE_INDEX || lvalue->kind == NODE_CAST ? targets_of(tracker, KID(lvalue, 0))
                                                                 : TO_OTHER;
}

static unsigned targets_of(const Tracker *tracker, const Node *value) {
  if (!value || !value->type || value->type->kind != TYPE_POINTER) return 0;
  if (node_addressed(value)) return place_of(tracker, node_addressed(value));
  const unsigned *tracked = value->var ? table_find_pointer(&tracker->targets, value->var) : NULL;
  unsigned targets = TO_OTHER;
  switch (value->kind) {
  case NODE_VAR: return tracked ? *tracked : TO_OTHER;
  case NODE_CAST:
    if (KID(value, 0)->type->kind == TYPE_POINTER) return targets_of(tracker, KID(value, 0));
    return node_constant(KID(value, 0), &(int64_t){0}) ? 0 : TO_OTHER;
  case NODE_INCREMENT: return targets_of(tracker, KID(value, 0));
  case NODE_BINARY: return targets_of(tracker, KID(value, value->op == OP_COMMA));
  case NODE_ASSIGN: return targets_of(tracker, KID(value, value->op == OP_NONE));
  case NODE_CONDITIONAL: return targets_of(tracker, KID(value, 1)) | targets_of(tracker, KID(value, 2));
  case NODE_VALUE_BLOCK: return targets_of(tracker, LAST(value->kids));
  case NODE_CALL:
    for (int i = 1; i < value->kids.count; i++) targets |= targets_of(tracker, KID(value, i));
    return targets;
  default: return TO_OTHER;
  }
}

static void track(Tracker *tracker, const Var *var, unsigned targets) {
  if (var->type->kind == TYPE_POINTER && var->storage == STORAGE_AUTOMATIC && !var->address_taken &&
      !table_find_pointer(&tracker->targets, var))
    table_put_pointer(tracker->arena, &tracker->targets, var, NEW(tracker->arena, unsigned, targets));
}

/* The value that a declaration or an assignment stores, or NULL. `*targets` is NULL unless it is tracked. */
static const Node *stored_value(const Tracker *tracker, const Node *node, unsigned **targets) {
  bool assigns = node->kind == NODE_ASSIGN && node->op == OP_NONE;
  if (!assigns && node->kind != NODE_DECLARE) return NULL;
  *targets = table_find_pointer(&tracker->targets, assigns ? KID(node, 0)->var : node->var);
  return KID(node, assigns);
}

static void propagate(Tracker *tracker) {
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    FOR_EACH(node, tracker->all) {
      unsigned *targets = NULL;
      unsigned more = targets_of(tracker, stored_value(tracker, node, &targets));
      has_grown |= targets && (more & ~*targets);
      if (targets) *targets |= more;
    }
  }
}

static bool observes(Tracker *tracker, Node *code, const Node *site);

static bool callee_observes(const Tracker *caller, const Node *call, int position) {
  const Function *callee = node_callee(call);
  if (caller->follows_names && (call_effects(call) & EFFECT_ENDS_PROGRAM)) return false;
  if (callee && callee->library) return callee->effects & EFFECT_UNSEEN;
  if (!has_known_body(callee)) return !call_keeps_to(call, EFFECTS_OF_PURE);
  if (position > callee->parameters.count || caller->depth == DEEPEST_CALL) return true;
  Tracker tracker = {caller->arena, .depth = caller->depth + 1};
  track(&tracker, callee->parameters.items[position - 1], TO_COPY);
  return !table_find_pointer(&tracker.targets, callee->parameters.items[position - 1]) ||
         observes(&tracker, callee->body, NULL);
}

static bool compares_with_other(const Tracker *tracker, const Node *node) {
  unsigned left = targets_of(tracker, KID(node, 0)), right = targets_of(tracker, KID(node, 1));
  return left && right && (left | right) == (TO_COPY | TO_OTHER);
}

static bool node_observes(const Tracker *tracker, const Node *node) {
  unsigned *targets = NULL;
  const Node *stored = stored_value(tracker, node, &targets);
  if (stored) return !targets && (targets_of(tracker, stored) & TO_COPY);
  if (node->kind == NODE_BINARY && (operator_compares(node->op) || node->op == OP_SUB))
    return compares_with_other(tracker, node);
  bool lets_go = node->kind == NODE_RETURN || node->kind == NODE_INITIALIZER ||
                 node->kind == NODE_DESIGNATED || node->kind == NODE_UNSUPPORTED ||
                 (node->kind == NODE_CAST && node->type->kind == TYPE_INTEGER);
  return ANY(kid, node->kids,
             (lets_go || node->kind == NODE_CALL) && (targets_of(tracker, kid) & TO_COPY) &&
                 (lets_go || kid_index == 0 || callee_observes(tracker, node, kid_index)));
}

static bool observes(Tracker *tracker, Node *code, const Node *site) {
  tracker->all = nodes_under(tracker->arena, code);
  FOR_EACH(node, tracker->all) {
    const Var *set = node_target(node) ? node_target(node)->var : NULL;
    if (node->kind == NODE_DECLARE) track(tracker, node->var, 0);
    if (set && set->type->kind == TYPE_POINTER && !table_find_pointer(&tracker->targets, set) &&
        !(site && is_live_after(set, site)))
      track(tracker, set, TO_OTHER);
  }
  propagate(tracker);
  FOR_EACH(node, tracker->all)
    if (node_observes(tracker, node)) return true;
  return false;
}

bool address_is_observed(Arena *arena, Node *code, const Var *var, const Node *site) {
  return observes(&(Tracker){arena, var}, code, site);
}

bool function_name_is_observed(Arena *arena, Node *code, const Node *site) {
  FOR_EACH_OF(node, nodes_under(arena, code))
    if (is_function_name(node)) return observes(&(Tracker){arena, .follows_names = true}, code, site);
  return false;
}
