/* The size array beside each deferred one: that it is there and right, and that nothing stores to it. */
#include "front/deferred/survey.h"

static const char *wanted_declaration(Front *front, const Shape *shape) {
  Arena *arena = front->arena;
  const DeferredArray *array = shape->array;
  const char *declarator = format(arena, "size_t %s_size[%d]", array->name, array->extents.count);
  if (array->kind == DEFERRED_PARAMETER) return format(arena, "const %s", declarator);
  if (!array->is_definition) return format(arena, "extern %s;", declarator);
  Strings entries = {0};
  FOR_EACH(extent, array->extents) PUSH(arena, entries, formula_is_deferred(extent) ? "0" : extent->text);
  return format(arena, "%s%s = {%s};",
                array->kind == DEFERRED_AUTOMATIC || array->is_external ? "" : "static ", declarator,
                join(arena, entries, ", "));
}

/* The declarations of the array's own scope. */
static Cursors neighbours(Front *front, const Shape *shape) {
  const Path *path = shape->path;
  if (path->parent->cursor.kind != CXCursor_DeclStmt) return path->siblings;
  Cursors all = {0};
  FOR_EACH(statement, path->parent->siblings) {
    Cursors declared = statement.kind == CXCursor_DeclStmt ? cursor_children(front, statement) : (Cursors){0};
    PUSH_ALL(front->arena, all, declared);
  }
  return all;
}

/* A prototype need not name its parameters; then it is the next one. */
static CXCursor first_declaration_of_sizes(Front *front, const Shape *shape) {
  const Path *path = shape->path;
  if (!shape->array->name[0])
    return path->index + 1 < path->siblings.count ? path->siblings.items[path->index + 1]
                                                  : clang_getNullCursor();
  const char *name = format(front->arena, "%s_size", shape->array->name);
  FOR_EACH_OF(declaration, neighbours(front, shape))
    if (declaration.kind == path->cursor.kind && same(cursor_name(front, declaration), name))
      return declaration;
  return clang_getNullCursor();
}

static const char *type_problem(Front *front, const Shape *shape, CXCursor sizes) {
  const DeferredArray *array = shape->array;
  CXType type = canonical_type(sizes);
  bool is_parameter = array->kind == DEFERRED_PARAMETER;
  CXType entry = is_parameter && type.kind == CXType_Pointer ? clang_getPointeeType(type)
                                                             : clang_getArrayElementType(type);
  if (entry.kind != CXType_ULong || clang_isVolatileQualifiedType(type)) return "must be an array of size_t";
  if (type.kind == CXType_VariableArray ||
      (type.kind == CXType_ConstantArray && clang_getArraySize(type) != array->extents.count))
    return format(front->arena, "must have one entry for each dimension, %d in all", array->extents.count);
  if (is_parameter) return NULL;
  if (array->is_definition && clang_isConstQualifiedType(type))
    return "cannot be const, since a resize sets it";
  CXCursor own = shape->path->cursor;
  bool lives_alike =
      clang_getCursorLinkage(sizes) == clang_getCursorLinkage(own) &&
      clang_Cursor_hasVarDeclGlobalStorage(sizes) == clang_Cursor_hasVarDeclGlobalStorage(own) &&
      clang_getCursorTLSKind(sizes) == clang_getCursorTLSKind(own);
  return lives_alike ? NULL : "must have the same storage class";
}

/* Entries that are not written are 0; one that is not a constant is NULL. */
static void read_entries(Front *front, CXCursor initialiser, Node **entries, int rank) {
  for (int d = 0; d < rank; d++) entries[d] = node_integer(front->arena, &type_index, 0);
  Cursors values = clang_Cursor_isNull(initialiser) ? (Cursors){0} : cursor_operands(front, initialiser);
  int64_t next = 0;
  FOR_EACH(value, values) {
    Cursors parts =
        clang_getCursorType(value).kind == CXType_Void ? cursor_operands(front, value) : (Cursors){0};
    const Node *designator = parts.count > 1 ? convert_constant(front, parts.items[0]) : NULL;
    if (designator) next = designator->value;
    if (next >= 0 && next < rank) entries[next++] = convert_constant(front, designator ? LAST(parts) : value);
  }
}

static const char *value_problem(Front *front, const Shape *shape, CXCursor sizes) {
  const DeferredArray *array = shape->array;
  if (array->kind == DEFERRED_PARAMETER || clang_Cursor_getStorageClass(sizes) == CX_SC_Extern) return NULL;
  CXCursor initialiser = clang_Cursor_getVarDeclInitializer(sizes);
  if (array->kind == DEFERRED_AUTOMATIC && clang_Cursor_isNull(initialiser)) return "needs an initialiser";
  Node *entries[MAX_DEFERRED_RANK];
  read_entries(front, initialiser, entries, array->extents.count);
  FOR_EACH(extent, array->extents) {
    const Node *entry = entries[extent_index];
    if (formula_is_deferred(extent) && (!entry || entry->value != 0))
      return format(front->arena, "must start with 0 for dimension %d, which is deferred", extent_index);
    if (extent->is_known && entry && entry->value != extent->number)
      return format(front->arena, "must hold %s for dimension %d, which is fixed", extent->text,
                    extent_index);
  }
  return NULL;
}

