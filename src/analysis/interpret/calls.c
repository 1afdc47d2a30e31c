/* Calls that were not inlined. */
#include "analysis/interpret/interpreter.h"
#include "ir/foreign.h"

enum { LIBRARY_CALL_COST = 20, UNKNOWN_CALL_COST = 50 };

#define CHEAP_MATH "fabs fmin fmax copysign floor ceil trunc abs labs llabs expect creal cimag conj"

static Value evaluate_const(Interpreter *in, Node *call, const Function *function, Values arguments) {
  Algebra *algebra = in->algebra;
  Poly *first = arguments.count > 0 ? arguments.items[0].number : NULL;
  bool is_hint =
      starts_with(function->name, "__builtin_expect") || same(function->name, "__builtin_assume_aligned");
  if (is_hint && arguments.count > 0) return arguments.items[0];
  if (function->library && word_in(function->name, "abs labs llabs") && poly_is_affine(first))
    return (Value){poly_maximum(algebra, first, poly_scale(algebra, first, -1))};
  /* A function of the user's may fail on arguments that the loop would never give it. */
  if (in->state.path != &cond_true && (!function->library || ends_with(function->name, "div")))
    return (Value){0};
  Polys operands = {0};
  FOR_EACH(argument, arguments) PUSH(in->arena, operands, argument.number);
  bool is_visible = function->at_file_scope || starts_with(function->name, "__builtin");
  Poly *result = is_visible ? invariant_result(in, call, operands) : NULL;
  if (result && !in->trial && function->library && !starts_with(function->name, "__builtin") &&
      !node_has_effects(in->arena, call))
    PUSH(in->arena, in->nest->invariant_uses, (InvariantUse){call, poly_as_symbol(result), NULL});
  return (Value){result};
}

/* They are counted in the elements that the pointer had before it became void *. */
void touch_bytes(Interpreter *in, Node *argument, Pointer *pointer, Poly *bytes, bool is_write) {
  const Node *typed = argument->kind == NODE_CAST && KID(argument, 0)->type->kind == TYPE_POINTER
                          ? KID(argument, 0)
                          : argument;
  Type *element = typed->type->kind == TYPE_POINTER ? type_pointee(typed->type) : &type_char;
  for (; element->kind == TYPE_ARRAY; element = element->base) pointer = pointer_decay(in, pointer);
  Poly *rest = NULL, *count = NULL;
  bytes = modular(in, bytes, 8);
  if (bytes && element->size > 0)
    count = poly_divide(in->algebra, bytes, poly_constant(in->algebra, element->size), &rest);
  if (!poly_equals(rest, 0) || element->kind == TYPE_VOID) {
    element = &type_char;
    count = bytes;
    pointer = pointer_cast(in, pointer);
  }
  Wraps wraps = {0};
  count = without_wraps(in, count, &wraps);
  FOR_EACH(wrap, wraps) assume_fits(in, in->state.path, wrap.exact, wrap.symbol->type, argument->at);
  if (!poly_equals(count, 1)) pointer = pointer_add(in, pointer, element->size, each_of(in, count), NULL);
  record_access(in, pointer, (AccessSite){argument, element, .is_write = is_write, .through_pointer = true});
}

Pointer *found_element(Interpreter *in, Node *argument, Pointer *pointer, Poly *count) {
  const Type *type = argument->kind == NODE_CAST ? KID(argument, 0)->type : argument->type;
  const Type *element = type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY ? type->base : &type_void;
  Poly *position = poly_is_affine(count)
                       ? unknown_between(in, poly_constant(in->algebra, 0),
                                         poly_maximum(in->algebra, poly_plus(in->algebra, count, -1),
                                                      poly_constant(in->algebra, 0)),
                                         NULL)
                       : NULL;
  return element->size > 0 && position && !type_is_array(element)
             ? pointer_add(in, pointer, element->size, position, NULL)
             : NULL;
}

