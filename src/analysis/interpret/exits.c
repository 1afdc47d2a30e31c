/* What is known of the variables that an inner loop leaves, beyond its inductions. */
#include "analysis/interpret/interpreter.h"

enum { MOST_CHOICES = 3 };

/* The number of some iteration of the loop that has just ended, and whether it has any. */
static Poly *some_iteration(Interpreter *in, const Loop *loop, Cond **has_any) {
  Algebra *algebra = in->algebra;
  Poly *zero = poly_constant(algebra, 0);
  if (!poly_is_affine(loop->most)) return NULL;
  *has_any = cond_at_most(algebra, zero, loop->most);
  return unknown_between(in, zero, poly_maximum(algebra, loop->most, zero), NULL);
}

/* As in `if (d < least) best = c;`, it keeps its value or takes one that follows the counter. */
static Poly *chosen_value(Interpreter *in, const Loop *loop, const Var *var, Value before) {
  Poly *value = before.number;
  int choices = 0;
  if (!value && !before.is_unset) return NULL;
  FOR_EACH(use, in->nest->scalar_uses) {
    if (!use.is_write || use.node->var != var || !loop_encloses(loop, use.loop)) continue;
    Cond *has_any = NULL;
    Poly *taken = poly_substitute(in->algebra, use.value, loop->counter, some_iteration(in, loop, &has_any));
    if (!poly_is_affine(taken) || taken->depth >= loop->depth || !has_any || ++choices > MOST_CHOICES)
      return NULL;
    value =
        value || choices > 1
            ? poly_select(in->algebra, cond_and(in->algebra, has_any, unknown_condition(in)), taken, value)
            : taken;
  }
  return choices > 0 ? value : NULL;
}

void bound_chosen_values(Interpreter *in, const Loop *loop, const Binding *before) {
  FOR_EACH_OF(var, changed_in(in, loop->node)) {
    int slot = variable_info(in, var)->slot;
    if (type_is_integer(var->type) && !in->trial && !in->state.bindings[slot].value.number)
      binding_to_change(in, var)->value.number = chosen_value(in, loop, var, before[slot].value);
    if (var->type->kind == TYPE_POINTER && !in->state.bindings[slot].value.pointer)
      binding_to_change(in, var)->value.pointer = swapped_pointer(in, loop->node, var, before);
  }
}

/* The pointers whose values it may take by assignments in the loop, itself included; none if it may take any
 * other. */
static Vars swapped_with(Interpreter *in, Node *loop, Var *var) {
  Vars ring = {0};
  PUSH(in->arena, ring, var);
  FOR_EACH(member, ring)
    FOR_EACH_OF(node, nodes_under(in->arena, loop)) {
      Node *value = value_given(node, member);
      Var *source = value && value->type->kind == TYPE_POINTER ? value->var : NULL;
      if (source && variable_info(in, source)->slot >= 0)
        PUSH_UNIQUE(in->arena, ring, source);
      else if (value || assigned_variable(node) == member)
        return (Vars){0};
    }
  return ring;
}

Pointer *swapped_pointer(Interpreter *in, Node *loop, Var *var, const Binding *before) {
  Pointer *any = NULL;
  Vars inner = declared_variables(in->arena, KID(loop, LOOP_BODY));
  FOR_EACH_OF(member, swapped_with(in, loop, var)) {
    Value value = before[variable_info(in, member)->slot].value;
    if (CONTAINS(inner, member) || value.is_unset) continue;
    any = any ? pointer_select(in, unknown_condition(in), value.pointer, any) : value.pointer;
    if (!any || !is_iterations_own(value.pointer)) return NULL;
  }
  return any;
}