static void refuse_missing(Front *front, const Shape *shape) {
  const DeferredArray *array = shape->array;
  bool is_parameter = array->kind == DEFERRED_PARAMETER;
  const char *wanted = wanted_declaration(front, shape);
  Diagnostic *error =
      refuse(front, shape->path->cursor, "the deferred %s '%s' needs its size array '%s_size' beside it",
             is_parameter ? "parameter" : "array", array->name, array->name);
  if (!is_parameter) {
    PUSH(front->arena, front->unit->deferrals.missing_sizes, (MissingSizes){array, wanted});
    if (front->unit->deferrals.missing_sizes.count == 2)
      diagnostic_note(front->arena, error, array->at,
                      "'pragmacc suggest --apply' declares them all, with a function that resizes them");
  }
  Location end = end_of(front, shape->path->cursor);
  end.offset += end.file && end.file->text[end.offset] == ';';
  diagnostic_note(front->arena, error, end, "add '%s'", wanted)->fix =
      format(front->arena, is_parameter ? ", %s" : " %s", wanted);
}

/* A parameter whose rows have a fixed pitch is an ordinary pointer, and can do without. */
void find_size_array(Front *front, Shape *shape) {
  CXCursor first = first_declaration_of_sizes(front, shape);
  const DeferredArray *array = shape->array;
  if (!deferred_has_view(array) && (clang_Cursor_isNull(first) || !array->name[0])) return;
  if (clang_Cursor_isNull(first)) {
    refuse_missing(front, shape);
    shape->is_refused = true;
    return;
  }
  CXCursor sizes = array->is_definition ? definition_if_any(first) : first;
  const char *problem = type_problem(front, shape, sizes);
  if (!problem) problem = value_problem(front, shape, sizes);
  shape->sizes = first;
  shape->array->has_sizes = true;
  table_put_pointer(front->arena, &front->survey.size_arrays, entity_key(first), shape);
  if (!(shape->is_refused = problem)) return;
  Diagnostic *error = refuse(front, sizes, "the size array of '%s' %s", array->name, problem);
  const char *wanted = wanted_declaration(front, shape);
  diagnostic_note(front->arena, error, begin_of(front, sizes), "declare it as '%s'", wanted)->fix = wanted;
}

static bool changes_operand(const Path *operand) {
  CXCursor parent = operand->parent->cursor;
  enum CXUnaryOperatorKind unary = clang_getCursorUnaryOperatorKind(parent);
  enum CXBinaryOperatorKind binary = clang_getCursorBinaryOperatorKind(parent);
  return (unary != CXUnaryOperator_Invalid && unary <= CXUnaryOperator_PreDec) ||
         (binary >= CXBinaryOperator_Assign && binary != CXBinaryOperator_Comma && operand->index == 0);
}

static bool may_write_through(CXCursor expression) {
  CXType type = canonical_type(expression);
  if (type.kind == CXType_Pointer) return !clang_isConstQualifiedType(clang_getPointeeType(type));
  return is_array_type(type) && !clang_isConstQualifiedType(type);
}

/* The address is followed outwards until it is only read, or has become a pointer to const. */
void check_size_use(Front *front, const Path *use, const Shape *shape) {
  const char *name = shape->array->name;
  const Path *path = use;
  for (; clang_isExpression(path->parent->cursor.kind); path = path->parent) {
    CXCursor parent = path->parent->cursor;
    if (changes_operand(path)) {
      refuse(front, use->cursor, "'%s_size' is changed here; only 'dace_write_size(%s, ...)' may do that",
             name, name);
      return;
    }
    bool is_address = may_write_through(path->cursor);
    bool keeps_entry = parent.kind == CXCursor_ParenExpr ||
                       clang_getCursorUnaryOperatorKind(parent) == CXUnaryOperator_AddrOf;
    if (!is_address && !keeps_entry) return;
    if (parent.kind == CXCursor_CallExpr ||
        clang_getCursorBinaryOperatorKind(parent) == CXBinaryOperator_Assign)
      break;
  }
  CXCursor parent = path->parent->cursor;
  CXCursor parameter = parent.kind == CXCursor_CallExpr ? parameter_for(front, parent, path->cursor) : parent;
  if (!may_write_through(path->cursor) ||
      (parameter.kind == CXCursor_ParmDecl &&
       table_find_pointer(&front->survey.size_arrays, entity_key(parameter))))
    return;
  refuse(front, use->cursor,
         "'%s_size' could be changed through this pointer; only 'dace_write_size(%s, ...)' may change it, so "
         "make it a pointer to const",
         name, name);
}
