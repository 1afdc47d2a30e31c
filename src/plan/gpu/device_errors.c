/* A GPU has neither errno nor floating-point flags. A kernel tells the errors of libm from the results of its
 * calls, and reports the last. Where that cannot be done, the loop stays on the host. */
#include "analysis/effects/effects.h"
#include "ir/print.h"
#include "plan/gpu/gpu.h"

#define UNDERFLOWS "exp exp2 exp10 erfc"
#define SHOWS_ERRORS                                                                                         \
  UNDERFLOWS                                                                                                 \
  " sqrt log log2 log10 log1p expm1 pow sin cos tan sincos asin acos acosh atanh sinh cosh hypot "           \
  "fmod remainder atan2 ldexp scalbn erf lgamma"

static bool is_failing_call(const Unit *unit, const Node *node) {
  if (node->kind != NODE_CALL) return false;
  Node *bare = node_detach(unit->arena, node);
  for (int i = 1; i < node->kids.count; i++)
    if (node_contains_kind(KID(node, i), NODE_CALL))
      KID(bare, i) = node_var(unit->arena, var_new(unit->arena, "argument", KID(node, i)->type));
  return sets_errno(unit, bare);
}

static bool shows_errors(const Function *callee) {
  return callee && callee->library && is_math_function(callee->name, SHOWS_ERRORS);
}

Wait status_obstacle_on_gpu(const Launch *launch) {
  const Nest *nest = launch->nest;
  const Unit *unit = nest->unit;
  if (unit->environment.reads_flags && changes_status(unit, nest->loop))
    return (Wait){nest->site->at, "the file reads floating-point flags, which the device does not have"};
  if (launch->environment.orders_errno && nest->seeks_wavefront)
    return (Wait){nest->site->at,
                  "its calls may set errno to different values, in an order that must not change"};
  FOR_EACH_OF(node, nodes_under(unit->arena, nest->loop))
    if (is_failing_call(unit, node) && (node->reduction || !shows_errors(node_callee(node))))
      return (Wait){node->at, format(unit->arena, "'%s' may set errno, which the device does not have",
                                     node_text(unit->arena, KID(node, 0)))};
  return (Wait){0};
}

static Node *held(Arena *arena, Node *block, Node *value) {
  return node_var(arena, declare_new(arena, block, "operand", value->type, value));
}

/* A power, a scaled number or an angle is zero without error if its first operand is. */
static Node *can_underflow(Arena *arena, const Function *callee, Node *first) {
  if (is_math_function(callee->name, "pow ldexp scalbn atan2"))
    return compare(arena, OP_NE, first, int_constant(arena, 0));
  return int_constant(arena, is_math_function(callee->name, UNDERFLOWS));
}

static Node *checked_call(Arena *arena, const Node *original) {
  Node *call = node_detach(arena, original), *block = NODE(arena, NODE_VALUE_BLOCK, call->type);
  Node *first = KID(call, 1) = held(arena, block, KID(call, 1)), *second = first, *result = call;
  if (call->kids.count > 2 && type_is_floating(KID(call, 2)->type))
    second = KID(call, 2) = held(arena, block, KID(call, 2));
  if (call->type->kind == TYPE_VOID) { /* sincos, whose results are NaN if x - x is */
    PUSH(arena, block->kids, call);
    result = node_binary(arena, OP_SUB, first->type, first, first);
  }
  PUSH(arena, block->kids,
       CALL(arena, INTRINSIC_NOTE_ERROR, result, first, second,
            can_underflow(arena, node_callee(call), first), node_intrinsic(arena, INTRINSIC_ERROR, 0)));
  return block;
}

void check_device_calls(const Unit *unit, Node *code) {
  FOR_EACH_OF(node, nodes_under(unit->arena, code))
    if (is_failing_call(unit, node)) *node = *checked_call(unit->arena, node);
}
