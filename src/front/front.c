#include "front/front.h"

#include "base/files.h"
#include "front/context.h"

/* For what has no token of its own to point at. */
static Location start_of_line(Unit *unit, SeenPragma seen) {
  Text text = {.arena = unit->arena};
  if (!read_file(seen.file->path, &text)) return (Location){0};
  SourceFile *file = source_new(unit->arena, seen.file->path, text_string(&text), (int)text.length);
  if (seen.line < 1 || seen.line > file->line_starts.count) return (Location){0};
  return (Location){file, file->line_starts.items[seen.line - 1]};
}

void report_unreachable(Unit *unit, SeenPragma seen, const char *why) {
  bool changes_meaning = starts_with(seen.text, "sir") && has_word(seen.text, "extend");
  report(&unit->diagnostics, unit->options.strict || changes_meaning ? SEVERITY_ERROR : SEVERITY_WARNING,
         start_of_line(unit, seen), "'#pragma %s' has no effect: %s", seen.text, why);
}

void distrust_deferred(Front *front, Location at, const char *why) {
  Deferrals *deferrals = &front->unit->deferrals;
  if (deferrals->problem) return;
  deferrals->problem = diagnostic_new(
      front->arena, SEVERITY_ERROR, at.file ? at : start_of_line(front->unit, front->seen->deferred),
      format(front->arena, "the deferred arrays cannot be transformed: %s", why));
}

/* A project's header may count as the system's, as those that CMake precompiles do. */
static bool is_installed(Front *front, CXCursor directive) {
  if (!is_in_system_header(directive)) return false;
  const char *path = take_string(front, clang_getFileName(clang_getIncludedFile(directive)));
  return front->rereading || starts_with(path, "/usr/include/") || starts_with(path, "/usr/lib/");
}

static void add_include(Front *front, CXCursor directive) {
  if (is_installed(front, directive)) return;
  Unit *unit = front->unit;
  Location at = begin_of(front, directive);
  SourceFile *included = source_of(front, clang_getIncludedFile(directive));
  if (!at.file && included && included->length > 0 && unit->edits_forced_includes)
    PUSH(front->arena, unit->includes, (Include){{unit->main, 0}, 0, NULL, included});
  if (!at.file || !included) return;
  Lexer lexer = {front->arena, at.file, at.offset};
  lexer_next(&lexer);
  Tokens line = lexer_rest_of_line(&lexer);
  bool is_quoted = line.count > 1 && token_is(line.items[0], "include") && !token_is(line.items[1], "<");
  PUSH(front->arena, front->unit->includes,
       (Include){at, lexer.offset, is_quoted ? cursor_name(front, directive) : NULL, included});
}

static bool holds_our_pragma(Front *front, const SourceFile *file) {
  return ANY(seen, front->seen->pragmas,
             seen.file->is_system && file && same(seen.file->path, file->path) && seen_pragma_is_ours(seen));
}

static void add_definition(Front *front, CXCursor definition) {
  Location begin = begin_of(front, definition);
  if (is_in_system_header(definition) && !holds_our_pragma(front, begin.file)) return;
  Function *function = function_of(front, definition);
  function->begin = begin;
  function->end = end_of(front, definition);
  PUSH(front->arena, front->unit->functions, function);
  function->order = front->unit->functions.count;
  place_put(front->arena, &front->function_starts, begin, function);
}

static void read_top_level(Front *front) {
  front->top_level = cursor_children(front, clang_getTranslationUnitCursor(front->clang));
  FOR_EACH(cursor, front->top_level) {
    if (cursor.kind == CXCursor_InclusionDirective) add_include(front, cursor);
    if (cursor.kind == CXCursor_MacroDefinition) note_macro_definition(front, cursor);
    declare_identifiers(front, cursor);
    bool is_function = cursor.kind == CXCursor_FunctionDecl;
    if (clang_isDeclaration(cursor.kind) && !is_in_system_header(cursor))
      table_put_name(front->arena, &front->unit->own_names, cursor_name(front, cursor), front);
    if (is_function ||
        (cursor.kind == CXCursor_VarDecl && clang_Cursor_getStorageClass(cursor) != CX_SC_Extern))
      table_put_pointer(front->arena, &front->file_scope, entity_key(cursor), front);
    if (is_function && clang_isCursorDefinition(cursor)) add_definition(front, cursor);
  }
}

