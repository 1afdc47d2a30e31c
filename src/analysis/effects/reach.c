/* Whether a call that was not inlined can get at an array of the loop. */
#include "analysis/effects/effects.h"
#include "analysis/effects/points_to.h"
#include "ir/walk.h"

/* NULL if it cannot be told. */
static ObjectClass *class_at(PointsTo *graph, const Symbol *address) {
  if (address->object) return class_of_variable(graph, address->object);
  ObjectClass *holder = address->kind == SYMBOL_LOAD          ? class_at(graph, address->root)
                        : address->node && address->node->var ? class_of_variable(graph, address->node->var)
                                                              : NULL;
  return holder ? class_behind(graph, holder) : NULL;
}

static ObjectClass *class_of_array(PointsTo *graph, const Array *array) {
  ObjectClass *objects = class_at(graph, array->root);
  for (int level = 0; objects && level < array->level; level++) objects = class_behind(graph, objects);
  return objects;
}

bool array_escapes(const Unit *unit, const Array *array) {
  ObjectClass *objects = class_of_array(unit->points_to, array);
  return !objects || class_escapes(unit->points_to, objects);
}

static Functions with_callees(Arena *arena, Function *first) {
  Functions reached = {0};
  PUSH(arena, reached, first);
  FOR_EACH(function, reached) {
    Nodes all = nodes_under(arena, function->body);
    FOR_EACH(node, all)
      if (node->kind == NODE_FUNCTION && node->function->body) PUSH_UNIQUE(arena, reached, node->function);
  }
  return reached;
}

static bool bodies_touch(const Unit *unit, Functions functions, ObjectClass *objects) {
  FOR_EACH(function, functions) {
    Nodes all = nodes_under(unit->arena, function->body);
    FOR_EACH(node, all) {
      bool is_shared =
          node->kind == NODE_INDEX || (node->kind == NODE_VAR && node->var->storage != STORAGE_AUTOMATIC);
      if (is_shared && classes_meet(class_of_lvalue(unit->points_to, node), objects)) return true;
      for (int i = 1; node->kind == NODE_CALL && i < node->kids.count; i++)
        if (classes_meet(class_behind_value(unit->points_to, KID(node, i)), objects)) return true;
    }
  }
  return false;
}

/* A caller that only reads has no use for a function that can hand nothing back. */
static bool can_serve_reader(const Function *function) {
  bool has_result = function->type->base->kind != TYPE_VOID;
  FOR_EACH(parameter, function->parameters) has_result |= type_holds_pointer(parameter->type);
  return has_result;
}

/* Code in other files may call back into this one, though not so as to start the loop again. */
static bool callbacks_touch(const Unit *unit, const Function *caller, ObjectClass *objects) {
  Functions entries = entry_points(unit->points_to);
  FOR_EACH(entry, entries) {
    if (same(entry->name, "main") || !can_serve_reader(entry)) continue;
    Functions reached = with_callees(unit->arena, entry);
    if (!CONTAINS(reached, caller) && bodies_touch(unit, reached, objects)) return true;
  }
  return false;
}

bool call_may_reach(const Unit *unit, const Node *call, const Function *caller, const Array *array) {
  Effects effects = call_effects(call);
  ObjectClass *objects = class_of_array(unit->points_to, array);
  Function *callee = node_callee(call);
  if (!(effects & EFFECTS_ON_MEMORY)) return false;
  if (!objects || (callee && callee->body && bodies_touch(unit, with_callees(unit->arena, callee), objects)))
    return true;
  return (effects & EFFECT_UNSEEN) &&
         (class_escapes(unit->points_to, objects) || callbacks_touch(unit, caller, objects));
}
