/* What keeps a loop's code off a GPU, or off other ranks. */
#include "ir/walk.h"
#include "plan/offload/offload.h"

#include <string.h>

#define DEVICE_MATH                                                                                          \
  "acos asin atan atan2 cos sin tan acosh asinh atanh cosh sinh tanh exp exp2 expm1 ilogb ldexp log log10 "  \
  "log1p log2 logb scalbn scalbln cbrt fabs hypot pow sqrt erf erfc lgamma tgamma ceil floor nearbyint "     \
  "rint lrint llrint round lround llround trunc fmod remainder copysign nextafter fdim fmax fmin fma frexp " \
  "modf remquo sincos exp10 j0 j1 jn y0 y1 yn"
#define CONSTANTS "inf huge_val nan"

/* A device reserves such an array for every thread that it can hold: some 300,000. */
enum { LARGEST_OF_A_THREAD = 1 << 14 };

static const char *without_prefix(const char *name, const char *prefix) {
  return starts_with(name, prefix) ? name + strlen(prefix) : name;
}

const char *library_name_on_gpu(Arena *arena, const Function *function) {
  static const char *const tests[][2] = {
      {"isnan", "isnan"},     {"isinf", "isinf_sign"}, {"isinf_sign", "isinf_sign"}, {"isfinite", "isfinite"},
      {"finite", "isfinite"}, {"signbit", "signbit"},  {"expect", "expect"}};
  const char *plain = without_prefix(without_prefix(function->name, "__builtin_"), "__");
  if (starts_with(function->name, "__builtin_") && is_math_function(plain, CONSTANTS)) return function->name;
  if (is_math_function(plain, DEVICE_MATH) || word_in(plain, "abs labs llabs memcpy memset")) return plain;
  for (int i = 0; i < COUNT_OF(tests); i++)
    if (is_math_function(plain, tests[i][0])) return format(arena, "pragmacc_%s", tests[i][1]);
  return NULL;
}

static const char *type_obstacle(const Type *type) {
  while (type && (type->kind == TYPE_POINTER || type_is_array(type))) type = type->base;
  if (!type || type->kind == TYPE_FUNCTION || type_is_portable(type)) return NULL;
  if (type->kind == TYPE_RECORD)
    return type->fields.count == 0 ? NULL
                                   : "a struct with bit-fields, packing or a type that the device lacks";
  return type->kind == TYPE_COMPLEX ? "complex arithmetic" : "a type that the device lacks";
}

static Wait code_obstacle(Pattern *pattern, Node *code, bool is_callee);

static bool leads_to(Arena *arena, const Function *caller, const Function *wanted, Functions *seen) {
  Nodes all = nodes_under(arena, caller->body);
  FOR_EACH(node, all) {
    if (node->kind != NODE_FUNCTION || CONTAINS(*seen, node->function)) continue;
    PUSH(arena, *seen, node->function);
    if (node->function == wanted || leads_to(arena, node->function, wanted, seen)) return true;
  }
  return false;
}

static Wait callee_obstacle(Pattern *pattern, const Node *use, Function *function) {
  Arena *arena = pattern->unit->arena;
  if (CONTAINS(pattern->remote->callees, function)) return (Wait){0};
  if (pattern->unit->signed_overflow_wraps && function->library &&
      word_in(without_prefix(function->name, "__builtin_"), "abs labs llabs"))
    return (Wait){use->at, format(arena, "the device's '%s' does not wrap as -fwrapv asks", function->name)};
  if (function->library && library_name_on_gpu(arena, function)) return (Wait){0};
  if (!has_known_body(function) || (function->type->has_prototype && function->type->is_variadic))
    return (Wait){use->at, format(arena, "the device has no '%s'", function->name)};
  if (leads_to(arena, function, function, &(Functions){0}))
    return (Wait){use->at, format(arena, "'%s' calls itself, and a thread's stack is small", function->name)};
  PUSH(arena, pattern->remote->callees, function);
  FOR_EACH(parameter, function->parameters)
    if (type_obstacle(parameter->type))
      return (Wait){parameter->at, format(arena, "it uses %s", type_obstacle(parameter->type))};
  return code_obstacle(pattern, NODE(arena, NODE_BLOCK, NULL, function->prologue, function->body), true);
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
  return callee && starts_with(callee->name, "__builtin_") && is_math_function(callee->name, CONSTANTS) &&
         !type_obstacle(node->type);
}

