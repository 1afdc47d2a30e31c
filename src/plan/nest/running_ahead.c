/* Until an error path is noticed, other threads run later iterations, whose data may be anything. The runtime
 * catches their faults. Here they are kept from the two things that it cannot catch: a loop that does not
 * end, and a store past an array variable. */
#include "plan/nest/lowering.h"

static void forbid_vectors(Loop *loop) {
  for (; loop; loop = loop->parent) loop->node->hint = HINT_NONE;
}

static Node *after_poll(Arena *arena, Node *statement) {
  Node *has_stopped = node_not(arena, CALL(arena, INTRINSIC_GOES_ON));
  return BLOCK(arena, if_then(arena, has_stopped, CALL(arena, INTRINSIC_STOP)), statement);
}

static bool repeats_loop_on_data(const Nest *nest, const Loop *outer) {
  return ANY(loop, nest->loops, loop != outer && loop_encloses(outer, loop) && !loop_ends_for_any_data(loop));
}

static void poll_in_loops(const Nest *nest) {
  FOR_EACH(loop, nest->loops) {
    if (!loop_may_hang(nest, loop) && !repeats_loop_on_data(nest, loop)) continue;
    KID(loop->node, LOOP_BODY) = after_poll(nest->unit->arena, KID(loop->node, LOOP_BODY));
    forbid_vectors(loop);
  }
}

static void poll_at_jumps_back(Arena *arena, Node *code) {
  VEC(const Label *) passed = {0};
  FOR_EACH_OF(node, nodes_under(arena, code)) {
    if (node->kind == NODE_LABEL) PUSH(arena, passed, node->label);
    if (node->kind == NODE_GOTO && CONTAINS(passed, node->label))
      replace_node(node, after_poll(arena, node_detach(arena, node)));
  }
}

/* A pointer may choose among several of them. */
static Vars variables_at(const Nest *nest, const Node *node) {
  Vars vars = {0};
  FOR_EACH(array, nest->arrays)
    if (ANY(access, array->accesses, access->node == node)) {
      if (!array->var) return (Vars){0};
      PUSH_UNIQUE(nest->unit->arena, vars, array->var);
    }
  return vars;
}

static void check_stores(const Nest *nest) {
  Arena *arena = nest->unit->arena;
  Nodes done = {0};
  FOR_EACH(array, nest->arrays)
    FOR_EACH(store, array->accesses) {
      if (!may_overrun_variable(store) || store->through_pointer || CONTAINS(done, store->node)) continue;
      PUSH(arena, done, store->node);
      Vars vars = variables_at(nest, store->node);
      if (vars.count == 0) continue;
      Node *lvalue = addressable_lvalue(store->node);
      *lvalue = *node_within(arena, node_detach(arena, lvalue), vars, CALL(arena, INTRINSIC_STOP));
      forbid_vectors(store->loop);
    }
}

void contain_later_iterations(Lowering *lowering) {
  const Nest *nest = lowering->nest;
  if (!kernel_meets_stops(nest)) return;
  poll_in_loops(nest);
  poll_at_jumps_back(lowering->arena, nest->loop);
  check_stores(nest);
}
