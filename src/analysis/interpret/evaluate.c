/* Expressions, in the order in which C evaluates them. */
#include "analysis/interpret/interpreter.h"
#include "ir/quota.h"

static bool is_register(const Interpreter *in, const Node *node) {
  return node->kind == NODE_VAR && (node->var->is_partial || !variable_info(in, node->var)->in_memory);
}

static Poly *number_of(Interpreter *in, Node *node) {
  Poly *number = evaluate(in, node).number;
  return number ? number : unknown_number(in, node->type);
}

static Poly *declared_extent(Interpreter *in, const Node *index) {
  if (index->is_speculative) return NULL;
  if (KID(index, 2)) return number_of(in, KID(index, 2));
  const Node *pointer = KID(index, 0);
  const Type *row = pointer->kind == NODE_CAST ? KID(pointer, 0)->type : &type_void;
  /* A last member of length 1 is the old way to write a flexible array. */
  return row->kind == TYPE_ARRAY && row->length > 1 ? poly_constant(in->algebra, row->length) : NULL;
}

Pointer *evaluate_address(Interpreter *in, Node *lvalue) {
  switch (lvalue->kind) {
  case NODE_VAR: return pointer_to_variable(in, lvalue->var);
  case NODE_MEMBER: return pointer_member(in, evaluate_address(in, KID(lvalue, 0)), lvalue->field);
  case NODE_UNARY: return pointer_part(in, evaluate_address(in, KID(lvalue, 0)), KID(lvalue, 0)->type->size);
  case NODE_INDEX: {
    Pointer *base = evaluate(in, KID(lvalue, 0)).pointer;
    Poly *index = number_of(in, KID(lvalue, 1));
    return pointer_add(in, base, lvalue->type->size, index, declared_extent(in, lvalue));
  }
  default: {
    Value value = evaluate(in, lvalue);
    return lvalue->type->kind == TYPE_VLA ? value.pointer : &harmless_pointer;
  }
  }
}

static Value read_memory(Interpreter *in, Pointer *address, Node *lvalue) {
  record_access(in, address, (AccessSite){lvalue, lvalue->type});
  return load(in, address, lvalue);
}

static Value from_truth(Interpreter *in, Cond *cond) {
  return (Value){
      poly_select(in->algebra, cond, poly_constant(in->algebra, 1), poly_constant(in->algebra, 0))};
}

static Poly *invariant_of(Interpreter *in, Node *node, Poly *a, Poly *b) {
  Polys operands = {0};
  if (node->kids.count > 0) PUSH(in->arena, operands, a);
  if (node->kids.count > 1) PUSH(in->arena, operands, b);
  return invariant_result(in, node, operands);
}

static Cond *is_nonzero(Interpreter *in, Node *node, Value value) {
  Poly *number = node->type->kind == TYPE_POINTER ? pointer_number(in, value.pointer) : value.number;
  if (type_is_floating(node->type)) number = invariant_of(in, node_not(in->arena, node), number, NULL);
  return compare_numbers(in, type_is_floating(node->type) ? OP_EQ : OP_NE, number,
                         poly_constant(in->algebra, 0));
}

static void note_index_operation(Interpreter *in, Node *node, Poly *a, Poly *b) {
  if (a && b && in->loop && !in->trial && (a->depth == in->loop->depth || b->depth == in->loop->depth))
    PUSH(in->arena, in->nest->index_operations, (IndexOperation){node, in->loop, a, b});
}

static bool is_unchanged_since(const Interpreter *in, FloatingTest test) {
  return test.loop == in->loop && cond_extends(in->state.path, test.path) &&
         !ANY(use, in->nest->scalar_uses,
              use.is_write && use.order > test.order && node_mentions(test.node, use.node->var));
}

