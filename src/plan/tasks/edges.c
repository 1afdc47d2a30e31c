/* The edges that hold whatever the addresses are, and the words in which `explain` shows a graph. */
#include "plan/tasks/graphs.h"

/* Memory by the name that a task has for it. */
typedef struct {
  const char *name;
  bool is_write;
} Datum;

typedef VEC(Datum) Data;

static void note_task(const Task *task, const char *label, const char *text, const Task *after) {
  Construct *construct = task->construct;
  if (ANY(known, construct->findings, same(known.label, label) && same(known.text, text))) return;
  PUSH(construct->unit->arena, construct->findings, (Finding){label, text, after ? after->construct : NULL});
}

static bool touches_meet(Touch a, Touch b) {
  return a.var == b.var && (a.is_write || b.is_write) &&
         (!a.size || !b.size || (a.offset < b.offset + b.size && b.offset < a.offset + a.size));
}

static const char *certain_reason(Arena *arena, const Task *earlier, const Task *later) {
  const TaskEffects *a = &earlier->effects, *b = &later->effects;
  if (CONTAINS(later->named, earlier)) return "by its clause";
  FOR_EACH(first, a->touches)
    FOR_EACH(second, b->touches)
      if (touches_meet(first, second)) return format(arena, "for '%s'", first.var->name);
  if (a->does_input_or_output && b->does_input_or_output) return "for input or output";
  return a->uses_hidden_state && b->uses_hidden_state ? "for the library's hidden state" : NULL;
}

static Data data_of(Arena *arena, const Task *task) {
  Data data = {0};
  FOR_EACH(section, task->sections) PUSH(arena, data, (Datum){section.section.path, section.is_write});
  FOR_EACH(touch, task->effects.touches)
    if (!type_is_scalar(touch.var->type) && !touch.size)
      PUSH(arena, data, (Datum){touch.var->name, touch.is_write});
  if (task->extents)
    FOR_EACH(array, task->extents->arrays)
      if (is_described(array)) PUSH(arena, data, (Datum){array->name, array->is_written});
  return data;
}

static const char *likely_reason(Arena *arena, const Task *earlier, const Task *later) {
  Data before = data_of(arena, earlier), own = data_of(arena, later);
  FOR_EACH(first, before)
    FOR_EACH(second, own)
      if (same(first.name, second.name) && (first.is_write || second.is_write))
        return format(arena, "if their parts of '%s' overlap", first.name);
  return NULL;
}

static bool is_reached(const Task *from, const Task *wanted, Table *seen) {
  if (table_find_pointer(seen, from)) return false;
  table_put_pointer(from->construct->unit->arena, seen, from, from);
  return ANY(other, from->after, other == wanted || is_reached(other, wanted, seen));
}

/* The nearest first, so that an edge which others imply is left out. */
static void link_task(const Batch *batch, int index) {
  Task *task = batch->tasks.items[index];
  Arena *arena = task->construct->unit->arena;
  for (int i = index - 1; i >= 0; i--) {
    Task *earlier = batch->tasks.items[i];
    if (is_reached(task, earlier, &(Table){0})) continue;
    const char *reason = certain_reason(arena, earlier, task);
    if (reason) PUSH(arena, task->after, earlier);
    if (!reason) reason = likely_reason(arena, earlier, task);
    if (reason) note_task(task, "after", format(arena, "%s, %s", earlier->construct->name, reason), earlier);
  }
}

static const char *section_text(Arena *arena, const Section *section) {
  Text text = {.arena = arena};
  text_add(&text, "%s", section->path);
  FOR_EACH(range, section->ranges) text_add(&text, "[%s:%s]", range.first, range.count);
  return text.data;
}

static void describe_uses(const Task *task) {
  Arena *arena = task->construct->unit->arena;
  FOR_EACH(section, task->sections)
    note_task(task, section.is_write ? "writes" : "reads", section_text(arena, &section.section), NULL);
  if (task->extents)
    FOR_EACH(array, task->extents->arrays)
      if (is_described(array))
        note_task(task, array->is_written ? "writes" : "reads",
                  format(arena, "%s, as far as its subscripts reach", array_title(arena, array)), NULL);
  FOR_EACH(touch, task->effects.touches)
    if (!touch.var->spelling && (var_is_in_memory(touch.var) || touch.is_write))
      note_task(task, task_touches(task, touch.var, true) ? "writes" : "reads", touch.var->name, NULL);
  if (task->effects.does_input_or_output) note_task(task, "effects", "input or output", NULL);
}

static void describe_needs(const Batch *batch, int index) {
  const Task *task = batch->tasks.items[index];
  if (task->needs.is_opaque && index > 0)
    note_task(task, "barrier", "before it, since it cannot be told what its clauses read", NULL);
  FOR_EACH(input, task->needs.inputs)
    for (int i = 0; i < index && input.var; i++)
      if (task_touches(batch->tasks.items[i], input.var, true))
        note_task(task, "barrier",
                  format(task->construct->unit->arena, "before it, since its clauses need '%s'", input.text),
                  NULL);
}

static bool has_follower(const Batch *batch, const Task *task) {
  return ANY(other, batch->tasks, CONTAINS(other->after, task));
}

void link_batch(const Batch *batch, const Batch *earlier) {
  FOR_EACH(task, batch->tasks) {
    if (!task->runs_in_place) describe_uses(task);
    link_task(batch, task_index);
    describe_needs(batch, task_index);
    if (!earlier || task->after.count > 0) continue;
    FOR_EACH(last, earlier->tasks)
      if (!has_follower(earlier, last))
        note_task(task, "after",
                  format(task->construct->unit->arena, "%s, since the graph waits between them",
                         last->construct->name),
                  last);
  }
}
