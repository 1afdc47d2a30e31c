/* A reduced variable that is used outside the known forms of accumulation. That is a dependence only if its
 * running value shows in something else; otherwise it may just be another way to write the reduction. */
#include "analysis/reduce/accumulation.h"
#include "analysis/reduce/reduced_names.h"
#include "ir/liveness.h"
#include "ir/walk.h"

typedef struct {
  Arena *arena;
  ReducedName name;
  Vars locals, holders; /* the second have a value that follows from the running one */
  bool has_jumped;      /* the running value has decided whether the rest of the iteration runs */
} Tracer;

static bool is_reduced(const Tracer *tracer, const Node *lvalue) {
  return name_matches(tracer->arena, tracer->name, lvalue, false) ||
         name_matches(tracer->arena, tracer->name, lvalue, true);
}

static bool uses_running_value(const Tracer *tracer, const Node *node) {
  if (!node) return false;
  if (node->kind == NODE_VAR || node->kind == NODE_MEMBER || node->kind == NODE_INDEX)
    if (CONTAINS(tracer->holders, node->var) || is_reduced(tracer, node)) return true;
  FOR_EACH(kid, node->kids)
    if (uses_running_value(tracer, kid)) return true;
  return false;
}

/* Such as s = s / 2 + x, which no reduction computes. */
static bool is_plain_recurrence(const Tracer *tracer, Node *assignment) {
  Accumulation accumulation;
  Nodes all = nodes_under(tracer->arena, KID(assignment, assignment->kind == NODE_ASSIGN));
  bool uses_itself = assignment->op != OP_NONE;
  FOR_EACH(node, all) {
    if (node->kind == NODE_CONDITIONAL || node->kind == NODE_CALL || node->kind == NODE_VALUE_BLOCK)
      return false;
    uses_itself |= node_equal(node, KID(assignment, 0));
  }
  return uses_itself && !match_accumulation(tracer->arena, assignment, &accumulation);
}

static bool shows_in(Tracer *tracer, Node *node, bool is_controlled) {
  if (!node) return false;
  bool chooses = node->kind == NODE_IF || node->kind == NODE_SWITCH || node->kind == NODE_CONDITIONAL ||
                 node->op == OP_AND || node->op == OP_OR;
  const Node *test = chooses ? KID(node, 0) : node->kind == NODE_LOOP ? KID(node, LOOP_TEST) : NULL;
  FOR_EACH(kid, node->kids)
    if (shows_in(tracer, kid, is_controlled || (kid != test && uses_running_value(tracer, test))))
      return true;
  tracer->has_jumped |= is_controlled && node->kind >= NODE_GOTO && node->at.file;
  Node *target = node->kind == NODE_DECLARE ? node : node_target(node);
  if (!target && !(node->kind == NODE_CALL && !call_keeps_to(node, EFFECTS_OF_PURE))) return false;
  if (target && target != node && is_reduced(tracer, target)) return is_plain_recurrence(tracer, node);
  if (!is_controlled && !tracer->has_jumped && !uses_running_value(tracer, node)) return false;
  if (!target || !CONTAINS(tracer->locals, target->var)) return true;
  PUSH_UNIQUE(tracer->arena, tracer->holders, target->var);
  return false;
}

bool running_value_shows(const Nest *nest, ReducedName name) {
  Arena *arena = nest->unit->arena;
  Tracer tracer = {arena, name, declared_variables(arena, nest->loop)};
  Vars assigned = assigned_variables(arena, nest->loop);
  FOR_EACH(var, assigned)
    if (!is_live_after(var, nest->site)) PUSH_UNIQUE(arena, tracer.locals, var);
  return uses_running_value(&tracer, KID(nest->loop, LOOP_TEST)) ||
         shows_in(&tracer, KID(nest->loop, LOOP_BODY), false);
}
