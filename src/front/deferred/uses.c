/* Refuses each use whose meaning would depend on an extent that the plain build has as a constant. */
#include "front/deferred/survey.h"

/* Those of a function, or of the type of a pointer to one. */
static Cursors parameters_of(Front *front, CXCursor declaration) {
  Cursors parameters = {0}, children = cursor_children(front, declaration);
  FOR_EACH(child, children)
    if (child.kind == CXCursor_ParmDecl) PUSH(front->arena, parameters, child);
  FOR_EACH(child, children)
    if (parameters.count == 0 && names_typedef(child))
      parameters = parameters_of(front, clang_getCursorReferenced(child));
  return parameters;
}

static Cursors callees_parameters(Front *front, CXCursor call) {
  CXCursor callee = bare(front, cursor_operands(front, call).items[0]);
  while (callee.kind == CXCursor_UnaryOperator || callee.kind == CXCursor_ArraySubscriptExpr)
    callee = bare(front, cursor_operands(front, callee).items[0]);
  if (callee.kind != CXCursor_DeclRefExpr && callee.kind != CXCursor_MemberRefExpr) return (Cursors){0};
  return parameters_of(front, definition_if_any(clang_getCursorReferenced(callee)));
}

CXCursor parameter_for(Front *front, CXCursor call, CXCursor argument) {
  Cursors parameters = callees_parameters(front, call), operands = cursor_operands(front, call);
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

static void check_argument(Front *front, const Shape *parameter, CXCursor argument, CXCursor sizes) {
  int level = 0;
  const Shape *shape = shape_named_by(front, root_of(front, argument, &level));
  Diagnostic *error = NULL;
  if (shape && shape->is_refused) return;
  if (!shape) {
    error = refuse(front, argument,
                   "this argument is not a deferred array, but its parameter has a deferred pitch");
  } else if (!have_same_rows(parameter->array, shape->array, level)) {
    error =
        refuse(front, argument, "this would reshape '%s': the rows of the parameter have other dimensions",
               shape->array->name);
  } else if (!is_sizes_from(front, sizes, shape->sizes, level)) {
    const char *wanted = format(front->arena, level ? "%s_size + %d" : "%s_size", shape->array->name, level);
    error =
        refuse(front, sizes, "'%s' must be passed with its own size array, '%s'", shape->array->name, wanted);
    error->fix = wanted;
  }
  if (error) diagnostic_note(front->arena, error, parameter->array->at, "the parameter is declared here");
}

/* A function works out the pitch of a deferred parameter from its size array, so the argument must have the
 * same dimensions, and come with its own size array. */
static void check_arguments(Front *front, CXCursor call) {
  Cursors parameters = callees_parameters(front, call), operands = cursor_operands(front, call);
  if (operands.count <= parameters.count) return;
  FOR_EACH(parameter, parameters) {
    const Shape *shape = shape_of(front, parameter);
    if (!shape || shape->is_refused || !deferred_has_pitch(shape->array)) continue;
    FOR_EACH(sizes, parameters)
      if (is_same_node(sizes, shape->sizes))
        check_argument(front, shape, operands.items[parameter_index + 1], operands.items[sizes_index + 1]);
  }
}

/* An expression that is some rows of an array, or a pointer to the first of them. */
typedef struct {
  const Path *path;
  int level; /* subscripts applied so far */
  bool is_pointer;
} Rows;

static bool is_pointer_typed(CXCursor expression) {
  CXType type = canonical_type(expression);
  return type.kind == CXType_Pointer || is_array_type(type);
}

/* Moves out to the parent if that is still rows of the same array. */
static bool step_out(Front *front, Rows *rows) {
  CXCursor parent = rows->path->parent->cursor;
  enum CXUnaryOperatorKind unary = clang_getCursorUnaryOperatorKind(parent);
  enum CXBinaryOperatorKind binary = clang_getCursorBinaryOperatorKind(parent);
  if (is_transparent(front, parent)) {
    rows->is_pointer |= parent.kind == CXCursor_UnexposedExpr;
  } else if (parent.kind == CXCursor_ArraySubscriptExpr || unary == CXUnaryOperator_Deref) {
    *rows = (Rows){rows->path, rows->level + 1, false};
  } else if (unary == CXUnaryOperator_AddrOf && rows->level > 0) {
    *rows = (Rows){rows->path, rows->level - 1, true};
  } else if ((binary != CXBinaryOperator_Add && binary != CXBinaryOperator_Sub) ||
             !is_pointer_typed(parent)) {
    return false;
  }
  rows->path = rows->path->parent;
  return true;
}

static bool is_settled(Rows rows, const DeferredArray *array) {
  return rows.level + rows.is_pointer >= array->levels;
}

static bool ignores_pitch(Front *front, Rows rows) {
  CXCursor parent = rows.path->parent->cursor;
  enum CXBinaryOperatorKind binary = clang_getCursorBinaryOperatorKind(parent);
  if (parent.kind == CXCursor_CallExpr) {
    const Shape *parameter = shape_of(front, parameter_for(front, parent, rows.path->cursor));
    return parameter && (parameter->is_refused || deferred_has_pitch(parameter->array));
  }
  if (parent.kind == CXCursor_CStyleCastExpr) return clang_getCursorType(parent).kind == CXType_Void;
  return parent.kind == CXCursor_UnaryExpr || parent.kind == CXCursor_IfStmt ||
         clang_getCursorUnaryOperatorKind(parent) == CXUnaryOperator_LNot || binary == CXBinaryOperator_EQ ||
         binary == CXBinaryOperator_NE || binary == CXBinaryOperator_LAnd || binary == CXBinaryOperator_LOr;
}

static void refuse_rows(Front *front, const Path *use, const Shape *shape, Rows rows) {
  CXCursor parent = rows.path->parent->cursor;
  const char *name = shape->array->name;
  Diagnostic *error;
  if (parent.kind == CXCursor_UnaryExpr)
    error =
        refuse(front, parent, "sizeof cannot measure a deferred extent of '%s'; use dace_read_size", name);
  else if (clang_getCursorUnaryOperatorKind(parent) == CXUnaryOperator_AddrOf)
    error = refuse(front, parent, "the type of '&%s' depends on a deferred extent; leave out the '&'", name);
  else if (!rows.is_pointer)
    error = refuse(front, use->cursor, "this type depends on a deferred extent of '%s'", name);
  else
    error =
        refuse(front, use->cursor,
               "this %s would depend on the deferred pitch of '%s', which cannot be reshaped; take it row by "
               "row, or as a deferred parameter",
               parent.kind == CXCursor_CStyleCastExpr ? "cast" : "pointer", name);
  diagnostic_note(front->arena, error, shape->array->at, "it is declared here");
}

static bool must_be_constant(const Path *use) {
  const Path *declaration = enclosing(use, CXCursor_VarDecl);
  if (!declaration || enclosing(use, CXCursor_UnaryExpr) ||
      clang_Cursor_hasVarDeclGlobalStorage(declaration->cursor) != 1)
    return false;
  while (use->parent != declaration) use = use->parent;
  return is_same_node(use->cursor, clang_Cursor_getVarDeclInitializer(declaration->cursor));
}

static bool is_resized(Front *front, const Path *use) {
  return use->parent->index == 2 && use->parent->parent && is_resize(front, use->parent->parent->cursor);
}

static void check_array_use(Front *front, const Path *use, const Shape *shape) {
  const DeferredArray *array = shape->array;
  if (shape->is_refused || !deferred_has_view(array) || is_resized(front, use)) return;
  if (must_be_constant(use))
    refuse(front, use->cursor,
           "the deferred array '%s' moves, so its address cannot initialise a static variable", array->name);
  Rows rows = {use, 0, array->kind == DEFERRED_PARAMETER};
  while (!is_settled(rows, array) && step_out(front, &rows)) continue;
  if (!is_settled(rows, array) && !(rows.is_pointer && ignores_pitch(front, rows)))
    refuse_rows(front, use, shape, rows);
}

static void check_values(Front *front, CXCursor call, Cursors values, const DeferredArray *array) {
  int rank = array->extents.count;
  if (values.count != rank) {
    Diagnostic *error =
        refuse(front, call, "'%s' has %d dimension%s, so dace_write_size takes %d value%s for it, not %d",
               array->name, rank, rank == 1 ? "" : "s", rank, rank == 1 ? "" : "s", values.count);
    diagnostic_note(front->arena, error, array->at, "it is declared here");
  }
  FOR_EACH(value, values) {
    const Type *type = value_type(front, value);
    if (!type_is_integer(type) && type->kind != TYPE_FLOATING)
      refuse(front, value, "this size of '%s' is not a number", array->name);
  }
}

/* With no deferred array in the unit, the plain macro stays, which ignores fixed dimensions. */
static void check_resize(Front *front, CXCursor call) {
  Cursors operands = cursor_operands(front, call);
  if (operands.count < 3 || front->survey.all.count == 0) return;
  Cursors inside = cursor_operands(front, operands.items[2]);
  const Shape *shape = inside.count == 1 ? shape_named_by(front, inside.items[0]) : NULL;
  if (!shape) {
    refuse(front, operands.items[2], "dace_write_size takes the name of a deferred array first");
  } else if (shape->array->kind == DEFERRED_PARAMETER) {
    Diagnostic *error =
        refuse(front, call, "'%s' is a parameter, so only the code that declares the array can resize it",
               shape->array->name);
    diagnostic_note(front->arena, error, shape->array->at, "it is declared here");
  } else if (!shape->is_refused) {
    check_values(front, call, (Cursors){operands.items + 3, operands.count - 3}, shape->array);
  }
}

static void refuse_stray(Front *front, const Path *path) {
  const Path *member = enclosing(path, CXCursor_FieldDecl);
  if (member)
    refuse(front, member->cursor, "the struct member '%s' cannot be a deferred array",
           cursor_name(front, member->cursor));
  else if (enclosing(path, CXCursor_UnaryExpr))
    refuse(front, path->cursor, "sizeof cannot measure a type with '__dace_defer'; use dace_read_size");
  else
    refuse(front, path->cursor,
           "'__dace_defer' has no value outside a dimension of an array's declaration; use dace_read_size");
}

static bool names_deferred_type(Front *front, const Path *path) {
  enum CXCursorKind user = path->parent->cursor.kind;
  return user != CXCursor_VarDecl && user != CXCursor_ParmDecl && user != CXCursor_TypedefDecl &&
         mention_value(front, written_extents(front, clang_getCursorReferenced(path->cursor)));
}

static void check_reference(Front *front, const Path *path) {
  CXCursor named = clang_getCursorReferenced(path->cursor);
  const Shape *shape = shape_of(front, named),
              *sized = table_find_pointer(&front->survey.size_arrays, entity_key(named));
  if (shape) check_array_use(front, path, shape);
  if (sized) check_size_use(front, path, sized);
  if (named.kind == CXCursor_EnumConstantDecl && refers_to(front, path->cursor, VALUE_MARKER) &&
      !table_find_pointer(&front->survey.markers, path->cursor.data[1]))
    refuse_stray(front, path);
}

static void check_redeclaration(Front *front, CXCursor declaration) {
  const Shape *first = table_find_pointer(&front->survey.entities, entity_key(declaration));
  if (!first || shape_of(front, declaration)) return;
  Diagnostic *error =
      refuse(front, declaration, "'%s' is a deferred array, so each of its declarations must say so",
             first->array->name);
  diagnostic_note(front->arena, error, first->array->at, "this one does");
}

void check_use(Front *front, const Path *path) {
  CXCursor cursor = path->cursor;
  if (cursor.kind == CXCursor_DeclRefExpr) check_reference(front, path);
  if (cursor.kind == CXCursor_VarDecl) check_redeclaration(front, cursor);
  if (names_typedef(cursor) && names_deferred_type(front, path)) refuse_stray(front, path);
  if (cursor.kind == CXCursor_CallExpr)
    (is_resize(front, cursor) ? check_resize : check_arguments)(front, cursor);
}
