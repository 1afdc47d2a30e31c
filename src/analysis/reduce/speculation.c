/* A chunk does not know what earlier chunks have found. So it sets followers for values that do not win in
 * the serial loop, and evaluates the operands of && and || after the result is decided. Those values are
 * dropped; it remains to see that computing them does no harm. */
#include "analysis/reduce/reduce.h"
#include "ir/print.h"

void keep_speculation(Nest *nest, Location at, const char *danger) {
  Diagnostic *problem =
      verdict_keep(nest->verdict, at,
                   "%s in iterations where the serial loop has its result and does not evaluate it", danger);
  diagnostic_note(nest->unit->arena, problem, at,
                  "if every iteration can evaluate it, assign it to a variable before the reduction");
}

static Node *equals(Arena *arena, Node *left, Node *right) {
  return node_binary(arena, OP_EQ, &type_int, left, right);
}

/* 1 in place of 0, and of -1 under the least integer, which like 0 is its own negation. */
static Node *harmless_divisor(Arena *arena, Node *dividend, Var *divisor) {
  Type *type = divisor->type, *bits = type_unsigned(type->size);
  Node *traps = equals(arena, node_var(arena, divisor), node_integer(arena, &type_int, 0));
  if (!type->is_unsigned) {
    Node *value = node_convert(arena, bits, node_convert(arena, type, dividend));
    Node *negated =
        node_binary(arena, OP_SUB, bits, node_integer(arena, &type_int, 0), node_copy(arena, value));
    traps = node_join(arena, OP_OR, traps,
                      node_join(arena, OP_AND,
                                equals(arena, node_var(arena, divisor), node_integer(arena, &type_int, -1)),
                                equals(arena, value, negated)));
  }
  return NODE(arena, NODE_CONDITIONAL, type, traps,
              node_convert(arena, type, node_integer(arena, &type_int, 1)), node_var(arena, divisor));
}

static bool may_trap(const Node *node) {
  int64_t divisor;
  return (node->op == OP_DIV || node->op == OP_MOD) && type_is_integer(node->type) &&
         type_is_integer(KID(node, 1)->type) &&
         !(node_constant(KID(node, 1), &divisor) && divisor != 0 && divisor != -1);
}

static Var *held_in(Arena *arena, Node *block, const char *name, Node *value) {
  Var *var = var_new(arena, name, value->type);
  PUSH(arena, block->kids, node_declare(arena, var, value));
  return var;
}

static void disarm_division(Nest *nest, Node *node) {
  Arena *arena = nest->unit->arena;
  Node *division = node_detach(arena, node),
       *block = NEW(arena, Node, .kind = NODE_VALUE_BLOCK, .type = node->type, .at = node->at);
  if (node->kind == NODE_BINARY)
    KID(division, 0) = node_var(arena, held_in(arena, block, "dividend", KID(node, 0)));
  if (node_has_effects(arena, KID(division, 0))) keep_speculation(nest, node->at, "this division may trap");
  KID(division, 1) = harmless_divisor(arena, node_copy(arena, KID(division, 0)),
                                      held_in(arena, block, "divisor", KID(node, 1)));
  PUSH(arena, block->kids, division);
  block->text = node_text(arena, node);
  *node = *block;
}

void speculate(Nest *nest, Node *expression) {
  if (!expression) return;
  FOR_EACH(kid, expression->kids) speculate(nest, kid);
  expression->is_speculative = true;
  if (may_trap(expression)) disarm_division(nest, expression);
  if (expression->kind == NODE_CALL && !is_library_math(node_callee(expression)))
    keep_speculation(
        nest, expression->at,
        format(nest->unit->arena, "'%s' may fail", node_text(nest->unit->arena, KID(expression, 0))));
}

static bool is_made_anyway(const Access *access) {
  FOR_EACH(other, access->array->accesses) {
    bool is_same = !other->node->is_speculative && other->loop && !access->array->has_mixed_sizes &&
                   loop_encloses(other->loop, access->loop) && cond_extends(access->when, other->when);
    FOR_EACH(index, access->index) is_same = is_same && index == other->index.items[index_index];
    if (is_same) return true;
  }
  return false;
}

static const Access *first_extra_access(const Array *array) {
  return FIND(access, array->accesses, access->node->is_speculative && !is_made_anyway(access));
}

static void keep_for_access(Nest *nest, const Access *access) {
  Arena *arena = nest->unit->arena;
  keep_speculation(nest, access->node->at,
                   format(arena, "'%s' may lie outside its array", access_text(arena, access)));
}

/* No guard measures an array that an iteration declares, so only its own inner loops may pick the element. */
static void check_local(Nest *nest, const Array *array) {
  FOR_EACH(access, array->accesses)
    FOR_EACH(index, access->index)
      if (access->node->is_speculative && !is_made_anyway(access) &&
          (array->level > 0 || index->from_data || poly_depends_on(index, nest->loops.items[0]->counter)))
        keep_for_access(nest, access);
}

void check_speculation(Nest *nest) {
  FOR_EACH(loop, nest->loops)
    if (loop->node->is_speculative && !loop_ends_for_any_data(loop))
      keep_speculation(nest, loop->node->at, "this loop may not end");
  FOR_EACH(array, nest->arrays) {
    if (array->kind == ARRAY_LOCAL) check_local(nest, array);
    array->is_probed = array->kind == ARRAY_MEMORY && !array->scans && first_extra_access(array);
  }
  if (nest->unknown_access && nest->unknown_access->is_speculative)
    keep_speculation(nest, nest->unknown_access->at, "this access may fault");
}

static bool stays_in_variable(const Array *array) {
  if (!array->var) return false;
  int64_t end = array->offset + array->element_size, stride;
  FOR_EACH(dimension, array->dimensions) {
    int64_t most = 0;
    if (!poly_is_constant(dimension->stride, &stride) || stride < 0 || stride > INT32_MAX) return false;
    FOR_EACH(extent, dimension->extents) {
      if (extent.low->kind != NODE_INTEGER || extent.high->kind != NODE_INTEGER || extent.low->value < 0 ||
          extent.high->value > INT32_MAX)
        return false;
      if (extent.high->value > most) most = extent.high->value;
    }
    end += most * stride;
    if (end > array->var->type->size) return false;
  }
  return end <= array->var->type->size;
}

void guard_speculation(Nest *nest, Array *array) {
  if (!array->is_bounded)
    keep_for_access(nest, first_extra_access(array));
  else if (stays_in_variable(array))
    array->is_probed = false;
  else
    PUSH_UNIQUE(nest->unit->arena, nest->guards.arrays, array);
}
