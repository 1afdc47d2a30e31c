/* Declarations that have a deferred dimension. */
#include "front/deferred/survey.h"

static DeferredKind kind_of(const Path *path) {
  CXCursor declaration = path->cursor;
  if (declaration.kind == CXCursor_ParmDecl) return DEFERRED_PARAMETER;
  if (!path->parent->parent) return DEFERRED_AT_FILE_SCOPE;
  if (clang_Cursor_getStorageClass(declaration) == CX_SC_Extern) return DEFERRED_EXTERN_IN_BLOCK;
  return clang_Cursor_hasVarDeclGlobalStorage(declaration) == 1 ? DEFERRED_STATIC_IN_BLOCK
                                                                : DEFERRED_AUTOMATIC;
}

static bool is_in_definition(const Path *parameter) {
  return parameter->parent->cursor.kind == CXCursor_FunctionDecl &&
         clang_isCursorDefinition(parameter->parent->cursor);
}

/* A parameter may be written as the pointer that it is. Leaves the extents that are not the array's own. */
static bool read_dimensions(Front *front, CXCursor declaration, DeferredArray *array, Cursors *extents) {
  CXType type = canonical_type(declaration);
  if (array->kind == DEFERRED_PARAMETER && type.kind == CXType_Pointer) {
    PUSH(front->arena, array->extents, NULL);
    type = clang_getPointeeType(type);
  }
  for (; is_array_type(type); type = clang_getArrayElementType(type)) {
    const Formula *formula = NULL;
    if (type.kind != CXType_IncompleteArray && extents->count > 0) {
      if (!(formula = read_formula(front, *extents->items++))) return false;
      extents->count--;
    }
    PUSH(front->arena, array->extents, formula);
    if (!formula_is_deferred(formula)) continue;
    array->levels = array->extents.count;
    array->element_size = clang_Type_getSizeOf(clang_getArrayElementType(type));
  }
  return true;
}

static int count_operands(Arena *arena, const DeferredArray *array) {
  Strings operands = {0};
  FOR_EACH(extent, array->extents)
    if (extent) formula_postfix(arena, extent, &operands);
  return operands.count;
}

/* Why it cannot be a deferred array, or NULL. */
static const char *declaration_problem(Front *front, const Shape *shape, Cursors other_extents) {
  const DeferredArray *array = shape->array;
  const Path *path = shape->path;
  if (mention_value(front, other_extents))
    return "points to rows of a deferred length; only an array or a parameter can have deferred dimensions";
  if (array->extents.count > MAX_DEFERRED_RANK) return "has more than 6 dimensions, so none can be deferred";
  if (count_operands(front->arena, array) > MAX_DEFERRED_OPERANDS)
    return "has more than 32 operands in its dimensions";
  if (array->kind == DEFERRED_PARAMETER) return NULL;
  if (has_initializer(path->cursor))
    return "is deferred, so it cannot have an initialiser; its elements start as zeros";
  if (!array->extents.items[0]) return "is deferred, so its first dimension must be written too";
  if (array->kind != DEFERRED_AT_FILE_SCOPE && path->parent->parent->cursor.kind != CXCursor_CompoundStmt)
    return "is deferred, so it must be declared directly in a block";
  if (clang_getCursorTLSKind(path->cursor) != CXTLS_None)
    return "is deferred, so it cannot be thread-local; make it automatic";
  if (clang_Cursor_getStorageClass(path->cursor) == CX_SC_Register ||
      has_attribute(front, path->cursor, "cleanup alias"))
    return "is deferred, so it cannot be 'register', or have a cleanup function or an alias";
  return NULL;
}

static void note_symbol(Front *front, CXCursor declaration) {
  const char *name = cursor_name(front, declaration);
  if (clang_getCursorLinkage(declaration) == CXLinkage_External &&
      !strings_contain(front->unit->deferrals.symbols, name))
    PUSH(front->arena, front->unit->deferrals.symbols, name);
}

static void add_shape(Front *front, const Path *path, Cursors extents) {
  CXCursor cursor = path->cursor;
  DeferredArray *array =
      NEW(front->arena, DeferredArray, cursor_name(front, cursor), cursor_location(front, cursor),
          kind_of(path), .is_external = clang_getCursorLinkage(cursor) == CXLinkage_External,
          .is_definition = clang_Cursor_getStorageClass(cursor) != CX_SC_Extern);
  Shape *shape = NEW(front->arena, Shape, array, path, clang_getNullCursor());
  table_put_pointer(front->arena, &front->survey.shapes, cursor.data[0], shape);
  PUSH(front->arena, front->survey.all, shape);
  shape->is_refused = !read_dimensions(front, cursor, array, &extents);
  const char *problem = shape->is_refused ? NULL : declaration_problem(front, shape, extents);
  if (problem) refuse(front, cursor, "'%s' %s", array->name, problem);
  shape->is_refused |= problem != NULL;
  if (shape->is_refused) return;
  find_size_array(front, shape);
  bool is_parameter = array->kind == DEFERRED_PARAMETER;
  if (deferred_has_view(array)) note_symbol(front, is_parameter ? path->parent->cursor : cursor);
  if (shape->is_refused || (is_parameter && !is_in_definition(path))) return;
  if (!table_find_pointer(&front->survey.entities, entity_key(cursor)))
    table_put_pointer(front->arena, &front->survey.entities, entity_key(cursor), shape);
  if (deferred_has_view(array)) place_declaration(front, shape);
  PUSH(front->arena, front->unit->deferrals.arrays, array);
}

/* A typedef only lends its dimensions to the arrays that are declared with it. */
void find_shape(Front *front, const Path *path) {
  enum CXCursorKind kind = path->cursor.kind;
  if (kind != CXCursor_VarDecl && kind != CXCursor_ParmDecl && kind != CXCursor_TypedefDecl) return;
  Cursors extents = written_extents(front, path->cursor);
  if (mention_value(front, extents) && kind != CXCursor_TypedefDecl && !shape_of(front, path->cursor))
    add_shape(front, path, extents);
}
