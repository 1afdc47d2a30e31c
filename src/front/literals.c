/* Constants, printed so that the real compiler reads back the same value. */
#include "front/context.h"

#include <math.h>

Node *convert_constant(Front *front, CXCursor cursor) {
  Type *type = cursor_type(front, cursor);
  CXEvalResult result = type_is_integer(type) && type->size <= 8 ? clang_Cursor_Evaluate(cursor) : NULL;
  if (!result) return NULL;
  Node *node = NULL;
  if (clang_EvalResult_getKind(result) == CXEval_Int)
    node =
        node_integer(front->arena, type,
                     clang_EvalResult_isUnsignedInt(result) ? (int64_t)clang_EvalResult_getAsUnsigned(result)
                                                            : clang_EvalResult_getAsLongLong(result));
  clang_EvalResult_dispose(result);
  return node;
}

static const char *without_separators(Arena *arena, const char *number) {
  Text text = {.arena = arena};
  for (; *number; number++)
    if (*number != '\'') text_append(&text, number, 1);
  return text_string(&text);
}

/* libclang leaves question marks as they are, and two of them may start a trigraph. */
static const char *without_trigraphs(Arena *arena, const char *string) {
  Text text = {.arena = arena};
  for (; *string; string++) text_add(&text, string[0] == '?' && string[1] == '?' ? "%c\\" : "%c", *string);
  return text_string(&text);
}

/* The user's spelling, once it is seen to have the value that clang computed: it holds digits that a
 * double cannot. */
static Node *convert_floating(Front *front, CXCursor cursor, Type *type) {
  CXEvalResult result = clang_Cursor_Evaluate(cursor);
  double value = result ? clang_EvalResult_getAsDouble(result) : NAN;
  clang_EvalResult_dispose(result);
  const char *text = spelled_token(front, clang_getCursorLocation(cursor));
  if (text[0] && !strchr(text, '\\')) {
    text = without_separators(front->arena, text);
    double spelled = type->size == 4   ? strtof(text, NULL)
                     : type->size == 8 ? strtod(text, NULL)
                                       : (double)strtold(text, NULL);
    if (spelled == value) return node_literal(front->arena, type, text);
  }
  if (type->size > 8 || !isfinite(value)) return unsupported(front, cursor, "this floating constant");
  return node_literal(front->arena, type, format(front->arena, "%.17e%s", value, type->size == 4 ? "f" : ""));
}

static Node *convert_imaginary(Front *front, CXCursor cursor, Type *type) {
  Cursors parts = cursor_operands(front, cursor);
  Node *magnitude = parts.count == 1 ? convert_expression(front, parts.items[0]) : NULL;
  if (!magnitude || magnitude->kind != NODE_LITERAL)
    return unsupported(front, cursor, "this imaginary constant");
  return node_literal(
      front->arena, type,
      format(front->arena, "%s%s", magnitude->text, strpbrk(magnitude->text, "iIjJ") ? "" : "i"));
}

Node *convert_literal(Front *front, CXCursor cursor) {
  Type *type = cursor_type(front, cursor);
  if (cursor.kind == CXCursor_FloatingLiteral) return convert_floating(front, cursor, type);
  if (cursor.kind == CXCursor_ImaginaryLiteral) return convert_imaginary(front, cursor, type);
  if (cursor.kind == CXCursor_StringLiteral)
    return node_literal(front->arena, type, without_trigraphs(front->arena, cursor_name(front, cursor)));
  Node *constant = convert_constant(front, cursor);
  return constant ? constant : unsupported(front, cursor, "this constant");
}
