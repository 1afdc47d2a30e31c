/* What two files both declare becomes one object: a variable with external linkage, and a record with the
 * same name and members. Generated code can name nothing else of the other file. It gets a twin of each other
 * record, and finds variables and functions in the routine's table. */
#include "engine/routines/routines.h"
#include "ir/walk.h"

typedef VEC(const Type *) Types;

typedef struct {
  Linker *linker;
  Arena *arena;
  Routine *routine;
  const char *problem;
} Link;

Linker linker_new(Unit *unit) {
  Linker linker = {unit};
  FOR_EACH(function, unit->functions) {
    if (function->is_external) table_put_name(unit->arena, &linker.defined, function->name, function);
    FOR_EACH_OF(node, nodes_under(unit->arena, function->body))
      if (node->var && node->var->is_external)
        table_put_name(unit->arena, &linker.externals, node->var->name, node->var);
  }
  return linker;
}

static bool have_same_name(const Type *a, const Type *b) {
  return a->name && b->name ? same(a->name, b->name) : !a->name && !b->name;
}

/* Whether `own` can stand for `other`. Records in `assumed` are being compared already. */
static bool can_stand_for(Arena *arena, const Type *own, const Type *other, Types *assumed) {
  if (own == other || (own->kind == TYPE_RECORD && other->kind == TYPE_RECORD && CONTAINS(*assumed, other)))
    return true;
  if (own->kind != other->kind || own->kind == TYPE_VLA || !have_same_name(own, other) ||
      own->is_unsigned != other->is_unsigned || own->is_volatile != other->is_volatile)
    return false;
  if (own->kind == TYPE_RECORD && other->size < 0) return true;
  if (own->size != other->size || own->fields.count != other->fields.count) return false;
  if (own->kind == TYPE_RECORD) PUSH(arena, *assumed, other);
  FOR_EACH(field, own->fields) {
    const Field *twin = other->fields.items[field_index];
    if (!same(field->name, twin->name) || field->bit_offset != twin->bit_offset ||
        field->bit_width != twin->bit_width || !can_stand_for(arena, field->type, twin->type, assumed))
      return false;
  }
  return !own->base || can_stand_for(arena, own->base, other->base, assumed);
}

/* Unnamed records among the members correspond too. */
static void identify(Linker *linker, const Type *other, const Type *own) {
  while (other->base) other = other->base, own = own->base;
  if (other->kind != TYPE_RECORD || other == own || table_find_pointer(&linker->mapped, other)) return;
  table_put_pointer(linker->unit->arena, &linker->mapped, other, own);
  FOR_EACH(field, other->fields) {
    table_put_pointer(linker->unit->arena, &linker->mapped, field, own->fields.items[field_index]);
    identify(linker, field->type, own->fields.items[field_index]->type);
  }
}

static Type *linked_type(Link *link, Type *type);

static Type *linked_record(Link *link, Type *record) {
  Linker *linker = link->linker;
  const Type *own = record->name ? table_find_name(&linker->unit->records, record->name) : NULL;
  if (own && can_stand_for(link->arena, own, record, &(Types){0})) {
    identify(linker, record, own);
    return (Type *)own;
  }
  if (record->size < 0) return &type_void;
  if (record->has_special_layout)
    link->problem =
        format(link->arena, "it uses '%s', which has a special layout and is not used here", record->name);
  table_put_pointer(link->arena, &linker->mapped, record, record);
  record->name = NULL;
  FOR_EACH(field, record->fields) field->type = linked_type(link, field->type);
  return record;
}

static void link_node(Link *link, Node *node);

static Type *linked_type(Link *link, Type *type) {
  Type *known = type ? table_find_pointer(&link->linker->mapped, type) : NULL;
  if (known || !type || (type->kind != TYPE_RECORD && !type->base)) return known ? known : type;
  if (type->kind == TYPE_RECORD) return linked_record(link, type);
  table_put_pointer(link->arena, &link->linker->mapped, type, type);
  type->base = linked_type(link, type->base);
  FOR_EACH(parameter, type->parameters)
    type->parameters.items[parameter_index] = linked_type(link, parameter);
  link_node(link, type->count);
  return type;
}

/* One of the two may leave out an array's length. */
static bool is_same_variable(const Type *own, const Type *other) {
  if (own->kind == TYPE_ARRAY && other->kind == TYPE_ARRAY && (own->length < 0 || other->length < 0))
    return type_equal(own->base, other->base);
  return type_equal(own, other) && own->is_volatile == other->is_volatile && !type_has_sized_level(own);
}

static int slot_of(const Routine *routine, const Node *use) {
  FOR_EACH(slot, routine->slots)
    if (slot->var == use->var && slot->function == use->function) return ROUTINE_FIRST_SLOT + slot_index;
  return -1;
}

static void find_in_table(Link *link, const Node *use) {
  Var *var = use->var;
  const char *type = var->type->kind == TYPE_POINTER ? "void *"
                     : type_is_scalar(var->type)     ? var->type->name
                                                     : "char";
  var->routine = link->routine;
  var->address = routine_slot(link->arena, link->routine, slot_of(link->routine, use));
  var->spelling =
      format(link->arena, "(%s(%s *)%s)", type_is_array(var->type) ? "" : "*", type, var->address);
  var->declaration = NULL;
}

