/* The values that a slice needs, and its notes of what the nest touches. */
#include "ir/slice/slicer.h"

enum { USE_LOADS = 1, USE_STORES = 2 }; /* as in runtime/inspect/inspect.h */

static bool is_filled_by_call(const Nest *nest, const Var *var) {
  return ANY(array, nest->arrays,
             array->kind == ARRAY_LOCAL && array->var == var &&
                 ANY(access, array->accesses, access->is_write && access->through_pointer));
}

void need(Slicer *slicer, Var *var) {
  if (CONTAINS(slicer->needed, var)) return;
  PUSH(slicer->arena, slicer->needed, var);
  slicer->has_failed |= is_filled_by_call(slicer->nest, var);
}

static Node *fail(Slicer *slicer, Node *node) {
  slicer->has_failed = true;
  return node;
}

static Node *number(const Slicer *slicer, int64_t value) {
  return node_integer(slicer->arena, &type_int, value);
}

static Node *with_sliced_operands(Slicer *slicer, const Node *node) {
  Node *copy = node_detach(slicer->arena, node);
  copy->reduction = NULL;
  FOR_EACH(kid, node->kids) KID(copy, kid_index) = kid ? sliced_value(slicer, kid) : NULL;
  return copy;
}

/* The lvalue itself, which is not loaded. */
static Node *sliced_place(Slicer *slicer, Node *lvalue) {
  if (lvalue->kind == NODE_VAR) need(slicer, lvalue->var);
  if (lvalue->kind == NODE_VAR || lvalue->kind == NODE_INDEX) return with_sliced_operands(slicer, lvalue);
  if (lvalue->kind != NODE_MEMBER) return sliced_value(slicer, lvalue);
  Node *copy = node_detach(slicer->arena, lvalue);
  KID(copy, 0) = sliced_place(slicer, KID(lvalue, 0));
  return copy;
}

static Var *declare_address(Slicer *slicer, Node *address, Node *block) {
  Var *at = var_new(slicer->arena, "at", address->type);
  PUSH(slicer->arena, block->kids, node_declare(slicer->arena, at, address));
  return at;
}

static Var *address_of(Slicer *slicer, Node *lvalue, Node *block) {
  if (!node_is_lvalue(lvalue) || (lvalue->field && lvalue->field->bit_width >= 0)) fail(slicer, lvalue);
  return declare_address(slicer, node_address(slicer->arena, sliced_place(slicer, lvalue)), block);
}

/* Another access of the same iteration says as much. */
static bool is_redundant(const Access *access) {
  const Array *array = access->array;
  return array->inspection != INSPECT_SCRATCH && !access->through_pointer &&
         ANY(other, array->accesses,
             (other->is_write == access->is_write ? other->order < access->order : other->is_write) &&
                 !other->through_pointer && other->loop == access->loop &&
                 have_same_subscripts(other, access) && cond_extends(access->when, other->when) &&
                 other->node->type->size == access->node->type->size);
}

/* The one that stands for all of a node's accesses to its array, or NULL if their addresses differ. */
static const Access *sole_address(Accesses accesses, const Access *access) {
  return ALL(other, accesses, other->array != access->array || have_same_subscripts(other, access)) ? access
                                                                                                    : NULL;
}

static void note_scratch_store(Slicer *slicer, Array *array) {
  FOR_EACH(guess, slicer->guesses)
    if (!guess->code) PUSH_UNIQUE(slicer->arena, guess->scratch, array);
}

static void add_note(Slicer *slicer, Accesses accesses, const Access *access, Var *at, Node *bytes,
                     Node *block) {
  Arena *arena = slicer->arena;
  Array *array = access->array;
  int use = 0;
  FOR_EACH(other, accesses) use |= other->array != array ? 0 : other->is_write ? USE_STORES : USE_LOADS;
  Node *which = number(slicer, INDEX_OF(slicer->nest->guards.inspected, array));
  Node *note = array->inspection == INSPECT_EXTENT
                   ? CALL(arena, INTRINSIC_WIDEN, which, node_var(arena, at), bytes)
                   : CALL(arena, INTRINSIC_SHADOW, which, node_var(arena, at), bytes,
                          number(slicer, slicer->sites++), number(slicer, use));
  note->access = sole_address(accesses, access);
  PUSH(arena, block->kids, note);
  if (array->inspection == INSPECT_SCRATCH && (use & USE_STORES)) note_scratch_store(slicer, array);
}

