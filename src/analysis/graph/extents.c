/* The memory of a task that declares none. Its statement is analysed as a loop of one iteration, which gives
 * each array's extent as a guard would measure it. */
#include "analysis/analysis.h"
#include "analysis/graph/graph.h"
#include "ir/quota.h"
#include "ir/walk.h"
#include "poly/poly.h"

/* An index array behind row pointers would be scanned before its tables are known to be final. */
static bool can_describe(const Nest *trial) {
  FOR_EACH(array, trial->arrays) {
    bool is_variable = array->var && array->level == 0 && !array->gave_rows;
    if (array->level > (array->scans ? 0 : MAX_DIMENSIONS) ||
        (!array->is_bounded && (array->fits || (is_shared_by_tasks(array) && !is_variable))))
      return false;
  }
  return verdict_is_fast(trial->verdict) && trial->opaque_calls.count == 0 && !trial->unknown_access;
}

/* The extents replace the touches that are no more exact, except those of statics, which have no address
 * here. */
static void replace_touches(Arena *arena, Task *task, const Nest *trial) {
  Touches kept = {0};
  FOR_EACH(touch, task->effects.touches)
    if (touch.size > 0 || touch.by_library || touch.var->storage == STORAGE_STATIC_LOCAL ||
        type_is_scalar(touch.var->type))
      PUSH(arena, kept, touch);
  FOR_EACH(array, trial->arrays)
    if (is_shared_by_tasks(array) && !array->is_bounded)
      add_touch(arena, &kept, (Touch){array->var, .is_write = array->is_written});
  task->effects.touches = kept;
}

void find_extents(Task *task) {
  Unit *unit = task->construct->unit;
  Arena *arena = unit->arena;
  Location at = task->construct->directive->at;
  Nest *trial =
      nest_new(unit, NEW(arena, Directive, .kind = DIRECTIVE_MAP, .title = "task", .at = at, .end = at),
               task->statement,
               node_counted_loop(arena, var_new(arena, "once", &type_index),
                                 node_integer(arena, &type_index, 1), node_copy(arena, task->statement)));
  if (!analyse_accesses(trial) || !verdict_is_fast(trial->verdict)) return;
  bound_subscripts(trial);
  if (!can_describe(trial)) return;
  FOR_EACH(array, trial->arrays)
    if (array->fits) PUSH(arena, trial->guards.ranges, array);
  replace_touches(arena, task, trial);
  task->extents = trial;
}
