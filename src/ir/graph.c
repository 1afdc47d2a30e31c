#include "ir/graph.h"

#include "ir/walk.h"

const Directive *directive_of_kind(const Node *statement, DirectiveKind kind) {
  FOR_EACH(pragma, statement->pragmas)
    if (pragma->directive && pragma->directive->kind == kind) return pragma->directive;
  return NULL;
}

static void note_declaration(const Node *node, const char *name, Var **found) {
  if (node && node->kind == NODE_DECLARE && !node->var->spelling && same(node->var->name, name))
    *found = node->var;
  if (node && node->kind == NODE_SEQUENCE)
    FOR_EACH(kid, node->kids) note_declaration(kid, name, found);
}

static void search_towards(const Node *node, const Node *statement, const char *name, Var **found) {
  if (node == statement) return;
  FOR_EACH(kid, node->kids) {
    if (node_contains(kid, statement)) {
      search_towards(kid, statement, name, found);
      return;
    }
    note_declaration(kid, name, found);
  }
}

/* A block's `extern` leaves no declaration in the tree. */
static Var *used_external(Arena *arena, Node *body, const char *name) {
  FOR_EACH_OF(node, nodes_under(arena, body))
    if (node->var && node->var->is_external && same(node->var->name, name)) return node->var;
  return NULL;
}

Var *variable_in_scope(const Unit *unit, const Node *statement, const char *name) {
  const Function *function = statement->owner;
  Var *found = table_find_name(&unit->globals, name);
  FOR_EACH(parameter, function->parameters)
    if (same(parameter->name, name)) found = parameter;
  search_towards(function->body, statement, name, &found);
  return found ? found : used_external(unit->arena, function->body, name);
}

bool task_touches(const Task *task, const Var *var, bool only_writes) {
  return ANY(touch, task->effects.touches, touch.var == var && (touch.is_write || !only_writes));
}

void add_touch(Arena *arena, Touches *touches, Touch touch) {
  FOR_EACH(known, *touches) {
    if (known.var != touch.var || known.offset != touch.offset || known.size != touch.size ||
        known.is_supposed != touch.is_supposed)
      continue;
    touches->items[known_index].is_write |= touch.is_write;
    touches->items[known_index].by_library |= touch.by_library;
    return;
  }
  PUSH(arena, *touches, touch);
}

bool is_shared_by_tasks(const Array *array) {
  return array->kind == ARRAY_MEMORY && !array->scans && !array->is_only_guarded &&
         !(array->var && array->var->is_const);
}

bool is_described(const Array *array) { return is_shared_by_tasks(array) && array->is_bounded; }
