/* gcc gives the value of a bit-field a type of the field's own width, and clang the declared type. After the
 * integer promotions they mostly agree. Where they do not, libclang's conversions are wrong for gcc. */
#include "front/context.h"
#include "ir/walk.h"

enum { INT_BITS = 32 };

static bool is_wide(int width, int64_t size) { return width > INT_BITS && width < 8 * size; }

bool is_wide_bit_field(const Front *front, CXCursor declaration) {
  return declaration.kind == CXCursor_FieldDecl &&
         is_wide(clang_getFieldDeclBitWidth(declaration),
                 clang_Type_getSizeOf(clang_getCursorType(declaration))) &&
         !is_clang(front->seen);
}

/* The bit-field whose type gcc gives this value, or NULL. */
static const Field *source_field(const Node *value) {
  if (value->kind == NODE_MEMBER) return value->field->bit_width >= 0 ? value->field : NULL;
  if (value->kind == NODE_ASSIGN || value->kind == NODE_INCREMENT) return source_field(KID(value, 0));
  bool ends_in_value =
      value->kind == NODE_VALUE_BLOCK || (value->kind == NODE_BINARY && value->op == OP_COMMA);
  return ends_in_value && value->kids.count > 0 ? source_field(LAST(value->kids)) : NULL;
}

bool has_type_of_bit_field(Front *front, CXCursor expression) {
  return !is_clang(front->seen) &&
         source_field(node_without_implicit_casts(convert_expression(front, expression)));
}

static bool is_promoted_to_int(const Node *operand) {
  while (operand->kind == NODE_CAST && KID(operand, 0)->kind == NODE_CAST) operand = KID(operand, 0);
  return type_equal(operand->type, &type_int);
}

/* An operand that has the full type decides the type of the result in both compilers. */
static bool has_full_type(Node *operand, const Type *type) {
  return operand && operand == node_without_implicit_casts(operand) && !source_field(operand) &&
         type_equal(operand->type, type);
}

/* `other` is the operand that it is converted to match, or NULL. */
static const Field *disputed_field(Node *operand, Node *other) {
  const Field *field = source_field(node_without_implicit_casts(operand));
  if (!field || type_is_floating(operand->type) || field->bit_width == 8 * field->type->size) return NULL;
  if (has_full_type(other, field->type) && field->type->size > 4) return NULL;
  if (is_wide(field->bit_width, field->type->size)) return field;
  return is_promoted_to_int(operand) || (field->bit_width == INT_BITS && operand->type->size == 4) ? NULL
                                                                                                   : field;
}

/* The low bits of a sum or a product do not depend on the width that it is computed in. */
static const Field *disputed_in_update(const Node *update) {
  const Field *target = source_field(KID(update, 0));
  const Field *value = source_field(node_without_implicit_casts(KID(update, 1)));
  if (value && is_wide(value->bit_width, value->type->size) && type_is_integer(update->type) &&
      (target || update->type->size < 8 || update->op == OP_DIV || update->op == OP_MOD))
    return value;
  bool divides = update->op == OP_DIV || update->op == OP_MOD;
  if (divides && target && is_wide(target->bit_width, target->type->size)) return target;
  return divides ? disputed_field(KID(update, 1), NULL) : NULL;
}

static const Field *disputed_operand(const Node *node) {
  if (node->kind == NODE_ASSIGN) return node->op == OP_NONE ? NULL : disputed_in_update(node);
  if (node->kind == NODE_UNARY) return node->op == OP_NOT ? NULL : disputed_field(KID(node, 0), NULL);
  bool is_choice = node->kind == NODE_CONDITIONAL;
  if (!is_choice && (node->kind != NODE_BINARY || node->op >= OP_AND || node->type->kind == TYPE_POINTER))
    return NULL;
  Node *left = KID(node, is_choice), *right = KID(node, is_choice + 1);
  if (node->op == OP_SHL || node->op == OP_SHR) return disputed_field(left, NULL);
  const Field *field = disputed_field(left, right);
  return field ? field : disputed_field(right, left);
}

const char *disputed_bit_field(Front *front, const Node *node) {
  const Field *field = disputed_operand(node);
  return field && !is_clang(front->seen)
             ? format(front->arena,
                      "arithmetic on the bit-field '%s', which gcc does in %d bits; cast it to '%s' first",
                      field->name, field->bit_width > INT_BITS ? field->bit_width : INT_BITS,
                      field->bit_width < INT_BITS ? "int" : field->type->name)
             : NULL;
}
