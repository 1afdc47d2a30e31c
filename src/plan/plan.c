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

static const char *why_alone(const Pattern *pattern) {
  if (pattern->unit->options.verify) return "--verify compares loop by loop";
  if (pattern->plan.is_serial) return "its target is serial";
  if (pattern->private_groups.count > 0 || pattern->plan.sections.count > 0)
    return "each thread needs its own copy of an array";
  if (pattern->opaque_call || pattern->unknown_access) return "not all that it touches is known";
  return NULL;
}

static void plan_stage(Pattern *pattern) {
  Plan *plan = &pattern->plan;
  if ((plan->why_alone = why_alone(pattern))) return;
  choose_parts(pattern);
  plan->can_wait = trace_footprints(pattern);
  if (!plan->can_wait) plan->why_alone = "it touches too many arrays";
  redirect_temporaries(pattern);
}

static bool is_cut(const Plan *plan, const Loop *loop) {
  FOR_EACH(part, plan->parts)
    if (CONTAINS(part->loops, loop)) return true;
  return CONTAINS(plan->band, loop);
}

void plan_pattern(Pattern *pattern) {
  Plan *plan = &pattern->plan;
  classify(pattern);
  plan->band = choose_band(pattern);
  add_vector_hints(pattern);
  hoist_invariants(pattern);
  if (pattern->is_stage) plan_stage(pattern);
  redirect_private_memory(pattern);
  VEC(CountedLoop) counted = {0};
  FOR_EACH(loop, pattern->loops) {
    if (is_cut(plan, loop))
      PUSH(pattern->unit->arena, counted, restrict_to_box(pattern, loop, loop->depth - 1));
    else if (wants_lanes(pattern, loop) && count_iterations(pattern, loop).count)
      PUSH(pattern->unit->arena, counted, count_iterations(pattern, loop));
  }
  track_last_values(pattern);
  FOR_EACH(loop, counted) rebuild_loop(pattern, loop);
  select_parts(pattern);
  plan->body = pattern->loop;
  node_verify(plan->body);
}
