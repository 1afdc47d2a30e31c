/* Turns a copy of a tree into code for the device: accesses go through their views, and what C allows but
 * CUDA C++ does not is spelled otherwise. */
#include "plan/gpu/gpu.h"
#include "plan/offload/offload.h"

#include <math.h>

bool view_may_change(const Nest *nest, const Array *array) {
  return ANY(other, nest->arrays,
             other->kind == ARRAY_MEMORY && other->root == array->root && other->level == array->level &&
                 (array_may_change(nest, other) || other->is_private));
}

/* By __ldg, which tells nvcc that no store changes the value. */
static bool type_is_loadable(const Type *type) {
  return type->kind == TYPE_INTEGER || type->kind == TYPE_FLOATING || type->kind == TYPE_POINTER;
}

static void redirect(Lowering *lowering, Node *node, bool is_value) {
  Arena *arena = lowering->arena;
  const Access *access = node->access;
  int view = access->array->view;
  bool is_window = view < window_count(lowering->launch);
  if (access->is_reduction || (is_window && lowering->launch->offload->local_privates >> view & 1)) return;
  Node *own = node_detach(arena, node),
       *shift = node_intrinsic(arena, is_window ? INTRINSIC_WINDOW_SHIFT : INTRINSIC_VIEW_SHIFT, view);
  if (has_device_address(own)) shift = index_constant(arena, 0);
  bool only_reads =
      is_value && !view_may_change(lowering->nest, access->array) && type_is_loadable(own->type);
  if (access->through_pointer)
    *node = *CALL(arena, INTRINSIC_DEVICE_ADDRESS, own, shift);
  else if (only_reads)
    *node = *CALL(arena, INTRINSIC_DEVICE_READ, node_address(arena, own), shift);
  else
    *node = *node_deref(arena, CALL(arena, INTRINSIC_DEVICE_ADDRESS, node_address(arena, own), shift));
}

/* nvcc would copy it member by member. */
static bool copies_padding(const Node *node) {
  return node->kind == NODE_ASSIGN && KID(node, 0)->access && KID(node, 1)->access && !node->reduction &&
         type_has_padding(node->type);
}

static void redirect_below(Lowering *lowering, Node *node, bool is_value) {
  if (!node) return;
  bool copies_bytes = copies_padding(node);
  FOR_EACH(kid, node->kids)
    redirect_below(lowering, kid,
                   node->kind != NODE_ADDRESS && node->kind != NODE_MEMBER && kid != node_target(node));
  if (node->access) redirect(lowering, node, is_value);
  if (copies_bytes) *node = *CALL(lowering->arena, INTRINSIC_COPY_BYTES, KID(node, 0), KID(node, 1));
}

static Node *atomic_update(Arena *arena, const Node *accumulation, Node *cell, Node *value) {
  static const Intrinsic atomics[] = {
      [OP_ADD] = INTRINSIC_ATOMIC_ADD,     [OP_SUB] = INTRINSIC_ATOMIC_SUBTRACT,
      [OP_BIT_AND] = INTRINSIC_ATOMIC_AND, [OP_BIT_OR] = INTRINSIC_ATOMIC_OR,
      [OP_BIT_XOR] = INTRINSIC_ATOMIC_XOR, [OP_LT] = INTRINSIC_ATOMIC_MIN,
      [OP_LE] = INTRINSIC_ATOMIC_MIN,      [OP_GT] = INTRINSIC_ATOMIC_MAX,
      [OP_GE] = INTRINSIC_ATOMIC_MAX};
  return CALL(arena, atomics[accumulation->op != OP_NONE ? accumulation->op : accumulation->reduction->op],
              cell, value);
}

void redirect_to_views(Lowering *lowering, Node *body) {
  const Launch *launch = lowering->launch;
  redirect_below(lowering, body, true);
  for (int i = 0; i < launch->sections.count; i++) {
    bool is_atomic = launch->offload->atomic_privates >> (launch->nest->private_groups.count + i) & 1;
    redirect_section(lowering, body, i, is_atomic ? atomic_update : NULL);
  }
}

const char *narrowed_literal(Arena *arena, const Node *node) {
  const Node *literal = node->kind == NODE_CAST ? KID(node, 0) : NULL;
  if (!literal || literal->kind != NODE_LITERAL || literal->type->kind != TYPE_FLOATING ||
      type_is_portable(literal->type) || node->type->kind != TYPE_FLOATING || !type_is_portable(node->type))
    return NULL;
  char *suffix;
  long double value = strtold(literal->text, &suffix);
  bool is_float = node->type->size == sizeof(float);
  double narrowed = is_float ? (float)value : (double)value;
  return word_in(suffix, "L l") && isfinite(narrowed) ? format(arena, "%a%s", narrowed, is_float ? "f" : "")
                                                      : NULL;
}

