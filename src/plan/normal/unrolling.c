/* Unrolls the short loops that go over the elements of a small local array, so that each subscript of it is a
 * constant. */
#include "ir/liveness.h"
#include "plan/cost.h"
#include "plan/normal/normal.h"

enum { LARGEST_RESULT = 1000 }; /* nodes */

static bool picks_members(const Nest *nest, const Loop *loop) {
  return ANY(array, nest->arrays,
             array->kind == ARRAY_LOCAL && is_small_aggregate(array->var) &&
                 ANY(access, array->accesses, access_varies_with(access, loop)));
}

/* Its header does nothing but count. */
static bool can_unroll(const Nest *nest, const Loop *loop, const Var *counter) {
  Arena *arena = nest->unit->arena;
  const Capture *capture = find_capture(nest->captures, counter);
  return ALL(node, nodes_under(arena, header_of(arena, loop->node)),
             node->kind != NODE_CALL && (!node_target(node) || node_target(node)->var == counter)) &&
         CONTAINS(loop->stepped, (Var *)counter) && !var_is_in_memory(counter) &&
         !(capture && capture->is_set) && !is_read_later(counter, loop->node, nest->loop) &&
         !find_exit(KID(loop->node, LOOP_BODY)) && !node_contains_kind(loop->node, NODE_GOTO);
}

static void unroll(const Nest *nest, const Loop *loop) {
  Arena *arena = nest->unit->arena;
  Node *body = KID(loop->node, LOOP_BODY), *copies = BLOCK(arena);
  int64_t first, trips = fixed_trips(loop, INT32_MAX);
  Var *counter;
  if (trips > UNROLLED_LOOP || trips * node_count(body) > LARGEST_RESULT || !node_is_for(loop->node) ||
      !start_value(loop->node, &counter) || !loop->start || !poly_is_constant(loop->start, &first) ||
      !can_unroll(nest, loop, counter))
    return;
  for (int64_t i = 0; i < trips; i++) {
    PUSH(arena, copies->kids, BLOCK(arena, node_clone(arena, body, &(Table){0})));
    FOR_EACH_OF(node, nodes_under(arena, LAST(copies->kids)))
      if (node->var == counter)
        replace_node(node, node_integer(arena, counter->type, first + i * loop->direction));
  }
  replace_node(loop->node, copies);
}

void unroll_loops_over_members(Nest *copy) {
  for (int i = copy->loops.count - 1; i > 0; i--)
    if (picks_members(copy, copy->loops.items[i])) unroll(copy, copy->loops.items[i]);
}
