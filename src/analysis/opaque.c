/* Calls whose accesses analysis cannot follow: what they may do, and what the user can do about it. */
#include "analysis/interpret/interpreter.h"
#include "ir/foreign.h"
#include "ir/liveness.h"

const char *why_opaque(Arena *arena, const Function *function) {
  if (!function) return "it calls a function through a pointer";
  if (function->kernel) return format(arena, "it calls %s", function->kernel->title);
  if (function->why_unseen)
    return format(arena, "the body of '%s' cannot be used: %s", function->name, function->why_unseen);
  if (!function->body) return format(arena, "'%s' has no visible body", function->name);
  if (function->problem) return function->problem;
  return format(arena, "'%s' %s", function->name,
                function->is_weak ? "is weak, so the linker may replace it"
                                  : "is recursive or variadic, and writes shared memory");
}

static void suggest_declaration(Arena *arena, Diagnostic *problem, const Node *call) {
  const Function *function = node_callee(call);
  if (!function || function->body || function->is_system || function->kernel || function->is_noreturn) return;
  if (!function->why_unseen)
    diagnostic_note(
        arena, problem, function->prototype.file ? function->prototype : call->at,
        "name the file that defines '%s' with '#pragma amt routine(\"file.c\")' above its prototype",
        function->name);
  if (call->type->kind != TYPE_VOID)
    diagnostic_note(arena, problem, call->at, "or declare '%s' with '__attribute__((%s))' if it %s",
                    function->name, node_passes_pointer(call) ? "pure" : "const",
                    node_passes_pointer(call) ? "only reads memory" : "computes from its arguments alone");
}

/* A visible body that prints or draws random numbers shows that order matters. Before an exit it is taken to
 * be an error message. */
void report_opaque_call(Nest *nest, const Node *call) {
  const Function *function = node_callee(call);
  Effects effects = call_effects(call);
  Effects if_returning = function && !(effects & EFFECT_ENDS_PROGRAM) ? effects : 0;
  if (function && same(function->name, "__errno_location")) {
    verdict_keep(nest->verdict, call->at, "it uses 'errno', of which each thread has its own");
  } else if (if_returning & (EFFECTS_OF_THREAD | EFFECT_USES_FRAME)) {
    verdict_keep(nest->verdict, call->at, "'%s' may use the state of the thread that calls it",
                 function->name);
  } else if (if_returning & (EFFECT_INPUT_OUTPUT | EFFECT_HIDDEN_STATE)) {
    verdict_keep(nest->verdict, call->at,
                 "'%s' may do input or output or use hidden state, which has an order", function->name);
  } else {
    Diagnostic *problem = verdict_doubt(nest->verdict, call->at, why_opaque(nest->unit->arena, function));
    if (problem) suggest_declaration(nest->unit->arena, problem, call);
    nest->verdict->resists_assumption |= has_known_body(function) && (effects & EFFECT_WRITES_MEMORY);
  }
}

static bool tells_iterations_apart(const Symbol *symbol, const void *own_counter) {
  if (symbol->kind != SYMBOL_LOAD) return symbol == own_counter || symbol->kind == SYMBOL_UNKNOWN;
  return ANY(access, symbol->source->accesses,
             ANY(offset, access->offsets, poly_reaches(offset.index, tells_iterations_apart, own_counter)));
}

static bool may_differ(const Interpreter *in, Poly *number) {
  return !number || poly_reaches(number, tells_iterations_apart, in->nest->loops.items[0]->counter);
}

/* Whether all iterations of the nest's loop have this same pointer. */
static bool is_common(const Interpreter *in, Pointer *pointer) {
  if (!pointer || pointer->cond) return false;
  if (ANY(offset, pointer->offsets, may_differ(in, offset.index))) return false;
  return !pointer->array || pointer->array->kind == ARRAY_MEMORY;
}

/* Then whatever it does, it does in every iteration, as the step of a time loop or a ticket counter does. */
static bool is_same_in_all_iterations(const Interpreter *in, const Node *call, Values arguments) {
  FOR_EACH(argument, arguments) {
    const Type *type = KID(call, argument_index + 1)->type;
    bool is_number = type_is_scalar(type) && type->kind != TYPE_POINTER;
    if (is_number ? may_differ(in, argument.number) : !is_common(in, argument.pointer)) return false;
  }
  return node_callee(call);
}

static bool has_no_initial_values(Arena *arena, const Var *var) {
  FOR_EACH_OF(node, nodes_under(arena, var->owner->body))
    if (node->kind == NODE_DECLARE && node->var == var) return !KID(node, 0);
  return false;
}

/* A scalar, or a local array that nothing else uses, can only be there to take the callee's results. */
static bool is_work_space(const Nest *nest, const Var *var) {
  return var && !var->is_const &&
         (type_is_scalar(var->type) ||
          (var->owner && !is_live_after(var, nest->site) && has_no_initial_values(nest->unit->arena, var)));
}

