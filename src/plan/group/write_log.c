/* Whether a group keeps a log of all the bytes that are written while it runs. An inspection then holds
 * without a look at its indices, as long as the log has none of them. */
#include "ir/group.h"
#include "plan/plan.h"

static bool is_in_register(Partial partial) {
  return partial.target->var && !var_is_in_memory(partial.target->var);
}

static bool has_result_in_memory(const Reduction *reduction) {
  return !reduction->is_array &&
         !(is_in_register(reduction->value) && ALL(follower, reduction->followers, is_in_register(follower)));
}

static bool has_known_extent(const Nest *nest, const Array *array) {
  return CONTAINS(nest->guards.arrays, array) || (array->var && array->var->type->size > 0);
}

static bool sets_variable_in_memory(const Nest *nest) {
  return ANY(reduction, nest->reductions, has_result_in_memory(reduction)) ||
         ANY(capture, nest->captures,
             capture->is_written && !capture->by_address && var_is_in_memory(capture->var));
}

static bool knows_all_writes(const Construct *stage) {
  const Nest *nest = stage->launch->nest;
  return nest->opaque_calls.count == 0 && !nest->unknown_access && !nest->allocates &&
         nest->work_variables.count == 0 && (waits_in_queue(stage) || !sets_variable_in_memory(nest)) &&
         !ANY(array, nest->arrays, array_is_stored_to(array) && array->level > 0) &&
         ALL(array, nest->arrays, !needs_store_row(stage, array) || has_known_extent(nest, array));
}

/* Devices and ranks notice writes in their own way. */
void plan_write_log(const Unit *unit, Group *group) {
  group->logs_writes = !unit_has_remote_target(unit) && !unit->options.verify &&
                       ANY(launch, group->launches, launch.stage->nest->guards.inspected.count > 0) &&
                       ALL(launch, group->launches, knows_all_writes(launch.stage));
  FOR_EACH(launch, group->launches) launch.stage->stage.logs_writes |= group->logs_writes;
}