static Node *designated_value(Arena *arena, const Node *list, const Field *field) {
  FOR_EACH(kid, list->kids)
    if (field->name && kid->kind == NODE_DESIGNATED && same(kid->text, format(arena, ".%s", field->name)))
      return KID(kid, 0);
  return NULL;
}

Node *without_designators(Arena *arena, const Type *type, Node *value) {
  if (!value || value->kind != NODE_INITIALIZER || type->kind != TYPE_RECORD || type->is_union) return value;
  Node *list = NODE(arena, NODE_INITIALIZER, value->type);
  int named = 0;
  FOR_EACH(field, type->fields) {
    Node *own = without_designators(arena, field->type, designated_value(arena, value, field));
    if (own && type_is_array(field->type) && own->kind != NODE_INITIALIZER) return value;
    if (own && field->type->kind == TYPE_RECORD && own->kind != NODE_INITIALIZER &&
        own->type->kind != TYPE_RECORD)
      return value;
    named += own != NULL;
    PUSH(arena, list->kids, own ? own : NODE(arena, NODE_INITIALIZER, value->type));
  }
  return named == value->kids.count ? list : value;
}

/* C++ lets no jump pass an initialiser. */
static void initialise_apart(Arena *arena, Node *declaration) {
  Var *var = declaration->var;
  Node *value = KID(declaration, 0);
  if (!value) return;
  Node *setting = assign_to(arena, var, value);
  if (type_is_array(var->type) || value->kind == NODE_INITIALIZER) {
    Var *start = var_new(arena, "start", var->type);
    setting = BLOCK(arena, node_declare(arena, start, value),
                    CALL(arena, INTRINSIC_COPY_BYTES, node_var(arena, var), node_var(arena, start)));
  }
  *declaration = *SEQUENCE(arena, node_declare(arena, var, NULL), setting);
}

/* Returns `otherwise`, or the first value of the range that holds the variable's. */
static Node *fold_ranges(Arena *arena, Node *code, Var *value, Node *otherwise) {
  if (!code || code->kind == NODE_SWITCH) return otherwise;
  FOR_EACH(kid, code->kids) otherwise = fold_ranges(arena, kid, value, otherwise);
  if (code->kind != NODE_CASE || !KID(code, 1)) return otherwise;
  Node *low = node_convert(arena, value->type, node_copy(arena, KID(code, 0)));
  Node *holds = node_join(
      arena, OP_AND, compare(arena, OP_GE, node_var(arena, value), low),
      compare(arena, OP_LE, node_var(arena, value), node_convert(arena, value->type, KID(code, 1))));
  KID(code, 1) = NULL;
  return NODE(arena, NODE_CONDITIONAL, value->type, holds, node_copy(arena, low), otherwise);
}

/* nvcc takes `case 1 ... 5` for `case 1`, and says nothing. */
static void remove_case_ranges(Arena *arena, Node *choice) {
  Var *value = var_new(arena, "value", KID(choice, 0)->type);
  Node *folded = fold_ranges(arena, KID(choice, 1), value, node_var(arena, value));
  if (folded->kind == NODE_CONDITIONAL)
    KID(choice, 0) =
        NODE(arena, NODE_VALUE_BLOCK, value->type, node_declare(arena, value, KID(choice, 0)), folded);
}

/* A compound literal is about to become one. */
static bool is_block_value(const Node *node) {
  if (node->kind == NODE_BINARY && node->op == OP_COMMA) return is_block_value(KID(node, 1));
  return node->type->kind == TYPE_RECORD && (node->kind == NODE_VALUE_BLOCK || node->kind == NODE_COMPOUND);
}