static void use_stream(Interpreter *in, Node *call) {
  if (in->trial || in->error_paths > 0) return;
  Array *stream =
      NEW(in->arena, Array, .kind = ARRAY_STREAM,
          .name = node_callee(call) ? node_callee(call)->name : "an error path", .is_written = true);
  PUSH(in->arena, stream->accesses, access_new(in, stream, call, in->state.path));
  PUSH(in->arena, in->nest->arrays, stream);
}

/* A kernel may add to what it writes, so that is read first. */
static void call_kernel(Interpreter *in, Node *call, const ForeignKernel *kernel, Values arguments) {
  FOR_EACH(parameter, kernel->prototype->parameters) {
    if (parameter->passing == PASS_BY_VALUE) continue;
    bool is_scalar = parameter->passing == PASS_BOXED && kernel->language != LANGUAGE_UFL;
    int64_t bytes = (is_scalar ? 1 : parameter->elements) * parameter->element->size;
    for (int is_write = 0; is_write <= !parameter->is_const; is_write++)
      touch_bytes(in, KID(call, parameter_index + 1), arguments.items[parameter_index].pointer,
                  bytes ? poly_constant(in->algebra, bytes) : NULL, is_write);
  }
}

static void call_library(Interpreter *in, Node *call, Values arguments) {
  /* A copy reads before it writes. */
  for (int i = arguments.count; i > 0; i--) {
    Node *node = KID(call, i);
    ArgumentUse use = argument_use(call, i);
    int first = in->made.count;
    if (use.extent == EXTENT_LENGTH)
      touch_bytes(in, node, arguments.items[i - 1].pointer, LAST(arguments).number,
                  use.access == ARGUMENT_WRITTEN);
    else if (use.extent == EXTENT_ELEMENT)
      record_access(in, arguments.items[i - 1].pointer,
                    (AccessSite){node, type_pointee(node->type), .is_write = true, .through_pointer = true});
    if (call_fills_bytes(call) || call_copies_bytes(call))
      mark_filled(in, first, KID(call, 2), arguments.items[1].number);
  }
}

/* What follows counts as reached in any case: if it is not, nothing that the kernel has done remains. Only
 * the guards must not load what the test protects. */
static Value evaluate_stop(Interpreter *in, Node *stop) {
  if (in->trial || in->state.path == &cond_false) return (Value){0};
  use_stream(in, stop);
  in->survives = cond_and(in->algebra, in->survives, cond_not(in->algebra, surely_reached(in)));
  return (Value){0};
}

Value evaluate_call(Interpreter *in, Node *call) {
  if (node_is_intrinsic_call(call, INTRINSIC_STOP)) return evaluate_stop(in, call);
  Value result = {0};
  Function *function = node_callee(call);
  Values arguments = {0};
  if (!function) evaluate(in, KID(call, 0));
  for (int i = 1; i < call->kids.count; i++) PUSH(in->arena, arguments, evaluate(in, KID(call, i)));
  if (in->loop && !(is_library_math(function) && is_math_function(function->name, CHEAP_MATH)))
    in->loop->operations += is_library_math(function) ? LIBRARY_CALL_COST : UNKNOWN_CALL_COST;
  if (call_effects(call) & EFFECT_UNSEEN) in->nest->unseen_call = call;
  /* The user vouches for a reduction's own function, unless its body speaks against that. */
  if (call->reduction && (!has_known_body(function) || call_keeps_to(call, EFFECTS_OF_CONST)))
    return (Value){0};
  in->nest->has_long_call |= in->loop && in->error_paths == 0 && !(function && function->library);
  if (call_keeps_to(call, EFFECTS_OF_CONST)) return evaluate_const(in, call, function, arguments);
  if (has_known_extents(call))
    call_library(in, call, arguments);
  else if (function && function->library &&
           (function->effects & (EFFECT_INPUT_OUTPUT | EFFECT_HIDDEN_STATE)) && !function->is_noreturn)
    use_stream(in, call);
  else if (is_contained_kernel(function) && arguments.count == function->kernel->prototype->parameters.count)
    call_kernel(in, call, function->kernel, arguments);
  else if (!call_reentrant(in, call, arguments, &result))
    call_opaque(in, call, arguments);
  return result;
}
