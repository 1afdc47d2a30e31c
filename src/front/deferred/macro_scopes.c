/* An array's view is a macro, which knows no scopes. Wherever its name means something else, such as a member
 * or a parameter, the largest stretch of text that has no use of the array has the macro suspended. */
#include "front/deferred/survey.h"

typedef struct {
  const DeferredArray *array;
  const Path *scope; /* the name is a macro until this ends */
  VEC(Location) uses;
  VEC(const Path *) namesakes;
  Table using_files, suspended_files;
} ScopedMacro;

typedef VEC(ScopedMacro *) Macros;

typedef struct {
  Front *front;
  Macros macros;
  Table by_name;         /* the macros that each name has had */
  VEC(Include) includes; /* those in system headers too */
} ScopeFinder;

/* For uses of the user's macros that an array's view does not survive. The wrapper has them expanded and
 * reads the unit again; a rewritten file must keep them, so there they are refused. */
void bury(Front *front, Span text, Location at, const char *problem) {
  if (ANY(earlier, front->unit->deferrals.buried, span_holds(earlier, text.begin))) return;
  PUSH(front->arena, front->unit->deferrals.buried, text);
  Diagnostic *error = report(&front->unit->diagnostics, SEVERITY_ERROR, at, "%s", problem);
  Token first = lexer_next(&(Lexer){front->arena, text.begin.file, text.begin.offset});
  if (table_find_name(&front->seen->macros, first.text))
    diagnostic_note(front->arena, error, text.begin, "write this out without the macro '%s'", first.text);
}

static Tokens tokens_in(Arena *arena, Span span) {
  Tokens tokens = {0};
  Lexer lexer = {arena, span.begin.file, span.begin.offset};
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END && token.at.offset < span.end;)
    PUSH(arena, tokens, token);
  return tokens;
}

/* Whether `operator` can reach an argument that has been expanded, which takes a macro that hands it on. */
static bool applies_indirectly(const Front *front, Tokens tokens, const char *operator, int depth,
                               Table *seen) {
  FOR_EACH(token, tokens) {
    if (depth > 1 && token_is(token, operator)) return true;
    const SeenMacro *macro =
        token.kind == TOKEN_NAME ? table_find_name(&front->seen->definitions, token.text) : NULL;
    const char *key = format(front->arena, "%s %d", token.text, depth > 0);
    if (!macro || !macro->definition || macro->is_system || table_find_name(seen, key)) continue;
    table_put_name(front->arena, seen, key, key);
    Tokens body = tokens_at(front->arena, macro->definition + strlen(token.text), (Location){0});
    if (applies_indirectly(front, body, operator, depth + 1, seen)) return true;
  }
  return false;
}

static bool is_quoted_or_pasted(Front *front, const Path *use, Span text, const char *name) {
  Tokens tokens = tokens_in(front->arena, text);
  bool quotes = applies_indirectly(front, tokens, "#", 0, &(Table){0}),
       pastes = applies_indirectly(front, tokens, "##", 0, &(Table){0});
  if (!quotes && !pastes) return false;
  const Path *whole = use;
  while (whole->parent->parent && span_holds(text, begin_of(front, whole->cursor))) whole = whole->parent;
  FOR_EACH_OF(path, paths_under(front, whole)) {
    bool is_string = path->cursor.kind == CXCursor_StringLiteral;
    if (!is_string && path->cursor.kind != CXCursor_DeclRefExpr) continue;
    const char *spelling = cursor_name(front, path->cursor);
    bool has_name = is_string ? quotes && has_word(spelling, name)
                              : pastes && strstr(spelling, name) && !same(spelling, name);
    if (has_name && span_holds(text, begin_of(front, path->cursor))) return true;
  }
  return false;
}

static void check_macro_quoting(Front *front, const Path *use, const DeferredArray *array) {
  CXSourceLocation name = clang_getCursorLocation(use->cursor);
  Span text = expansion_span(front, name);
  if (is_quoted_or_pasted(front, use, text, array->name))
    bury(front, text, location_of(front, name),
         format(front->arena,
                "one macro hands the deferred array '%s' to another, which quotes or pastes its name",
                array->name));
}

/* An array in a block has no memory until its size array is declared too. */
static void check_macro_around(Front *front, const Path *use, const DeferredArray *array) {
  CXSourceLocation name = clang_getCursorLocation(use->cursor);
  Span text = expansion_span(front, name), declaring = array->text;
  if (array->kind != DEFERRED_AT_FILE_SCOPE && array->start.file == declaring.begin.file)
    declaring.end = array->start.offset;
  if (array->kind != DEFERRED_PARAMETER && span_holds(declaring, text.begin))
    bury(front, text, location_of(front, name),
         format(front->arena,
                "the deferred array '%s' is used before the declarations of it and its size array end",
                array->name));
  else
    check_macro_quoting(front, use, array);
}

static bool lies_in(const Path *path, const Path *scope) {
  while (path && path != scope) path = path->parent;
  return path;
}

static ScopedMacro *innermost(const ScopeFinder *finder, const Path *path, const char *name) {
  const Macros *macros = table_find_name(&finder->by_name, name);
  for (int i = macros ? macros->count - 1 : -1; i >= 0; i--)
    if (lies_in(path, macros->items[i]->scope)) return macros->items[i];
  return NULL;
}

