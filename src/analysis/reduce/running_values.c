/* A reduced variable that is used outside the known forms of accumulation. That is a dependence only if its
 * running value shows in something else; otherwise it may just be another way to write the reduction. */
#include "analysis/reduce/reduce.h"
#include "ir/liveness.h"

typedef struct {
  Arena *arena;
  ReducedName name;
  Vars locals, holders; /* the second have a value that follows from the running one */
  bool has_jumped;      /* the running value has decided whether the rest of the iteration runs */
} Taint;

static bool is_reduced(const Taint *taint, const Node *lvalue) {
  return name_matches(taint->arena, taint->name, lvalue, false) ||
         name_matches(taint->arena, taint->name, lvalue, true);
}

static bool uses_running_value(const Taint *taint, const Node *node) {
  if (!node) return false;
  if (node->kind == NODE_VAR || node->kind == NODE_MEMBER || node->kind == NODE_INDEX)
    if (CONTAINS(taint->holders, node->var) || is_reduced(taint, node)) return true;
  return ANY(kid, node->kids, uses_running_value(taint, kid));
}

/* Such as s = s / 2 + x, which no reduction computes. */
static bool is_plain_recurrence(const Taint *taint, Node *assignment) {
  Accumulation accumulation;
  Nodes all = nodes_under(taint->arena, KID(assignment, assignment->kind == NODE_ASSIGN));
  bool uses_itself = assignment->op != OP_NONE;
  FOR_EACH(node, all) {
    if (node->kind == NODE_CONDITIONAL || node->kind == NODE_CALL || node->kind == NODE_VALUE_BLOCK)
      return false;
    uses_itself |= node_equal(node, KID(assignment, 0));
  }
  return uses_itself && !match_accumulation(taint->arena, assignment, &accumulation);
}

static bool shows_in(Taint *taint, Node *node, bool is_controlled) {
  if (!node) return false;
  const Node *test = is_branching(node)        ? KID(node, 0)
                     : node->kind == NODE_LOOP ? KID(node, LOOP_TEST)
                                               : NULL;
  FOR_EACH(kid, node->kids)
    if (shows_in(taint, kid, is_controlled || (kid != test && uses_running_value(taint, test)))) return true;
  taint->has_jumped |= is_controlled && node->kind >= NODE_GOTO && node->at.file;
  Node *target = node->kind == NODE_DECLARE ? node : node_target(node);
  if (!target && !(node->kind == NODE_CALL && !call_keeps_to(node, EFFECTS_OF_PURE))) return false;
  if (target && target != node && is_reduced(taint, target)) return is_plain_recurrence(taint, node);
  if (!is_controlled && !taint->has_jumped && !uses_running_value(taint, node)) return false;
  if (!target || !CONTAINS(taint->locals, target->var)) return true;
  PUSH_UNIQUE(taint->arena, taint->holders, target->var);
  return false;
}

bool running_value_shows(const Nest *nest, ReducedName name) {
  Arena *arena = nest->unit->arena;
  Taint taint = {arena, name, declared_variables(arena, nest->loop)};
  FOR_EACH_OF(var, assigned_variables(arena, nest->loop))
    if (!is_live_after(var, nest->site)) PUSH_UNIQUE(arena, taint.locals, var);
  return uses_running_value(&taint, KID(nest->loop, LOOP_TEST)) ||
         shows_in(&taint, KID(nest->loop, LOOP_BODY), false);
}
