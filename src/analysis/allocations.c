/* Pointers that only ever get their value from malloc lead to different objects. */
#include "analysis/passes.h"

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

static const Var *owning_pointer(const Nest *nest, const Array *array) {
  const Unit *unit = nest->unit;
  const Var *pointer = array->level == 0 && array->root->node ? array->root->node->var : NULL;
  bool is_local =
      pointer && pointer->storage == STORAGE_AUTOMATIC && pointer->owner && !pointer->is_parameter;
  return is_local && only_allocates_into(unit->arena, pointer->owner, pointer) ? pointer : NULL;
}

/* A rewritten file's code must stay right when the user edits other statements. */
bool are_separate_allocations(const Nest *nest, const Array *a, const Array *b) {
  const Var *first = owning_pointer(nest, a), *second = owning_pointer(nest, b);
  return !nest->unit->environment.may_be_rebuilt && first != second && (first || a->var) &&
         (second || b->var);
}
