/* A timer is a function that reads a clock, and touches only variables that it names and elements that it is
 * handed. Loops must finish before it, but their data can stay where they are. */
#include "analysis/queries.h"
#include "ir/recursion.h"
#include "plan/group/grouping.h"

#define EFFECTS_OF_TIMERS (EFFECT_INPUT_OUTPUT | EFFECT_READS_CLOCK | EFFECTS_OF_MATH | EFFECTS_ON_ARGUMENTS)

static bool is_fixed_parameter(const Function *function, const Var *var) {
  return var && var->is_parameter && !var->address_taken && !node_assigns(function->body, var);
}

static bool leads_to_known_place(const Function *function, Node *pointer) {
  const Node *object = node_addressed(pointer);
  if (!object && pointer->kind == NODE_CAST) return leads_to_known_place(function, KID(pointer, 0));
  return object ? object->kind == NODE_LITERAL || node_storage(object)
                : node_constant(pointer, &(int64_t){0}) || is_fixed_parameter(function, pointer->var);
}

bool touches_only_elements(Arena *arena, const Node *call) {
  for (int i = 1; i < call->kids.count; i++) {
    ArgumentUse use = argument_use(call, i);
    if (use.access != ARGUMENT_UNUSED &&
        ((node_callee(call)->library && use.extent != EXTENT_ELEMENT) ||
         KID(call, i)->type->kind != TYPE_POINTER || type_pointee(KID(call, i)->type)->size <= 0 ||
         node_has_effects(arena, KID(call, i))))
      return false;
  }
  return !node_callee(call)->library || call_keeps_to(call, EFFECTS_OF_TIMERS);
}

/* No loop can know of a static scalar in a block unless its address is taken. */
static bool suits_timer(Arena *arena, const Function *function, const Node *node) {
  int64_t index;
  const Var *var = node->var;
  switch (node->kind) {
  case NODE_VAR:
    return var->storage == STORAGE_FILE
               ? var->type->size > 0 && !var->is_deferred
               : var->storage == STORAGE_AUTOMATIC || (type_is_scalar(var->type) && !var->address_taken);
  case NODE_INDEX:
    return node_storage(node) || (is_fixed_parameter(function, KID(node, 0)->var) &&
                                  node_constant(KID(node, 1), &index) && index == 0);
  case NODE_CALL:
    return node_callee(node) && (node_callee(node)->library || has_known_body(node_callee(node))) &&
           touches_only_elements(arena, node) &&
           ALL(argument, node->kids,
               argument->type->kind != TYPE_POINTER || argument_index == 0 ||
                   argument_use(node, argument_index).access == ARGUMENT_UNUSED ||
                   leads_to_known_place(function, argument));
  default: return node->kind != NODE_UNSUPPORTED;
  }
}

static Functions with_callees(Arena *arena, Function *function) {
  Functions all = functions_reached(arena, function->body);
  PUSH_UNIQUE(arena, all, function);
  return all;
}

bool is_timer(Arena *arena, Function *function) {
  return has_known_body(function) && (function->effects & EFFECT_READS_CLOCK) &&
         !(function->effects & ~(EFFECTS_OF_TIMERS | EFFECTS_ON_MEMORY)) &&
         ALL(each, with_callees(arena, function),
             ALL(node, nodes_under(arena, each->body), suits_timer(arena, each, node)));
}

Vars variables_of_timer(Arena *arena, Function *timer) {
  Vars named = {0};
  FOR_EACH_OF(function, with_callees(arena, timer))
    FOR_EACH_OF(var, mentioned_variables(arena, function->body))
      if (var->storage == STORAGE_FILE && !var->is_const && !var->is_file_stream)
        PUSH_UNIQUE(arena, named, var);
  return named;
}
