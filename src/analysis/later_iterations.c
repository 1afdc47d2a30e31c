/* Until an error path is noticed, other threads run later iterations, whose data may be anything. The loop is
 * kept if these could do harm that no kernel can catch or interrupt. */
#include "analysis/passes.h"
#include "ir/slice/slice.h"

static bool varies(const Nest *nest, Node *value) {
  Arena *arena = nest->unit->arena;
  return node_contains_kind(value, NODE_INDEX) ||
         node_mentions_any(value, assigned_variables(arena, nest->loop)) ||
         ANY(node, nodes_under(arena, nest->loop),
             node->kind == NODE_DECLARE && node_mentions(value, node->var) && varies(nest, KID(node, 0)));
}

static bool runs_straight_through(Arena *arena, Function *function) {
  return !CONTAINS(functions_reached(arena, function->body), function) &&
         ALL(node, nodes_under(arena, function->body),
             node->kind != NODE_LOOP && node->kind != NODE_GOTO &&
                 !(node_target(node) && node_contains_kind(node_target(node), NODE_INDEX)));
}

/* One that has no body is `const` or `pure`, and so promises to return. */
static bool may_not_return(Arena *arena, Node *call) {
  return ANY(function, functions_reached(arena, KID(call, 0)),
             has_known_body(function) && !runs_straight_through(arena, function));
}

static bool holds_allocation(const Nest *nest, const Var *var) {
  return ANY(node, nodes_under(nest->unit->arena, nest->loop),
             value_given(node, var) && call_allocates(node_without_casts(value_given(node, var))));
}

/* As in `if (!buffer) exit(1)`, which says nothing about the data. */
static bool is_lack_of_memory(const Nest *nest, const Node *stop) {
  Arena *arena = nest->unit->arena;
  Node *test = NULL;
  FOR_EACH_OF(node, nodes_under(arena, nest->loop))
    if ((node->kind == NODE_IF || node->kind == NODE_CONDITIONAL) && node_contains(node, stop))
      test = KID(node, 0);
  return test && !node_contains_kind(test, NODE_INDEX) &&
         ALL(var, mentioned_variables(arena, test), holds_allocation(nest, var));
}

static const Node *uncontained_work(const Nest *nest) {
  Arena *arena = nest->unit->arena;
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses)
      if (access->through_pointer && may_overrun_variable(access)) return access->node;
  return FIND(node, nodes_under(arena, nest->loop),
              node->kind == NODE_CALL
                  ? call_allocates(node) || (!node->reduction && may_not_return(arena, node))
                  : node->kind == NODE_DECLARE && node->var->type->kind == TYPE_VLA &&
                        varies(nest, KID(node, 1)));
}

void check_later_iterations(Nest *nest) {
  const Node *work = uncontained_work(nest);
  if (work && !ALL(stop, nest_stops(nest), is_lack_of_memory(nest, stop)) && !full_lookahead(nest))
    verdict_doubt(nest->verdict, work->at,
                  "threads would reach this in iterations after the one that leaves the loop, whose data may "
                  "not be valid");
}
