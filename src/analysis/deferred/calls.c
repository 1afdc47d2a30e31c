/* Calls, and the functions that tracing starts from. */
#include "analysis/deferred/deferred.h"
#include "analysis/deferred/tracer.h"

enum { STEPS_A_FUNCTION = 200000, STEPS_A_UNIT = 1000000, DEEPEST_SCOPE = 16 };

/* Library functions that reach `size * count` bytes, by the numbers of their arguments; -1 for none. */
static const struct {
  const char *names;
  int pointers[2], size, count;
} bulk_functions[] = {
    {"memset explicit_memset", {0, -1}, 2, -1},
    {"memcpy memmove mempcpy memcmp bcopy bcmp", {0, 1}, 2, -1},
    {"bzero explicit_bzero", {0, -1}, 1, -1},
    {"fread fwrite fread_unlocked fwrite_unlocked qsort qsort_r", {0, -1}, 1, 2},
    {"read write pread pwrite send recv", {1, -1}, 2, -1},
    {"bsearch", {1, -1}, 2, 3},
};

static void check_bulk_access(Tracer *tracer, const Node *call, const char *name, TracedValues arguments) {
  for (int i = 0; i < COUNT_OF(bulk_functions); i++) {
    int size = bulk_functions[i].size, count = bulk_functions[i].count;
    if (!word_in(name, bulk_functions[i].names) || size >= arguments.count || count >= arguments.count)
      continue;
    TracedValue bytes = arguments.items[size];
    if (count >= 0) {
      bytes.parts[0] = poly_mul(&tracer->algebra, bytes.parts[0], arguments.items[count].parts[0]);
      bytes.sources |= arguments.items[count].sources;
    }
    FOR_EACH(pointer, arguments)
      if (pointer_index == bulk_functions[i].pointers[0] || pointer_index == bulk_functions[i].pointers[1])
        check_reach(tracer, call, pointer, bytes);
  }
}

/* A library function changes what its arguments lead to. */
static void forget_what_is_handed(Tracer *tracer, const Node *call) {
  for (int i = 1; i < call->kids.count; i++) {
    const Node *argument = node_without_casts(KID(call, i));
    const Type *target = argument->type->kind == TYPE_POINTER ? argument->type->base : argument->type;
    if (target->kind == TYPE_FUNCTION)
      traced_forget_memory(tracer, true);
    else if (argument->kind == NODE_ADDRESS && node_storage(KID(argument, 0)))
      traced_forget_variable(tracer, node_storage(KID(argument, 0)));
    else if (target->kind == TYPE_RECORD)
      forget_members_in(tracer, target, NULL);
    else if ((argument->kind == NODE_VAR || argument->kind == NODE_ADDRESS) && target != argument->type &&
             type_is_integer(target) && target->size > 1)
      traced_forget_memory(tracer, false);
  }
}

static bool surely_changes(Tracer *tracer, Poly *before, Poly *after) {
  int64_t change;
  return poly_is_constant(poly_sub(&tracer->algebra, after, before), &change) && change != 0;
}

/* Tests that came before the resize, such as `if (n < 1) return`, say nothing of where its rows end. */
static void trace_resize(Tracer *tracer, const Node *call, const DeferredArray *array) {
  TracedValue sizes = {array};
  Poly *before[MAX_DEFERRED_RANK] = {0};
  for (int d = 0; d < MAX_DEFERRED_RANK; d++) sizes.parts[d] = trace(tracer, resize_value(call, d)).parts[0];
  if (!array) return;
  for (int d = 1; d < array->levels; d++) before[d] = traced_extent(tracer, array, d);
  traced_bind(tracer, array, array->kind < DEFERRED_AUTOMATIC, sizes);
  bool moves = false;
  for (int d = 1; d < array->levels; d++)
    moves |= surely_changes(tracer, before[d], traced_extent(tracer, array, d));
  FOR_EACH(binding, tracer->state.bindings)
    if (binding.value.array == array) tracer->state.bindings.items[binding_index].value.is_ended |= moves;
  tracer->doubts.tested = 0;
}