/* The accesses from `first` on are its own. A test that is made twice on the same data has one result. */
static Cond *floating_test(Interpreter *in, Node *node, int first) {
  Cond *result = unknown_condition(in);
  Accesses own = {in->made.items + first, in->made.count - first};
  if (in->trial || in->nest->unknown_access || in->nest->allocates || node_has_effects(in->arena, node) ||
      node_contains_kind(node, NODE_CALL) ||
      ANY(access, own,
          access->array->kind == ARRAY_LOCAL ||
              (access->array->kind == ARRAY_MEMORY && access->array->is_written)) ||
      ANY(part, nodes_under(in->arena, node), part->var && part->var->is_partial))
    return result;
  FOR_EACH(test, in->tests) {
    if (!node_equal(test.node, node) || !is_unchanged_since(in, test)) continue;
    FOR_EACH(access, own)
      if (access->array->kind == ARRAY_MEMORY) access->array->gave_values = access->array->is_reread = true;
    return test.result;
  }
  PUSH(in->arena, in->tests, (FloatingTest){node, result, in->state.path, in->loop, in->order});
  return result;
}

static Cond *evaluate_comparison(Interpreter *in, Node *node) {
  const Type *type = KID(node, 0)->type;
  int first = in->made.count;
  Value a = evaluate(in, KID(node, 0)), b = evaluate(in, KID(node, 1));
  Poly *zero = poly_constant(in->algebra, 0);
  Poly *fixed = type_is_floating(type) ? invariant_of(in, node, a.number, b.number) : NULL;
  if (type_is_floating(type))
    return fixed ? compare_numbers(in, OP_NE, fixed, zero) : floating_test(in, node, first);
  if (type->kind != TYPE_POINTER) note_index_operation(in, node, a.number, b.number);
  if (type->kind != TYPE_POINTER) return compare_numbers(in, node->op, a.number, b.number);
  int64_t size = type_pointee(type)->size;
  Poly *lead = poly_scale(in->algebra, pointer_distance(in, b.pointer, a.pointer, size), size);
  if (!lead) lead = poly_sub(in->algebra, pointer_number(in, a.pointer), pointer_number(in, b.pointer));
  return compare_numbers(in, node->op, lead, zero);
}

static Cond *evaluate_logical(Interpreter *in, Node *node) {
  Cond *left = evaluate_truth(in, KID(node, 0));
  Cond *goes_on = node->op == OP_AND ? left : cond_not(in->algebra, left);
  State skipped = state_fork(in, cond_not(in->algebra, goes_on));
  Cond *path = in->state.path;
  in->state = state_fork(in, goes_on);
  Cond *right = evaluate_truth(in, KID(node, 1));
  in->state = state_merge(in, in->state, skipped);
  if (!node_contains_kind(KID(node, 1), NODE_VALUE_BLOCK)) in->state.path = path;
  return node->op == OP_AND ? cond_and(in->algebra, left, right) : cond_or(in->algebra, left, right);
}

static bool is_test(const Node *node) {
  return node->op == OP_NOT || (node->kind == NODE_BINARY &&
                                (operator_compares(node->op) || node->op == OP_AND || node->op == OP_OR));
}

Cond *evaluate_truth(Interpreter *in, Node *node) {
  if (!is_test(node)) return is_nonzero(in, node, evaluate(in, node));
  if (node->op == OP_NOT) return cond_not(in->algebra, evaluate_truth(in, KID(node, 0)));
  return operator_compares(node->op) ? evaluate_comparison(in, node) : evaluate_logical(in, node);
}

static Value move_pointer(Interpreter *in, Operator op, const Type *type, Pointer *pointer, Poly *by) {
  Poly *index = poly_scale(in->algebra, by ? by : unknown_number(in, &type_index), op == OP_SUB ? -1 : 1);
  return (Value){.pointer = pointer_add(in, pointer, type_pointee(type)->size, index, NULL)};
}

