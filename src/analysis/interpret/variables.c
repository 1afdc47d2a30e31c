/* The variables of a loop: which it declares, which it captures, and what the scalars among them hold. */
#include "analysis/interpret/interpreter.h"
#include "ir/liveness.h"

Variable *variable_info(const Interpreter *in, const Var *var) {
  return table_find_pointer(&in->variables, var);
}

static Variable *ensure_variable(Interpreter *in, Var *var) {
  Variable *variable = variable_info(in, var);
  if (variable) return variable;
  variable =
      NEW(in->arena, Variable, .slot = -1, .declared_depth = -1, .in_memory = !type_is_scalar(var->type));
  table_put_pointer(in->arena, &in->variables, var, variable);
  PUSH(in->arena, in->all_variables, var);
  return variable;
}

static void note_declaration(Interpreter *in, const Node *node, int depth) {
  Var *var = node->var;
  if (var->storage == STORAGE_AUTOMATIC || (var->is_const && KID(node, 0)))
    ensure_variable(in, var)->declared_depth = depth;
  else
    verdict_keep(in->nest->verdict, var->at,
                 "'%s' is static or extern in a block, where generated code cannot reach it", var->name);
}

static void scan(Interpreter *in, const Node *node, int depth) {
  if (!node) return;
  if (node->kind == NODE_DECLARE) note_declaration(in, node, depth);
  if (node->kind == NODE_VAR) ensure_variable(in, node->var);
  bool takes_part =
      node->kind == NODE_ADDRESS || (node_target(node) && node_target(node)->kind == NODE_UNARY);
  if (takes_part && node_storage(KID(node, 0)))
    ensure_variable(in, node_storage(KID(node, 0)))->in_memory = true;
  if (assigned_variable(node)) ensure_variable(in, assigned_variable(node))->is_changed = true;
  FOR_EACH(kid, node->kids) scan(in, kid, depth + (node->kind == NODE_LOOP && kid_index != LOOP_INIT));
}

static void classify(Interpreter *in, Var *var) {
  Variable *variable = variable_info(in, var);
  if (var->is_partial) return;
  if (!variable->in_memory && (variable->is_changed || variable->declared_depth >= 0))
    variable->slot = in->slots++;
  if (variable->slot >= 0 && variable->declared_depth <= 0) {
    variable->scalar =
        NEW(in->arena, Array, .kind = ARRAY_SCALAR, .name = var->name, .var = var, .element = var->type);
    PUSH(in->arena, in->nest->arrays, variable->scalar);
  }
  if (variable->in_memory && variable->declared_depth == 0)
    give_up(in, var->at, "its header declares an array or takes an address");
  if (variable->declared_depth >= 0) return;
  if (variable->in_memory && var->is_register) give_up(in, var->at, "it uses a 'register' struct or array");
  if (var->storage != STORAGE_FILE && var->owner != in->nest->site->owner)
    verdict_keep(in->nest->verdict, var->at, "'%s' is declared in a block of another function", var->name);
  variable->capture =
      NEW(in->arena, Capture, .var = var, .by_address = variable->in_memory, .is_read = variable->slot < 0);
  PUSH(in->arena, in->nest->captures, variable->capture);
}

void find_variables(Interpreter *in) {
  scan(in, in->nest->loop, 0);
  scan(in, in->nest->precondition, 0);
  FOR_EACH(reduction, in->nest->reductions) {
    if (!reduction->is_array) scan(in, reduction->value.target, 0);
    FOR_EACH(follower, reduction->followers) scan(in, follower.target, 0);
  }
  FOR_EACH(var, in->all_variables) classify(in, var);
}

Vars changed_in(Interpreter *in, const Node *loop) {
  Vars *changed = table_find_pointer(&in->changes, loop);
  if (changed) return *changed;
  changed = NEW(in->arena, Vars, 0);
  for (int part = LOOP_TEST; part <= LOOP_BODY; part++)
    FOR_EACH_OF(var, assigned_variables(in->arena, KID(loop, part)))
      if (variable_info(in, var)->slot >= 0) PUSH_UNIQUE(in->arena, *changed, var);
  table_put_pointer(in->arena, &in->changes, loop, changed);
  return *changed;
}

Binding *binding_to_change(Interpreter *in, const Var *var) {
  if (!in->state.owns_bindings) {
    in->state.bindings = arena_copy(in->arena, in->state.bindings, (size_t)in->slots * sizeof(Binding));
    in->state.owns_bindings = true;
    in->steps += in->slots;
  }
  return &in->state.bindings[variable_info(in, var)->slot];
}

