/* Addresses as an array plus a sum of strides times subscripts. */
#include "analysis/interpret/interpreter.h"
#include "ir/quota.h"

const struct Pointer harmless_pointer = {.bounds = &cond_true, .alternatives = 1};
const struct Pointer null_pointer = {.bounds = &cond_true, .alternatives = 1, .is_null = true};

bool is_iterations_own(Pointer *pointer) {
  if (pointer && pointer->cond)
    return is_iterations_own(pointer->then) && is_iterations_own(pointer->otherwise);
  return pointer == &heap_pointer || (pointer && pointer->array && pointer->array->kind == ARRAY_LOCAL);
}

static Array *find_array(Interpreter *in, const void *from, const Field *field, Array model) {
  const void *key[] = {from, field};
  Array *array = table_find(&in->arrays, (const void *)key, sizeof key);
  if (array) return array;
  array = arena_copy(in->arena, &model, sizeof model);
  table_put(in->arena, &in->arrays, (const void *)key, sizeof key, array);
  PUSH(in->arena, in->nest->arrays, array);
  return array;
}

static Array *array_at(Interpreter *in, Symbol *root) {
  int depth = root->object ? variable_info(in, root->object)->declared_depth : -1;
  return find_array(in, root, NULL,
                    (Array){depth >= 0 ? ARRAY_LOCAL : ARRAY_MEMORY, .root = root, .var = root->object,
                            .declared_depth = depth});
}

Array *array_below(Interpreter *in, Array *parent, Field *field) {
  return find_array(in, parent, field,
                    (Array){parent->kind, .root = parent->root, .var = field ? parent->var : NULL,
                            .parent = parent, .field = field, .level = parent->level + !field,
                            .offset = field ? parent->offset + field->bit_offset / 8 : 0,
                            .declared_depth = parent->declared_depth});
}

Pointer *pointer_to_root(Interpreter *in, Symbol *root) {
  return NEW(in->arena, struct Pointer, .array = array_at(in, root), .bounds = &cond_true, .alternatives = 1);
}

Pointer *pointer_to_variable(Interpreter *in, Var *var) {
  Variable *variable = variable_info(in, var);
  if (var->is_partial) return &harmless_pointer;
  if (variable->copy_of) return variable->copy_of;
  if (!variable->address)
    variable->address = symbol_new(
        in->algebra, (Symbol){SYMBOL_VALUE, .object = var, .type = type_pointer_to(in->arena, var->type)});
  return pointer_to_root(in, variable->address);
}

Pointer *pointer_select(Interpreter *in, Cond *cond, Pointer *then, Pointer *otherwise) {
  if (then == otherwise) return then;
  if (!then || !otherwise || then->alternatives + otherwise->alternatives > MAX_ALTERNATIVES) return NULL;
  return NEW(in->arena, struct Pointer, .cond = cond, .then = then, .otherwise = otherwise,
             .alternatives = then->alternatives + otherwise->alternatives);
}

typedef enum { CHANGE_MOVE, CHANGE_MEMBER, CHANGE_PART, CHANGE_DECAY, CHANGE_CAST, CHANGE_COPY } ChangeKind;

typedef struct {
  ChangeKind kind;
  int64_t size; /* a move's stride, or that of the element which a part lies in */
  Poly *index, *extent;
  Field *field;
} PointerChange;

static bool is_uncounted(const Symbol *symbol, const void *unused) {
  (void)unused;
  return symbol->kind == SYMBOL_UNKNOWN || (symbol->kind == SYMBOL_COUNTER && !symbol->loop->bound);
}

static void move(Interpreter *in, struct Pointer *address, PointerChange by) {
  Offsets offsets = {0};
  Offset added = {address->array->level, by.size, by.index};
  FOR_EACH(offset, address->offsets) {
    if (offset.level == added.level && offset.stride == added.stride)
      added.index = poly_add(in->algebra, offset.index, added.index);
    else
      PUSH(in->arena, offsets, offset);
  }
  if (!added.index) added.index = unknown_number(in, &type_index);
  PUSH(in->arena, offsets, added);
  address->offsets = offsets;
  address->is_loose |= address->at_member;
  /* Where nothing else limits a subscript, C's rule that it stays within its dimension does. */
  if (by.extent && poly_is_affine(by.index) && poly_reaches(by.index, is_uncounted, NULL))
    address->bounds =
        cond_and(in->algebra, address->bounds,
                 cond_and(in->algebra, compare_numbers(in, OP_GE, by.index, poly_constant(in->algebra, 0)),
                          compare_numbers(in, OP_LT, by.index, by.extent)));
}

/* A union is one element, and so are a struct's bit-fields together: a store to one may rewrite its
 * neighbours. */
