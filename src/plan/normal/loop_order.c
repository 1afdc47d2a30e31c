/* Puts perfectly nested loops in the order of their strides, the largest outermost. Threads, tiles and ranks
 * then cut the nest as they do one that was written so. */
#include "analysis/effects/effects.h"
#include "plan/cost.h"
#include "plan/nest/choose.h"
#include "plan/normal/normal.h"

bool is_safe_anywhere(const Nest *nest, const Loop *loop) {
  Arena *arena = nest->unit->arena;
  Nodes outermost = nodes_under(arena, header_of(arena, nest->loop));
  return ALL(node, nodes_under(arena, header_of(arena, loop->node)),
             node->kind != NODE_CALL &&
                 (node->kind != NODE_INDEX || ANY(read, outermost, node_equal(read, node))) &&
                 ((node->op != OP_DIV && node->op != OP_MOD) || node_constant(KID(node, 1), &(int64_t){0})));
}

static bool may_move(const Nest *nest, const Loop *loop) {
  bool is_free = nest->seeks_wavefront ? loop->depth <= 2 : loop->is_independent || loop->owns_scratch;
  return is_free && !loop->carries_scalar && loop->bound && loop_has_own_header(nest, loop) &&
         loop->stepped.count == 1 && start_value(loop->node, &(Var *){0}) &&
         fixed_trips(loop, INT64_MAX) > UNROLLED_LOOP && (!loop->parent || is_safe_anywhere(nest, loop));
}

static Node *has_iterations(Arena *arena, const Node *loop) {
  Var *counter;
  Node *start = start_value(loop, &counter), *test = node_copy(arena, KID(loop, LOOP_TEST));
  FOR_EACH_OF(node, nodes_under(arena, test))
    if (node->var == counter) replace_node(node, node_convert(arena, counter->type, node_copy(arena, start)));
  return test;
}

static Loops sorted_by_stride(const Nest *nest, Loops loops) {
  Loops sorted = {0};
  FOR_EACH(loop, loops) {
    int at = sorted.count;
    PUSH(nest->unit->arena, sorted, loop);
    for (; at > 0 && stride_rank(nest, sorted.items[at - 1]) < stride_rank(nest, loop); at--)
      sorted.items[at] = sorted.items[at - 1];
    sorted.items[at] = loop;
  }
  return sorted;
}

/* In any order the last point is the same, so it must be the one to leave all values behind. */
static Loops better_order(const Nest *nest, Loops *loops) {
  Arena *arena = nest->unit->arena;
  for (Loop *loop = nest->loops.items[0]; loop && may_move(nest, loop);
       loop = loop_at(nest, node_sole_statement(KID(loop->node, LOOP_BODY))))
    PUSH(arena, *loops, loop);
  Loops sorted = sorted_by_stride(nest, *loops);
  if (ALL(loop, sorted, loop == loops->items[loop_index]) || !last_point_leaves_all(nest, LAST(*loops)) ||
      environment_of(nest->unit, nest->loop, nest->loops).orders_errno)
    return (Loops){0};
  Transform swap = {TRANSFORM_INTERCHANGE, loops->items[0], loops->items[1]};
  return !nest->seeks_wavefront || is_legal(nest, schedule_with(arena, (Schedule){0}, swap)) ? sorted
                                                                                             : (Loops){0};
}

/* Other minima and maxima go by their order for ties. */
static bool commutes(const Reduction *reduction) {
  return !reduction->is_array && reduction->followers.count == 0 && reduction->presets.count == 0 &&
         (reduction->kind == REDUCE_IGNORING_NAN ||
          (reduction->kind != REDUCE_FUNCTION && reduction->kind != REDUCE_LOGICAL && !reduction->compared &&
           type_is_integer(reduction->value.var->type)));
}

bool wants_other_order(const Nest *nest) {
  return verdict_is_fast(nest->verdict) && ALL(reduction, nest->reductions, commutes(reduction)) &&
         better_order(nest, &(Loops){0}).count > 0;
}

bool order_like(Nest *target, const Nest *analysed) {
  Arena *arena = target->unit->arena;
  Loops loops = {0}, sorted = better_order(analysed, &loops);
  Nodes nodes = {0}, headers = {0};
  for (Node *node = target->loop; nodes.count < sorted.count;
       node = node_sole_statement(KID(node, LOOP_BODY))) {
    if (!node_is_for(node) ||
        !node_equal(header_of(arena, node), header_of(arena, loops.items[nodes.count]->node)))
      return false;
    PUSH(arena, nodes, node);
  }
  FOR_EACH(loop, sorted) {
    PUSH(arena, headers, node_detach(arena, nodes.items[loop->depth - 1]));
    if (nest_leaves_values(analysed)) add_precondition(target, has_iterations(arena, LAST(headers)));
  }
  FOR_EACH(header, headers) {
    Node *node = nodes.items[header_index];
    for (int part = LOOP_INIT; part < LOOP_BODY; part++) KID(node, part) = KID(header, part);
    node->at = header->at;
  }
  return sorted.count > 0;
}

bool order_by_stride(Nest *copy) { return order_like(copy, copy); }
