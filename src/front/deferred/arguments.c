/* A function works out the pitch of a deferred parameter from its size array, so the argument must have the
 * same dimensions, and come with its own size array. */
#include "front/deferred/survey.h"

/* Those of a function, or of the type of a pointer to one. */
static Cursors parameters_of(Front *front, CXCursor declaration) {
  Cursors parameters = {0}, children = cursor_children(front, declaration);
  FOR_EACH(child, children)
    if (child.kind == CXCursor_ParmDecl) PUSH(front->arena, parameters, child);
  FOR_EACH(child, children)
    if (parameters.count == 0 && child.kind == CXCursor_TypeRef &&
        clang_getCursorReferenced(child).kind == CXCursor_TypedefDecl)
      parameters = parameters_of(front, clang_getCursorReferenced(child));
  return parameters;
}

static Cursors callees_parameters(Front *front, CXCursor call) {
  CXCursor callee = bare(front, cursor_operands(front, call).items[0]);
  while (callee.kind == CXCursor_UnaryOperator || callee.kind == CXCursor_ArraySubscriptExpr)
    callee = bare(front, cursor_operands(front, callee).items[0]);
  if (callee.kind != CXCursor_DeclRefExpr && callee.kind != CXCursor_MemberRefExpr) return (Cursors){0};
  CXCursor declaration = clang_getCursorReferenced(callee),
           definition = clang_getCursorDefinition(declaration);
  return parameters_of(front, clang_Cursor_isNull(definition) ? declaration : definition);
}

CXCursor parameter_for(DeferredSurvey *survey, CXCursor call, CXCursor argument) {
  Cursors parameters = callees_parameters(survey->front, call),
          operands = cursor_operands(survey->front, call);
  FOR_EACH(parameter, parameters)
    if (parameter_index + 1 < operands.count && is_same_node(operands.items[parameter_index + 1], argument))
      return parameter;
  return clang_getNullCursor();
}

/* The name that `a[k] + 1` or `&a[k][1]` starts from, and the subscripts that it has taken off. */
static CXCursor root_of(Front *front, CXCursor expression, int *level) {
  expression = bare(front, expression);
  enum CXUnaryOperatorKind unary = clang_getCursorUnaryOperatorKind(expression);
  enum CXBinaryOperatorKind binary = clang_getCursorBinaryOperatorKind(expression);
  if (expression.kind == CXCursor_ArraySubscriptExpr || unary == CXUnaryOperator_Deref)
    ++*level;
  else if (unary == CXUnaryOperator_AddrOf)
    --*level;
  else if (binary != CXBinaryOperator_Add && binary != CXBinaryOperator_Sub)
    return expression;
  return root_of(front, cursor_operands(front, expression).items[0], level);
}

/* `sizes`, `sizes + k` or `&sizes[k]` */
static bool is_sizes_from(Front *front, CXCursor argument, CXCursor sizes, int first) {
  CXCursor sum = bare(front, argument);
  if (clang_getCursorUnaryOperatorKind(sum) == CXUnaryOperator_AddrOf)
    sum = bare(front, cursor_operands(front, sum).items[0]);
  bool adds = sum.kind == CXCursor_ArraySubscriptExpr ||
              clang_getCursorBinaryOperatorKind(sum) == CXBinaryOperator_Add;
  Cursors parts = cursor_operands(front, sum);
  const Node *offset = adds ? convert_constant(front, parts.items[1]) : NULL;
  CXCursor name = offset ? bare(front, parts.items[0]) : sum;
  return name.kind == CXCursor_DeclRefExpr && (offset ? offset->value : 0) == first &&
         entity_key(clang_getCursorReferenced(name)) == entity_key(sizes);
}

static bool have_same_rows(const DeferredArray *parameter, const DeferredArray *array, int level) {
  if (level < 0 || parameter->extents.count + level != array->extents.count) return false;
  for (int d = 1; d < parameter->extents.count; d++)
    if (!formulas_agree(parameter->extents.items[d], array->extents.items[d + level])) return false;
  return parameter->element_size == array->element_size;
}

static void check_argument(DeferredSurvey *survey, const Shape *parameter, CXCursor argument,
                           CXCursor sizes) {
  Front *front = survey->front;
  int level = 0;
  const Shape *shape = shape_named_by(survey, root_of(front, argument, &level));
  Diagnostic *error = NULL;
  if (shape && shape->is_refused) return;
  if (!shape) {
    error = refuse(survey, argument,
                   "this argument is not a deferred array, but its parameter has a deferred pitch");
  } else if (!have_same_rows(parameter->array, shape->array, level)) {
    error =
        refuse(survey, argument, "this would reshape '%s': the rows of the parameter have other dimensions",
               shape->array->name);
  } else if (!is_sizes_from(front, sizes, shape->sizes, level)) {
    const char *wanted = format(survey->arena, level ? "%s_size + %d" : "%s_size", shape->array->name, level);
    error = refuse(survey, sizes, "'%s' must be passed with its own size array, '%s'", shape->array->name,
                   wanted);
    error->fix = wanted;
  }
  if (error) diagnostic_note(survey->arena, error, parameter->array->at, "the parameter is declared here");
}

void check_arguments(DeferredSurvey *survey, CXCursor call) {
  Cursors parameters = callees_parameters(survey->front, call),
          operands = cursor_operands(survey->front, call);
  if (operands.count <= parameters.count) return;
  FOR_EACH(parameter, parameters) {
    const Shape *shape = shape_of(survey, parameter);
    if (!shape || shape->is_refused || !deferred_has_pitch(shape->array)) continue;
    FOR_EACH(sizes, parameters)
      if (is_same_node(sizes, shape->sizes))
        check_argument(survey, shape, operands.items[parameter_index + 1], operands.items[sizes_index + 1]);
  }
}
