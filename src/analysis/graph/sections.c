/* Checks a task's `in`, `out` and `inout` sections against their types. A whole variable becomes a touch, and
 * any other section is compared by its address. */
#include "analysis/graph/graph.h"
#include "ir/walk.h"

typedef struct {
  Task *task;
  Unit *unit;
  const Node *graph;
  TaskSection resolved;
} Resolver;

static bool refuse(const Resolver *resolver, const char *why) {
  const Section *section = &resolver->resolved.section;
  report(&resolver->unit->diagnostics, SEVERITY_ERROR, section->at, "'%s' %s", section->path, why);
  return false;
}

static void need(const Resolver *resolver, const char *expression) {
  add_clause_inputs(resolver->unit, resolver->task->statement, expression, &resolver->task->needs);
}

static bool has_size(const Type *type) { return type->size > 0 || type->kind == TYPE_VLA; }

static bool resolve_ranges(Resolver *resolver, const Type *type) {
  const Section *section = &resolver->resolved.section;
  need(resolver, section->path);
  FOR_EACH(range, section->ranges) {
    need(resolver, range.first);
    need(resolver, range.count);
    if (!type) continue;
    if (type->kind != TYPE_POINTER && !type_is_array(type))
      return refuse(resolver, range_index ? format(resolver->unit->arena, "has only %d dimension%s",
                                                   range_index, range_index > 1 ? "s" : "")
                                          : "is neither an array nor a pointer, so it has no sections");
    type = type->base;
    if (type->kind == TYPE_POINTER && range_index + 1 < section->ranges.count)
      resolver->resolved.tables |= 1U << range_index;
  }
  return !type || has_size(type) || type->kind == TYPE_VOID ||
         refuse(resolver, "points to a type that has no size");
}

static bool is_set_in(Arena *arena, const Node *root, const Var *var) {
  return ANY(node, nodes_under(arena, (Node *)root),
             (node_target(node) || node->kind == NODE_ADDRESS) && node_storage(KID(node, 0)) == var);
}

/* A pointer alone stands for itself. That would hide a forgotten extent, so it is taken only as a handle, or
 * if the graph sets it. Then it counts as written, which orders the task against all that go through it. */
static bool resolve_pointer(Resolver *resolver, const Type *pointer, const Var *root) {
  Arena *arena = resolver->unit->arena;
  Task *task = resolver->task;
  Section section = resolver->resolved.section;
  const Type *target = pointer->base;
  if (target->kind == TYPE_RECORD && target->size > 0 && !is_set_in(arena, task->statement, root)) {
    need(resolver, section.path);
    section.path = format(arena, "*%s", section.path);
    PUSH(arena, task->sections, (TaskSection){section, resolver->resolved.is_write});
  }
  if (target->kind == TYPE_VOID || target->kind == TYPE_RECORD || target->kind == TYPE_FUNCTION) return true;
  resolver->resolved.is_write = true;
  return is_set_in(arena, resolver->graph, root) ||
         refuse(resolver,
                format(arena, "is a pointer, so its section needs an extent, as in '%s[0:n]'", section.path));
}

static void resolve_section(Resolver *resolver) {
  Arena *arena = resolver->unit->arena;
  Task *task = resolver->task;
  const Section *section = &resolver->resolved.section;
  const char *name = tokens_at(arena, section->path + (section->path[0] == '*'), section->at).items[0].text;
  bool is_macro = table_find_name(&resolver->unit->macros, name);
  Var *root = is_macro ? NULL : variable_in_scope(resolver->unit, task->statement, name);
  const Type *type = add_place_inputs(resolver->unit, task->statement, section->path, &task->needs);
  if (!is_macro && !type) {
    refuse(resolver, root ? "is no member or element that has an address" : "is not a variable here");
    return;
  }
  bool is_good = true;
  if (section->ranges.count > 0)
    is_good = resolve_ranges(resolver, type);
  else if (type && type->kind == TYPE_POINTER)
    is_good = resolve_pointer(resolver, type, root);
  else if (type && !has_size(type))
    is_good = refuse(resolver, "has no known size, so its section needs an extent");
  if (is_good && root && section->ranges.count == 0 && same(section->path, name))
    add_touch(arena, &task->effects.touches, (Touch){root, .is_write = resolver->resolved.is_write});
  else if (is_good)
    PUSH(arena, task->sections, resolver->resolved);
}

void resolve_sections(Task *task, const Node *graph) {
  const Directive *directive = task->construct->directive;
  Unit *unit = task->construct->unit;
  FOR_EACH(section, directive->inputs) resolve_section(&(Resolver){task, unit, graph, {section, false}});
  FOR_EACH(section, directive->outputs) resolve_section(&(Resolver){task, unit, graph, {section, true}});
}
