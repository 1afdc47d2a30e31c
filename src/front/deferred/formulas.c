/* The extents that a declaration spells out. A rewritten file may be built with other macros, so for it an
 * operand keeps the name of its macro or enumerator. */
#include "front/deferred/survey.h"

/* Last first, as libclang lists them. */
static void collect_extents(Front *front, CXCursor owner, Cursors *extents) {
  CXCursor initialiser = clang_Cursor_getVarDeclInitializer(owner);
  FOR_EACH_OF(child, cursor_children(front, owner)) {
    if (clang_isExpression(child.kind) && !is_same_node(child, initialiser))
      PUSH(front->arena, *extents, child);
    if (names_typedef(child)) collect_extents(front, clang_getCursorReferenced(child), extents);
  }
}

Cursors written_extents(Front *front, CXCursor declaration) {
  Cursors backwards = {0}, extents = {0};
  collect_extents(front, declaration, &backwards);
  for (int i = backwards.count - 1; i >= 0; i--) PUSH(front->arena, extents, backwards.items[i]);
  return extents;
}

static bool mentions_value(Front *front, CXCursor expression) {
  if (!refers_to(front, expression, VALUE_MARKER))
    return mention_value(front, cursor_operands(front, expression));
  table_put_pointer(front->arena, &front->survey.markers, expression.data[1], front);
  return true;
}

bool mention_value(Front *front, Cursors expressions) {
  bool mentions = false;
  FOR_EACH(expression, expressions) mentions |= mentions_value(front, expression);
  return mentions;
}

/* `n`, `grid->n`; NULL for anything else. */
static const char *variable_text(Front *front, CXCursor expression) {
  expression = bare(front, expression);
  if (expression.kind == CXCursor_DeclRefExpr) return cursor_name(front, expression);
  if (expression.kind != CXCursor_MemberRefExpr) return NULL;
  CXCursor record = cursor_operands(front, expression).items[0];
  const char *text = variable_text(front, record);
  bool is_pointer = canonical_type(record).kind == CXType_Pointer;
  return text ? format(front->arena, "%s%s%s", text, is_pointer ? "->" : ".", cursor_name(front, expression))
              : NULL;
}

static const Formula *named_operand(Front *front, CXCursor cursor, const char *text) {
  const Node *constant = convert_constant(front, cursor);
  if (constant && !front->rereading) return formula_number(front->arena, constant->value);
  return NEW(front->arena, Formula, FORMULA_OPERAND, .text = text, .is_known = constant,
             .number = constant ? constant->value : 0,
             .origin = arena_copy(front->arena, &cursor, sizeof cursor));
}

static const Formula *read_part(Front *front, CXCursor cursor);

static const Formula *read_unary(Front *front, CXCursor cursor, const Formula *operand) {
  Arena *arena = front->arena;
  switch (clang_getCursorUnaryOperatorKind(cursor)) {
  case CXUnaryOperator_Plus: return operand;
  case CXUnaryOperator_Minus: return formula_binary(arena, OP_SUB, formula_number(arena, 0), operand);
  case CXUnaryOperator_Not: return formula_binary(arena, OP_SUB, formula_number(arena, -1), operand);
  case CXUnaryOperator_LNot: return formula_binary(arena, OP_EQ, formula_number(arena, 0), operand);
  default: return NULL;
  }
}

static const Formula *read_operation(Front *front, CXCursor cursor) {
  Cursors operands = cursor_operands(front, cursor);
  const Formula *kids[3] = {0};
  if (operands.count == 0 || operands.count > COUNT_OF(kids)) return NULL;
  if (!ALL(operand, operands, (kids[operand_index] = read_part(front, operand)))) return NULL;
  if (is_transparent(front, cursor)) return kids[0];
  enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(cursor);
  switch (cursor.kind) {
  case CXCursor_CStyleCastExpr:
    return clang_Type_getSizeOf(clang_getCursorType(cursor)) >= 4 ? kids[0] : NULL;
  case CXCursor_UnaryOperator: return read_unary(front, cursor, kids[0]);
  case CXCursor_BinaryOperator:
    return kind < CXBinaryOperator_Assign
               ? formula_binary(front->arena, binary_operator(kind), kids[0], kids[1])
               : NULL;
  case CXCursor_ConditionalOperator:
    return NEW(front->arena, Formula, FORMULA_CHOICE, .kids = {kids[0], kids[1], kids[2]});
  default: return NULL;
  }
}

static const Formula *read_part(Front *front, CXCursor cursor) {
  if (!type_is_integer(cursor_type(front, cursor))) return NULL;
  if (refers_to(front, cursor, VALUE_MARKER)) return NEW(front->arena, Formula, FORMULA_VALUE);
  bool is_fixed = !mentions_value(front, cursor);
  const char *name = is_fixed ? operand_macro_at(front, cursor) : NULL;
  if (is_fixed && !name) name = variable_text(front, cursor);
  if (name) return named_operand(front, cursor, name);
  const Formula *operation = read_operation(front, cursor);
  const Node *constant = !operation && is_fixed ? convert_constant(front, cursor) : NULL;
  return constant ? formula_number(front->arena, constant->value) : operation;
}

/* Nothing is asked of a fixed dimension: its extent is taken from the array's type. */
const Formula *read_formula(Front *front, CXCursor extent) {
  if (!mentions_value(front, extent)) {
    const Node *constant = convert_constant(front, extent);
    const char *name = variable_text(front, extent);
    return constant ? formula_number(front->arena, constant->value)
                    : NEW(front->arena, Formula, FORMULA_OPERAND, .text = name ? name : "...");
  }
  const Formula *formula = read_part(front, extent);
  if (!formula)
    refuse(front, extent, "a deferred dimension can hold only integer operators, constants and variables");
  else if (formula_is_known(formula) && !formula_grows(formula))
    refuse(front, extent, "this dimension does not grow with '__dace_defer'");
  else
    return formula;
  return NULL;
}
