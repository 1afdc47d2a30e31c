/* The same calls in the tree of a group, around the code that it runs as it is written. */
#include "plan/offload/resident/resident.h"

static Node *guarded(Arena *arena, HostUses uses) {
  Node *test = CALL(arena, uses.pins ? INTRINSIC_IS_RESIDING : INTRINSIC_HAS_DEVICE_DATA, );
  return if_then(arena, test, node_new(arena, NODE_BLOCK, NULL, uses.calls.items, uses.calls.count));
}

static Node *around(Arena *arena, HostSite site, Node *code) {
  NodeKind kind = site.in_block ? NODE_SEQUENCE : NODE_BLOCK;
  Node *calls = guarded(arena, site.uses);
  if (site.is_after) return BLOCK(arena, BLOCK(arena, code), calls);
  if (!site.releases_pins) return NODE(arena, kind, NULL, calls, code);
  Var *first = var_new(arena, "first_pin", &type_index);
  return NODE(arena, kind, NULL, node_declare(arena, first, CALL(arena, INTRINSIC_NEXT_PIN, )), calls, code,
              CALL(arena, INTRINSIC_UNPIN, node_var(arena, first)));
}

static Node *with_sites(const Follower *follower, Node *node) {
  if (!node) return NULL;
  Node *copy = node_detach(follower->unit->arena, node);
  FOR_EACH(kid, node->kids) KID(copy, kid_index) = with_sites(follower, kid);
  FOR_EACH(site, follower->sites)
    if (site.statement == node) copy = around(follower->unit->arena, site, copy);
  return copy;
}

static void add_callees(Arena *arena, Functions *all, Functions more) {
  FOR_EACH(callee, more) PUSH_UNIQUE(arena, *all, callee);
}

/* An expression's pins are the business of its statement. */
Node *with_host_uses(Unit *unit, Node *code, Functions *callees) {
  Arena *arena = unit->arena;
  if (!code->type) {
    Follower follower = {unit};
    follow_statement(&follower, code, false);
    add_callees(arena, callees, follower.callees);
    return with_sites(&follower, code);
  }
  HostUses uses = find_host_uses(unit, code, NULL);
  add_callees(arena, callees, uses.callees);
  if (uses.calls.count == 0) return code;
  Node *calls = NODE(arena, NODE_VALUE_BLOCK, &type_int, guarded(arena, uses), int_constant(arena, 0));
  return node_binary(arena, OP_COMMA, code->type, calls, code);
}

/* Those that belong to no statement inside it. */
static Node *own_expressions(Arena *arena, Node *statement) {
  if (statement->kind == NODE_LOOP)
    return SEQUENCE(arena, KID(statement, LOOP_TEST), KID(statement, LOOP_STEP));
  if (statement->kind == NODE_IF || statement->kind == NODE_SWITCH) return KID(statement, 0);
  bool has_none =
      is_statement_list(statement) || statement->kind == NODE_LABEL || statement->kind == NODE_CASE;
  return has_none ? NULL : statement;
}

static bool launches_outside_queue(Grouper *grouper, Node *code) {
  return ANY(node, nodes_under(grouper->arena, code),
             node->kind == NODE_CALL && may_launch(node) && !is_harmless_call(node) &&
                 !cloneable_callee(grouper, node));
}

Node *with_pins(Grouper *grouper, Node *statement, Node *code, Functions *callees) {
  Arena *arena = grouper->arena;
  Node *own = own_expressions(arena, statement);
  if (!launches_outside_queue(grouper, own)) return code;
  HostUses uses = find_host_uses(grouper->unit, own, NULL);
  add_callees(arena, callees, uses.callees);
  if (!uses.pins) return code;
  if (statement->kind == NODE_LOOP) uses = use_of_everything(arena);
  Nodes calls = {0};
  PUSH(arena, calls, CALL(arena, INTRINSIC_PAUSE, node_intrinsic(arena, INTRINSIC_QUEUE, 0)));
  PUSH_ALL(arena, calls, uses.calls);
  uses.calls = calls;
  HostSite site = {statement, uses, .in_block = statement->kind == NODE_DECLARE,
                   .releases_pins = !node_contains_kind(statement, NODE_LABEL)};
  return around(arena, site, code);
}
