/* An array's view is a macro, which knows no scopes. Wherever its name means something else, such as a member
 * or a parameter, the largest stretch of text that has no use of the array has the macro suspended. */
#include "front/deferred/survey.h"

typedef struct {
  const DeferredArray *array;
  const Path *scope; /* the name is a macro until this ends */
  VEC(Location) uses;
  VEC(const Path *) namesakes;
  Table using_files, suspended_files;
} Macro;

typedef struct {
  DeferredSurvey *survey;
  VEC(Macro *) macros;
  Table by_name;         /* the macros that each name has had */
  VEC(Include) includes; /* those in system headers too */
} Finder;

typedef VEC(Macro *) Macros;

static bool lies_in(const Path *path, const Path *scope) {
  while (path && path != scope) path = path->parent;
  return path;
}

static Macro *innermost(const Finder *finder, const Path *path, const char *name) {
  const Macros *macros = table_find_name(&finder->by_name, name);
  for (int i = macros ? macros->count - 1 : -1; i >= 0; i--)
    if (lies_in(path, macros->items[i]->scope)) return macros->items[i];
  return NULL;
}

static void note_use(Finder *finder, Macro *macro, Location at) {
  Arena *arena = finder->survey->arena;
  PUSH(arena, macro->uses, at);
  if (table_find_pointer(&macro->using_files, at.file)) return;
  table_put_pointer(arena, &macro->using_files, at.file, macro);
  FOR_EACH(include, finder->includes)
    if (include.included == at.file) note_use(finder, macro, include.at);
}

/* All declarations at file scope share one macro. */
static void note_declaration(Finder *finder, const Path *path, const DeferredArray *array) {
  Arena *arena = finder->survey->arena;
  Macro *macro = array->kind == DEFERRED_AT_FILE_SCOPE ? innermost(finder, path, array->name) : NULL;
  if (!macro) {
    bool is_in_block = path->parent->cursor.kind == CXCursor_DeclStmt;
    macro = NEW(arena, Macro, array, is_in_block ? path->parent->parent : path->parent);
    Macros *macros = table_find_name(&finder->by_name, array->name);
    if (!macros) table_put_name(arena, &finder->by_name, array->name, macros = NEW(arena, Macros, 0));
    PUSH(arena, *macros, macro);
    PUSH(arena, finder->macros, macro);
  }
  note_use(finder, macro, array->text.begin);
  note_use(finder, macro, (Location){array->text.begin.file, array->text.end - 1});
}

static bool spells_name(CXCursor cursor) {
  return clang_isAttribute(cursor.kind) || clang_isDeclaration(cursor.kind) ||
         clang_isReference(cursor.kind) || cursor.kind == CXCursor_DeclRefExpr ||
         cursor.kind == CXCursor_MemberRefExpr || cursor.kind == CXCursor_LabelStmt;
}

static const char *name_at(Front *front, CXCursor cursor) {
  const char *attribute =
      clang_isAttribute(cursor.kind) ? spelled_token(front, clang_getCursorLocation(cursor)) : NULL;
  return attribute ? attribute
                   : cursor_name(front, cursor.kind == CXCursor_TypeRef ? clang_getCursorReferenced(cursor)
                                                                        : cursor);
}

static void visit(void *state, const Path *path) {
  Finder *finder = state;
  DeferredSurvey *survey = finder->survey;
  CXCursor cursor = path->cursor;
  if (!spells_name(cursor)) return;
  const Shape *declared = shape_of(survey, cursor), *used = shape_named_by(survey, cursor);
  if (declared && declared->array->text.begin.file) {
    note_declaration(finder, path, declared->array);
    return;
  }
  const Shape *sized =
      cursor.kind == CXCursor_DeclRefExpr
          ? table_find_pointer(&survey->size_arrays, entity_key(clang_getCursorReferenced(cursor)))
          : NULL;
  if (sized && deferred_has_view(sized->array)) check_macro_quoting(survey, path, sized->array);
  Macro *macro = innermost(finder, path, name_at(survey->front, cursor));
  if (macro && used && used->array->text.begin.file) {
    note_use(finder, macro, begin_of(survey->front, cursor));
    check_macro_around(survey, path, used->array);
  } else if (macro) {
    PUSH(survey->arena, macro->namesakes, path);
  }
}

