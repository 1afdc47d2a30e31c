/* Analysis knows a struct by its members, but the plain build's copy of one takes the bytes between them too.
 * So where a loop copies whole structs, each member travels with the padding that follows it. */
#include "ir/walk.h"
#include "plan/offload/offload.h"

bool type_has_padding(const Type *type) {
  if (type_is_array(type)) return type_has_padding(type->base);
  int64_t bits = 0;
  FOR_EACH(field, type->fields) {
    int64_t own = field->bit_width >= 0 ? field->bit_width : 8 * field->type->size;
    if (type_has_padding(field->type)) return true;
    if (!type->is_union || own > bits) bits = type->is_union ? own : bits + own;
  }
  return type->kind == TYPE_RECORD && bits < 8 * type->size;
}

static bool moves_padding(const Access *access) {
  const Type *type = access->node ? node_without_casts(access->node)->type : NULL;
  const Type *moved = type && access->through_pointer ? type->base : type;
  return access->array->kind == ARRAY_MEMORY && moved && type_has_padding(moved);
}

/* Up to the next member. After the last, that may be one of the struct around this one. */
static int64_t padding_after(const Array *member) {
  const Field *field = member->field;
  if (!field) return 0;
  int64_t end = (field->bit_offset + (field->bit_width >= 0 ? field->bit_width : 8 * field->type->size)) / 8;
  FOR_EACH(next, field->record->fields)
    if (next->bit_offset > field->bit_offset) return next->bit_offset / 8 - end;
  return field->record->size - end + padding_after(member->parent);
}

/* A struct that the loop builds itself has no padding worth storing. */
void add_padding(Nest *nest) {
  bool reads_padding = false;
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses)
      reads_padding |= moves_padding(access) && (!access->is_write || access->through_pointer);
  FOR_EACH(array, nest->arrays) {
    bool is_copied = false;
    FOR_EACH(access, array->accesses) is_copied |= moves_padding(access);
    array->padding = reads_padding && is_copied && !array->is_private ? padding_after(array) : 0;
  }
}
