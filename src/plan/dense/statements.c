/* Turns a nest's tree into statements. Control flow needs no translation, because analysis has already found
 * the condition under which each store happens, and the subscripts of each element. */
#include "plan/dense/dense.h"

typedef struct {
  const Nest *nest;
  Arena *arena;
  Table accesses[2], uses[2]; /* by node: reads and writes */
  Statements statements;
  int operands; /* that are being evaluated, in an order that C leaves open */
  int stores;
  bool has_failed;
} Lister;

static const Access several_accesses;

bool is_affine_in_counters(Arena *arena, Poly *poly) {
  return poly_is_affine(poly) &&
         ALL(symbol, poly_symbols(arena, poly), symbol->depth == 0 || symbol->kind == SYMBOL_COUNTER);
}

const Array *memory_of(const Nest *nest, const Array *array) {
  Arrays joined = {0};
  PUSH(nest->unit->arena, joined, (Array *)array);
  FOR_EACH(member, joined)
    FOR_EACH(overlap, nest->guards.overlaps)
      if (overlap.may_coincide && (overlap.written == member || overlap.other == member))
        PUSH_UNIQUE(nest->unit->arena, joined, overlap.written == member ? overlap.other : overlap.written);
  return FIND(first, nest->arrays, CONTAINS(joined, first));
}

Node *leaf_for(Arena *arena, Type *type, const Access *access) {
  Text key = {.arena = arena};
  text_add(&key, "at %p", (const void *)access->array);
  FOR_EACH(index, access->index) text_add(&key, " %p", (const void *)index);
  Node *leaf = node_literal(arena, type, key.data);
  leaf->access = access;
  return leaf;
}

Nodes elements_in(Arena *arena, Node *code) {
  Nodes elements = {0};
  FOR_EACH_OF(node, nodes_under(arena, code))
    if (array_of_leaf(node)) PUSH(arena, elements, node);
  return elements;
}

static bool is_number(const Type *type) {
  return type && (type->kind == TYPE_INTEGER || type->kind == TYPE_FLOATING) && type->size <= 8;
}

/* A member may be packed, and so not aligned as its type says. */
static bool has_plain_address(const Array *array) {
  const Field *field = array ? array->field : NULL;
  bool is_aligned = !field || (array->kind == ARRAY_MEMORY && !array->is_private && field->bit_width < 0 &&
                               field->record->alignment >= field->type->alignment &&
                               field->bit_offset / 8 % field->type->alignment == 0);
  return !array ||
         (is_aligned && !array->is_loose && !array->has_mixed_sizes && has_plain_address(array->parent));
}

static Node *element_leaf(Lister *lister, Node *node, bool is_write) {
  Arena *arena = lister->arena;
  const Access *access = table_find_pointer(&lister->accesses[is_write], node);
  if (!access || access == &several_accesses || access->is_partial || access->through_pointer ||
      !has_plain_address(access->array) || !is_number(node->type) ||
      !ALL(index, access->index, is_affine_in_counters(arena, index)))
    return NULL;
  FOR_EACH(offset, access->offsets)
    if (!ALL(symbol, poly_symbols(arena, offset.index), symbol->depth == 0 || symbol->kind == SYMBOL_COUNTER))
      return NULL;
  return leaf_for(arena, node->type, access);
}

static Node *integer_leaf(Arena *arena, Type *type, Poly *value) {
  if (!is_affine_in_counters(arena, value)) return NULL;
  Access *formula = NEW(arena, Access, 0);
  PUSH(arena, formula->index, value);
  return leaf_for(arena, type, formula);
}

static Node *variable_value(Lister *lister, Node *node) {
  const ScalarUse *use = table_find_pointer(&lister->uses[0], node);
  Node *formula = use ? integer_leaf(lister->arena, node->type, use->value) : NULL;
  if (table_find_pointer(&lister->accesses[0], node)) return element_leaf(lister, node, false);
  return formula ? formula : is_number(node->type) ? node_var(lister->arena, node->var) : NULL;
}

static Node *value_of(Lister *lister, Node *node);