static void enter_member(Interpreter *in, struct Pointer *address, Field *field) {
  int64_t size = field->record->size;
  if (field->bit_width >= 0 && !field->record->is_union) {
    Field *first = NULL;
    FOR_EACH(other, field->record->fields) {
      if (other->bit_width < 0) continue;
      if (!first) first = other;
      size = (other->bit_offset + other->bit_width + 7) / 8 - first->bit_offset / 8;
    }
    field = first ? first : field;
  }
  if (!field->record->is_union) address->array = array_below(in, address->array, field);
  address->at_member = true;
  address->is_part = field->record->is_union || field->bit_width >= 0;
  address->part_size = size;
}

/* Applies it to each address that the pointer may choose. */
static Pointer *change_each(Interpreter *in, Pointer *pointer, PointerChange change) {
  if (pointer && pointer->cond)
    return pointer_select(in, pointer->cond, change_each(in, pointer->then, change),
                          change_each(in, pointer->otherwise, change));
  if (!pointer || !pointer->array || pointer->is_part) return pointer;
  struct Pointer *address = arena_copy(in->arena, pointer, sizeof *pointer);
  switch (change.kind) {
  case CHANGE_MOVE: move(in, address, change); break;
  case CHANGE_MEMBER: enter_member(in, address, change.field); break;
  case CHANGE_PART:
    address->is_part = true;
    address->part_size = change.size;
    break;
  case CHANGE_DECAY: address->at_member = false; break;
  case CHANGE_CAST: address->is_loose |= address->offsets.count > 0 || address->array->field; break;
  case CHANGE_COPY: address->is_copy = true; break;
  }
  return address;
}

Pointer *pointer_add(Interpreter *in, Pointer *pointer, int64_t stride, Poly *index, Poly *extent) {
  if (poly_equals(index, 0)) return pointer;
  return change_each(in, pointer, (PointerChange){CHANGE_MOVE, stride, modular(in, index, 8), extent});
}

Pointer *pointer_member(Interpreter *in, Pointer *pointer, Field *field) {
  return change_each(in, pointer, (PointerChange){CHANGE_MEMBER, .field = field});
}
Pointer *pointer_part(Interpreter *in, Pointer *pointer, int64_t size) {
  return change_each(in, pointer, (PointerChange){CHANGE_PART, size});
}
Pointer *pointer_decay(Interpreter *in, Pointer *pointer) {
  return change_each(in, pointer, (PointerChange){CHANGE_DECAY});
}
Pointer *pointer_cast(Interpreter *in, Pointer *pointer) {
  return change_each(in, pointer, (PointerChange){CHANGE_CAST});
}
Pointer *pointer_copy(Interpreter *in, Pointer *pointer) {
  return change_each(in, pointer, (PointerChange){CHANGE_COPY});
}

Poly *pointer_offset(Interpreter *in, Pointer *pointer) {
  Poly *bytes = poly_constant(in->algebra, pointer->array->offset);
  FOR_EACH(offset, pointer->offsets)
    bytes = poly_add(in->algebra, bytes, poly_scale(in->algebra, offset.index, offset.stride));
  return bytes;
}

Poly *pointer_number(Interpreter *in, Pointer *pointer) {
  if (pointer && pointer->cond)
    return poly_select(in->algebra, pointer->cond, pointer_number(in, pointer->then),
                       pointer_number(in, pointer->otherwise));
  if (pointer && pointer->is_null) return poly_constant(in->algebra, 0);
  if (!pointer || !pointer->array || pointer->array->kind != ARRAY_MEMORY || pointer->array->level > 0 ||
      pointer->is_part || pointer->is_copy)
    return NULL;
  return poly_add(in->algebra, poly_symbol(in->algebra, pointer->array->root), pointer_offset(in, pointer));
}

Poly *pointer_distance(Interpreter *in, Pointer *start, Pointer *end, int64_t stride) {
  if (!start || !end || !start->array || start->array != end->array || start->is_part || end->is_part)
    return NULL;
  Offsets difference = end->offsets;
  FOR_EACH(offset, start->offsets) {
    Offsets rest = {0};
    bool is_matched = false;
    FOR_EACH(own, difference) {
      if (own.level == offset.level && own.stride == offset.stride && (is_matched = true))
        own.index = poly_sub(in->algebra, own.index, offset.index);
      if (!poly_equals(own.index, 0)) PUSH(in->arena, rest, own);
    }
    if (!is_matched) return NULL;
    difference = rest;
  }
  if (difference.count == 0) return poly_constant(in->algebra, 0);
  Offset only = difference.items[0];
  return difference.count == 1 && only.stride == stride && only.level == start->array->level ? only.index
                                                                                             : NULL;
}