/* The front end has made `rows + n` of a variable-length type into `rows + n * pitch`. */
static void note_pitch(Interpreter *in, Node *sum, const Pointer *rows) {
  Node *product = KID(sum, 1);
  if (sum->type->base->kind != TYPE_VLA || product->kind != NODE_BINARY || product->op != OP_MUL || !rows ||
      !rows->array)
    return;
  Pitch pitch = {evaluate(in, KID(product, 1)).number};
  for (const Type *row = sum->type->base; row->kind == TYPE_VLA; row = row->base) pitch.rank++;
  if (pitch.elements && pitch.elements->depth == 0 && !poly_is_constant(pitch.elements, &(int64_t){0}) &&
      !ANY(known, rows->array->pitches, known.elements == pitch.elements))
    PUSH(in->arena, rows->array->pitches, pitch);
}

static Value evaluate_binary(Interpreter *in, Node *node) {
  Value a = evaluate(in, KID(node, 0)), b = evaluate(in, KID(node, 1));
  if (node->op == OP_COMMA) return b;
  if (node->type->kind == TYPE_POINTER) note_pitch(in, node, a.pointer);
  if (node->type->kind == TYPE_POINTER) return move_pointer(in, node->op, node->type, a.pointer, b.number);
  if (KID(node, 0)->type->kind == TYPE_POINTER)
    return (Value){pointer_distance(in, b.pointer, a.pointer, type_pointee(KID(node, 0)->type)->size)};
  if (!type_is_integer(node->type)) return (Value){invariant_of(in, node, a.number, b.number)};
  if (node->op == OP_MOD) note_index_operation(in, node, a.number, b.number);
  /* A mask bounds any value. */
  if (node->op == OP_BIT_AND && !a.number && poly_is_constant(b.number, &(int64_t){0}))
    a.number = unknown_number(in, node->type);
  Poly *result = integer_operation(in, node->op, node->type, a.number, b.number);
  bool may_trap = node->op == OP_DIV || node->op == OP_MOD;
  return (Value){result || may_trap ? result : invariant_of(in, node, a.number, b.number)};
}

static Value evaluate_unary(Interpreter *in, Node *node) {
  Poly *operand = evaluate(in, KID(node, 0)).number;
  if (!type_is_integer(node->type) || node->op >= OP_REAL)
    return (Value){invariant_of(in, node, operand, NULL)};
  return (Value){integer_operation(in, OP_SUB, node->type,
                                   poly_constant(in->algebra, node->op == OP_NEGATE ? 0 : -1), operand)};
}

static Value evaluate_cast(Interpreter *in, Node *node) {
  Node *operand = KID(node, 0);
  if (type_is_array(operand->type))
    return (Value){.pointer = pointer_decay(in, evaluate_address(in, operand))};
  Value value = evaluate(in, operand);
  if (node->type->kind == TYPE_VLA || type_equal(node->type, operand->type)) return value;
  if (node->type->kind == TYPE_POINTER && operand->type->kind == TYPE_POINTER)
    return node->type->base->kind == TYPE_VOID ? value : (Value){.pointer = pointer_cast(in, value.pointer)};
  if (node->type->kind == TYPE_POINTER)
    return (Value){.pointer = poly_equals(value.number, 0) ? &null_pointer : NULL};
  if (type_is_integer(node->type) && type_is_integer(operand->type))
    return (Value){convert_number(in, value.number, operand->type, node->type)};
  return (Value){invariant_of(in, node, value.number, NULL)};
}

static Value evaluate_conditional(Interpreter *in, Node *node) {
  Cond *cond = evaluate_truth(in, KID(node, 0));
  State otherwise = state_fork(in, cond_not(in->algebra, cond));
  in->state = state_fork(in, cond);
  Value first = evaluate(in, KID(node, 1));
  State then = in->state;
  in->state = otherwise;
  Value second = evaluate(in, KID(node, 2));
  in->state = state_merge(in, then, in->state);
  return value_select(in, cond, first, second);
}

