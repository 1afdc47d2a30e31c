/* lgamma leaves its result's sign in the variable signgam. Written as lgamma_r and an assignment, that is a
 * scratch scalar like any other, which keeps the serial loop's last value. */
#include "analysis/passes.h"

static Node *reentrant_callee(Arena *arena, const Node *call) {
  const Function *own = node_callee(call);
  const char *suffix = ends_with(own->name, "f") ? "f" : ends_with(own->name, "l") ? "l" : "";
  Type *type = NEW(arena, Type, TYPE_FUNCTION, .size = 1, .base = call->type, .has_prototype = true);
  PUSH(arena, type->parameters, call->type);
  PUSH(arena, type->parameters, type_pointer_to(arena, &type_int));
  Function *function = NEW(arena, Function, format(arena, "lgamma%s_r", suffix), type, .is_system = true);
  function->library = library_function(function->name, type, false);
  function->effects = library_effects(function->library);
  return NEW(arena, Node, .kind = NODE_FUNCTION, .type = type, .function = function, .at = call->at);
}

static void spell_out(const Unit *unit, Node *call) {
  Arena *arena = unit->arena;
  Var *sign = var_new(arena, "sign", &type_int), *size = var_new(arena, "size", call->type);
  sign->address_taken = true;
  Node *reentrant = NODE(arena, NODE_CALL, call->type, reentrant_callee(arena, call), KID(call, 1),
                         node_address(arena, node_var(arena, sign)));
  Node *store = node_assign(arena, OP_NONE, node_var(arena, unit->signgam), node_var(arena, sign));
  Location at = reentrant->at = store->at = KID(store, 0)->at = call->at;
  *call = *NODE(arena, NODE_VALUE_BLOCK, call->type, node_declare(arena, sign, NULL),
                node_declare(arena, size, reentrant), store, node_var(arena, size));
  call->at = at;
}

/* A GPU has no lgamma_r, so its loops give up signgam unless the unit names it. */
void spell_out_signgam(Nest *nest) {
  const Unit *unit = nest->unit;
  if (!unit->signgam || (!unit->names_signgam && (unit->targets & 1U << TARGET_CUDA))) return;
  FOR_EACH_OF(node, nodes_under(unit->arena, nest->loop))
    if (node->kind == NODE_CALL && node->kids.count == 2 && (call_effects(node) & EFFECT_SETS_SIGNGAM) &&
        node_callee(node)->library)
      spell_out(unit, node);
}