static void keep_shared_buffer(Nest *nest, Location at, const char *name) {
  Diagnostic *problem = verdict_keep(
      nest->verdict, at, "every iteration hands the one '%s' to a function whose body is not visible", name);
  diagnostic_note(nest->unit->arena, problem, at,
                  "declare it inside the loop, or make the parameter a pointer to const if it is only read");
  verdict_suggest_private(nest->verdict, problem, name);
}

static void pass_on(Interpreter *in, Node *argument, Pointer *pointer, bool may_write) {
  if (pointer && pointer->cond) {
    pass_on(in, argument, pointer->then, may_write);
    pass_on(in, argument, pointer->otherwise, may_write);
  }
  Array *array = pointer ? pointer->array : NULL;
  if (!array) return;
  array->is_passed_on = true;
  if (!may_write || array->kind != ARRAY_MEMORY || !is_common(in, pointer)) return;
  if (is_work_space(in->nest, array->var))
    keep_shared_buffer(in->nest, argument->at, array->var->name);
  else if (!array->handed_out)
    array->handed_out = in->order;
}

/* The array that all iterations hand to the call at this position with one same pointer, or NULL. */
static Array *common_array(const Interpreter *in, const Node *call, Values arguments, int position) {
  Pointer *pointer = arguments.items[position - 1].pointer;
  if (argument_use(call, position).access == ARGUMENT_UNUSED || !is_common(in, pointer)) return NULL;
  return pointer->array && !private_clause(in->nest, pointer->array) ? pointer->array : NULL;
}

/* As in `fill(work, i); out[i] = norm(work);`, where only the buffer tells the second call its iteration. */
static void check_handed_on(Interpreter *in, const Node *call, Values arguments) {
  if (call->type->kind == TYPE_VOID || !is_same_in_all_iterations(in, call, arguments)) return;
  for (int i = 1; i < call->kids.count; i++) {
    const Array *array = common_array(in, call, arguments, i);
    if (array && array->handed_out) keep_shared_buffer(in->nest, KID(call, i)->at, array->name);
  }
}

/* As in `solve(&out[i], work)`. The results have a place, so the other buffer is a table or work space. */
static void doubt_second_buffer(Interpreter *in, const Node *call, Values arguments) {
  bool has_own_place = false;
  FOR_EACH(argument, arguments)
    has_own_place |= argument_use(call, argument_index + 1).access == ARGUMENT_WRITTEN && argument.pointer &&
                     !is_common(in, argument.pointer);
  for (int i = 1; has_own_place && !in->nest->directive->assumes_independent && i < call->kids.count; i++) {
    const Array *array = common_array(in, call, arguments, i);
    if (array && argument_use(call, i).access == ARGUMENT_WRITTEN)
      keep_shared_buffer(in->nest, KID(call, i)->at, array->name);
  }
}

void call_opaque(Interpreter *in, Node *call, Values arguments) {
  bool only_reads = call_keeps_to(call, EFFECTS_OF_PURE);
  if (in->trial || in->state.path == &cond_false || in->error_paths > 0) return;
  PUSH_UNIQUE(in->arena, in->nest->opaque_calls, call);
  if (!only_reads) report_opaque_call(in->nest, call);
  if (!in->loop && !only_reads) give_up(in, call->at, "its header calls a function that may have effects");
  FOR_EACH(argument, arguments)
    if (argument.pointer && argument.pointer->array && argument.pointer->array->kind == ARRAY_MEMORY)
      name_array(in, argument.pointer->array, node_without_casts(KID(call, argument_index + 1)));
  if (in->loop) check_handed_on(in, call, arguments);
  if (in->loop) doubt_second_buffer(in, call, arguments);
  FOR_EACH(argument, arguments) {
    Node *node = KID(call, argument_index + 1);
    ArgumentAccess access = argument_use(call, argument_index + 1).access;
    bool is_private =
        argument.pointer && argument.pointer->array && private_clause(in->nest, argument.pointer->array);
    if (access == ARGUMENT_UNUSED) continue;
    if (!is_private && in->loop) pass_on(in, node, argument.pointer, access == ARGUMENT_WRITTEN);
    if (only_reads || is_private) touch_bytes(in, node, argument.pointer, NULL, access == ARGUMENT_WRITTEN);
  }
  if (only_reads || !in->loop) return;
  for (Loop *loop = in->loop; loop; loop = loop->parent) loop->has_unknown_call = true;
  in->nest->verdict->resists_assumption |= is_same_in_all_iterations(in, call, arguments);
}

/* As in `fill(work, i); out[i] = work[0];`. */
void check_shared_buffers(Nest *nest) {
  const Loop *own = nest->loops.items[0];
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses) {
      bool is_common_element = array->handed_out && !array->scans && !array->parent && !array->gave_rows &&
                               !array->gave_root && !array->is_only_guarded &&
                               access->order > array->handed_out;
      FOR_EACH(index, access->index)
        is_common_element &= !poly_reaches(index, tells_iterations_apart, own->counter);
      if (is_common_element) keep_shared_buffer(nest, access->node->at, array->name);
    }
}