static void note_use(ScopeFinder *finder, ScopedMacro *macro, Location at) {
  Arena *arena = finder->front->arena;
  PUSH(arena, macro->uses, at);
  if (table_find_pointer(&macro->using_files, at.file)) return;
  table_put_pointer(arena, &macro->using_files, at.file, macro);
  FOR_EACH(include, finder->includes)
    if (include.included == at.file) note_use(finder, macro, include.at);
}

/* All declarations at file scope share one macro. */
static void note_declaration(ScopeFinder *finder, const Path *path, const DeferredArray *array) {
  Arena *arena = finder->front->arena;
  ScopedMacro *macro = array->kind == DEFERRED_AT_FILE_SCOPE ? innermost(finder, path, array->name) : NULL;
  if (!macro) {
    bool is_in_block = path->parent->cursor.kind == CXCursor_DeclStmt;
    macro = NEW(arena, ScopedMacro, array, is_in_block ? path->parent->parent : path->parent);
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
      clang_isAttribute(cursor.kind) ? spelled_token(front, clang_getCursorLocation(cursor)) : "";
  if (cursor.kind == CXCursor_TypeRef) cursor = clang_getCursorReferenced(cursor);
  return attribute[0] ? attribute : cursor_name(front, cursor);
}

static void note_name(ScopeFinder *finder, const Path *path) {
  Front *front = finder->front;
  CXCursor cursor = path->cursor;
  if (!spells_name(cursor)) return;
  const Shape *declared = shape_of(front, cursor), *used = shape_named_by(front, cursor);
  if (declared && declared->array->text.begin.file) {
    note_declaration(finder, path, declared->array);
    return;
  }
  const Shape *sized =
      cursor.kind == CXCursor_DeclRefExpr
          ? table_find_pointer(&front->survey.size_arrays, entity_key(clang_getCursorReferenced(cursor)))
          : NULL;
  if (sized && deferred_has_view(sized->array)) check_macro_quoting(front, path, sized->array);
  ScopedMacro *macro = innermost(finder, path, name_at(front, cursor));
  if (macro && used && used->array->text.begin.file) {
    note_use(finder, macro, begin_of(front, cursor));
    check_macro_around(front, path, used->array);
  } else if (macro) {
    PUSH(front->arena, macro->namesakes, path);
  }
}

static bool holds_use(const ScopedMacro *macro, Span text) {
  return ANY(use, macro->uses, span_holds(text, use));
}

static void add_macro_scope(Front *front, const ScopedMacro *macro, Span text) {
  FOR_EACH(macro_scope, front->unit->deferrals.macro_scopes)
    if (same(macro_scope.name, macro->array->name) && span_holds(macro_scope.text, text.begin) &&
        macro_scope.text.end >= text.end)
      return;
  PUSH(front->arena, front->unit->deferrals.macro_scopes, (MacroScope){macro->array->name, NULL, text});
}

/* A header that knows nothing of the array stays as it is, since other sources include it too. */
static void suspend_in_file(ScopeFinder *finder, ScopedMacro *macro, const SourceFile *file) {
  if (table_find_pointer(&macro->suspended_files, file)) return;
  table_put_pointer(finder->front->arena, &macro->suspended_files, file, macro);
  FOR_EACH(include, finder->includes) {
    if (include.included != file) continue;
    if (table_find_pointer(&macro->using_files, include.at.file))
      add_macro_scope(finder->front, macro, (Span){include.at, include.end});
    else
      suspend_in_file(finder, macro, include.at.file);
  }
}

static void suspend_for_namesake(ScopeFinder *finder, ScopedMacro *macro, const Path *namesake) {
  Front *front = finder->front;
  CXSourceLocation name = clang_getCursorLocation(namesake->cursor);
  Span text = expansion_span(front, name);
  if (!text.begin.file) return;
  if (!table_find_pointer(&macro->using_files, text.begin.file)) {
    suspend_in_file(finder, macro, text.begin.file);
    return;
  }
  if (holds_use(macro, text)) {
    bury(front, text, location_of(front, name),
         format(front->arena, "in this use of a macro, '%s' means both the deferred array and something else",
                macro->array->name));
    return;
  }
  for (const Path *path = namesake; path != macro->scope; path = path->parent) {
    Span wider = cursor_span(front, path->cursor);
    if (!span_holds(wider, text.begin) || holds_use(macro, wider)) break;
    if (wider.end >= text.end) text = wider;
  }
  add_macro_scope(front, macro, text);
}

static void collect_includes(ScopeFinder *finder) {
  Front *front = finder->front;
  FOR_EACH(child, front->top_level) {
    Location at = child.kind == CXCursor_InclusionDirective ? begin_of(front, child) : (Location){0};
    if (!at.file) continue;
    Lexer lexer = {front->arena, at.file, at.offset + 1};
    lexer_rest_of_line(&lexer);
    PUSH(front->arena, finder->includes,
         (Include){at, lexer.offset, .included = source_of(front, clang_getIncludedFile(child))});
  }
}

void find_macro_scopes(Front *front, Paths all) {
  ScopeFinder finder = {front};
  collect_includes(&finder);
  FOR_EACH(path, all) note_name(&finder, path);
  FOR_EACH(macro, finder.macros)
    FOR_EACH(namesake, macro->namesakes) suspend_for_namesake(&finder, macro, namesake);
  FOR_EACH(macro_scope, front->unit->deferrals.macro_scopes)
    if (!can_edit(front, macro_scope.text.begin.file))
      report(&front->unit->diagnostics, SEVERITY_ERROR, macro_scope.text.begin,
             "'%s' is a deferred array and also something else in this file, which pragmacc cannot edit",
             macro_scope.name);
}
