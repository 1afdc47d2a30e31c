/* What keeps a loop's code off a GPU. */
#include "plan/gpu/gpu.h"
#include "plan/offload/offload.h"

/* A device reserves such an array for every thread that it can hold: some 300,000. */
enum { LARGEST_OF_A_THREAD = 1 << 14 };

static const char *type_obstacle(const Type *type) {
  while (type && (type->kind == TYPE_POINTER || type_is_array(type))) type = type->base;
  if (!type || type->kind == TYPE_FUNCTION || type_is_portable(type)) return NULL;
  if (type->kind == TYPE_RECORD)
    return type->fields.count == 0 ? NULL
                                   : "a struct with bit-fields, packing or a type that the device lacks";
  return type->kind == TYPE_COMPLEX ? "complex arithmetic" : "a type that the device lacks";
}

static Wait code_obstacle(const Launch *launch, Node *code, bool is_callee);

static bool leads_to(Arena *arena, const Function *caller, const Function *wanted, Functions *seen) {
  FOR_EACH_OF(node, nodes_under(arena, caller->body)) {
    if (node->kind != NODE_FUNCTION || CONTAINS(*seen, node->function)) continue;
    PUSH(arena, *seen, node->function);
    if (node->function == wanted || leads_to(arena, node->function, wanted, seen)) return true;
  }
  return false;
}

static Wait callee_obstacle(const Launch *launch, const Node *use, Function *function) {
  const Nest *nest = launch->nest;
  Arena *arena = nest->unit->arena;
  if (CONTAINS(launch->offload->callees, function)) return (Wait){0};
  if (nest->unit->signed_overflow_wraps && function->library &&
      word_in(function->name, "abs labs llabs __builtin_abs __builtin_labs __builtin_llabs"))
    return (Wait){use->at, format(arena, "the device's '%s' does not wrap as -fwrapv asks", function->name)};
  if (function->library && library_name_on_gpu(arena, function)) return (Wait){0};
  if (!has_known_body(function) || (function->type->has_prototype && function->type->is_variadic))
    return (Wait){use->at, format(arena, "the device has no '%s'", function->name)};
  if (leads_to(arena, function, function, &(Functions){0}))
    return (Wait){use->at, format(arena, "'%s' calls itself, and a thread's stack is small", function->name)};
  PUSH(arena, launch->offload->callees, function);
  FOR_EACH(parameter, function->parameters)
    if (type_obstacle(parameter->type))
      return (Wait){parameter->at, format(arena, "it uses %s", type_obstacle(parameter->type))};
  return code_obstacle(launch, BLOCK(arena, function->prologue, function->body), true);
}

/* On the device a compound literal is only a value. */
static bool needs_place_of_compound(const Node *node) {
  const Node *object = node->kind == NODE_ADDRESS                ? KID(node, 0)
                       : node->type && type_is_array(node->type) ? node
                                                                 : node_target(node);
  while (object && object->kind == NODE_MEMBER) object = KID(object, 0);
  return object && object->kind == NODE_COMPOUND;
}

static const char *construct_obstacle(const Node *node) {
  if (node->kind == NODE_UNSUPPORTED) return node->text;
  if (node->kind == NODE_DESIGNATED) return "a designator that is not one of a list of members";
  if (needs_place_of_compound(node)) return "a compound literal as an object";
  if (node->kind == NODE_DECLARE && (KID(node, 1) || node->var->is_on_heap))
    return "a variable-length array of its own";
  if (node->kind == NODE_DECLARE && node->var->type->size > LARGEST_OF_A_THREAD)
    return "an array of its own that is too large for each of the device's threads";
  if (node->kind == NODE_LITERAL && node->type && type_is_array(node->type)) return "a string";
  return type_obstacle(node->var ? node->var->type : node->type);
}

static bool is_constant_call(const Node *node) {
  const Function *callee = node->kind == NODE_CALL ? node_callee(node) : NULL;
  return callee && is_builtin_constant(callee) && !type_obstacle(node->type);
}

static Wait code_obstacle(const Launch *launch, Node *code, bool is_callee) {
  const Nest *nest = launch->nest;
  Arena *arena = nest->unit->arena;
  if (!code || is_constant_call(code) || narrowed_literal(arena, code)) return (Wait){0};
  Wait obstacle = {code->at};
  if (construct_obstacle(code)) obstacle.reason = format(arena, "it uses %s", construct_obstacle(code));
  if (is_callee && code->kind == NODE_VAR && (code->var->storage == STORAGE_FILE || code->var->is_size))
    obstacle.reason = format(arena, "a function that it calls uses '%s'", code->var->name);
  if (!obstacle.reason && code->kind == NODE_FUNCTION)
    obstacle = callee_obstacle(launch, code, code->function);
  const Type *initialised = code->kind == NODE_DECLARE    ? code->var->type
                            : code->kind == NODE_COMPOUND ? code->type
                                                          : NULL;
  FOR_EACH(kid, code->kids)
    if (!obstacle.reason)
      obstacle =
          code_obstacle(launch, initialised ? without_designators(arena, initialised, kid) : kid, is_callee);
  if (!obstacle.at.file) obstacle.at = code->at;
  return obstacle;
}

/* A node adds one shift, so all that it may reach must have one view. */
static Wait view_obstacle(const Nest *nest) {
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses) {
      bool is_memory = !array->scans && !array->is_only_guarded && array->kind <= ARRAY_LOCAL;
      const Access *marked = is_memory ? access->node->access : NULL;
      if (marked && array->view != marked->array->view)
        return (Wait){access->node->at, "one of its pointers may lead to either of two arrays"};
    }
  return (Wait){0};
}

Wait obstacle_on_gpu(const Launch *launch) {
  const Nest *nest = launch->nest;
  if (nest->seeks_wavefront && (nest->rows_have_state || nest->private_groups.count > 0))
    return (Wait){nest->site->at, "it is a wavefront with running scalars or scratch arrays"};
  Wait obstacle = code_obstacle(launch, nest->loop, false);
  FOR_EACH(reduction, nest->reductions) {
    if (!obstacle.reason)
      obstacle = code_obstacle(launch, node_var(nest->unit->arena, reduction->value.var), false);
    if (!obstacle.reason && reduction->function)
      obstacle = callee_obstacle(launch, nest->loop, reduction->function);
  }
  FOR_EACH(capture, nest->captures)
    if (!obstacle.reason) obstacle = code_obstacle(launch, node_var(nest->unit->arena, capture->var), false);
  FOR_EACH(hoist, launch->hoisted)
    if (!obstacle.reason) obstacle = code_obstacle(launch, node_var(nest->unit->arena, hoist.var), false);
  return obstacle.reason ? obstacle : view_obstacle(nest);
}
