#include "analysis/effects/effects.h"
#include "analysis/queries.h"
#include "ir/recursion.h"

/* Two objects may be one if their classes have the same root. */
typedef struct ObjectClass {
  struct ObjectClass *parent; /* in the union-find forest */
  struct ObjectClass *behind; /* of a root: what its pointers lead to, or NULL while none is known to */
} ObjectClass;

struct PointsTo {
  Arena *arena;
  const Unit *unit;
  Table classes; /* by variable; and by function, for its result */
  ObjectClass *outside;
  Functions entries;
  Table is_entry;
  const Function *function; /* whose body is being read */
};

static ObjectClass *root_of(ObjectClass *objects) {
  for (; objects->parent; objects = objects->parent)
    if (objects->parent->parent) objects->parent = objects->parent->parent;
  return objects;
}

/* Either may be NULL, for no object. */
static ObjectClass *unify(ObjectClass *a, ObjectClass *b) {
  ObjectClass *result = a ? a : b;
  while (a && b && (a = root_of(a)) != (b = root_of(b))) {
    ObjectClass *left = a->behind, *right = b->behind;
    b->parent = a;
    if (!left) a->behind = right;
    a = left;
    b = right;
  }
  return result;
}

static ObjectClass *class_behind(PointsTo *graph, ObjectClass *objects) {
  objects = root_of(objects);
  if (!objects->behind) objects->behind = NEW(graph->arena, ObjectClass, 0);
  return objects->behind;
}

static ObjectClass *class_by_key(PointsTo *graph, const void *key) {
  ObjectClass *objects = table_find_pointer(&graph->classes, key);
  if (!objects)
    table_put_pointer(graph->arena, &graph->classes, key, objects = NEW(graph->arena, ObjectClass, 0));
  return objects;
}

/* Initialisers at file scope are in no tree, so what they link is given up. */
static bool is_linked_unseen(const PointsTo *graph, const char *name) {
  return table_find_name(&graph->unit->names_in_initializers, name);
}

static ObjectClass *class_of_variable(PointsTo *graph, const Var *var) {
  bool is_shared = var->is_external || var->routine ||
                   (var->storage == STORAGE_FILE && is_linked_unseen(graph, var->name));
  return is_shared ? graph->outside : class_by_key(graph, var);
}

/* NULL if the value leads nowhere. */
static ObjectClass *class_behind_value(PointsTo *graph, Node *value);

static ObjectClass *class_of_lvalue(PointsTo *graph, Node *lvalue) {
  if (lvalue->kind == NODE_VAR) return class_of_variable(graph, lvalue->var);
  if (lvalue->kind == NODE_MEMBER || lvalue->op >= OP_REAL) return class_of_lvalue(graph, KID(lvalue, 0));
  if (lvalue->kind != NODE_INDEX && !(lvalue->kind == NODE_CAST && lvalue->type->kind == TYPE_VLA))
    return NEW(graph->arena, ObjectClass, .behind = class_behind_value(graph, lvalue));
  for (int i = 1; i < lvalue->kids.count; i++) class_behind_value(graph, KID(lvalue, i));
  ObjectClass *objects = class_behind_value(graph, KID(lvalue, 0));
  return objects ? objects : NEW(graph->arena, ObjectClass, 0);
}

static ObjectClass *store(PointsTo *graph, ObjectClass *place, ObjectClass *value) {
  return value ? unify(class_behind(graph, place), value) : NULL;
}

static void add_entry_point(PointsTo *graph, Function *function) {
  if (!function->body || !is_first_visit(graph->arena, &graph->is_entry, function)) return;
  PUSH(graph->arena, graph->entries, function);
  FOR_EACH(parameter, function->parameters) store(graph, class_of_variable(graph, parameter), graph->outside);
  store(graph, class_by_key(graph, function), graph->outside);
}

/* It keeps no pointer that it is given. It may return one, and a copy moves those in its source. */
static ObjectClass *call_library(PointsTo *graph, Node *call) {
  ObjectClass *first = NULL;
  for (int i = 1; i < call->kids.count; i++) {
    ObjectClass *argument = class_behind_value(graph, KID(call, i));
    if (i == 1) first = argument;
    if (i == 2 && first && argument && call_copies_bytes(call))
      store(graph, first, class_behind(graph, argument));
  }
  bool makes_object =
      (call_effects(call) & EFFECT_ALLOCATES) || node_callee(call)->library->signature[0] == CODE_STREAM;
  return makes_object || call->type->kind != TYPE_POINTER ? NULL : first;
}

static ObjectClass *call_visible(PointsTo *graph, Node *call, const Function *callee) {
  for (int i = 1; i < call->kids.count; i++) {
    ObjectClass *argument = class_behind_value(graph, KID(call, i));
    if (i <= callee->parameters.count)
      store(graph, class_of_variable(graph, callee->parameters.items[i - 1]), argument);
    else
      unify(graph->outside, argument);
  }
  return type_holds_pointer(call->type) ? class_behind(graph, class_by_key(graph, callee)) : NULL;
}

/* One that only reads can keep no pointer, but may follow those that it finds. */
static ObjectClass *call_unseen(PointsTo *graph, Node *call) {
  bool only_borrows = call_keeps_to(call, EFFECTS_OF_PURE) && !type_holds_pointer(call->type);
  if (node_callee(call)) add_entry_point(graph, node_callee(call));
  for (int i = node_callee(call) != NULL; i < call->kids.count; i++) {
    ObjectClass *argument = class_behind_value(graph, KID(call, i));
    if (only_borrows && KID(call, i)->type->kind == TYPE_POINTER && argument)
      store(graph, argument, graph->outside);
    else
      unify(graph->outside, argument);
  }
  return type_holds_pointer(call->type) ? graph->outside : NULL;
}