static bool can_follow(const Tracer *tracer, const Function *callee) {
  if (!has_known_body(callee) || tracer->steps_left <= 0) return false;
  int depth = 0;
  for (const JumpScope *scope = tracer->scope; scope; scope = scope->outer, depth++)
    if (scope->function == callee) return false;
  return depth < DEEPEST_SCOPE;
}

static void forget_locals(Tracer *tracer, const Function *function) {
  FOR_EACH_OF(var, declared_variables(tracer->arena, function->body))
    if (var->storage == STORAGE_AUTOMATIC) traced_forget_variable(tracer, var);
  FOR_EACH(parameter, function->parameters) {
    traced_forget_variable(tracer, parameter);
    traced_forget(tracer, pitched_array(tracer, parameter));
  }
  traced_forget(tracer, function);
}

static TracedValue follow(Tracer *tracer, const Node *call, const Function *callee, TracedValues arguments) {
  Doubts outside = tracer->doubts;
  JumpScope *scope = tracer->scope = NEW(tracer->arena, JumpScope, call, callee, tracer->scope);
  FOR_EACH(parameter, callee->parameters)
    if (parameter_index < arguments.count) traced_write(tracer, parameter, arguments.items[parameter_index]);
  trace(tracer, callee->body);
  traced_join(tracer, &tracer->state, scope->left);
  tracer->scope = scope->outer;
  if (!scope->is_left_early) tracer->doubts = (Doubts){outside.loops, outside.tested & tracer->doubts.tested};
  const TracedBinding *result = traced_binding(&tracer->state, callee);
  TracedValue value = result ? result->value : (TracedValue){0};
  forget_locals(tracer, callee);
  return value;
}

static void skip(Tracer *tracer, const Node *call, const Function *callee, TracedValues arguments) {
  if (!callee || !callee->body) check_whole_array_argument(tracer, call, arguments);
  bool is_builtin = callee && starts_with(callee->name, "__builtin_");
  if (is_builtin || (callee && (callee->library || callee->is_system) && !callee->body)) {
    check_bulk_access(tracer, call, callee->name + (is_builtin ? strlen("__builtin_") : 0), arguments);
    forget_what_is_handed(tracer, call);
  } else {
    traced_forget_memory(tracer, true);
  }
  if (callee && callee->is_noreturn) trace_departure(tracer, true);
}

TracedValue trace_call(Tracer *tracer, const Node *call) {
  const DeferredArray *resized = deferred_resized_by(&tracer->unit->deferrals, call);
  if (resized) {
    trace_resize(tracer, call, pitched_array(tracer, resized->var));
    return (TracedValue){0};
  }
  TracedValues arguments = {0};
  for (int i = 1; i < call->kids.count; i++) PUSH(tracer->arena, arguments, trace(tracer, KID(call, i)));
  const Function *callee = node_callee(call);
  TracedValue result = {0};
  if (can_follow(tracer, callee))
    result = follow(tracer, call, callee, arguments);
  else
    skip(tracer, call, callee, arguments);
  FOR_EACH(argument, arguments)
    if (!result.array) result.sources |= argument.sources;
  return result;
}

/* Returns the steps that it took. */
static int trace_function(Unit *unit, const Function *function, int steps) {
  Arena *arena = arena_new();
  Tracer tracer = {
      unit, arena, {arena}, {.is_reached = true}, &(JumpScope){.function = function}, .steps_left = steps};
  trace(&tracer, function->body);
  arena_free(arena);
  return steps - tracer.steps_left;
}

void refuse_pitch_dependent_uses(Unit *unit) {
  bool has_pitches = false;
  FOR_EACH(array, unit->deferrals.arrays) has_pitches |= deferred_has_pitch(array);
  if (!has_pitches || diagnostics_have_errors(&unit->diagnostics)) return;
  int64_t steps = STEPS_A_UNIT;
  for (int i = unit->functions.count - 1; i >= 0; i--)
    if (!unit->functions.items[i]->problem)
      steps -= trace_function(unit, unit->functions.items[i], steps > 0 ? STEPS_A_FUNCTION : 0);
}