static Var *linked_variable(Link *link, const Node *use) {
  Linker *linker = link->linker;
  Var *var = use->var, *known = table_find_pointer(&linker->mapped, var);
  if (known) return known;
  table_put_pointer(link->arena, &linker->mapped, var, var);
  var->type = linked_type(link, var->type);
  Var *own = var->is_external ? table_find_name(&linker->externals, var->name) : NULL;
  if (own &&
      (own->storage != STORAGE_FILE || own->is_thread_local || !is_same_variable(own->type, var->type)))
    link->problem = format(link->arena, "it has another declaration of '%s'", var->name);
  if (!own && var->is_external) table_put_name(link->arena, &linker->externals, var->name, var);
  if (!own && var->storage == STORAGE_FILE) find_in_table(link, use);
  if (own && !link->problem) table_put_pointer(link->arena, &linker->mapped, var, own);
  return own && !link->problem ? own : var;
}

/* A function of the C library that has no slot goes by its name, which must then mean the same here. */
static void link_function(Link *link, const Node *use) {
  const Unit *unit = link->linker->unit;
  Function *function = use->function;
  int slot = slot_of(link->routine, use);
  if (function_is_imported(function)) return;
  PUSH(link->arena, function->routines, link->routine);
  function->type = linked_type(link, function->type);
  function->at_file_scope = slot >= 0 || table_find_name(&unit->identifiers, function->name);
  if (slot >= 0) function->address = routine_slot(link->arena, link->routine, slot);
  if (slot < 0 && table_find_name(&unit->own_names, function->name))
    link->problem = format(link->arena, "it calls '%s', which this file declares itself", function->name);
}

static void link_node(Link *link, Node *node) {
  if (!node) return;
  FOR_EACH(kid, node->kids) link_node(link, kid);
  node->type = linked_type(link, node->type);
  if (node->var) node->var = linked_variable(link, node);
  if (node->kind == NODE_VAR && node->var->is_external) node->type = node->var->type;
  if (node->kind == NODE_FUNCTION) link_function(link, node);
  Field *field = node->field ? table_find_pointer(&link->linker->mapped, node->field) : NULL;
  if (field) node->field = field;
}

static void link_body(Link *link, Function *function) {
  function->type = linked_type(link, function->type);
  FOR_EACH(parameter, function->parameters) linked_variable(link, node_var(link->arena, parameter));
  link_node(link, function->prologue);
  link_node(link, function->body);
}

/* One file's names for an object say nothing of another's. */
static const char *alias_problem(const Unit *unit, const Unit *from, const Routine *routine) {
  const Node *use = FIND(slot, routine->slots,
                         slot->var && (table_find_name(&from->second_names, slot->var->name) ||
                                       table_find_name(&unit->second_names, slot->var->name)));
  return use ? format(unit->arena, "it uses '%s', which may have a second name", use->var->name) : NULL;
}

/* After a failure the unit's objects are half changed, so none of its routines is used any more. */
const char *link_routine(Linker *linker, const Unit *from, Routine *routine) {
  Arena *arena = linker->unit->arena;
  Link link = {linker, arena, routine, table_find_pointer(&linker->linked, from)};
  Function *function = routine->function;
  if (!routine->problem) routine->problem = alias_problem(linker->unit, from, routine);
  if (link.problem || routine->problem) return link.problem ? link.problem : routine->problem;
  if (!function->address) function->address = routine_slot(arena, routine, ROUTINE_SLOT_OF_FUNCTION);
  PUSH_UNIQUE(arena, function->routines, routine);
  function->at_file_scope = true;
  FOR_EACH(body, routine->bodies) {
    if (table_find_pointer(&linker->linked, body)) continue;
    table_put_pointer(arena, &linker->linked, body, body);
    link_body(&link, body);
  }
  if (link.problem) table_put_pointer(arena, &linker->linked, from, link.problem);
  return link.problem;
}

/* Pointers may differ in what they lead to, as where one file does not see a record's members. */
static bool is_passed_alike(const Type *a, const Type *b) {
  return type_equal(a, b) || (a->kind == TYPE_POINTER && b->kind == TYPE_POINTER);
}

bool redirect_call(Arena *arena, Node *call, Function *function) {
  Type *result = call->type;
  if (call->kids.count - 1 != function->parameters.count || !is_passed_alike(result, function->type->base) ||
      (function->type->has_prototype && function->type->is_variadic) ||
      !ALL(parameter, function->parameters,
           is_passed_alike(KID(call, parameter_index + 1)->type, parameter->type)))
    return false;
  FOR_EACH(parameter, function->parameters)
    KID(call, parameter_index + 1) = node_convert(arena, parameter->type, KID(call, parameter_index + 1));
  KID(call, 0) = NEW(arena, Node, .kind = NODE_FUNCTION, .type = function->type, .at = KID(call, 0)->at,
                     .function = function);
  call->type = function->type->base;
  if (type_equal(result, call->type)) return true;
  Node *converted = node_convert(arena, result, node_detach(arena, call));
  call->kind = NODE_CAST;
  call->type = result;
  call->kids = converted->kids;
  call->is_implicit = true;
  return true;
}