static Node *add_statement(Lister *lister, Node *source, Statement model, Node *target, Node *value) {
  model.source = source;
  model.code = node_assign(lister->arena, source->op, target, value);
  model.code->at = source->at;
  if (value && lister->nest->unit->environment.fuses) fuse_products(lister->arena, model.code);
  PUSH(lister->arena, lister->statements, arena_copy(lister->arena, &model, sizeof model));
  return source->is_postfix ? NULL : node_copy(lister->arena, target);
}

static Node *set_scalar(Lister *lister, Node *source, const ScalarUse *use, Node *value) {
  Var *var = use->node->var;
  Node *formula = integer_leaf(lister->arena, var->type, use->value);
  if (!is_number(var->type)) value = NULL;
  Node *result = add_statement(lister, source, (Statement){use->loop, use->when, use->order},
                               node_var(lister->arena, var), formula ? formula : value);
  if (formula) LAST(lister->statements)->code->op = OP_NONE;
  return is_number(var->type) ? result : NULL;
}

static Node *assignment_value(Lister *lister, Node *node) {
  Node *lvalue = KID(node, 0);
  lister->operands += node->op != OP_NONE;
  Node *value = node->kind == NODE_ASSIGN ? value_of(lister, KID(node, 1)) : int_constant(lister->arena, 1);
  lister->operands -= node->op != OP_NONE;
  FOR_EACH(kid, lvalue->kids) value_of(lister, kid);
  const ScalarUse *use = table_find_pointer(&lister->uses[1], lvalue);
  if (use) return set_scalar(lister, node, use, value);
  Node *target = element_leaf(lister, lvalue, true);
  lister->has_failed |= !target || lister->operands > 0;
  if (!target) return NULL;
  lister->stores++;
  const Access *access = target->access;
  return add_statement(lister, node, (Statement){access->loop, access->path, access->order}, target, value);
}

/* The cast keeps a product from being fused across the end of a block, where no other kernel fuses it. */
static Node *last_value(Lister *lister, Node *node) {
  Node *value = NULL;
  FOR_EACH(kid, node->kids) {
    const Node *next = kid_index + 1 < node->kids.count ? KID(node, kid_index + 1) : NULL;
    value = value_of(lister,
                     next && next->kind == NODE_LABEL ? without_jumps(lister->arena, kid, next->label) : kid);
  }
  return value && is_number(node->type) ? cast_to(lister->arena, node->type, value) : NULL;
}

static Node *operation_value(Lister *lister, Node *node) {
  Node *copy = node_detach(lister->arena, node);
  bool is_known = is_number(node->type);
  lister->operands += node->kids.count > 1;
  FOR_EACH(kid, node->kids) is_known &= (KID(copy, kid_index) = value_of(lister, kid)) != NULL;
  lister->operands -= node->kids.count > 1;
  return is_known ? copy : NULL;
}

/* The loop, the condition and the order of a read or a write; all 0 if analysis has not recorded it. */
static Statement place_of_use(const Lister *lister, const Node *node, bool is_write) {
  const ScalarUse *use = table_find_pointer(&lister->uses[is_write], node);
  const Access *access = table_find_pointer(&lister->accesses[is_write], node);
  if (use) return (Statement){use->loop, use->when, use->order};
  return access ? (Statement){access->loop, access->path, access->order} : (Statement){0};
}

/* What the target holds after a branch that collect_choices has accepted; NULL if that cannot be expressed.
 */
static Node *chosen_value(Lister *lister, Node *branch, Node *target, bool *may_keep) {
  Arena *arena = lister->arena;
  *may_keep |= !branch;
  if (!branch) return node_copy(arena, target);
  Node *statement = only_statement(arena, branch);
  if (statement->kind == NODE_ASSIGN) {
    Node *value = value_of(lister, KID(statement, 1));
    return value ? node_convert(arena, target->type, value) : NULL;
  }
  Node *test = value_of(lister, KID(statement, 0)),
       *then = chosen_value(lister, KID(statement, 1), target, may_keep);
  Node *otherwise = chosen_value(lister, KID(statement, 2), target, may_keep);
  return test && then && otherwise ? NODE(arena, NODE_CONDITIONAL, target->type, test, then, otherwise)
                                   : NULL;
}

