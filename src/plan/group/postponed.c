/* `energy = 0` before a sweep and `history[t] = energy` after it would each wait for the sweep. They are put
 * in the queue instead, and run in order with the reductions once the tiles are done. */
#include "plan/group/grouping.h"

/* A pointer cannot lead to a bit-field, or to a member of a packed struct. */
static bool has_address(const Node *lvalue) {
  for (; lvalue->kind == NODE_MEMBER; lvalue = KID(lvalue, 0))
    if (lvalue->field->bit_width >= 0 || KID(lvalue, 0)->type->alignment < lvalue->type->alignment)
      return false;
  return true;
}

/* Memory is read and addresses are computed at once, so they must not be late, and not come after a condition
 * or a store. */
static bool is_simple(Arena *arena, Node *node, Vars late, bool is_conditional) {
  if (!node) return true;
  if (node_is_lvalue(node))
    return type_is_scalar(node->type) && has_address(node) &&
           (node->kind == NODE_VAR || (!is_conditional && !node_mentions_any(node, late) && node_root(node) &&
                                       !node_has_effects(arena, node)));
  bool is_sequenced = node->kind == NODE_IF || node->kind == NODE_CONDITIONAL || node->op == OP_AND ||
                      node->op == OP_OR || node->op == OP_COMMA;
  bool is_known = node->kind <= NODE_CAST || node->kind == NODE_IF || node->kind == NODE_BLOCK ||
                  (node->kind == NODE_CALL && is_harmless_call(node));
  if (!is_known || (node_target(node) && !node_is_lvalue(node_target(node)))) return false;
  return ALL(kid, node->kids, is_simple(arena, kid, late, is_conditional || (is_sequenced && kid_index > 0)));
}

/* A store through a pointer must be the last thing that the statement does: a read might need it. */
bool can_postpone(Arena *arena, Node *statement, Vars late) {
  if (!(node_target(statement) || statement->kind == NODE_IF) || !node_mentions_any(statement, late) ||
      !is_simple(arena, statement, late, false))
    return false;
  Nodes all = nodes_under(arena, statement), targets = {0};
  FOR_EACH(node, all)
    if (node_target(node)) PUSH(arena, targets, node_target(node));
  FOR_EACH(target, targets)
    if (target->kind != NODE_VAR ? target != node_target(statement)
                                 : target->var->address_taken && targets.count > 1)
      return false;
  return targets.count > 0;
}

/* What a postponed statement assigns is late too. */
static void spread_lateness(Arena *arena, Node *node, Constructs stages, Vars *late) {
  if (!node) return;
  if (ANY(stage, stages, stage->site == node)) return;
  Vars assigned = can_postpone(arena, node, *late) ? assigned_variables(arena, node) : (Vars){0};
  FOR_EACH(var, assigned) PUSH_UNIQUE(arena, *late, var);
  FOR_EACH(kid, node->kids)
    if (!node->type && (node->kind != NODE_LOOP || kid_index == LOOP_INIT || kid_index == LOOP_BODY))
      spread_lateness(arena, kid, stages, late);
}

Vars find_late_variables(Arena *arena, Nodes bodies, Constructs stages) {
  Vars late = {0};
  FOR_EACH(stage, stages)
    FOR_EACH(capture, stage->nest->captures)
      if (capture->is_written) PUSH_UNIQUE(arena, late, capture->var);
  for (int known = 0; known < late.count;) {
    known = late.count;
    FOR_EACH(body, bodies) spread_lateness(arena, body, stages, &late);
  }
  return late;
}

static Node *as_parameter(Arena *arena, Postponed *postponed, Node *lvalue, bool by_address) {
  Var *parameter = var_new(arena, node_root(lvalue)->name,
                           by_address ? type_pointer_to(arena, lvalue->type) : lvalue->type);
  PUSH(arena, postponed->parameters, parameter);
  PUSH(arena, postponed->call->kids, by_address ? node_address(arena, lvalue) : lvalue);
  if (!by_address) return node_var(arena, parameter);
  PUSH(arena, postponed->addresses, parameter);
  return node_deref(arena, node_var(arena, parameter));
}

static Node *with_parameters(Arena *arena, Postponed *postponed, Node *node, Vars late, bool is_target) {
  if (!node) return NULL;
  if (node_is_lvalue(node))
    return as_parameter(arena, postponed, node, is_target || CONTAINS(late, node->var));
  Node *copy = node_detach(arena, node);
  FOR_EACH(kid, node->kids)
    KID(copy, kid_index) = with_parameters(arena, postponed, kid, late, kid && kid == node_target(node));
  return copy;
}

Postponed *postpone(Arena *arena, Node *statement, Vars late) {
  Postponed *postponed = NEW(arena, Postponed, .call = NODE(arena, NODE_CALL, &type_void, NULL));
  postponed->body = with_parameters(arena, postponed, statement, late, false);
  return postponed;
}