/* A bad declaration makes clang drop or retype its uses in silence, wherever they are. */
static void check_errors_outside_functions(Front *front) {
  FOR_EACH(error, front->errors) {
    if (front->problem || function_at(front, error->at)) continue;
    Position at = error->at.file ? position_of(error->at) : (Position){0};
    const char *place = at.name ? format(front->arena, "line %d of '%s'", at.line, at.name) : "the file";
    front->problem = format(front->arena, "libclang cannot parse %s: %s", place, error->message);
  }
}

static void read_with_libclang(Front *front, const char *source, Strings command) {
  setenv("LIBCLANG_NOTHREADS", "1", 1); /* its own thread has a smaller stack than ours */
  CXIndex index = clang_createIndex(0, 0);
  if (parse_source(front, index, source, command)) {
    front->unit->main = source_of(front, clang_getFile(front->clang, source));
    read_top_level(front);
    check_errors_outside_functions(front);
    if (front->seen->deferred.file) survey_deferred(front);
    FOR_EACH(cursor, front->top_level)
      if (cursor.kind == CXCursor_VarDecl) note_global(front, cursor);
    convert_pending_bodies(front);
    note_declarations(front);
    locate_pragmas(front);
    if (front->rereading) collect_origins(front);
    clang_disposeTranslationUnit(front->clang);
  } else {
    if (front->seen->deferred.file) distrust_deferred(front, (Location){0}, "libclang cannot parse the file");
    FOR_EACH(seen, front->seen->pragmas)
      if (seen_pragma_is_ours(seen)) report_unreachable(front->unit, seen, "libclang cannot parse the file");
  }
  clang_disposeIndex(index);
}

static void read_preprocessed(Unit *unit, const char *source, Strings command, const Preprocessed *seen,
                              const Rereading *rereading, Substitutes substitutes) {
  Front front = {unit->arena, unit, seen, rereading, substitutes};
  unit->macros = seen->macros;
  unit->has_openmp = table_find_name(&seen->macros, "_OPENMP");
  bool is_annotated = unit->wants_all_loops || unit->exports.count > 0;
  FOR_EACH(pragma, seen->pragmas) is_annotated |= seen_pragma_is_ours(pragma);
  if (is_annotated || seen->deferred.file) read_with_libclang(&front, source, command);
  /* A missing size array also makes the text invalid, and its own message says more. */
  if (diagnostics_have_errors(&unit->diagnostics)) unit->deferrals.problem = NULL;
  if (unit->deferrals.problem) PUSH(unit->arena, unit->diagnostics.all, unit->deferrals.problem);
}

bool front_read(Unit *unit, const char *source, Strings command) {
  Preprocessed seen = {0};
  if (!preprocess(unit->arena, source, command, &seen)) return false;
  Unit unread = *unit;
  read_preprocessed(unit, source, command, &seen, NULL, (Substitutes){0});
  Substitutes expanded = expand_buried_pragmas(unit, &seen);
  if (expanded.count == 0) return true;
  *unit = unread;
  read_preprocessed(unit, source, command, &seen, NULL, expanded);
  return true;
}

static int renumbered(const Substitute *substitute, int line) {
  return line >= 0 && line < substitute->lines.count ? substitute->lines.items[line] : 0;
}

/* The compiler has read the file itself, so its line numbers are not those of the substitute. */
static void renumber(Preprocessed *seen, SeenFile *file, const Substitute *substitute) {
  FOR_EACH(line, file->active_lines) file->active_lines.items[line_index] = renumbered(substitute, line);
  FOR_EACH(pragma, seen->pragmas)
    if (pragma.file == file) seen->pragmas.items[pragma_index].line = renumbered(substitute, pragma.line);
}

bool front_prepare(Arena *arena, const char *source, Strings command, Rereading *rereading) {
  rereading->seen = NEW(arena, Preprocessed, 0);
  if (!preprocess(arena, source, command, rereading->seen)) return false;
  FOR_EACH(file, rereading->seen->files) {
    Strings *list = file->is_system ? &rereading->system_files : &rereading->project_files;
    if (file_is_regular(file->path)) PUSH(arena, *list, file->path);
  }
  return true;
}

void front_substitute(Arena *arena, Rereading *rereading, const Substitute *substitute) {
  FOR_EACH(file, rereading->seen->files)
    if (same(file->path, substitute->path)) renumber(rereading->seen, file, substitute);
  PUSH(arena, rereading->substitutes, substitute);
}

void front_reread(Unit *unit, const char *source, Strings command, const Rereading *rereading) {
  read_preprocessed(unit, source, command, rereading->seen, rereading, rereading->substitutes);
}
