/* Refuses each use whose meaning would depend on an extent that the plain build has as a constant. */
#include "front/deferred/survey.h"

/* An expression that is some rows of an array, or a pointer to the first of them. */
typedef struct {
  const Path *path;
  int level; /* subscripts applied so far */
  bool is_pointer;
} Rows;

static bool is_pointer_typed(CXCursor expression) {
  CXType type = clang_getCanonicalType(clang_getCursorType(expression));
  return type.kind == CXType_Pointer || clang_getArrayElementType(type).kind != CXType_Invalid;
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

static bool ignores_pitch(DeferredSurvey *survey, Rows rows) {
  CXCursor parent = rows.path->parent->cursor;
  enum CXBinaryOperatorKind binary = clang_getCursorBinaryOperatorKind(parent);
  if (parent.kind == CXCursor_CallExpr) {
    const Shape *parameter = shape_of(survey, parameter_for(survey, parent, rows.path->cursor));
    return parameter && (parameter->is_refused || deferred_has_pitch(parameter->array));
  }
  if (parent.kind == CXCursor_CStyleCastExpr) return clang_getCursorType(parent).kind == CXType_Void;
  return parent.kind == CXCursor_UnaryExpr || parent.kind == CXCursor_IfStmt ||
         clang_getCursorUnaryOperatorKind(parent) == CXUnaryOperator_LNot || binary == CXBinaryOperator_EQ ||
         binary == CXBinaryOperator_NE || binary == CXBinaryOperator_LAnd || binary == CXBinaryOperator_LOr;
}

static void refuse_rows(DeferredSurvey *survey, const Path *use, const Shape *shape, Rows rows) {
  CXCursor parent = rows.path->parent->cursor;
  const char *name = shape->array->name;
  Diagnostic *error;
  if (parent.kind == CXCursor_UnaryExpr)
    error =
        refuse(survey, parent, "sizeof cannot measure a deferred extent of '%s'; use dace_read_size", name);
  else if (clang_getCursorUnaryOperatorKind(parent) == CXUnaryOperator_AddrOf)
    error = refuse(survey, parent, "the type of '&%s' depends on a deferred extent; leave out the '&'", name);
  else if (!rows.is_pointer)
    error = refuse(survey, use->cursor, "this type depends on a deferred extent of '%s'", name);
  else
    error =
        refuse(survey, use->cursor,
               "this %s would depend on the deferred pitch of '%s', which cannot be reshaped; take it row by "
               "row, or as a deferred parameter",
               parent.kind == CXCursor_CStyleCastExpr ? "cast" : "pointer", name);
  diagnostic_note(survey->arena, error, shape->array->at, "it is declared here");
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

static void check_array_use(DeferredSurvey *survey, const Path *use, const Shape *shape) {
  const DeferredArray *array = shape->array;
  if (shape->is_refused || !deferred_has_view(array) || is_resized(survey->front, use)) return;
  if (must_be_constant(use))
    refuse(survey, use->cursor,
           "the deferred array '%s' moves, so its address cannot initialise a static variable", array->name);
  Rows rows = {use, 0, array->kind == DEFERRED_PARAMETER};
  while (!is_settled(rows, array) && step_out(survey->front, &rows)) continue;
  if (!is_settled(rows, array) && !(rows.is_pointer && ignores_pitch(survey, rows)))
    refuse_rows(survey, use, shape, rows);
}

static void check_values(DeferredSurvey *survey, CXCursor call, Cursors values, const DeferredArray *array) {
  int rank = array->extents.count;
  if (values.count != rank) {
    Diagnostic *error =
        refuse(survey, call, "'%s' has %d dimension%s, so dace_write_size takes %d value%s for it, not %d",
               array->name, rank, rank == 1 ? "" : "s", rank, rank == 1 ? "" : "s", values.count);
    diagnostic_note(survey->arena, error, array->at, "it is declared here");
  }
  FOR_EACH(value, values) {
    const Type *type = convert_value_type(survey->front, clang_getCursorType(value));
    if (!type_is_integer(type) && type->kind != TYPE_FLOATING)
      refuse(survey, value, "this size of '%s' is not a number", array->name);
  }
}

/* With no deferred array in the unit, the plain macro stays, which ignores fixed dimensions. */
static void check_resize(DeferredSurvey *survey, CXCursor call) {
  Cursors operands = cursor_operands(survey->front, call);
  if (operands.count < 3 || survey->all.count == 0) return;
  Cursors inside = cursor_operands(survey->front, operands.items[2]);
  const Shape *shape = inside.count == 1 ? shape_named_by(survey, inside.items[0]) : NULL;
  if (!shape) {
    refuse(survey, operands.items[2], "dace_write_size takes the name of a deferred array first");
  } else if (shape->array->kind == DEFERRED_PARAMETER) {
    Diagnostic *error =
        refuse(survey, call, "'%s' is a parameter, so only the code that declares the array can resize it",
               shape->array->name);
    diagnostic_note(survey->arena, error, shape->array->at, "it is declared here");
  } else if (!shape->is_refused) {
    check_values(survey, call, (Cursors){operands.items + 3, operands.count - 3}, shape->array);
  }
}

static void refuse_stray(DeferredSurvey *survey, const Path *path) {
  const Path *member = enclosing(path, CXCursor_FieldDecl);
  if (member)
    refuse(survey, member->cursor, "the struct member '%s' cannot be a deferred array",
           cursor_name(survey->front, member->cursor));
  else if (enclosing(path, CXCursor_UnaryExpr))
    refuse(survey, path->cursor, "sizeof cannot measure a type with '__dace_defer'; use dace_read_size");
  else
    refuse(survey, path->cursor,
           "'__dace_defer' has no value outside a dimension of an array's declaration; use dace_read_size");
}

static bool names_deferred_type(DeferredSurvey *survey, const Path *path) {
  CXCursor named = clang_getCursorReferenced(path->cursor);
  enum CXCursorKind user = path->parent->cursor.kind;
  if (named.kind != CXCursor_TypedefDecl || user == CXCursor_VarDecl || user == CXCursor_ParmDecl ||
      user == CXCursor_TypedefDecl)
    return false;
  Cursors extents = written_extents(survey->front, named);
  FOR_EACH(extent, extents)
    if (mentions_value(survey, extent)) return true;
  return false;
}

static void check_reference(DeferredSurvey *survey, const Path *path) {
  CXCursor named = clang_getCursorReferenced(path->cursor);
  const Shape *shape = shape_of(survey, named),
              *sized = table_find_pointer(&survey->size_arrays, entity_key(named));
  if (shape) check_array_use(survey, path, shape);
  if (sized) check_size_use(survey, path, sized);
  if (named.kind == CXCursor_EnumConstantDecl && refers_to(survey->front, path->cursor, VALUE_MARKER) &&
      !table_find_pointer(&survey->markers, path->cursor.data[1]))
    refuse_stray(survey, path);
}

static void check_redeclaration(DeferredSurvey *survey, CXCursor declaration) {
  const Shape *first = table_find_pointer(&survey->entities, entity_key(declaration));
  if (!first || shape_of(survey, declaration)) return;
  Diagnostic *error =
      refuse(survey, declaration, "'%s' is a deferred array, so each of its declarations must say so",
             first->array->name);
  diagnostic_note(survey->arena, error, first->array->at, "this one does");
}

static void visit(void *state, const Path *path) {
  DeferredSurvey *survey = state;
  CXCursor cursor = path->cursor;
  if (cursor.kind == CXCursor_DeclRefExpr) check_reference(survey, path);
  if (cursor.kind == CXCursor_VarDecl) check_redeclaration(survey, cursor);
  if (cursor.kind == CXCursor_TypeRef && names_deferred_type(survey, path)) refuse_stray(survey, path);
  if (cursor.kind == CXCursor_CallExpr)
    (is_resize(survey->front, cursor) ? check_resize : check_arguments)(survey, cursor);
}

void check_uses(DeferredSurvey *survey, const Path *unit) { walk_paths(survey->front, unit, visit, survey); }
