/* What one task uses. Sections stand for all that it does through arrays and pointers; with none, its code
 * must tell. */
#include "analysis/deferred/resizes.h"
#include "analysis/graph/graph.h"
#include "ir/liveness.h"
#include "ir/walk.h"

/* Clauses read variables too, and are in no tree. */
static bool is_named_in_pragma(const Unit *unit, const Var *var) {
  FOR_EACH(pragma, unit->pragmas) {
    if (pragma->function != var->owner || !pragma->directive) continue;
    FOR_EACH(token, pragma->tokens) {
      ClauseInputs found = {0};
      if (same(token.text, var->name)) return true;
      if (pragma->statement && table_find_name(&unit->macros, token.text))
        add_clause_inputs(unit, pragma->statement, token.text, &found);
      FOR_EACH(input, found.inputs)
        if (input.var == var) return true;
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
  FOR_EACH(section, directive->inputs)
    if (section.ranges.count == 0 && same(section.path, var->name)) return true;
  return false;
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

static bool has_inexact_touch(const Task *task) {
  FOR_EACH(touch, task->effects.touches)
    if (touch.size == 0 && !touch.by_library) return true;
  return false;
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
  PUSH(task->construct->unit->arena, task->construct->findings, (Finding){"because", reason});
}

static void add_thread_clause(Task *task, const Directive *directive) {
  if (directive->threads)
    add_clause_inputs(task->construct->unit, task->statement, directive->threads, &task->needs);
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
  add_thread_clause(task, directive->threads ? directive : graph->directive);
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