static bool holds_use(const Macro *macro, Span text) {
  FOR_EACH(use, macro->uses)
    if (span_holds(text, use)) return true;
  return false;
}

static void add_macro_scope(DeferredSurvey *survey, const Macro *macro, Span text) {
  FOR_EACH(macro_scope, survey->deferrals->macro_scopes)
    if (same(macro_scope.name, macro->array->name) && span_holds(macro_scope.text, text.begin) &&
        macro_scope.text.end >= text.end)
      return;
  PUSH(survey->arena, survey->deferrals->macro_scopes, (MacroScope){macro->array->name, NULL, text});
}

/* A header that knows nothing of the array stays as it is, since other sources include it too. */
static void suspend_in_file(Finder *finder, Macro *macro, const SourceFile *file) {
  if (table_find_pointer(&macro->suspended_files, file)) return;
  table_put_pointer(finder->survey->arena, &macro->suspended_files, file, macro);
  FOR_EACH(include, finder->includes) {
    if (include.included != file) continue;
    if (table_find_pointer(&macro->using_files, include.at.file))
      add_macro_scope(finder->survey, macro, (Span){include.at, include.end});
    else
      suspend_in_file(finder, macro, include.at.file);
  }
}

static void suspend_for_namesake(Finder *finder, Macro *macro, const Path *namesake) {
  DeferredSurvey *survey = finder->survey;
  CXSourceLocation name = clang_getCursorLocation(namesake->cursor);
  Span text = expansion_span(survey->front, name);
  if (!text.begin.file) return;
  if (!table_find_pointer(&macro->using_files, text.begin.file)) {
    suspend_in_file(finder, macro, text.begin.file);
    return;
  }
  if (holds_use(macro, text)) {
    bury(survey, text, location_of(survey->front, name),
         format(survey->arena,
                "in this use of a macro, '%s' means both the deferred array and something else",
                macro->array->name));
    return;
  }
  for (const Path *path = namesake; path != macro->scope; path = path->parent) {
    Span wider = cursor_span(survey->front, path->cursor);
    if (!span_holds(wider, text.begin) || holds_use(macro, wider)) break;
    if (wider.end >= text.end) text = wider;
  }
  add_macro_scope(survey, macro, text);
}

static void collect_includes(Finder *finder, CXCursor unit) {
  Front *front = finder->survey->front;
  Cursors children = cursor_children(front, unit);
  FOR_EACH(child, children) {
    Location at = child.kind == CXCursor_InclusionDirective ? begin_of(front, child) : (Location){0};
    if (!at.file) continue;
    Lexer lexer = {front->arena, at.file, at.offset + 1};
    lexer_rest_of_line(&lexer);
    PUSH(front->arena, finder->includes,
         (Include){at, lexer.offset, .included = source_of(front, clang_getIncludedFile(child))});
  }
}

void find_macro_scopes(DeferredSurvey *survey, const Path *unit) {
  Finder finder = {survey};
  collect_includes(&finder, unit->cursor);
  walk_paths(survey->front, unit, visit, &finder);
  FOR_EACH(macro, finder.macros)
    FOR_EACH(namesake, macro->namesakes) suspend_for_namesake(&finder, macro, namesake);
  FOR_EACH(macro_scope, survey->deferrals->macro_scopes)
    if (!can_edit(survey->front, macro_scope.text.begin.file))
      report(&survey->front->unit->diagnostics, SEVERITY_ERROR, macro_scope.text.begin,
             "'%s' is a deferred array and also something else in this file, which pragmacc cannot edit",
             macro_scope.name);
}
