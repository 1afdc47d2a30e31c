/* Code that moves into a function of its own, and the variables that must go with it. */
#include "ir/liveness.h"
#include "plan/cost.h"
#include "plan/group/grouping.h"

static bool is_named_by_pragma(const Unit *unit, const Var *var) {
  FOR_EACH(pragma, unit->pragmas)
    FOR_EACH(token, pragma->tokens)
      if (token.kind == TOKEN_NAME &&
          (same(token.text, var->name) || table_find_name(&unit->macros, token.text)))
        return true;
  return false;
}

/* A loop counter is mostly not needed afterwards, even if it is declared at the top of its function. */
static bool is_needed_afterwards(const Unit *unit, const Node *last, const Var *var) {
  return !last->owner || !node_contains(last->owner->body, last) || is_live_after(var, last) ||
         is_named_by_pragma(unit, var);
}

Captures outside_variables(const Unit *unit, Node *code, Node *statements, const Node *last) {
  Arena *arena = unit->arena;
  Nodes all = nodes_under(arena, code);
  Vars declared = declared_variables(arena, code);
  Captures captures = {0};
  FOR_EACH(node, all) {
    Var *var = node->var;
    if (!var || var->storage == STORAGE_FILE || CONTAINS(declared, var) || find_capture(captures, var))
      continue;
    bool by_address = var_is_in_memory(var), is_assigned = !by_address && node_assigns(statements, var);
    PUSH(arena, captures,
         NEW(arena, Capture, var, by_address,
             .is_read = !is_assigned || is_read_first(arena, var, statements),
             .is_written = is_assigned && is_needed_afterwards(unit, last, var)));
  }
  return captures;
}

/* The place in a stage's call that holds its loop as written, or NULL. */
static Node **original_in(Node *node, const Node *site) {
  FOR_EACH(kid, node->kids) {
    if (kid == site) return &KID(node, kid_index);
    Node **inner = kid && kid->kind == NODE_BLOCK ? original_in(kid, site) : NULL;
    if (inner) return inner;
  }
  return NULL;
}

static bool has_plain_original(StageCall launch) {
  Node *site = launch.stage->site;
  return launch.stage->stage.fuses.count == 0 && site->kind == NODE_LOOP &&
         !node_contains_kind(site, NODE_RETURN) && !node_contains_kind(site, NODE_GOTO) &&
         original_in(launch.branch, site);
}

static int count_calls(Constructs groups, const Construct *stage) {
  int count = 0;
  FOR_EACH(construct, groups)
    FOR_EACH(launch, construct->group->launches) count += launch.stage == stage && has_plain_original(launch);
  return count;
}

Node *untyped_address(Arena *arena, Node *use) {
  return as_pointer_to(arena, &type_void, type_is_array(use->type) ? use : node_address(arena, use));
}

static Node *call_original(Arena *arena, const Stage *stage) {
  Node *call = NODE(arena, NODE_CALL, &type_void, node_intrinsic(arena, INTRINSIC_GENERATED, 0));
  FOR_EACH(capture, stage->original_variables)
    if (capture->is_read || capture->is_written)
      PUSH(arena, call->kids, untyped_address(arena, node_var(arena, capture->var)));
  return call;
}

/* The queue has the addresses of the scalars that a stage sets. Its original loop works on copies, which the
 * compiler can keep in registers. */
static Node *with_own_scalars(Arena *arena, const Construct *stage) {
  Node *block = NODE(arena, NODE_BLOCK, NULL);
  Nodes results = {0};
  Table renamed = {0};
  FOR_EACH(capture, stage->nest->captures) {
    Var *var = capture->var;
    if (!capture->is_written || var_is_in_memory(var) || var->storage != STORAGE_AUTOMATIC) continue;
    Var *copy = declare_new(arena, block, var->name, var->type, node_var(arena, var));
    table_put_pointer(arena, &renamed, var, copy);
    PUSH(arena, results, assign_to(arena, var, node_var(arena, copy)));
  }
  if (results.count == 0) return stage->site;
  PUSH(arena, block->kids, node_clone(arena, stage->site, &renamed));
  PUSH_ALL(arena, block->kids, results);
  return block;
}

void outline_originals(Arena *arena, Constructs groups) {
  FOR_EACH(construct, groups)
    FOR_EACH(launch, construct->group->launches) {
      Construct *stage = launch.stage;
      if (!has_plain_original(launch)) continue;
      if (node_count(stage->site) <= OUTLINED_NODES ||
          (!stage->stage.original && count_calls(groups, stage) < 2)) {
        *original_in(launch.branch, stage->site) = with_own_scalars(arena, stage);
        continue;
      }
      if (!stage->stage.original)
        stage->stage.original_variables =
            outside_variables(stage->unit, stage->site, stage->site, stage->site);
      stage->stage.original = stage->site;
      Node *call = *original_in(launch.branch, stage->site) = call_original(arena, &stage->stage);
      call->at = stage->site->at;
      construct->group->launches.items[launch_index].original = call;
    }
}