/* The operands of `a op= b` meet in b's type, except in a shift. */
static Value combined(Interpreter *in, const Node *node, Value old, Value operand) {
  Type *type = node->type;
  if (type->kind == TYPE_POINTER) return move_pointer(in, node->op, type, old.pointer, operand.number);
  Type *common =
      node->kind == NODE_ASSIGN && node->op != OP_SHL && node->op != OP_SHR ? KID(node, 1)->type : type;
  if (!type_is_integer(type) || !type_is_integer(common)) return (Value){0};
  if (common->size < 4) common = &type_int;
  Poly *result =
      integer_operation(in, node->op, common, convert_number(in, old.number, type, common), operand.number);
  return (Value){convert_number(in, result, common, type)};
}

static Value evaluate_assignment(Interpreter *in, Node *node) {
  Node *target = KID(node, 0);
  int first = in->made.count;
  Value value =
      node->kind == NODE_ASSIGN ? evaluate(in, KID(node, 1)) : (Value){poly_constant(in->algebra, 1)};
  Value old = {0};
  Pointer *address = is_register(in, target) ? NULL : evaluate_address(in, target);
  Poly *operand = node->op == OP_NONE || !type_is_floating(node->type) ? value.number : NULL;
  if (node->op != OP_NONE && !node->reduction) {
    old = is_register(in, target) ? read_variable(in, target) : read_memory(in, address, target);
    value = combined(in, node, old, value);
  }
  int stores = in->made.count;
  if (is_register(in, target))
    write_variable(in, target, value);
  else
    record_access(in, address,
                  (AccessSite){target, target->type, .is_write = true, .reduction = node->reduction});
  mark_updates(in, first, stores);
  mark_stores(in, stores, node, operand);
  bool is_exact = !(target->field && target->field->bit_width >= 0) && node->type->kind != TYPE_RECORD;
  return node->is_postfix ? old : is_exact ? value : (Value){0};
}

static Value evaluate_by_kind(Interpreter *in, Node *node) {
  if (is_test(node)) return from_truth(in, evaluate_truth(in, node));
  if (is_register(in, node)) return read_variable(in, node);
  switch (node->kind) {
  case NODE_INTEGER:
    if (node->type->size <= 8 && node->value != INT64_MIN && (node->value >= 0 || !node->type->is_unsigned))
      return (Value){poly_constant(in->algebra, node->value)};
    return (Value){invariant_of(in, node, NULL, NULL)};
  case NODE_LITERAL: return (Value){invariant_of(in, node, NULL, NULL)};
  case NODE_FUNCTION: return (Value){.pointer = &harmless_pointer};
  case NODE_VAR:
  case NODE_INDEX:
  case NODE_MEMBER: return read_memory(in, evaluate_address(in, node), node);
  case NODE_ADDRESS: return (Value){.pointer = evaluate_address(in, KID(node, 0))};
  case NODE_UNARY: return evaluate_unary(in, node);
  case NODE_BINARY: return evaluate_binary(in, node);
  case NODE_CAST: return evaluate_cast(in, node);
  case NODE_CONDITIONAL: return evaluate_conditional(in, node);
  case NODE_INCREMENT:
  case NODE_ASSIGN: return evaluate_assignment(in, node);
  case NODE_CALL: return evaluate_call(in, node);
  case NODE_VALUE_BLOCK: return execute(in, node);
  default:
    FOR_EACH(kid, node->kids) evaluate(in, kid);
    return (Value){0};
  }
}

Value evaluate(Interpreter *in, Node *node) {
  if (++in->steps > MAX_INTERPRETER_STEPS && !in->stopped)
    give_up(in, in->nest->loop->at, "it is too large to analyse");
  if (in->stopped) return (Value){0};
  bool costs = node->kind == NODE_INDEX ||
               (type_is_floating(node->type) && node->kind != NODE_VAR && node->kind != NODE_LITERAL);
  if (in->loop && costs) in->loop->operations += node->op == OP_DIV ? 4 : 1;
  return evaluate_by_kind(in, node);
}
