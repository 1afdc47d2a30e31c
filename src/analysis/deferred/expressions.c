/* Expressions. Integers count without bounds; a type narrower than int makes one unknown. */
#include "analysis/deferred/tracer.h"

static TracedValue integer(Poly *poly, Sources sources) {
  return (TracedValue){.parts = {poly}, .sources = sources};
}

static Poly *number_of(TracedValue value) { return value.array ? NULL : value.parts[0]; }

static Poly *divided(Algebra *algebra, Operator op, Poly *left, Poly *right) {
  int64_t dividend, divisor;
  if (!left || !right || poly_equals(right, 0)) return NULL;
  if (poly_is_constant(left, &dividend) && poly_is_constant(right, &divisor))
    return poly_constant(algebra, op == OP_DIV ? dividend / divisor : dividend % divisor);
  Poly *rest, *quotient = poly_divide(algebra, left, right, &rest);
  if (quotient && poly_equals(rest, 0)) return op == OP_DIV ? quotient : rest;
  Symbol model = {op == OP_DIV ? SYMBOL_QUOTIENT : SYMBOL_REMAINDER, .a = left, .b = right};
  return poly_symbol(algebra, symbol_intern(algebra, model));
}

Poly *traced_arithmetic(Tracer *tracer, Operator op, Poly *left, Poly *right) {
  Algebra *algebra = &tracer->algebra;
  int64_t bits;
  switch (op) {
  case OP_ADD: return poly_add(algebra, left, right);
  case OP_SUB: return poly_sub(algebra, left, right);
  case OP_MUL: return poly_mul(algebra, left, right);
  case OP_DIV:
  case OP_MOD: return divided(algebra, op, left, right);
  case OP_SHL:
    return poly_is_constant(right, &bits) && bits >= 0 && bits < 62 ? poly_scale(algebra, left, 1L << bits)
                                                                    : NULL;
  default: return NULL;
  }
}

/* An address that was converted to an integer counts in bytes. */
static int64_t unit_of(const Type *type) { return type->kind == TYPE_POINTER ? type_pointee(type)->size : 1; }

bool steps_over_rows(TracedValue pointer) {
  return pointer.array && !pointer.is_in_size_array && pointer.level < pointer.array->levels - 1;
}

static TracedValue moved(Tracer *tracer, TracedValue pointer, Operator op, TracedValue steps, int64_t unit) {
  if (!pointer.array) return (TracedValue){.sources = pointer.sources | steps.sources};
  int part = pointer.is_in_size_array   ? 0
             : steps_over_rows(pointer) ? pointer.level
                                        : pointer.array->levels - 1;
  Poly *distance = poly_scale(&tracer->algebra, number_of(steps), steps_over_rows(pointer) ? 1 : unit);
  pointer.parts[part] = traced_arithmetic(tracer, op, pointer.parts[part], distance);
  pointer.sources |= steps.sources;
  return pointer;
}

/* The tree multiplies a number of rows by their pitch. */
static TracedValue trace_right_operand(Tracer *tracer, TracedValue left, const Node *node) {
  const Node *right = KID(node, 1);
  bool is_scaled = steps_over_rows(left) && KID(node, 0)->type->kind == TYPE_POINTER &&
                   right->kind == NODE_BINARY && right->op == OP_MUL;
  return trace(tracer, is_scaled ? KID(right, 0) : right);
}

static TracedValue combined(Tracer *tracer, const Node *node, TracedValue left, TracedValue right) {
  const Type *type = KID(node, 0)->type;
  Sources sources = left.sources | right.sources;
  bool is_additive = node->op == OP_ADD || node->op == OP_SUB;
  if (node->op == OP_SUB && right.array) {
    Poly *unit = poly_constant(&tracer->algebra, unit_of(type));
    return integer(divided(&tracer->algebra, OP_DIV, check_distance(tracer, node, left, right), unit),
                   sources);
  }
  if (is_additive && (left.array || type->kind == TYPE_POINTER))
    return moved(tracer, left, node->op, right, unit_of(type));
  return integer(type_is_integer(node->type) && node->type->size >= type_int.size
                     ? traced_arithmetic(tracer, node->op, number_of(left), number_of(right))
                     : NULL,
                 sources);
}