/* Lists an `if` that depends on data as one assignment, if it can. An element that it may leave alone must be
 * one that its test reads. */
static bool list_select(Lister *lister, Node *branch) {
  Arena *arena = lister->arena;
  Nodes choices = {0}, tested = sure_parts(arena, KID(branch, 0));
  const Node *read = FIND(part, tested, place_of_use(lister, part, false).when);
  if (!read || lister->operands > 0 || !collect_choices(arena, branch, &choices)) return false;
  Node *lvalue = KID(LAST(choices), 0);
  Statement model = place_of_use(lister, lvalue, true);
  if (!is_number(lvalue->type) || !ALL(choice, choices, place_of_use(lister, KID(choice, 0), true).when) ||
      is_affine_condition(arena, model.when))
    return false;
  bool is_scalar = table_find_pointer(&lister->uses[1], lvalue), may_keep = false;
  Node *target = is_scalar ? node_var(arena, lvalue->var) : element_leaf(lister, lvalue, true);
  if (!target) return false;
  Node *value = chosen_value(lister, branch, target, &may_keep);
  model.when = place_of_use(lister, read, false).when;
  model.skips_stores = may_keep && !is_scalar;
  if (model.skips_stores && !ANY(part, tested, node_equal(part, lvalue))) value = NULL;
  lister->stores += is_scalar ? 0 : choices.count;
  add_statement(lister, branch, model, target, value);
  return true;
}

/* Lists the statements under the node, and returns its value if that can be expressed. */
static Node *value_of(Lister *lister, Node *node) {
  if (!node) return NULL;
  const ScalarUse *declared = table_find_pointer(&lister->uses[1], node);
  switch (node->kind) {
  case NODE_INTEGER:
  case NODE_LITERAL:
  case NODE_INTRINSIC:
  case NODE_FUNCTION: return node_detach(lister->arena, node);
  case NODE_VAR: return variable_value(lister, node);
  case NODE_INCREMENT:
  case NODE_ASSIGN: return assignment_value(lister, node);
  case NODE_VALUE_BLOCK: return last_value(lister, node);
  case NODE_BINARY: return node->op == OP_COMMA ? last_value(lister, node) : operation_value(lister, node);
  case NODE_UNARY:
  case NODE_CONDITIONAL:
  case NODE_CAST:
  case NODE_CALL: return operation_value(lister, node);
  case NODE_IF:
    if (list_select(lister, node)) return NULL;
    break;
  case NODE_DECLARE:
    if (declared) return set_scalar(lister, node, declared, value_of(lister, KID(node, 0)));
    lister->has_failed |= KID(node, 0) != NULL;
    break;
  default: break;
  }
  FOR_EACH(kid, node->kids) value_of(lister, kid);
  return node->kind == NODE_INDEX ? element_leaf(lister, node, false) : NULL;
}

/* Returns how many of the accesses store to memory. */
static int index_uses(Lister *lister) {
  const Nest *nest = lister->nest;
  int stores = 0;
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses) {
      if (array->kind > ARRAY_LOCAL || array->scans || array->is_only_guarded) continue;
      Table *table = &lister->accesses[access->is_write];
      table_put_pointer(lister->arena, table, access->node,
                        table_find_pointer(table, access->node) ? &several_accesses : access);
      stores += access->is_write;
    }
  for (const ScalarUse *use = nest->scalar_uses.items;
       use < nest->scalar_uses.items + nest->scalar_uses.count; use++) {
    lister->has_failed |= table_find_pointer(&lister->uses[use->is_write], use->node) != NULL;
    table_put_pointer(lister->arena, &lister->uses[use->is_write], use->node, use);
  }
  return stores;
}

static int by_order(const void *a, const void *b) {
  return (*(Statement *const *)a)->order - (*(Statement *const *)b)->order;
}

Statements list_statements(const Nest *nest) {
  Lister lister = {nest, nest->unit->arena};
  int stores = index_uses(&lister);
  value_of(&lister, nest->loop);
  if (lister.has_failed || lister.stores != stores || stores == 0) return (Statements){0};
  qsort((void *)lister.statements.items, (size_t)lister.statements.count, sizeof(Statement *), by_order);
  return lister.statements;
}
