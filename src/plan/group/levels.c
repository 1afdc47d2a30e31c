/* A vertical region whose levels depend on each other is first tried as one loop over the columns, with the
 * levels inside. If analysis finds those columns independent, every dependence lies within one of them, where
 * the order is kept. Its nests are launched level by level only for tiles, or if that loop declines. */
#include "ir/offload.h"
#include "plan/group/grouping.h"

/* The loops of a horizontal nest, which is perfect and one or two deep. */
static Nodes horizontal_loops(Arena *arena, Node *nest) {
  Nodes loops = {0};
  Node *inner = node_sole_statement(KID(nest, LOOP_BODY));
  PUSH(arena, loops, nest);
  if (inner->kind == NODE_LOOP) PUSH(arena, loops, inner);
  return loops;
}

/* The header now runs even if no level does, so it may load only through what the vertical one does. */
static bool can_go_outside(Arena *arena, const Node *loop, Node *region) {
  Vars changed = changed_variables(arena, region);
  Nodes all = nodes_under(arena, header_of(arena, loop));
  Vars own = assigned_variables(arena, KID(loop, LOOP_STEP));
  FOR_EACH(node, all) {
    if (node->kind == NODE_CALL || node->op == OP_DIV || node->op == OP_MOD ||
        (node->kind == NODE_INDEX &&
         !(node->is_implicit && node_mentions(KID(region, LOOP_TEST), node_root(node)))))
      return false;
    if (node->var && !CONTAINS(own, node->var) && CONTAINS(changed, node->var)) return false;
  }
  return KID(loop, LOOP_INIT) != NULL;
}

static bool is_used_outside_nests(const Node *node, Constructs nests, const Var *var) {
  FOR_EACH(inner, nests)
    if (inner->site == node)
      return find_capture(inner->nest->captures, var) && find_capture(inner->nest->captures, var)->is_read;
  if (ANY(kid, node->kids, kid && is_used_outside_nests(kid, nests, var))) return true;
  return node->var == var && node->kind != NODE_DECLARE;
}

/* A variable that a nest leaves behind holds the last point's value, not that of the same column. */
static bool has_columns(Arena *arena, const Construct *region) {
  Nodes first = horizontal_loops(arena, region->delegates.items[0]->site);
  FOR_EACH(inner, region->delegates) {
    Nodes loops = horizontal_loops(arena, inner->site);
    Vars assigned = assigned_variables(arena, inner->site);
    if (!construct_runs_itself(inner) || inner->nest->reductions.count > 0 || loops.count != first.count)
      return false;
    FOR_EACH(loop, loops)
      if (!can_merge(arena, loop, first.items[loop_index]) || !can_go_outside(arena, loop, region->site))
        return false;
    if (ANY(var, assigned, is_used_outside_nests(region->site, region->delegates, var))) return false;
  }
  return true;
}

/* Gives the nest's counters the names of the first nest's. */
static Node *point_of(Arena *arena, Node *nest, Nodes first) {
  Nodes loops = horizontal_loops(arena, nest);
  Table renamed = {0};
  FOR_EACH(loop, loops) share_counters(arena, loop, first.items[loop_index], &renamed);
  return node_clone(arena, BLOCK(arena, KID(LAST(loops), LOOP_BODY)), &renamed);
}

static Node *with_points(Arena *arena, Node *node, Constructs nests, Nodes first) {
  if (!node) return NULL;
  if (ANY(inner, nests, inner->site == node)) return point_of(arena, node, first);
  Node *copy = node_detach(arena, node);
  FOR_EACH(kid, node->kids) KID(copy, kid_index) = with_points(arena, kid, nests, first);
  return copy;
}

static Node *column_loop(Arena *arena, const Construct *region) {
  Nodes loops = horizontal_loops(arena, region->delegates.items[0]->site);
  Node *code = with_points(arena, region->site, region->delegates, loops);
  for (int i = loops.count - 1; i >= 0; i--) {
    Node *around = node_detach(arena, loops.items[i]);
    KID(around, LOOP_BODY) = BLOCK(arena, code);
    code = around;
  }
  return node_copy(arena, code);
}

static void try_columns(Grouper *grouper, Construct *group, const Construct *region, Strings temporaries) {
  int depth = horizontal_loops(grouper->arena, region->delegates.items[0]->site).count;
  Construct *columns = stand_in_for(grouper, group, region->delegates, "columns");
  columns->site = region->site;
  columns->loop = column_loop(grouper->arena, region);
  columns->stage.temporaries = temporaries;
  columns->stage.is_only_remote = unit_has_remote_target(grouper->unit);
  analyse_as_parallel(columns);
  if (!verdict_is_fast(columns->verdict) || columns->nest->has_conditional_dependence ||
      nest_has_partials(columns->nest) || columns->nest->private_groups.count > 0 ||
      columns->nest->loops.count <= depth || !columns->nest->loops.items[depth - 1]->is_independent ||
      columns->nest->loops.items[depth - 1]->carries_scalar)
    return;
  plan_launches(columns);
  const Launch *launch = columns->launch;
  if (launch->offload ? launch->offload->on_gpu || launch->offload->on_ranks
                      : !launch->environment.orders_errno && launch->vectors.has_vector_loop)
    PUSH(grouper->arena, group->group->fused, columns);
}

static bool has_stand_in(const Group *group, const Construct *region) {
  return ANY(fused, group->fused, fused->site == region->site);
}

void find_columns(Grouper *grouper, Construct *group, Strings temporaries) {
  if (grouper->unit->options.verify) return;
  FOR_EACH(region, grouper->constructs)
    if (region->directive->kind == DIRECTIVE_VERTICAL_REGION && region->delegates.count > 0 &&
        region->site->kind == NODE_LOOP && CONTAINS(group->group->stages, region->delegates.items[0]) &&
        !has_stand_in(group->group, region) && has_columns(grouper->arena, region))
      try_columns(grouper, group, region, temporaries);
}
