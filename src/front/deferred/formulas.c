/* The extents that a declaration spells out. A rewritten file may be built with other macros, so for it an
 * operand keeps the name of its macro or enumerator. */
#include "front/deferred/survey.h"

/* Last first, as libclang lists them. */
static void collect_extents(Front *front, CXCursor owner, Cursors *extents) {
  CXCursor initialiser =
      owner.kind == CXCursor_VarDecl ? clang_Cursor_getVarDeclInitializer(owner) : clang_getNullCursor();
  Cursors children = cursor_children(front, owner);
  FOR_EACH(child, children) {
    if (clang_isExpression(child.kind) && !is_same_node(child, initialiser))
      PUSH(front->arena, *extents, child);
    if (child.kind == CXCursor_TypeRef && clang_getCursorReferenced(child).kind == CXCursor_TypedefDecl)
      collect_extents(front, clang_getCursorReferenced(child), extents);
  }
}

Cursors written_extents(Front *front, CXCursor declaration) {
  Cursors backwards = {0}, extents = {0};
  collect_extents(front, declaration, &backwards);
  for (int i = backwards.count - 1; i >= 0; i--) PUSH(front->arena, extents, backwards.items[i]);
  return extents;
}

bool mentions_value(DeferredSurvey *survey, CXCursor expression) {
  bool mentions = refers_to(survey->front, expression, VALUE_MARKER);
  if (mentions) table_put_pointer(survey->arena, &survey->markers, expression.data[1], survey);
  Cursors operands = cursor_operands(survey->front, expression);
  FOR_EACH(operand, operands) mentions |= mentions_value(survey, operand);
  return mentions;
}

/* `n`, `grid->n`; NULL for anything else. */
static const char *variable_text(Front *front, CXCursor expression) {
  expression = bare(front, expression);
  if (expression.kind == CXCursor_DeclRefExpr) return cursor_name(front, expression);
  if (expression.kind != CXCursor_MemberRefExpr) return NULL;
  CXCursor record = cursor_operands(front, expression).items[0];
  const char *text = variable_text(front, record);
  bool is_pointer = clang_getCanonicalType(clang_getCursorType(record)).kind == CXType_Pointer;
  return text ? format(front->arena, "%s%s%s", text, is_pointer ? "->" : ".", cursor_name(front, expression))
              : NULL;
}

static const Formula *named_operand(DeferredSurvey *survey, CXCursor cursor, const char *text) {
  const Node *constant = convert_constant(survey->front, cursor);
  if (constant && !survey->front->rereading) return formula_number(survey->arena, constant->value);
  return NEW(survey->arena, Formula, FORMULA_OPERAND, .text = text, .is_known = constant,
             .number = constant ? constant->value : 0,
             .origin = arena_copy(survey->arena, &cursor, sizeof cursor));
}

static const Formula *read_part(DeferredSurvey *survey, CXCursor cursor);

static const Formula *read_unary(DeferredSurvey *survey, CXCursor cursor, const Formula *operand) {
  Arena *arena = survey->arena;
  switch (clang_getCursorUnaryOperatorKind(cursor)) {
  case CXUnaryOperator_Plus: return operand;
  case CXUnaryOperator_Minus: return formula_binary(arena, OP_SUB, formula_number(arena, 0), operand);
  case CXUnaryOperator_Not: return formula_binary(arena, OP_SUB, formula_number(arena, -1), operand);
  case CXUnaryOperator_LNot: return formula_binary(arena, OP_EQ, formula_number(arena, 0), operand);
  default: return NULL;
  }
}

static const Formula *read_operation(DeferredSurvey *survey, CXCursor cursor) {
  Cursors operands = cursor_operands(survey->front, cursor);
  const Formula *kids[3] = {0};
  if (operands.count == 0 || operands.count > COUNT_OF(kids)) return NULL;
  FOR_EACH(operand, operands)
    if (!(kids[operand_index] = read_part(survey, operand))) return NULL;
  if (is_transparent(survey->front, cursor)) return kids[0];
  enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(cursor);
  switch (cursor.kind) {
  case CXCursor_CStyleCastExpr:
    return clang_Type_getSizeOf(clang_getCursorType(cursor)) >= 4 ? kids[0] : NULL;
  case CXCursor_UnaryOperator: return read_unary(survey, cursor, kids[0]);
  case CXCursor_BinaryOperator:
    return kind < CXBinaryOperator_Assign
               ? formula_binary(survey->arena, binary_operator(kind), kids[0], kids[1])
               : NULL;
  case CXCursor_ConditionalOperator:
    return NEW(survey->arena, Formula, FORMULA_CHOICE, .kids = {kids[0], kids[1], kids[2]});
  default: return NULL;
  }
}

static const Formula *read_part(DeferredSurvey *survey, CXCursor cursor) {
  Front *front = survey->front;
  if (!type_is_integer(convert_type(front, clang_getCursorType(cursor)))) return NULL;
  if (refers_to(front, cursor, VALUE_MARKER)) return NEW(survey->arena, Formula, FORMULA_VALUE);
  bool is_fixed = !mentions_value(survey, cursor);
  const char *name = is_fixed ? operand_macro_at(front, cursor) : NULL;
  if (is_fixed && !name) name = variable_text(front, cursor);
  if (name) return named_operand(survey, cursor, name);
  const Formula *operation = read_operation(survey, cursor);
  const Node *constant = !operation && is_fixed ? convert_constant(front, cursor) : NULL;
  return constant ? formula_number(survey->arena, constant->value) : operation;
}

/* Nothing is asked of a fixed dimension: its extent is taken from the array's type. */
const Formula *read_formula(DeferredSurvey *survey, CXCursor extent) {
  if (!mentions_value(survey, extent)) {
    const Node *constant = convert_constant(survey->front, extent);
    const char *name = variable_text(survey->front, extent);
    return constant ? formula_number(survey->arena, constant->value)
                    : NEW(survey->arena, Formula, FORMULA_OPERAND, .text = name ? name : "...");
  }
  const Formula *formula = read_part(survey, extent);
  if (!formula)
    refuse(survey, extent, "a deferred dimension can hold only integer operators, constants and variables");
  else if (formula_is_known(formula) && !formula_grows(formula))
    refuse(survey, extent, "this dimension does not grow with '__dace_defer'");
  else
    return formula;
  return NULL;
}
