/* A loop may read one element throughout and write it in one iteration, as a row of Floyd-Warshall does at
 * its pivot. That is its only dependence, so the iterations on either side of that one vectorise. */
#include "plan/nest/choose.h"
#include "plan/nest/lowering.h"

static Poly *find_pivot(const Nest *nest, const Loop *loop) {
  FOR_EACH(array, nest->arrays)
    FOR_EACH(write, array->accesses)
      FOR_EACH(read, array->accesses) {
        bool is_pair =
            array->kind == ARRAY_MEMORY && write->is_write && write->loop == loop && read->loop == loop;
        Poly *pivot = is_pair ? meeting_iteration(nest->algebra, loop, write, read) : NULL;
        if (pivot) return pivot;
      }
  return NULL;
}

bool try_pivot(const Launch *launch, Schedule *schedule, Loop *loop) {
  const Nest *nest = launch->nest;
  Arena *arena = nest->unit->arena;
  if (loop->is_independent || loop->has_inner_loop || loop->carries_scalar || loop_stays_short(loop) ||
      !is_countable(loop) || nest->reductions.count > 0 || nest->private_groups.count > 0 ||
      !knows_all_memory(nest) || ANY(node, nodes_under(arena, loop->node), reuses_memory(node)))
    return false;
  Poly *pivot = find_pivot(nest, loop);
  Schedule split = schedule_with(arena, *schedule, (Transform){TRANSFORM_PIVOT, loop, .pivot = pivot});
  if (!pivot || !try_transform(nest, &split, (Transform){TRANSFORM_VECTORISE, loop})) return false;
  *schedule = split;
  return true;
}

/* The three ranges share one copy of the body. */
void split_at_pivot(Lowering *lowering, CountedLoop counted) {
  Arena *arena = lowering->arena;
  Node *node = counted.loop->node, *block = BLOCK(arena, counted.setup), *body = BLOCK(arena);
  Node *pivot = invariant_node(lowering->launch,
                               schedule_find(lowering->schedule, TRANSFORM_PIVOT, counted.loop)->pivot);
  Var *rest = declare_new(arena, block, "rest", &type_index, counted.count);
  Var *ahead = declare_new(arena, block, "ahead", &type_index,
                           counted.first ? index_operation(arena, OP_SUB, pivot, counted.first) : pivot);
  Node *up_to_pivot =
      CALL(arena, INTRINSIC_MIN, CALL(arena, INTRINSIC_MAX, node_var(arena, ahead), index_constant(arena, 1)),
           node_var(arena, rest));
  Node *is_past = compare(arena, OP_LT, node_var(arena, ahead), index_constant(arena, 0));
  Var *left =
      declare_new(arena, body, "left", &type_index,
                  NODE(arena, NODE_CONDITIONAL, &type_index, is_past, node_var(arena, rest), up_to_pivot));
  PUSH(arena, body->kids, node_assign(arena, OP_SUB, node_var(arena, rest), node_var(arena, left)));
  PUSH(arena, body->kids, node_assign(arena, OP_SUB, node_var(arena, ahead), node_var(arena, left)));
  PUSH(arena, body->kids, count_down(arena, left, 1, KID(node, LOOP_STEP), KID(node, LOOP_BODY)));
  LAST(body->kids)->hint = HINT_INDEPENDENT;
  LAST(body->kids)->at = node->at;
  PUSH(arena, block->kids,
       NODE(arena, NODE_LOOP, NULL, NULL,
            compare(arena, OP_GT, node_var(arena, rest), index_constant(arena, 0)), NULL, body));
  *node = *block;
}
