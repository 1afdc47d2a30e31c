/* A scalar that goes from iteration to iteration by a few statements of its own, as a seed that skips ahead
 * or `x += dx` does, need not hold up the rest. Each iteration now starts by recalling its value, and a
 * kernel finds that by running those statements alone for the iterations before. */
#include "analysis/passes.h"
#include "ir/liveness.h"

static bool is_carried(Arena *arena, Node *body, Var *var) {
  Node *start = NODE(arena, NODE_BLOCK, NULL);
  Step step;
  bool is_induction =
      !type_is_floating(var->type) &&
      ALL(node, nodes_under(arena, body), assigned_variable(node) != var || node_is_step(node, &step));
  return !is_induction && !var->is_partial && !CONTAINS(declared_variables(arena, body), var) &&
         is_read_later(var, start, NODE(arena, NODE_BLOCK, NULL, start, body));
}

static Vars set_by(Arena *arena, Node *code) {
  Vars set = assigned_variables(arena, code);
  PUSH_ALL(arena, set, declared_variables(arena, code));
  return set;
}

/* Those that the carried variables depend on, in their order. */
static Nodes statements_for(Arena *arena, Nodes statements, Vars carried) {
  Vars needed = {0};
  Nodes chosen = {0};
  PUSH_ALL(arena, needed, carried);
  for (int known = -1; known < needed.count;) {
    known = needed.count;
    chosen.count = 0;
    FOR_EACH(statement, statements) {
      if (!ANY(var, set_by(arena, statement), CONTAINS(needed, var))) continue;
      PUSH(arena, chosen, statement);
      FOR_EACH_OF(var, mentioned_variables(arena, statement)) PUSH_UNIQUE(arena, needed, var);
    }
  }
  return chosen;
}

/* It computes on scalars, and loads only from fixed places. */
static bool can_run_alone(const Node *node, Vars changed) {
  if (node->kind == NODE_DECLARE || node_target(node)) {
    const Var *var = node->kind == NODE_DECLARE ? node->var : node_target(node)->var;
    return var && type_is_scalar(var->type) && var->type->kind != TYPE_POINTER;
  }
  if (node->kind != NODE_VAR && node_is_lvalue(node)) return !node_mentions_any(node, changed);
  return node->kind != NODE_CALL && node->kind != NODE_LOOP && node->kind != NODE_GOTO &&
         node->kind != NODE_LABEL && node->kind != NODE_SWITCH && node->kind != NODE_BREAK;
}

static bool may_skip_statements(Arena *arena, Node *body, Nodes statements) {
  return continues_loop(body) ||
         ANY(statement, statements, node_crossing_jump(nodes_under(arena, statement))) ||
         ANY(node, nodes_under(arena, body), node_is_intrinsic_call(node, INTRINSIC_STOP));
}

/* Without a loop or a call beside them, the recurrence is most of the work. */
static bool has_other_work(Nodes statements) {
  return ANY(statement, statements,
             node_contains_kind(statement, NODE_LOOP) || node_contains_kind(statement, NODE_CALL));
}

static bool is_replayable(Arena *arena, Node *loop, Nodes chosen) {
  Node *code = node_new(arena, NODE_BLOCK, NULL, chosen.items, chosen.count);
  Vars changed = set_by(arena, loop), own = set_by(arena, code);
  return ALL(node, nodes_under(arena, code), can_run_alone(node, changed)) &&
         !node_mentions_any(KID(loop, LOOP_TEST), own) &&
         !ANY(var, own, node_mentions(KID(loop, LOOP_INIT), var)) &&
         !ANY(node, nodes_under(arena, loop),
              node->kind == NODE_ADDRESS && CONTAINS(own, node_storage(KID(node, 0))));
}

Recurrence *find_recurrence(Arena *arena, Node *loop) {
  Var *counter = node_is_for(loop) ? plain_counter(arena, loop) : NULL;
  Step step;
  if (!counter || !node_is_step(KID(loop, LOOP_STEP), &step)) return NULL;
  Node *body = KID(loop, LOOP_BODY);
  Nodes statements = node_statements(arena, body);
  Recurrence *recurrence = NEW(arena, Recurrence, counter, step.op == OP_SUB);
  FOR_EACH_OF(var, assigned_variables(arena, body))
    if (is_carried(arena, body, var)) PUSH(arena, recurrence->carried, var);
  if (recurrence->carried.count == 0 || !has_other_work(statements) ||
      may_skip_statements(arena, body, statements))
    return NULL;
  recurrence->statements = statements_for(arena, statements, recurrence->carried);
  return is_replayable(arena, loop, recurrence->statements) ? recurrence : NULL;
}

void normalise_recurrence(Nest *nest) {
  Arena *arena = nest->unit->arena;
  Recurrence *recurrence =
      nest->seeks_recurrence && !nest->recurrence ? find_recurrence(arena, nest->loop) : NULL;
  if (!recurrence) return;
  Node *start = value_given(node_sole_statement(KID(nest->loop, LOOP_INIT)), recurrence->counter);
  Node *body = NODE(arena, NODE_BLOCK, NULL);
  recurrence->start = node_copy(arena, start);
  recurrence->advance = node_copy(
      arena, node_new(arena, NODE_BLOCK, NULL, recurrence->statements.items, recurrence->statements.count));
  FOR_EACH(var, recurrence->carried) {
    Node *recall = node_intrinsic(arena, INTRINSIC_RECURRENCE, var_index);
    recall->type = var->type;
    PUSH(arena, body->kids,
         node_assign(arena, OP_NONE, node_var(arena, var),
                     node_binary(arena, OP_COMMA, var->type, node_var(arena, recurrence->counter), recall)));
  }
  PUSH(arena, body->kids, KID(nest->loop, LOOP_BODY));
  KID(nest->loop, LOOP_BODY) = body;
  nest->recurrence = recurrence;
}

void check_recurrence(Nest *nest) {
  const Recurrence *recurrence = nest->recurrence;
  FOR_EACH(var, recurrence->carried) find_capture(nest->captures, var)->is_read = true;
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses)
      if (array->kind <= ARRAY_LOCAL && array->is_written && !array->is_only_guarded &&
          ANY(statement, recurrence->statements, node_contains(statement, access->node)))
        verdict_keep(nest->verdict, access->node->at,
                     "a value that it carries depends on '%s', which it writes", array->name);
}