static TracedValue trace_address(Tracer *tracer, const Node *lvalue) {
  if (lvalue->kind == NODE_MEMBER) {
    Poly *offset = poly_constant(&tracer->algebra, lvalue->field->bit_offset / 8);
    return moved(tracer, trace_address(tracer, KID(lvalue, 0)), OP_ADD, integer(offset, 0), 1);
  }
  if (lvalue->kind != NODE_INDEX) return (TracedValue){.sources = trace(tracer, lvalue).sources};
  TracedValue pointer = trace(tracer, KID(lvalue, 0));
  return moved(tracer, pointer, OP_ADD, trace(tracer, KID(lvalue, 1)), lvalue->type->size);
}

static TracedValue size_at(Tracer *tracer, TracedValue pointer) {
  const DeferredArray *array = pointer.array;
  TracedValue sizes = traced_sizes(tracer, array);
  int64_t offset = -1;
  poly_is_constant(pointer.parts[0], &offset);
  int64_t d = offset / type_index.size;
  if (offset < 0 || d >= array->extents.count) return integer(NULL, sizes.sources);
  const Formula *extent = array->extents.items[d];
  if (extent && !formula_is_deferred(extent) && extent->is_known)
    return integer(poly_constant(&tracer->algebra, extent->number), sizes.sources);
  return integer(d < array->levels ? sizes.parts[d] : NULL, sizes.sources);
}

/* A load or a store. An array stands for its address. */
static TracedValue trace_access(Tracer *tracer, const Node *lvalue) {
  const Node *variable = member_variable(tracer, lvalue);
  if (variable) return traced_read(tracer, variable);
  TracedValue pointer = trace_address(tracer, lvalue);
  if (type_is_array(lvalue->type)) return pointer;
  if (pointer.is_in_size_array) return size_at(tracer, pointer);
  bool is_bit_field = lvalue->kind == NODE_MEMBER && lvalue->field->bit_width >= 0;
  check_reach(tracer, lvalue, pointer,
              integer(poly_constant(&tracer->algebra, is_bit_field ? 1 : lvalue->type->size), 0));
  return (TracedValue){.sources = pointer.sources};
}

static void store(Tracer *tracer, const Node *target, TracedValue value) {
  const Var *holder = node_storage(target), *root = node_root(target);
  const Node *variable = target->kind == NODE_VAR ? target : member_variable(tracer, target);
  if (target->kind == NODE_MEMBER) forget_members_in(tracer, target->field->record, target->field);
  if (target->type->kind == TYPE_RECORD) forget_members_in(tracer, target->type, NULL);
  if (variable)
    traced_write(tracer, variable->var, value);
  else if (!holder && !(root && root->is_deferred) && !type_is_floating(target->type))
    traced_forget_memory(tracer, false);
}

static TracedValue trace_update(Tracer *tracer, const Node *node) {
  const Node *target = KID(node, 0);
  TracedValue before = trace(tracer, target);
  TracedValue operand = node->kind == NODE_INCREMENT ? integer(poly_constant(&tracer->algebra, 1), 0)
                        : node->op == OP_NONE        ? trace(tracer, KID(node, 1))
                                                     : trace_right_operand(tracer, before, node);
  TracedValue after = node->op == OP_NONE ? operand : combined(tracer, node, before, operand);
  store(tracer, target, after);
  return node->is_postfix ? before : after;
}

/* Casts also take a row from a pointer to rows, and the address of a row. */
static TracedValue trace_cast(Tracer *tracer, const Node *cast) {
  const Type *from = KID(cast, 0)->type, *to = cast->type;
  TracedValue value = trace(tracer, KID(cast, 0));
  if (value.array &&
      (to->kind == TYPE_POINTER || to->kind == TYPE_VLA || (type_is_integer(to) && to->size == 8))) {
    value.level += to->kind == TYPE_VLA ? 1 : from->kind == TYPE_VLA && to->base == from ? -1 : 0;
    return value;
  }
  int64_t number;
  bool fits = type_is_integer(to) && (poly_is_constant(number_of(value), &number)
                                          ? number >= type_minimum(to) && number <= type_maximum(to)
                                          : to->size >= type_int.size);
  return integer(fits ? number_of(value) : NULL, value.sources);
}

