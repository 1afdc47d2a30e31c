/* A compiler leaves sqrt scalar, because it may set errno. Kernels call a version that does not, note whether
 * any operand was negative, and set errno once at their end. */
#include "analysis/effects/effects.h"
#include "plan/nest/lowering.h"

static bool is_root(const Node *node) {
  const Function *callee = node->kind == NODE_CALL ? node_callee(node) : NULL;
  return is_library_math(callee) && word_in(callee->name, "sqrt sqrtf") && node->kids.count == 2;
}

/* A flag is as wide as its operand, so that both fill the same lanes. */
Node *with_vector_roots(const Launch *launch, Node *code) {
  const Unit *unit = launch->nest->unit;
  Arena *arena = unit->arena;
  Node *block = BLOCK(arena), *has_failed = NULL;
  Var *flags[2] = {NULL, NULL};
  if (unit->environment.reads_flags || launch->environment.orders_errno || launch->environment.speculates)
    return code;
  FOR_EACH_OF(call, nodes_under(arena, code)) {
    if (!is_root(call)) continue;
    bool is_double = call->type->size == sizeof(double);
    if (!flags[is_double]) {
      flags[is_double] = declare_new(arena, block, "was_negative", is_double ? &type_index : &type_int,
                                     int_constant(arena, 0));
      has_failed = node_join(arena, OP_OR, has_failed, node_var(arena, flags[is_double]));
    }
    replace_node(call,
                 CALL(arena, is_double ? INTRINSIC_ROOT : INTRINSIC_ROOTF,
                      node_convert(arena, call->type, KID(call, 1)), node_var(arena, flags[is_double])));
  }
  if (!has_failed) return code;
  PUSH(arena, block->kids, code);
  if (launch->environment.sets_errno)
    PUSH(arena, block->kids, if_then(arena, has_failed, CALL(arena, INTRINSIC_DOMAIN_ERROR)));
  return block;
}
