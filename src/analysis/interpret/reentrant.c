/* Functions of the C library that touch only what their arguments lead to, and memory from malloc that lasts
 * for one iteration. */
#include "analysis/interpret/interpreter.h"

const struct Pointer heap_pointer = {.bounds = &cond_true, .alternatives = 1};

static bool is_own_memory(Pointer *pointer) {
  if (pointer && pointer->cond) return is_own_memory(pointer->then) && is_own_memory(pointer->otherwise);
  return pointer == &heap_pointer || pointer == &null_pointer;
}

static bool frees_memory(const Interpreter *in) {
  return ANY(node, nodes_under(in->arena, in->nest->loop), call_frees(node));
}

/* The array that the argument names, or all that follows where it points. */
static Poly *string_bytes(Interpreter *in, Node *argument) {
  const Type *type = node_without_casts(argument)->type;
  return type->kind == TYPE_ARRAY && type->length > 1 ? poly_constant(in->algebra, type->size) : NULL;
}

static Poly *argument_bytes(Interpreter *in, Node *call, Values arguments, int position) {
  const char *name = node_callee(call)->name;
  Algebra *algebra = in->algebra;
  if (same(name, "qsort"))
    return poly_mul(algebra, modular(in, arguments.items[1].number, 8), arguments.items[2].number);
  if (same(name, "bsearch"))
    return poly_mul(algebra,
                    position == 1 ? poly_constant(algebra, 1) : modular(in, arguments.items[2].number, 8),
                    arguments.items[3].number);
  if (argument_use(call, position).extent == EXTENT_STATE)
    return poly_constant(algebra, generator_state_bytes(call));
  return string_bytes(in, KID(call, position));
}

/* How much of a string it reads or writes depends on data. */
static void touch_argument(Interpreter *in, Node *call, Values arguments, int position) {
  ArgumentUse use = argument_use(call, position);
  Pointer *pointer = arguments.items[position - 1].pointer;
  Poly *bytes = argument_bytes(in, call, arguments, position);
  Cond *path = in->state.path;
  for (int is_write = 0; use.access != ARGUMENT_UNUSED && is_write <= (use.access == ARGUMENT_WRITTEN);
       is_write++) {
    if (use.extent != EXTENT_STATE) in->state.path = cond_and(in->algebra, path, unknown_condition(in));
    touch_bytes(in, KID(call, position), pointer, bytes, is_write);
  }
  in->state.path = path;
}

bool call_reentrant(Interpreter *in, Node *call, Values arguments, Value *result) {
  bool allocates = call_allocates(call), frees = call_frees(call);
  if (!in->loop || !call_is_reentrant(call) || (allocates && !frees_memory(in)) ||
      (frees && !is_own_memory(arguments.items[0].pointer)))
    return false;
  if (!in->trial) PUSH_UNIQUE(in->arena, in->nest->opaque_calls, call);
  for (int i = 1; i < call->kids.count && !frees; i++) touch_argument(in, call, arguments, i);
  in->nest->allocates |= allocates;
  if (allocates) result->pointer = &heap_pointer;
  if (same(node_callee(call)->name, "bsearch"))
    result->pointer = pointer_select(in, unknown_condition(in), &null_pointer,
                                     found_element(in, KID(call, 2), arguments.items[1].pointer,
                                                   modular(in, arguments.items[2].number, 8)));
  return true;
}