static TracedTest trace_comparison(Tracer *tracer, const Node *node) {
  Algebra *algebra = &tracer->algebra;
  TracedValue left = trace(tracer, KID(node, 0)), right = trace(tracer, KID(node, 1));
  Poly *excess = left.array || right.array ? check_distance(tracer, node, left, right)
                                           : poly_sub(algebra, left.parts[0], right.parts[0]);
  TracedTest test = {excess, node->op == OP_NE, left.sources | right.sources};
  if (node->op == OP_LT || node->op == OP_LE) test.margin = poly_scale(algebra, excess, -1);
  if (node->op == OP_LE || node->op == OP_GE) test.margin = poly_plus(algebra, test.margin, 1);
  int64_t number;
  if (node->op == OP_EQ)
    test.margin = poly_is_constant(excess, &number) ? poly_constant(algebra, !number) : NULL;
  bool has_wrapped = (poly_is_constant(number_of(left), &number) && number < 0) ||
                     (poly_is_constant(number_of(right), &number) && number < 0);
  if (has_wrapped && KID(node, 0)->type->is_unsigned) test.margin = NULL;
  return test;
}

TracedTest trace_test(Tracer *tracer, const Node *condition) {
  if (!condition) return (TracedTest){poly_constant(&tracer->algebra, 1)};
  if (condition->kind == NODE_BINARY && operator_compares(condition->op))
    return trace_comparison(tracer, condition);
  TracedValue value = trace(tracer, condition);
  return (TracedTest){value.array ? poly_constant(&tracer->algebra, 1) : value.parts[0], true, value.sources};
}

int traced_truth(TracedTest test) {
  int64_t margin;
  return !poly_is_constant(test.margin, &margin) ? -1 : test.is_nonzero ? margin != 0 : margin > 0;
}

static TracedValue truth_value(Tracer *tracer, TracedTest test, bool is_negated) {
  int truth = traced_truth(test);
  return integer(truth < 0 ? NULL : poly_constant(&tracer->algebra, truth != is_negated), test.sources);
}

static TracedValue trace_logical(Tracer *tracer, const Node *node) {
  Node *second = node_not(tracer->arena, node_not(tracer->arena, KID(node, 1)));
  Node *decided = node_integer(tracer->arena, &type_int, node->op == OP_OR);
  return node->op == OP_AND ? trace_branches(tracer, KID(node, 0), second, decided)
                            : trace_branches(tracer, KID(node, 0), decided, second);
}

static TracedValue trace_binary(Tracer *tracer, const Node *node) {
  if (node->op == OP_AND || node->op == OP_OR) return trace_logical(tracer, node);
  if (operator_compares(node->op)) return truth_value(tracer, trace_comparison(tracer, node), false);
  TracedValue left = trace(tracer, KID(node, 0));
  if (node->op == OP_COMMA) return trace(tracer, KID(node, 1));
  return combined(tracer, node, left, trace_right_operand(tracer, left, node));
}

static TracedValue trace_unary(Tracer *tracer, const Node *node) {
  if (node->op == OP_NOT) return truth_value(tracer, trace_test(tracer, KID(node, 0)), true);
  TracedValue value = trace(tracer, KID(node, 0));
  return integer(node->op == OP_NEGATE ? poly_scale(&tracer->algebra, number_of(value), -1) : NULL,
                 value.sources);
}

static TracedValue trace_in_order(Tracer *tracer, const Node *node) {
  TracedValue last = {0};
  FOR_EACH(kid, node->kids) last = trace(tracer, kid);
  return node->kind == NODE_VALUE_BLOCK ? last : (TracedValue){0};
}

TracedValue trace(Tracer *tracer, const Node *node) {
  if (node && !node->type) trace_statement(tracer, node);
  if (!node || !node->type || !tracer->state.is_reached) return (TracedValue){0};
  tracer->steps_left--;
  switch (node->kind) {
  case NODE_INTEGER: return integer(poly_constant(&tracer->algebra, node->value), 0);
  case NODE_VAR: return traced_read(tracer, node);
  case NODE_UNARY: return trace_unary(tracer, node);
  case NODE_BINARY: return trace_binary(tracer, node);
  case NODE_INCREMENT:
  case NODE_ASSIGN: return trace_update(tracer, node);
  case NODE_CONDITIONAL: return trace_branches(tracer, KID(node, 0), KID(node, 1), KID(node, 2));
  case NODE_CAST: return trace_cast(tracer, node);
  case NODE_INDEX:
  case NODE_MEMBER: return trace_access(tracer, node);
  case NODE_ADDRESS: return trace_address(tracer, KID(node, 0));
  case NODE_CALL: return trace_call(tracer, node);
  case NODE_UNSUPPORTED: tracer->state.bindings.count = 0; return (TracedValue){0};
  default: return trace_in_order(tracer, node);
  }
}
