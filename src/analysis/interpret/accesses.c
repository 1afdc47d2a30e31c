/* Records an access for each address that a use may choose, and for each member of a struct used whole. */
#include "analysis/interpret/interpreter.h"
#include "ir/print.h"
#include "ir/quota.h"

Access *access_new(Interpreter *in, Array *array, Node *node, Cond *when) {
  PUSH(in->arena, in->made,
       NEW(in->arena, Access, .array = array, .node = node, .loop = in->loop, .when = when,
           .order = ++in->order, .path = in->state.path));
  return LAST(in->made);
}

void mark_updates(Interpreter *in, int first, int decided) {
  for (int r = first; r < decided; r++) {
    Access *read = in->made.items[r];
    for (int w = decided; w < in->made.count && !read->is_write; w++) {
      Access *write = in->made.items[w];
      if (!write->is_write || write->array != read->array ||
          !(read->array->kind == ARRAY_SCALAR || node_equal(read->node, write->node)))
        continue;
      read->is_update = true;
      write->is_update |= cond_has_terms(write->path, read->path);
    }
  }
}

/* Whether all iterations store one value, for those that have no polynomial: structs, complex numbers and
 * pointers. */
static bool is_fixed_text(Interpreter *in, Node *value) {
  if (node_contains_kind(value, NODE_CALL) || node_contains_kind(value, NODE_INDEX)) return false;
  return !node_mentions_any(value, declared_variables(in->arena, in->nest->loop)) &&
         !node_mentions_any(value, assigned_variables(in->arena, in->nest->loop));
}

void mark_filled(Interpreter *in, int first, Node *node, Poly *value) {
  if (first == in->made.count ||
      !(value ? value->depth == 0
              : !type_is_integer(node->type) && node->type->kind != TYPE_FLOATING && is_fixed_text(in, node)))
    return;
  for (int i = first; i < in->made.count; i++)
    in->made.items[i]->stores_invariant = in->made.items[i]->is_write;
}

/* Histograms are often counted in floating point. */
static bool counts_by_one(Node *store) {
  if (store->kind == NODE_INCREMENT) return true;
  const Node *amount = node_without_casts(KID(store, 1));
  return amount->kind == NODE_INTEGER ? amount->value == 1
                                      : amount->kind == NODE_LITERAL && strtod(amount->text, NULL) == 1;
}

void mark_stores(Interpreter *in, int first, Node *store, Poly *operand) {
  if (store->op == OP_NONE) mark_filled(in, first, KID(store, 1), operand);
  bool steps =
      (store->op == OP_ADD || store->op == OP_SUB) && (operand ? operand->depth == 0 : counts_by_one(store));
  for (int i = first; i < in->made.count; i++) {
    Access *write = in->made.items[i];
    if (!write->is_write) continue;
    if (steps) write->step = store->op;
    write->store = store;
  }
}

/* It is deeper than the current loop, so that no two accesses are taken to share it. */
Poly *each_of(Interpreter *in, Poly *count) {
  Algebra *algebra = in->algebra;
  if (!poly_is_affine(count)) return unknown_number(in, &type_index);
  return poly_symbol(algebra, symbol_new(algebra, (Symbol){SYMBOL_UNKNOWN, .depth = current_depth(in) + 1,
                                                           .a = poly_constant(algebra, 0),
                                                           .b = poly_plus(algebra, count, -1)}));
}

/* As between the starts s and 3 - s of a red-black row. */
static bool is_toggle(Interpreter *in, const Symbol *select) {
  return !select->from_data && poly_is_constant(poly_add(in->algebra, select->a, select->b), &(int64_t){0});
}

/* A choice between two rows hides their pitch inside one symbol; a clamp within a row does not. */
static Symbol *choice_of_rows(Interpreter *in, Poly *index) {
  FOR_EACH_OF(symbol, poly_symbols(in->arena, index)) {
    if (symbol->kind == SYMBOL_WRAP && symbol->depth > 0 && choice_of_rows(in, symbol->a))
      return choice_of_rows(in, symbol->a);
    if (symbol->kind != SYMBOL_SELECT || symbol->depth == 0) continue;
    Poly *gap = poly_sub(in->algebra, symbol->a, symbol->b);
    bool by_pitch = gap && gap->depth == 0 && !poly_is_constant(gap, &(int64_t){0}) && !is_toggle(in, symbol);
    if (by_pitch || !poly_is_affine(symbol->a) || !poly_is_affine(symbol->b) ||
        choice_of_rows(in, symbol->a) || choice_of_rows(in, symbol->b))
      return symbol;
  }
  return NULL;
}

static Poly *with_choice(Interpreter *in, Poly *index, const Symbol *choice, Poly *value) {
  FOR_EACH_OF(symbol, poly_symbols(in->arena, index))
    if (symbol->kind == SYMBOL_WRAP && poly_depends_on(symbol->a, choice))
      index = poly_substitute(in->algebra, index, symbol,
                              wrap_into(in, with_choice(in, symbol->a, choice, value), symbol->type));
  return poly_substitute(in->algebra, index, choice, value);
}

