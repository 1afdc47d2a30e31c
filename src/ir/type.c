#include "ir/type.h"

#include "base/text.h"

Type type_void = {.kind = TYPE_VOID, .name = "void", .size = 1};
Type type_char = {.kind = TYPE_INTEGER, .name = "char", .size = 1};
Type type_int = {.kind = TYPE_INTEGER, .name = "int", .size = 4};
Type type_double = {.kind = TYPE_FLOATING, .name = "double", .size = 8};
Type type_index = {.kind = TYPE_INTEGER, .name = "pragmacc_int", .size = 8};

Type *type_pointer_to(Arena *arena, Type *base) {
  return NEW(arena, Type, .kind = TYPE_POINTER, .base = base, .size = sizeof(void *),
             .alignment = sizeof(void *));
}

Type *type_unsigned(int64_t size) {
  static Type types[] = {
      {.kind = TYPE_INTEGER, .is_unsigned = true, .size = 1, .name = "unsigned char"},
      {.kind = TYPE_INTEGER, .is_unsigned = true, .size = 2, .name = "unsigned short"},
      {.kind = TYPE_INTEGER, .is_unsigned = true, .size = 4, .name = "unsigned int"},
      {.kind = TYPE_INTEGER, .is_unsigned = true, .size = 8, .name = "unsigned long"},
      {.kind = TYPE_INTEGER, .is_unsigned = true, .size = 16, .name = "unsigned __int128"},
  };
  return &types[__builtin_ctzll((unsigned long long)size)];
}

Type *type_fixed_element(Type *type) {
  while (type->kind == TYPE_VLA) type = type->base;
  return type;
}

Type *type_pointee(const Type *pointer) { return type_fixed_element(pointer->base); }

bool type_is_integer(const Type *type) { return type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL; }
bool type_is_floating(const Type *type) { return type->kind == TYPE_FLOATING || type->kind == TYPE_COMPLEX; }
bool type_is_array(const Type *type) { return type->kind == TYPE_ARRAY || type->kind == TYPE_VLA; }

bool type_has_sized_level(const Type *type) {
  return type && ((type->kind == TYPE_VLA && type->length > 0) || type_has_sized_level(type->base));
}

bool type_is_scalar(const Type *type) {
  return type_is_integer(type) || type_is_floating(type) || type->kind == TYPE_POINTER;
}

bool type_equal(const Type *a, const Type *b) {
  if (a == b) return true;
  if (a->kind != b->kind) return false;
  switch (a->kind) {
  case TYPE_POINTER: return type_equal(type_pointee(a), type_pointee(b));
  case TYPE_ARRAY: return a->length == b->length && type_equal(a->base, b->base);
  case TYPE_RECORD: return a->fields.count > 0 && a->fields.items == b->fields.items;
  default: return a->name && b->name && same(a->name, b->name);
  }
}

bool type_holds(const Type *to, const Type *from) {
  if (type_is_integer(from) && to->kind == TYPE_FLOATING) return from->size < to->size;
  if (from->kind == TYPE_BOOL) return true;
  if (to->kind != from->kind) return false;
  if (to->is_unsigned == from->is_unsigned) return to->size >= from->size;
  return from->is_unsigned && to->size > from->size;
}

int64_t type_minimum(const Type *type) { return type->is_unsigned ? 0 : -type_maximum(type) - 1; }

int64_t type_maximum(const Type *type) {
  if (type->kind == TYPE_BOOL) return 1;
  if (type->size >= 8) return INT64_MAX;
  return ((int64_t)1 << (8 * type->size - !type->is_unsigned)) - 1;
}

bool type_holds_pointer(const Type *type) {
  return ANY(field, type->fields, type_holds_pointer(field->type)) || type->kind == TYPE_POINTER ||
         (type_is_array(type) && type_holds_pointer(type->base));
}

static int64_t natural_alignment(const Type *type) {
  int64_t most = 1;
  if (type_is_array(type)) return natural_alignment(type->base);
  FOR_EACH(field, type->fields)
    if (natural_alignment(field->type) > most) most = natural_alignment(field->type);
  return type->kind == TYPE_RECORD || type->size < 1 ? most : type->size;
}

static bool has_natural_layout(const Type *record) {
  int64_t end = 0;
  FOR_EACH(field, record->fields) {
    int64_t offset = record->is_union ? 0 : rounded_up(end, natural_alignment(field->type));
    if (field->bit_width >= 0 || !type_is_portable(field->type) || field->bit_offset != 8 * offset)
      return false;
    if (offset + field->type->size > end) end = offset + field->type->size;
  }
  return end > 0 && record->size == rounded_up(end, natural_alignment(record));
}

bool type_is_portable(const Type *type) {
  if (type->is_volatile) return false;
  switch (type->kind) {
  case TYPE_INTEGER: return type->size <= 8;
  case TYPE_FLOATING: return type->size == 4 || type->size == 8;
  case TYPE_ARRAY: return type_is_portable(type->base);
  case TYPE_RECORD: return has_natural_layout(type);
  default: return type->kind == TYPE_VOID || type->kind == TYPE_BOOL || type->kind == TYPE_POINTER;
  }
}