/* One for each inspected array that the node reaches. A choice between two arrays would count for both. */
static Accesses accesses_to_note(Slicer *slicer, Accesses accesses) {
  Accesses noted = {0};
  FOR_EACH(access, accesses) {
    if (!access->array->inspection) continue;
    slicer->has_failed |= ANY(other, accesses, other->array->root != access->array->root);
    if (!is_redundant(access) && !ANY(other, noted, other->array == access->array))
      PUSH(slicer->arena, noted, access);
  }
  return noted;
}

static void add_all_notes(Slicer *slicer, Accesses accesses, Var *at, Node *bytes, Node *block) {
  FOR_EACH_OF(access, accesses_to_note(slicer, accesses))
    add_note(slicer, accesses, access, at, node_copy(slicer->arena, bytes), block);
}

bool add_notes(Slicer *slicer, Node *lvalue, Node *block) {
  Accesses accesses = accesses_at(&slicer->by_lvalue, lvalue);
  if (accesses_to_note(slicer, accesses).count == 0) return false;
  Node *own = NODE(slicer->arena, NODE_BLOCK, NULL);
  add_all_notes(slicer, accesses, address_of(slicer, lvalue, own), number(slicer, lvalue->type->size), own);
  PUSH(slicer->arena, block->kids, own);
  return true;
}

/* A copy reads before it writes. */
void add_notes_of_call(Slicer *slicer, Node *call, Node *block) {
  Arena *arena = slicer->arena;
  for (int i = call->kids.count - 1; i > 0; i--) {
    Accesses accesses = accesses_at(&slicer->by_argument, KID(call, i));
    if (accesses_to_note(slicer, accesses).count == 0) {
      add_effects(slicer, KID(call, i), block);
      continue;
    }
    Node *own = NODE(arena, NODE_BLOCK, NULL), *length = LAST(call->kids);
    if (!(call_copies_bytes(call) || call_fills_bytes(call)) || node_has_effects(arena, length))
      fail(slicer, call);
    Var *bytes = var_new(arena, "bytes", &type_index);
    PUSH(arena, own->kids,
         node_declare(arena, bytes, node_convert(arena, &type_index, sliced_value(slicer, length))));
    Var *at = declare_address(slicer, sliced_value(slicer, KID(call, i)), own);
    add_all_notes(slicer, accesses, at, node_var(arena, bytes), own);
    PUSH(arena, block->kids, own);
  }
}

static bool holds_floats(const Type *type) {
  return type_is_floating(type) || (type_is_array(type) && holds_floats(type->base)) ||
         ANY(field, type->fields, holds_floats(field->type));
}

/* The guards have not yet shown that the nest leaves the indices alone, so what they lead to may be anywhere.
 */
static bool is_found_by_data(const Access *access) {
  return access->array->level > 0 || ANY(index, access->index, index->from_data);
}

static bool may_load(const Slicer *slicer, const Access *access) {
  return access->array->kind == ARRAY_MEMORY &&
         (slicer->stops.count > 0 ? access->is_write || loads_first_value(slicer->nest, access)
                                  : !access->array->is_written);
}

static Node *sliced_load(Slicer *slicer, Node *lvalue) {
  Arena *arena = slicer->arena;
  Accesses accesses = accesses_at(&slicer->by_lvalue, lvalue);
  if (accesses.count == 0 || !ALL(access, accesses, may_load(slicer, access))) return fail(slicer, lvalue);
  if (slicer->stops.count > 0) return sliced_place(slicer, lvalue);
  Node *block = NODE(arena, NODE_VALUE_BLOCK, lvalue->type), *bytes = number(slicer, lvalue->type->size);
  Var *at = address_of(slicer, lvalue, block);
  bool is_unsure = is_guessing(slicer) || ANY(access, accesses, is_found_by_data(access));
  add_all_notes(slicer, accesses, at, bytes, block);
  PUSH(arena, block->kids,
       CALL(arena, INTRINSIC_NOTE_LOAD, node_var(arena, at), bytes, number(slicer, slicer->sites++),
            number(slicer, is_unsure)));
  LAST(block->kids)->access = accesses.count == 1 ? accesses.items[0] : NULL;
  PUSH(arena, block->kids, node_deref(arena, node_var(arena, at)));
  slicer->slice->guesses |= is_guessing(slicer);
  slicer->slice->reads_floats |= holds_floats(lvalue->type);
  return block;
}