static Offsets offsets_with(Interpreter *in, Offsets offsets, const Symbol *choice, Poly *value) {
  Offsets result = {0};
  FOR_EACH(offset, offsets) {
    offset.index = with_choice(in, offset.index, choice, value);
    PUSH(in->arena, result, offset);
  }
  return result;
}

static void add_access(Interpreter *in, Array *array, Offsets offsets, Cond *when, AccessSite use) {
  Access *access = access_new(in, array, use.node, when);
  access->is_write = use.is_write;
  access->is_partial = use.is_partial;
  access->through_pointer = use.through_pointer;
  access->is_reduction = use.reduction != NULL;
  FOR_EACH(offset, offsets) {
    Wraps wraps = {0};
    offset.index = without_wraps(in, modular(in, offset.index, 8), &wraps);
    FOR_EACH(wrap, wraps) assume_fits(in, when, wrap.exact, wrap.symbol->type, use.node->at);
    if (!offset.index) offset.index = unknown_number(in, &type_index);
    PUSH(in->arena, access->offsets, offset);
  }
  PUSH(in->arena, array->accesses, access);
  if (++in->accesses > MAX_ACCESSES)
    give_up(in, use.node->at, format(in->arena, "it makes more than %d memory accesses", MAX_ACCESSES));
}

static void add_alternatives(Interpreter *in, Array *array, Offsets offsets, Cond *when, AccessSite use,
                             int budget) {
  if (when == &cond_false || in->stopped) return;
  FOR_EACH(offset, offsets) {
    const Symbol *choice = budget > 1 ? choice_of_rows(in, offset.index) : NULL;
    if (!choice) continue;
    add_alternatives(in, array, offsets_with(in, offsets, choice, choice->a),
                     cond_and(in->algebra, when, choice->cond), use, budget / 2);
    add_alternatives(in, array, offsets_with(in, offsets, choice, choice->b),
                     cond_and(in->algebra, when, cond_not(in->algebra, choice->cond)), use, budget / 2);
    return;
  }
  add_access(in, array, offsets, when, use);
}

/* As the annotated loop knows it, not as a callee's parameter. */
void name_array(Interpreter *in, Array *array, const Node *use) {
  const Symbol *root = array->root;
  if (array->name) return;
  array->name = array->parent  ? node_array_text(in->arena, use)
                : root->object ? root->object->name
                : root->text   ? root->text
                               : root->node->var->name;
}

void add_accesses(Interpreter *in, Array *array, Pointer *pointer, AccessSite use) {
  int64_t size = pointer->is_part ? pointer->part_size : use.type->size;
  /* Where elements of two sizes meet, a store of one may fill only part of the other. */
  array->has_mixed_sizes |= array->element_size && array->element_size != size;
  if (size > array->element_size) array->element_size = size;
  name_array(in, array, use.node);
  array->element = use.type;
  array->is_loose |= pointer->is_loose;
  array->is_written |= use.is_write;
  if (use.reduction) array->reduction = use.reduction;
  use.is_partial |= pointer->is_part;
  add_alternatives(in, array, pointer->offsets, cond_and(in->algebra, in->state.path, pointer->bounds), use,
                   MAX_ALTERNATIVES);
}

static void record_unknown(Interpreter *in, AccessSite use) {
  if (!in->nest->unknown_access || use.node->is_speculative) in->nest->unknown_access = use.node;
  for (Loop *loop = in->loop; loop; loop = loop->parent) loop->has_unknown_call = true;
  verdict_doubt(in->nest->verdict, use.node->at,
                format(in->arena, "it cannot be told where '%s' %s", node_text(in->arena, use.node),
                       use.through_pointer ? "points" : "lies in memory"));
}

static void record_members(Interpreter *in, Pointer *pointer, AccessSite use) {
  const Type *whole = use.type;
  if (whole->kind == TYPE_ARRAY) {
    use.type = whole->base;
    Poly *each = each_of(in, poly_constant(in->algebra, whole->length));
    if (whole->length > 0)
      record_access(in, pointer_add(in, pointer_decay(in, pointer), whole->base->size, each, NULL), use);
  }
  FOR_EACH(field, whole->fields) {
    use.type = field->type;
    record_access(in, pointer_member(in, pointer, field), use);
  }
}

void record_access(Interpreter *in, Pointer *pointer, AccessSite use) {
  if (in->trial || in->state.path == &cond_false) return;
  if (!pointer) {
    record_unknown(in, use);
  } else if (pointer == &heap_pointer) {
    for (Loop *loop = in->loop; loop; loop = loop->parent) loop->has_unknown_call = true;
  } else if (pointer->cond) {
    Cond *path = in->state.path;
    in->state.path = cond_and(in->algebra, path, pointer->cond);
    record_access(in, pointer->then, use);
    in->state.path = cond_and(in->algebra, path, cond_not(in->algebra, pointer->cond));
    record_access(in, pointer->otherwise, use);
    in->state.path = path;
  } else if (pointer->array && !pointer->is_copy) {
    in->writes += use.is_write;
    if (!pointer->is_part &&
        (use.type->kind == TYPE_ARRAY || (use.type->kind == TYPE_RECORD && !use.type->is_union)))
      record_members(in, pointer, use);
    else
      add_accesses(in, pointer->array, pointer, use);
  }
}