/* As a limit of SIZE_MAX that means none: each use compares it with what varies, and none ends a loop. */
static bool is_only_compared(const Interpreter *in, const Node *node, const Var *var) {
  if (!node) return true;
  if (node->kind == NODE_LOOP && node_mentions(KID(node, LOOP_TEST), var)) return false;
  for (int side = 0; side < 2 && node->kind == NODE_BINARY && operator_compares(node->op); side++) {
    const Var *other = node_without_implicit_casts(KID(node, !side))->var;
    if (KID(node, side)->var == var && other && variable_info(in, other)->is_changed) return true;
  }
  return node->var != var && ALL(kid, node->kids, is_only_compared(in, kid, var));
}

Value initial_value(Interpreter *in, Var *var) {
  if (var->is_partial || (type_is_integer(var->type) && var->type->size > 8)) return (Value){0};
  Symbol *symbol = table_find_pointer(&in->values, var);
  if (!symbol) {
    symbol =
        symbol_new(in->algebra, (Symbol){SYMBOL_VALUE, .type = var->type, .node = node_var(in->arena, var)});
    symbol->is_only_compared = var->type->kind == TYPE_INTEGER && var->type->size == 8 && !var->is_size &&
                               !node_mentions(in->nest->precondition, var) &&
                               is_only_compared(in, in->nest->loop, var);
    table_put_pointer(in->arena, &in->values, var, symbol);
  }
  return var->type->kind == TYPE_POINTER ? (Value){.pointer = pointer_to_root(in, symbol)}
                                         : (Value){poly_symbol(in->algebra, symbol)};
}

static void note_carried(Interpreter *in, Var *var, int fresh) {
  for (Loop *loop = in->loop; loop && loop->depth > fresh; loop = loop->parent) {
    if (!CONTAINS(changed_in(in, loop->node), var) || CONTAINS(loop->stepped, var)) continue;
    loop->carries_scalar = true;
    loop->carries_floating |= type_is_floating(var->type);
  }
}

static void record_scalar(Interpreter *in, Node *use, Cond *when, bool is_write) {
  const Variable *variable = variable_info(in, use->var);
  if (in->trial || !variable->scalar || when == &cond_false) return;
  if (!is_write && variable->capture) variable->capture->is_read = true;
  if (!in->loop) return;
  Access *access = access_new(in, variable->scalar, use, when);
  access->is_write = is_write;
  variable->scalar->is_written |= is_write;
  PUSH(in->arena, variable->scalar->accesses, access);
}

void note_scalar_use(Interpreter *in, Node *node, Value value, bool is_write) {
  if (in->trial) return;
  PUSH(in->arena, in->nest->scalar_uses,
       (ScalarUse){node, in->loop, in->state.path, type_is_integer(node->var->type) ? value.number : NULL,
                   ++in->order, is_write});
}

Value read_variable(Interpreter *in, Node *use) {
  const Variable *variable = variable_info(in, use->var);
  if (variable->slot < 0) return initial_value(in, use->var);
  Binding binding = in->state.bindings[variable->slot];
  note_carried(in, use->var, binding.fresh);
  record_scalar(in, use, cond_and(in->algebra, in->state.path, cond_not(in->algebra, binding.assigned)),
                false);
  if (!binding.value.number && type_is_integer(use->type))
    binding.value.number = binding_to_change(in, use->var)->value.number = unknown_number(in, use->type);
  binding.value.is_unset = false;
  note_scalar_use(in, use, binding.value, false);
  return binding.value;
}

void write_variable(Interpreter *in, Node *use, Value value) {
  if (variable_info(in, use->var)->slot < 0) return;
  record_scalar(in, use, in->state.path, true);
  note_scalar_use(in, use, value, true);
  *binding_to_change(in, use->var) = (Binding){value, &cond_true, current_depth(in)};
}

/* A pointer in the loop might lead to a variable that the loop also names. */
static void guard_against_pointers(Interpreter *in, Var *var, bool is_written) {
  if (var->is_const || var->is_deferred ||
      !(var->address_taken || var->storage == STORAGE_FILE || var->is_external))
    return;
  Array *array = pointer_to_variable(in, var)->array;
  array->name = var->name;
  array->is_only_guarded = true;
  array->is_written = is_written;
  array->element_size = var->type->size;
  PUSH(in->arena, array->accesses, access_new(in, array, node_var(in->arena, var), &cond_true));
  LAST(array->accesses)->is_write = is_written;
}

void finish_variables(Interpreter *in) {
  Nest *nest = in->nest;
  FOR_EACH(capture, nest->captures) {
    if (capture->by_address) continue;
    bool is_changed = variable_info(in, capture->var)->is_changed;
    guard_against_pointers(in, capture->var, is_changed || capture->is_written);
    if (!is_changed || CONTAINS(nest->discarded, capture->var) || !is_live_after(capture->var, nest->site))
      continue;
    capture->is_written = true;
    capture->is_set = var_new(in->arena, format(in->arena, "%s_set", capture->var->name), &type_int);
  }
}
