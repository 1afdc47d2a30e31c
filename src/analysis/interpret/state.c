/* Forking and merging the interpreter's state. Bindings are copied only when they change. */
#include "analysis/interpret/interpreter.h"

int current_depth(const Interpreter *in) { return in->loop ? in->loop->depth : 0; }

void give_up(Interpreter *in, Location at, const char *reason) {
  verdict_keep(in->nest->verdict, at, "%s", reason);
  in->stopped = true;
}

State state_fork(Interpreter *in, Cond *cond) {
  in->state.owns_bindings = false;
  return (State){cond_and(in->algebra, in->state.path, cond), in->state.bindings};
}

Value value_select(Interpreter *in, Cond *cond, Value then, Value otherwise) {
  if (cond == &cond_true) return then;
  if (cond == &cond_false) return otherwise;
  const Symbol *symbol = poly_as_symbol(then.number);
  bool is_floating = symbol && type_is_floating(symbol->type) && then.number != otherwise.number;
  return (Value){is_floating ? NULL : poly_select(in->algebra, cond, then.number, otherwise.number),
                 pointer_select(in, cond, then.pointer, otherwise.pointer)};
}

static Binding merge_binding(Interpreter *in, Cond *first, Binding a, Binding b) {
  return (Binding){value_select(in, first, a.value, b.value),
                   cond_choose(in->algebra, first, a.assigned, b.assigned),
                   a.fresh < b.fresh ? a.fresh : b.fresh};
}

/* Two paths never both hold, so what one adds to their common part tells them apart. */
State state_merge(Interpreter *in, State a, State b) {
  if (a.path == &cond_false) return b;
  if (b.path == &cond_false) return a;
  State merged = {cond_or(in->algebra, a.path, b.path), a.bindings};
  if (a.bindings == b.bindings) return merged;
  Cond *first = cond_beyond(in->algebra, a.path, b.path), *second = cond_beyond(in->algebra, b.path, a.path);
  if (first == &cond_true || (second != &cond_true && second->size < first->size))
    first = cond_not(in->algebra, second);
  if (first == &cond_false) first = unknown_condition(in);
  merged.bindings = NEW_ARRAY(in->arena, Binding, in->slots);
  merged.owns_bindings = true;
  in->steps += in->slots;
  for (int i = 0; i < in->slots; i++)
    merged.bindings[i] = merge_binding(in, first, a.bindings[i], b.bindings[i]);
  return merged;
}
