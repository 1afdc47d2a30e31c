/* libclang's types as ours. */
#include "front/context.h"

static Type *named_type(Front *front, TypeKind kind, CXType type) {
  Type *result = NEW(front->arena, Type, kind, type_spelling(front, clang_getUnqualifiedType(type)),
                     .size = clang_Type_getSizeOf(type), .alignment = clang_Type_getAlignOf(type),
                     .is_unsigned = type.kind >= CXType_Bool && type.kind <= CXType_UInt128);
  if (kind == TYPE_BOOL) result->name = "_Bool";
  if (kind == TYPE_VOID) result->size = 1;
  return result;
}

typedef struct {
  Front *front;
  Type *record;
} FieldReader;

static enum CXVisitorResult add_field(CXCursor cursor, CXClientData data) {
  const FieldReader *reader = data;
  Front *front = reader->front;
  const char *name = cursor_name(front, cursor);
  Field *field = NEW(front->arena, Field, .name = strchr(name, '(') ? "" : name, .record = reader->record,
                     .bit_offset = clang_Cursor_getOffsetOfField(cursor),
                     .bit_width = clang_getFieldDeclBitWidth(cursor));
  entity_put(front, cursor, field);
  field->type = cursor_type(front, cursor);
  PUSH(front->arena, reader->record->fields, field);
  return CXVisit_Continue;
}

static int64_t natural_offset(const Field *field, int64_t end, int64_t unit) {
  bool fits = field->bit_width > 0 && end / unit == (end + field->bit_width - 1) / unit;
  return field->record->is_union ? 0 : fits ? end : rounded_up(end, unit);
}

/* Only such a record has a twin with the same offsets and size: not a packed or over-aligned one. */
static bool has_natural_layout(const Type *record, bool is_member) {
  int64_t end = 0, alignment = 8;
  FOR_EACH(field, record->fields) {
    int64_t unit = 8 * (field->type->alignment > 0 ? field->type->alignment : 1);
    if (field->type->kind == TYPE_VLA || field->bit_offset != natural_offset(field, end, unit)) return false;
    int64_t last = field->bit_offset + (field->bit_width < 0 ? 8 * field->type->size : field->bit_width);
    if (last > end) end = last;
    if (unit > alignment && (field->name[0] || field->bit_width < 0)) alignment = unit;
  }
  return is_member || record->size < 0 ||
         (8 * record->size == rounded_up(end, alignment) && 8 * record->alignment >= alignment);
}

static Type *convert_record(Front *front, CXType type) {
  CXCursor declaration = clang_getTypeDeclaration(type);
  Type *record = entity_find(front, declaration);
  if (record) return record;
  record = named_type(front, TYPE_RECORD, type);
  record->is_union = declaration.kind == CXCursor_UnionDecl;
  if (is_inside_function(declaration) || strchr(record->name, '(')) record->name = NULL;
  entity_put(front, declaration, record);
  clang_Type_visitFields(type, add_field, &(FieldReader){front, record});
  record->has_special_layout = !has_natural_layout(record, clang_Cursor_isAnonymousRecordDecl(declaration));
  if (record->name) table_put_name(front->arena, &front->unit->records, record->name, record);
  if (!record->name && record->has_special_layout) {
    record->kind = TYPE_UNSUPPORTED;
    record->name = "a local struct with a special layout";
  }
  return record;
}

static Type *convert_function_type(Front *front, CXType type) {
  Type *function = NEW(front->arena, Type, .kind = TYPE_FUNCTION, .size = 1,
                       .base = convert_type(front, clang_getResultType(type)),
                       .has_prototype = type.kind == CXType_FunctionProto,
                       .is_variadic = clang_isFunctionTypeVariadic(type));
  for (int i = 0; i < clang_getNumArgTypes(type); i++)
    PUSH(front->arena, function->parameters,
         decayed(front, convert_type(front, clang_getArgType(type, (unsigned)i))));
  return function;
}

static Type *convert_array(Front *front, CXType type) {
  Type *element = convert_type(front, clang_getArrayElementType(type));
  bool varies = type.kind == CXType_VariableArray || element->kind == TYPE_VLA;
  int64_t length = type.kind == CXType_IncompleteArray ? -1 : varies ? 0 : clang_getArraySize(type);
  return NEW(front->arena, Type, varies ? TYPE_VLA : TYPE_ARRAY, .size = clang_Type_getSizeOf(type),
             .alignment = element->alignment, .base = element, .length = length);
}

static Type *convert_unqualified(Front *front, CXType type) {
  switch (type.kind) {
  case CXType_Void: return named_type(front, TYPE_VOID, type);
  case CXType_Bool: return named_type(front, TYPE_BOOL, type);
  case CXType_Char_U ... CXType_Int128: return named_type(front, TYPE_INTEGER, type);
  case CXType_Float ... CXType_LongDouble:
  case CXType_Float128: return named_type(front, TYPE_FLOATING, type);
  case CXType_Complex: {
    bool is_floating = convert_type(front, clang_getElementType(type))->kind == TYPE_FLOATING;
    return named_type(front, is_floating ? TYPE_COMPLEX : TYPE_UNSUPPORTED, type);
  }
  case CXType_Enum: return convert_type(front, clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
  case CXType_Pointer: return type_pointer_to(front->arena, convert_type(front, clang_getPointeeType(type)));
  case CXType_ConstantArray:
  case CXType_IncompleteArray:
  case CXType_VariableArray: return convert_array(front, type);
  case CXType_Record: return convert_record(front, type);
  case CXType_FunctionProto:
  case CXType_FunctionNoProto: return convert_function_type(front, type);
  default: return named_type(front, TYPE_UNSUPPORTED, type);
  }
}

/* Each use of a variable-length type gets its own, to be bound to its own extents. */
static bool is_variably_modified(const Type *type) {
  return type && (type->kind == TYPE_VLA || is_variably_modified(type->base));
}

Type *convert_type(Front *front, CXType type) {
  type = clang_getCanonicalType(type);
  Type *result = table_find_pointer(&front->types, type.data[0]);
  if (result) return result;
  result = convert_unqualified(front, type);
  if (clang_getAddressSpace(type) != 0) {
    result = arena_copy(front->arena, result, sizeof *result);
    result->kind = TYPE_UNSUPPORTED;
    result->name = type_spelling(front, type);
  }
  if (clang_isVolatileQualifiedType(type)) {
    result = arena_copy(front->arena, result, sizeof *result);
    result->is_volatile = true;
  }
  if (!is_variably_modified(result)) table_put_pointer(front->arena, &front->types, type.data[0], result);
  return result;
}

Type *decayed(Front *front, Type *type) {
  if (type->kind == TYPE_FUNCTION) return type_pointer_to(front->arena, type);
  return type_is_array(type) ? type_pointer_to(front->arena, type->base) : type;
}

Type *cursor_type(Front *front, CXCursor cursor) { return convert_type(front, clang_getCursorType(cursor)); }

Type *value_type(Front *front, CXCursor cursor) { return decayed(front, cursor_type(front, cursor)); }
