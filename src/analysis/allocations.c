/* Pointers lead to different objects if they only ever get their value from malloc, or are parameters for
 * which every caller passes different ones. */
#include "analysis/passes.h"
#include "ir/routine.h"

enum { MOST_CALLERS = 3 }; /* one above the other */

static bool is_fresh_memory(Node *value) {
  value = node_without_casts(value);
  int64_t constant;
  return call_allocates(value) || (node_constant(value, &constant) && constant == 0);
}

static bool only_allocates_into(Arena *arena, const Function *function, const Var *pointer) {
  return !function->problem &&
         ALL(node, nodes_under(arena, function->body),
             !(node->kind == NODE_ADDRESS && KID(node, 0)->var == pointer) &&
                 (value_given(node, pointer) ? is_fresh_memory(value_given(node, pointer))
                                             : assigned_variable(node) != pointer));
}

static bool is_owning_pointer(Arena *arena, const Var *var) {
  return var->type->kind == TYPE_POINTER && var->storage == STORAGE_AUTOMATIC && var->owner &&
         !var->is_parameter && only_allocates_into(arena, var->owner, var);
}

/* The array or pointer variable that an address is an offset from, or NULL. */
static const Var *base_of(Node *address) {
  address = node_without_casts(address);
  if (address->kind == NODE_VAR) return type_is_integer(address->type) ? NULL : address->var;
  if (address->kind == NODE_ADDRESS && KID(address, 0)->kind == NODE_INDEX)
    return base_of(KID(KID(address, 0), 0));
  return address->kind == NODE_BINARY && address->op == OP_ADD && address->type->kind == TYPE_POINTER
             ? base_of(KID(address, type_is_integer(KID(address, 0)->type)))
             : NULL;
}

/* Returns false unless the unit shows every call. */
static bool find_calls(const Unit *unit, const Function *function, Nodes *calls) {
  int uses = 0;
  if (function->is_external || function_is_imported(function) ||
      table_find_name(&unit->names_in_initializers, function->name))
    return false;
  FOR_EACH(caller, unit->functions) {
    if (caller->problem) return false;
    FOR_EACH_OF(node, nodes_under(unit->arena, caller->body)) {
      uses += node->kind == NODE_FUNCTION && node->function == function;
      if (node->kind == NODE_CALL && node_callee(node) == function &&
          node->kids.count - 1 == function->parameters.count)
        PUSH(unit->arena, *calls, node);
    }
  }
  return uses == calls->count && uses > 0;
}

static bool is_plain_parameter(const Var *var) {
  return var->is_parameter && var->type->kind == TYPE_POINTER && !var->address_taken &&
         !node_assigns(var->owner->body, var);
}

/* What the variable stands for in the caller. */
static const Var *passed_for(const Var *var, const Node *call) {
  return var->is_parameter ? base_of(KID(call, INDEX_OF(var->owner->parameters, (Var *)var) + 1)) : var;
}

static bool lead_apart(const Unit *unit, const Var *a, const Var *b, int callers) {
  const Var *both[] = {a, b};
  Nodes calls = {0};
  for (int i = 0; i < COUNT_OF(both); i++)
    if (!both[i] ||
        !(both[i]->is_parameter ? is_plain_parameter(both[i])
                                : type_is_array(both[i]->type) || is_owning_pointer(unit->arena, both[i])))
      return false;
  if (!a->is_parameter && !b->is_parameter) return a != b && !(a->is_imported && b->is_imported);
  const Function *function = (a->is_parameter ? a : b)->owner;
  return callers > 0 && (!a->is_parameter || !b->is_parameter || a->owner == b->owner) &&
         find_calls(unit, function, &calls) &&
         ALL(call, calls, lead_apart(unit, passed_for(a, call), passed_for(b, call), callers - 1));
}

static const Var *variable_for(const Array *array) {
  if (array->var) return type_is_array(array->var->type) ? array->var : NULL;
  return array->level == 0 && array->root->node ? array->root->node->var : NULL;
}

static bool is_allocated_beside(const Array *array, const Array *named, Arena *arena) {
  return named->var && variable_for(array) && is_owning_pointer(arena, variable_for(array));
}

/* A rewritten file's code must stay right when the user edits other statements. */
bool are_separate_allocations(const Nest *nest, const Array *a, const Array *b) {
  const Unit *unit = nest->unit;
  return !unit->environment.may_be_rebuilt &&
         (is_allocated_beside(a, b, unit->arena) || is_allocated_beside(b, a, unit->arena) ||
          lead_apart(unit, variable_for(a), variable_for(b), MOST_CALLERS));
}
