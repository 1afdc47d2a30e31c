/* Reads a unit's deferred arrays: their declarations first, then their uses, then their namesakes. */
#include "front/deferred/survey.h"

static void collect_paths(Front *front, const Path *path, Paths *all) {
  PUSH(front->arena, *all, path);
  Cursors children = cursor_children(front, path->cursor);
  FOR_EACH(child, children)
    if (!clang_isPreprocessing(child.kind))
      collect_paths(front, NEW(front->arena, Path, child, path, children, child_index), all);
}

Paths paths_under(Front *front, const Path *root) {
  Paths all = {0};
  collect_paths(front, root, &all);
  return all;
}

/* libclang visits some declarations twice, and a macro may repeat its argument. */
Diagnostic *refuse(Front *front, CXCursor cursor, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = vformat(front->arena, format, arguments);
  va_end(arguments);
  Diagnostics *diagnostics = &front->unit->diagnostics;
  Diagnostic *error = diagnostic_new(front->arena, SEVERITY_ERROR, cursor_location(front, cursor), message);
  FOR_EACH(earlier, diagnostics->all)
    if (earlier->at.file == error->at.file && earlier->at.offset == error->at.offset &&
        same(earlier->message, message))
      return error;
  PUSH(front->arena, diagnostics->all, error);
  return error;
}

/* An expression's cursor has its node in the second word, and in the first the declaration that it was
 * reached from. */
bool is_same_node(CXCursor a, CXCursor b) {
  int word = !clang_isDeclaration(a.kind);
  return a.kind == b.kind && a.data[word] == b.data[word];
}

bool is_transparent(Front *front, CXCursor expression) {
  if (expression.kind == CXCursor_UnaryOperator)
    return clang_getCursorUnaryOperatorKind(expression) == CXUnaryOperator_Extension;
  return (expression.kind == CXCursor_ParenExpr || expression.kind == CXCursor_UnexposedExpr) &&
         cursor_operands(front, expression).count == 1;
}

CXCursor bare(Front *front, CXCursor expression) {
  while (is_transparent(front, expression)) expression = cursor_operands(front, expression).items[0];
  return expression;
}

bool refers_to(Front *front, CXCursor expression, const char *name) {
  return expression.kind == CXCursor_DeclRefExpr && same(cursor_name(front, expression), name);
}

bool is_resize(Front *front, CXCursor expression) {
  return expression.kind == CXCursor_CallExpr && same(cursor_name(front, expression), RESIZE_MARKER);
}

bool can_edit(Front *front, const SourceFile *file) {
  FOR_EACH(seen, front->seen->files)
    if (((seen->is_forced && !front->unit->edits_forced_includes) || (front->rereading && seen->is_system)) &&
        source_at_path(front, seen->path) == file)
      return false;
  return unit_can_edit(front->unit, file);
}

const Path *enclosing(const Path *path, enum CXCursorKind kind) {
  while (path && path->cursor.kind != kind) path = path->parent;
  return path;
}

Shape *shape_of(const Front *front, CXCursor declaration) {
  return clang_isDeclaration(declaration.kind)
             ? table_find_pointer(&front->survey.shapes, declaration.data[0])
             : NULL;
}

Shape *shape_named_by(const Front *front, CXCursor expression) {
  return expression.kind == CXCursor_DeclRefExpr ? shape_of(front, clang_getCursorReferenced(expression))
                                                 : NULL;
}

static bool concerns_arrays(Front *front, const char *output) {
  FOR_EACH(shape, front->survey.all)
    if (has_word(output, shape->array->name) ||
        has_word(output, format(front->arena, "%s_size", shape->array->name)))
      return true;
  return has_word(output, VALUE_MARKER);
}

/* libclang drops a statement that it cannot parse, and its uses with it. */
static bool may_hide_use(Front *front, Location error) {
  const Function *holder = NULL;
  FOR_EACH(function, front->unit->functions)
    if (function_holds(function, error)) holder = function;
  if (!holder || holder->end.file != error.file) return true;
  int first = position_of(holder->begin).line, last = position_of(holder->end).line;
  FOR_EACH(file, front->seen->files)
    FOR_EACH(line, file->active_lines)
      if (line >= first && line <= last && same(file->path, error.file->path) &&
          concerns_arrays(front, file->outputs.items[line_index]))
        return true;
  return false;
}

static void check_parse(Front *front) {
  if (front->branch_problem) distrust_deferred(front, (Location){0}, front->branch_problem);
  FOR_EACH(error, front->errors)
    if (may_hide_use(front, error->at))
      distrust_deferred(front, error->at,
                        format(front->arena, "libclang cannot parse this: %s", error->message));
}

void survey_deferred(Front *front) {
  if (front->externals.count > 0)
    internal_error("a variable was converted before deferred arrays were known");
  Paths all = paths_under(front, NEW(front->arena, Path, clang_getTranslationUnitCursor(front->clang)));
  FOR_EACH(path, all) find_shape(front, path);
  check_parse(front);
  front->unit->deferrals.is_used = front->survey.all.count > 0;
  if (front->unit->deferrals.problem) return;
  FOR_EACH(path, all) check_use(front, path);
  if (!diagnostics_have_errors(&front->unit->diagnostics)) find_macro_scopes(front, all);
}
