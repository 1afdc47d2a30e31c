/* What one task uses. Sections stand for all that it does through arrays and pointers; with none, its code
 * must tell. */
#include "analysis/analysis.h"
#include "analysis/deferred/deferred.h"
#include "analysis/graph/graph.h"
#include "ir/liveness.h"
#include "ir/quota.h"
#include "ir/walk.h"
#include "poly/poly.h"

/* Clauses read variables too, and are in no tree. */
static bool is_named_in_pragma(const Unit *unit, const Var *var) {
  FOR_EACH(pragma, unit->pragmas) {
    if (pragma->function != var->owner || !pragma->directive) continue;
    FOR_EACH(token, pragma->tokens) {
      ClauseInputs found = {0};
      if (same(token.text, var->name)) return true;
      if (pragma->statement && table_find_name(&unit->macros, token.text))
        add_clause_inputs(unit, pragma->statement, token.text, &found);
      if (ANY(input, found.inputs, input.var == var)) return true;
    }
  }
  return false;
}

static bool reads_earlier_value(Arena *arena, const Var *var, Node *statement) {
  Node *entry = NODE(arena, NODE_SEQUENCE, NULL);
  return is_read_later(var, entry, NODE(arena, NODE_BLOCK, NULL, entry, statement));
}

/* A counter that tasks share, as in C89, orders them only where a value passes from one to another. */
static void drop_private_scalars(Task *task) {
  const Unit *unit = task->construct->unit;
  Touches kept = {0};
  FOR_EACH(touch, task->effects.touches) {
    if (!var_is_in_memory(touch.var) && touch.is_write && !is_live_after(touch.var, task->statement) &&
        !is_named_in_pragma(unit, touch.var)) {
      touch.is_write = false;
      if (!reads_earlier_value(unit->arena, touch.var, task->statement)) continue;
    }
    PUSH(unit->arena, kept, touch);
  }
  task->effects.touches = kept;
}

static bool is_declared_input(const Directive *directive, const Var *var) {
  return ANY(section, directive->inputs, section.ranges.count == 0 && same(section.path, var->name));
}

/* No section can name a callee's static, so all of those count. */
static void keep_only_scalars(Task *task) {
  const Unit *unit = task->construct->unit;
  Touches kept = {0};
  FOR_EACH(touch, task->effects.touches) {
    bool is_hidden = touch.var->storage == STORAGE_STATIC_LOCAL && touch.var->owner != task->statement->owner;
    if (touch.is_supposed && is_declared_input(task->construct->directive, touch.var)) touch.is_write = false;
    if (touch.size > 0 || is_hidden || type_is_scalar(touch.var->type)) PUSH(unit->arena, kept, touch);
  }
  task->effects.touches = kept;
}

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

/* The memory of a task that declares none. Its statement is analysed as a loop of one iteration, which gives
 * each array's extent as a guard would measure it. */
static void find_extents(Task *task) {
  Unit *unit = task->construct->unit;
  Arena *arena = unit->arena;
  Nest *trial = nest_new(unit, trial_directive(arena, task->construct->directive), task->statement,
                         loop_of_one_iteration(arena, node_copy(arena, task->statement)));
  if (!analyse_accesses(trial) || !verdict_is_fast(trial->verdict)) return;
  bound_subscripts(trial);
  if (!can_describe(trial)) return;
  FOR_EACH(array, trial->arrays)
    if (array->fits) PUSH(arena, trial->guards.ranges, array);
  replace_touches(arena, task, trial);
  task->extents = trial;
}

static bool has_inexact_touch(const Task *task) {
  return ANY(touch, task->effects.touches, touch.size == 0 && !touch.by_library);
}

static const char *why_unmeasurable(Arena *arena, const Task *task) {
  FOR_EACH(touch, task->effects.touches)
    if (touch.size == 0 && touch.var->type->size <= 0 && touch.var->type->kind != TYPE_VLA)
      return format(arena, "the size of '%s' is not known", touch.var->name);
  return NULL;
}

/* Returns why its effects stay unknown, or NULL. */
static const char *derive_from_code(Task *task, bool is_trusted) {
  const TaskEffects *effects = &task->effects;
  if (effects->why_unknown && !is_trusted) return effects->why_unknown;
  bool wants_extents = !effects->why_unknown && (effects->why_unnamed || has_inexact_touch(task));
  if (wants_extents) find_extents(task);
  if (effects->why_unnamed && !task->extents && !is_trusted) return effects->why_unnamed;
  return why_unmeasurable(task->construct->unit->arena, task);
}

static void order_against_all(Task *task, const char *reason) {
  task->runs_in_place = true;
  task->construct->remark = "ordered against all others";
  add_finding(task->construct, "because", reason);
}

static void analyse_task(Task *task, Construct *graph) {
  Construct *construct = task->construct;
  const Directive *directive = construct->directive;
  bool is_trusted = directive->assumes_independent || graph->directive->assumes_independent;
  bool has_sections = directive->inputs.count + directive->outputs.count > 0;
  task->effects = effects_of_task(construct->unit, task->statement);
  drop_private_scalars(task);
  if (has_sections) keep_only_scalars(task);
  resolve_sections(task, graph->site);
  const char *threads = directive->threads ? directive->threads : graph->directive->threads;
  if (threads) add_clause_inputs(construct->unit, task->statement, threads, &task->needs);
  const char *reason = task->effects.why_tied;
  if (!reason) reason = why_task_resizes(construct, task->effects.why_unknown);
  if (!reason && !has_sections) reason = derive_from_code(task, is_trusted);
  if (reason)
    order_against_all(task, reason);
  else if (task->sections.count > 0 || task->extents)
    graph->verdict->outcome = construct->verdict->outcome = OUTCOME_GUARDED;
}

void analyse_graph(Construct *graph) {
  FOR_EACH(task, graph->graph->tasks) analyse_task(task, graph);
}