static Wait code_obstacle(Pattern *pattern, Node *code, bool is_callee) {
  Arena *arena = pattern->unit->arena;
  if (!code || is_constant_call(code) || narrowed_literal(arena, code)) return (Wait){0};
  Wait obstacle = {code->at};
  if (construct_obstacle(code)) obstacle.reason = format(arena, "it uses %s", construct_obstacle(code));
  if (is_callee && code->kind == NODE_VAR && (code->var->storage == STORAGE_FILE || code->var->is_size))
    obstacle.reason = format(arena, "a function that it calls uses '%s'", code->var->name);
  if (!obstacle.reason && code->kind == NODE_FUNCTION)
    obstacle = callee_obstacle(pattern, code, code->function);
  const Type *initialised = code->kind == NODE_DECLARE    ? code->var->type
                            : code->kind == NODE_COMPOUND ? code->type
                                                          : NULL;
  FOR_EACH(kid, code->kids)
    if (!obstacle.reason)
      obstacle =
          code_obstacle(pattern, initialised ? without_designators(arena, initialised, kid) : kid, is_callee);
  if (!obstacle.at.file) obstacle.at = code->at;
  return obstacle;
}

/* A node adds one shift, so all that it may reach must have one view. */
static Wait view_obstacle(const Pattern *pattern) {
  FOR_EACH(array, pattern->arrays)
    FOR_EACH(access, array->accesses) {
      bool is_memory = !array->scans && !array->is_only_guarded && array->kind <= ARRAY_LOCAL;
      const Access *marked = is_memory ? access->node->access : NULL;
      if (marked && view_of(pattern->remote, array) != view_of(pattern->remote, marked->array))
        return (Wait){access->node->at, "one of its pointers may lead to either of two arrays"};
    }
  return (Wait){0};
}

Wait obstacle_on_gpu(Pattern *pattern) {
  Wait obstacle = code_obstacle(pattern, pattern->loop, false);
  FOR_EACH(reduction, pattern->reductions) {
    if (!obstacle.reason)
      obstacle = code_obstacle(pattern, node_var(pattern->unit->arena, reduction->value.var), false);
    if (!obstacle.reason && reduction->function)
      obstacle = callee_obstacle(pattern, pattern->loop, reduction->function);
  }
  FOR_EACH(capture, pattern->captures)
    if (!obstacle.reason)
      obstacle = code_obstacle(pattern, node_var(pattern->unit->arena, capture->var), false);
  FOR_EACH(hoist, pattern->plan.hoisted)
    if (!obstacle.reason) obstacle = code_obstacle(pattern, node_var(pattern->unit->arena, hoist.var), false);
  return obstacle.reason ? obstacle : view_obstacle(pattern);
}

/* Each rank has its own addresses, and only those in the environment are turned into them. */
Wait obstacle_on_ranks(Pattern *pattern) {
  if (pattern->seeks_wavefront) return (Wait){pattern->site->at, "it is a wavefront"};
  Nodes all = nodes_under(pattern->unit->arena, pattern->loop);
  FOR_EACH(node, all) {
    bool only_passes = node->access && node->access->through_pointer && node->kind != NODE_INDEX &&
                       node->kind != NODE_MEMBER;
    const Type *moved = only_passes ? node->access->array->element : node->type;
    if (node->access && moved && type_holds_pointer(moved))
      return (Wait){node->at, "it loads or stores a pointer"};
    if (node->var && node->var->is_partial && type_holds_pointer(node->var->type))
      return (Wait){node->at, "its result holds a pointer"};
  }
  FOR_EACH(capture, pattern->captures)
    if (capture->is_set && type_holds_pointer(capture->var->type))
      return (Wait){capture->var->at, "it leaves a pointer behind"};
  return state_obstacle(pattern);
}