static ObjectClass *behind_call(PointsTo *graph, Node *call) {
  const Function *callee = node_callee(call);
  if (callee && callee->library && !(callee->effects & EFFECT_UNSEEN)) return call_library(graph, call);
  return has_known_body(callee) ? call_visible(graph, call, callee) : call_unseen(graph, call);
}

static ObjectClass *behind_cast(PointsTo *graph, Node *cast) {
  Node *operand = KID(cast, 0);
  ObjectClass *objects = class_behind_value(graph, operand);
  if (cast->type->kind == TYPE_INTEGER) unify(graph->outside, objects);
  if (type_is_integer(cast->type)) return NULL;
  bool is_forged = cast->type->kind == TYPE_POINTER && type_is_integer(operand->type) &&
                   !node_constant(operand, &(int64_t){0});
  return is_forged ? graph->outside : objects;
}

static ObjectClass *behind_unsupported(PointsTo *graph, Node *node) {
  FOR_EACH(kid, node->kids)
    if (kid) unify(graph->outside, kid->type ? class_of_lvalue(graph, kid) : class_behind_value(graph, kid));
  return graph->outside;
}

static ObjectClass *behind_operands(PointsTo *graph, Node *node) {
  bool passes_on = node->kind == NODE_INITIALIZER || node->kind == NODE_DESIGNATED ||
                   (node->type && type_holds_pointer(node->type));
  ObjectClass *joined = NULL;
  FOR_EACH(kid, node->kids) {
    ObjectClass *objects = class_behind_value(graph, kid);
    if (passes_on && !(node->kind == NODE_CONDITIONAL && kid_index == 0)) joined = unify(joined, objects);
  }
  return joined;
}

static ObjectClass *behind_lvalue(PointsTo *graph, Node *lvalue) {
  ObjectClass *place = class_of_lvalue(graph, lvalue);
  return type_holds_pointer(lvalue->type) ? class_behind(graph, place) : NULL;
}

static ObjectClass *class_behind_value(PointsTo *graph, Node *value) {
  if (!value) return NULL;
  if (node_addressed(value)) return class_of_lvalue(graph, node_addressed(value));
  switch (value->kind) {
  case NODE_VAR:
  case NODE_INDEX:
  case NODE_MEMBER:
    return type_is_array(value->type) ? class_of_lvalue(graph, value) : behind_lvalue(graph, value);
  case NODE_FUNCTION: add_entry_point(graph, value->function); return NULL;
  case NODE_CAST: return behind_cast(graph, value);
  case NODE_CALL: return behind_call(graph, value);
  case NODE_UNSUPPORTED: return behind_unsupported(graph, value);
  case NODE_ASSIGN:
    return unify(behind_lvalue(graph, KID(value, 0)), class_behind_value(graph, KID(value, 1)));
  case NODE_DECLARE:
    store(graph, class_of_variable(graph, value->var), class_behind_value(graph, KID(value, 0)));
    return NULL;
  case NODE_RETURN:
    store(graph, class_by_key(graph, graph->function), class_behind_value(graph, KID(value, 0)));
    return NULL;
  default: return behind_operands(graph, value);
  }
}

/* The tree of a function with a problem may lack statements, which could hand on any variable. */
static void give_up_variables(PointsTo *graph, Functions functions) {
  FOR_EACH(function, functions) {
    Nodes all = nodes_under(graph->arena, function->body);
    add_entry_point(graph, function);
    FOR_EACH(node, all)
      if (node->var && node->var->storage == STORAGE_FILE)
        unify(graph->outside, class_of_variable(graph, node->var));
  }
}

PointsTo *points_to_new(const Unit *unit, Functions functions) {
  PointsTo *graph = NEW(unit->arena, PointsTo, .arena = unit->arena, .unit = unit);
  bool is_complete = true;
  graph->outside = NEW(graph->arena, ObjectClass, 0);
  graph->outside->behind = graph->outside;
  FOR_EACH(function, functions) {
    graph->function = function;
    if (function->is_external || is_linked_unseen(graph, function->name)) add_entry_point(graph, function);
    class_behind_value(graph, function->body);
    is_complete &= !function->problem;
  }
  if (!is_complete) give_up_variables(graph, functions);
  return graph;
}

static bool classes_meet(ObjectClass *a, ObjectClass *b) { return a && b && root_of(a) == root_of(b); }

bool pointer_escapes(PointsTo *graph, Node *pointer) {
  return classes_meet(graph->outside, class_behind_value(graph, pointer));
}

/* The class of the objects at an address of the interpreter's; NULL if it cannot be told. */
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
  return !objects || classes_meet(unit->points_to->outside, objects);
}

static Functions with_callees(Arena *arena, Function *first) {
  Functions reached = functions_reached(arena, first->body);
  PUSH_UNIQUE(arena, reached, first);
  return reached;
}

static bool bodies_touch(const Unit *unit, Functions functions, ObjectClass *objects) {
  FOR_EACH(function, functions) {
    FOR_EACH_OF(node, nodes_under(unit->arena, function->body)) {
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
  FOR_EACH(entry, unit->points_to->entries) {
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
  return (effects & EFFECT_UNSEEN) && (array_escapes(unit, array) || callbacks_touch(unit, caller, objects));
}
