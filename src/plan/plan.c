#include "plan/plan.h"

#include "ir/walk.h"
#include "plan/passes.h"

static void classify(Pattern *pattern) {
  Plan *plan = &pattern->plan;
  plan->is_serial = pattern->directive->target == TARGET_SERIAL;
  FOR_EACH(reduction, pattern->reductions) plan->is_ordered |= reduction_depends_on_order(reduction);
  FOR_EACH(loop, pattern->loops) plan->is_uneven |= !loop->slack || loop->slack->depth > 0;
  plan->is_uneven |= pattern->opaque_call != NULL;
  FOR_EACH(array, pattern->arrays)
    if (array->reduction && array->reduction->is_array && !array->scans)
      PUSH(pattern->unit->arena, plan->sections, array);
}

void plan_pattern(Pattern *pattern) {
  Plan *plan = &pattern->plan;
  classify(pattern);
  plan->band = choose_band(pattern);
  add_vector_hints(pattern);
  hoist_invariants(pattern);
  redirect_private_memory(pattern);
  VEC(CountedLoop) counted = {0};
  FOR_EACH(loop, pattern->loops) {
    if (CONTAINS(plan->band, loop))
      PUSH(pattern->unit->arena, counted, restrict_to_box(pattern, loop, loop->depth - 1));
    else if (wants_lanes(pattern, loop) && count_iterations(pattern, loop).count)
      PUSH(pattern->unit->arena, counted, count_iterations(pattern, loop));
  }
  track_last_values(pattern);
  FOR_EACH(loop, counted) rebuild_loop(pattern, loop);
  plan->body = pattern->loop;
  node_verify(plan->body);
}