static void respell(Arena *arena, Node *node) {
  const char *literal = narrowed_literal(arena, node);
  node->hint = HINT_NONE;
  if (literal) *node = *node_literal(arena, node->type, literal);
  if (node->kind == NODE_INCREMENT && KID(node, 0)->type->kind == TYPE_BOOL)
    *node = *CALL(arena, node->is_postfix ? INTRINSIC_STEP_BOOL_AFTER : INTRINSIC_STEP_BOOL,
                  node_address(arena, KID(node, 0)), int_constant(arena, node->op == OP_ADD ? 1 : -1));
  if (node->kind == NODE_DECLARE) KID(node, 0) = without_designators(arena, node->var->type, KID(node, 0));
  if (node->kind == NODE_SWITCH) remove_case_ranges(arena, node);
  if (node->kind == NODE_MEMBER && is_block_value(KID(node, 0)))
    KID(node, 0) = CALL(arena, INTRINSIC_COPY_VALUE, KID(node, 0));
  if (node->kind != NODE_COMPOUND) return;
  Var *value = var_new(arena, "value", node->type);
  *node = *NODE(arena, NODE_VALUE_BLOCK, node->type,
                node_declare(arena, value, without_designators(arena, node->type, KID(node, 0))),
                node_var(arena, value));
}

/* A static constant is an automatic one here, so it goes where no jump can pass it. */
static void clear_way_for_jumps(Arena *arena, Node *code) {
  Nodes all = nodes_under(arena, code);
  Node *block = BLOCK(arena);
  FOR_EACH(node, all) {
    if (node->kind != NODE_DECLARE) continue;
    if (node->var->storage == STORAGE_AUTOMATIC) {
      initialise_apart(arena, node);
      continue;
    }
    PUSH(arena, block->kids, node_detach(arena, node));
    *node = *SEQUENCE(arena);
  }
  PUSH(arena, block->kids, node_detach(arena, code));
  *code = *block;
}

/* Narrower types are promoted first, and the counts of generated code do not overflow. */
static bool may_overflow(const Type *type) {
  return type->kind == TYPE_INTEGER && !type->is_unsigned && type->size >= 4 &&
         !type_equal(type, &type_index);
}

static bool is_ring_operator(Operator op) { return op == OP_ADD || op == OP_SUB || op == OP_MUL; }

static void wrap_operator(Arena *arena, Node *node) {
  Type *type = node->type;
  Node *inner = node_detach(arena, node);
  inner->type = type_unsigned(type->size);
  FOR_EACH(operand, inner->kids) KID(inner, operand_index) = cast_to(arena, inner->type, operand);
  *node = *cast_to(arena, type, inner);
}

/* An unsigned operand makes the whole operation unsigned. */
static void wrap_update(Arena *arena, Node *node) {
  Node *value = KID(node, 1);
  int64_t size = node->type->size > value->type->size ? node->type->size : value->type->size;
  KID(node, 1) = cast_to(arena, type_unsigned(size < 4 ? 4 : size), value);
}

static void wrap_increment(Arena *arena, Node *node) {
  Type *type = node->type, *bits = type_unsigned(type->size);
  Node *update = node_assign(arena, node->op, KID(node, 0), node_integer(arena, bits, 1));
  if (node->is_postfix)
    update = cast_to(
        arena, type,
        node_binary(arena, node->op == OP_ADD ? OP_SUB : OP_ADD, bits, update, node_integer(arena, bits, 1)));
  *node = *update;
}

/* Device code has no -fwrapv. Unsigned arithmetic gives the same bits, and its overflow is defined. */
static void make_overflow_wrap(Arena *arena, Node *code) {
  FOR_EACH_OF(node, nodes_under(arena, code)) {
    bool is_arithmetic =
        (node->kind == NODE_UNARY && node->op == OP_NEGATE) ||
        (node->kind == NODE_BINARY && is_ring_operator(node->op) && type_is_integer(KID(node, 0)->type));
    if (is_arithmetic && may_overflow(node->type))
      wrap_operator(arena, node);
    else if (node->kind == NODE_INCREMENT && may_overflow(node->type))
      wrap_increment(arena, node);
    else if (node->kind == NODE_ASSIGN && is_ring_operator(node->op) && type_is_integer(node->type) &&
             type_is_integer(KID(node, 1)->type) && !type_equal(node->type, &type_index))
      wrap_update(arena, node);
  }
}

void adapt_to_device(const Unit *unit, Node *code, bool notes_errors) {
  Arena *arena = unit->arena;
  if (unit->signed_overflow_wraps) make_overflow_wrap(arena, code);
  if (notes_errors) check_device_calls(unit, code);
  FOR_EACH_OF(node, nodes_under(arena, code)) respell(arena, node);
  if (node_contains_kind(code, NODE_LABEL) || node_contains_kind(code, NODE_CASE))
    clear_way_for_jumps(arena, code);
  if (unit->environment.fuses) fuse_products(arena, code);
}