static Node *sliced_own_place(Slicer *slicer, Node *lvalue) {
  Var *var = own_storage(slicer, lvalue);
  if (!var || ANY(access, accesses_at(&slicer->by_lvalue, lvalue),
                  lvalue->kind != NODE_VAR && access->array->var != var))
    return fail(slicer, lvalue);
  Accesses accesses = accesses_at(&slicer->by_lvalue, lvalue);
  need(slicer, var);
  Node *place = sliced_place(slicer, lvalue);
  /* A subscript that is only guessed could leave the array, and the inspection then fails. */
  if (!is_guessing(slicer) || lvalue->kind == NODE_VAR ||
      !ANY(access, accesses, is_found_by_data(access) || may_overrun_variable(access)))
    return place;
  if (lvalue->field && lvalue->field->bit_width >= 0) return fail(slicer, lvalue);
  return node_within(slicer->arena, place, (Vars){.items = &var, .count = 1},
                     NODE(slicer->arena, NODE_RETURN, NULL, NULL));
}

static Node *sliced_assignment(Slicer *slicer, Node *node) {
  Node *copy = node_detach(slicer->arena, node);
  Var *var = variable_set_by(slicer, node);
  KID(copy, 0) = sliced_own_place(slicer, KID(node, 0));
  if (node->kind == NODE_ASSIGN) KID(copy, 1) = sliced_value(slicer, KID(node, 1));
  FOR_EACH(guess, slicer->guesses)
    if (var && !guess->code && (!type_is_scalar(var->type) || var->address_taken))
      PUSH_UNIQUE(slicer->arena, guess->arrays, var);
  return copy;
}

static bool may_trap(const Node *node) {
  int64_t divisor;
  return (node->op == OP_DIV || node->op == OP_MOD) && type_is_integer(KID(node, 1)->type) &&
         !(node_constant(KID(node, 1), &divisor) && divisor > 0);
}

/* The nest may test a divisor before it divides. */
static Node *sliced_division(Slicer *slicer, Node *node) {
  Arena *arena = slicer->arena;
  if (node->kind != NODE_BINARY || node->type->size == type_index.size) return fail(slicer, node);
  return node_convert(arena, node->type,
                      CALL(arena, node->op == OP_DIV ? INTRINSIC_QUOTIENT : INTRINSIC_REMAINDER,
                           sliced_value(slicer, KID(node, 0)), sliced_value(slicer, KID(node, 1))));
}

static Node *sliced_value_block(Slicer *slicer, Node *node) {
  Node *block = NODE(slicer->arena, NODE_VALUE_BLOCK, node->type);
  FOR_EACH(kid, node->kids) {
    if (kid_index < node->kids.count - 1 || node->type->kind == TYPE_VOID)
      add_effects(slicer, kid, block);
    else
      PUSH(slicer->arena, block->kids, sliced_value(slicer, kid));
  }
  return block;
}

Node *sliced_value(Slicer *slicer, Node *node) {
  if (slicer->has_failed) return node;
  if (is_guessing(slicer) && may_trap(node)) return sliced_division(slicer, node);
  if (node_is_lvalue(node)) {
    if (type_is_array(node->type)) return sliced_place(slicer, node);
    if (node->var && node->var->is_partial) return fail(slicer, node);
    return own_storage(slicer, node) ? sliced_own_place(slicer, node) : sliced_load(slicer, node);
  }
  switch (node->kind) {
  case NODE_ADDRESS: return node_address(slicer->arena, sliced_place(slicer, KID(node, 0)));
  case NODE_ASSIGN:
  case NODE_INCREMENT: return sliced_assignment(slicer, node);
  case NODE_VALUE_BLOCK: return sliced_value_block(slicer, node);
  case NODE_CALL: return can_call(node) ? with_sliced_operands(slicer, node) : fail(slicer, node);
  case NODE_COMPOUND: return fail(slicer, node);
  case NODE_INTRINSIC: return node->intrinsic == INTRINSIC_RECURRENCE ? fail(slicer, node) : node;
  default: return with_sliced_operands(slicer, node);
  }
}
