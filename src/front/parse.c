/* Runs libclang so that it sees what the real compiler sees, and notes where it cannot. */
#include "base/files.h"
#include "front/context.h"

static void note_flag(Front *front, const char *flag) {
  if (word_in(flag, "-ffast-math -Ofast -ffp-model=fast -funsafe-math-optimizations")) {
    front->unit->reorders_floating = true;
    if (!front->unit->contraction) front->unit->contraction = "fast";
  }
  if (word_in(flag, "-fassociative-math -freciprocal-math")) front->unit->reorders_floating = true;
  if (same(flag, "-ffp-model=strict")) front->unit->contraction = "off";
  if (starts_with(flag, "-ffp-contract=")) front->unit->contraction = flag + strlen("-ffp-contract=");
}

/* clang takes a folder for the system's if any flag says so, also when -I names it too. */
static bool holds_project_headers(const Front *front, const char *folder) {
  const char *prefix = ends_with(folder, "/") ? folder : format(front->arena, "%s/", folder);
  bool holds_one = false;
  FOR_EACH(file, front->seen->files) {
    if (file_index == 0 || same(path_base(file->path), "pragmacc.h") || !starts_with(file->path, prefix))
      continue;
    if (file->is_system && !strchr(file->path + strlen(prefix), '/')) return false;
    holds_one |= !file->is_system;
  }
  return holds_one;
}

static Strings clang_arguments(Front *front, Strings dialect) {
  Arena *arena = front->arena;
  Strings arguments = {0};
  PUSH_ALL(arena, arguments, dialect);
  PUSH_ALL(arena, arguments, front->seen->macro_flags);
  PUSH_ALL(arena, arguments, front->flags.forwarded);
  FOR_EACH(folder, front->seen->search_path)
    PUSH(arena, arguments,
         format(arena, "%s%s", holds_project_headers(front, folder) ? "-I" : "-idirafter", folder));
  return arguments;
}

/* clang's <omp.h> defines this function once for each kind of device, which only -fopenmp allows. Its plain
 * declaration stands. */
static bool is_openmp_variant(CXDiagnostic diagnostic, const char *message) {
  return clang_Location_isInSystemHeader(clang_getDiagnosticLocation(diagnostic)) &&
         strstr(message, "'omp_is_initial_device'");
}

static void collect_errors(Front *front) {
  for (unsigned i = 0; i < clang_getNumDiagnostics(front->clang); i++) {
    CXDiagnostic diagnostic = clang_getDiagnostic(front->clang, i);
    enum CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(diagnostic);
    const char *message = take_string(front, clang_getDiagnosticSpelling(diagnostic));
    Location at = location_of(front, clang_getDiagnosticLocation(diagnostic));
    if (severity >= CXDiagnostic_Error && !is_openmp_variant(diagnostic, message))
      PUSH(front->arena, front->errors,
           diagnostic_new(front->arena, SEVERITY_ERROR, severity == CXDiagnostic_Fatal ? (Location){0} : at,
                          message));
    clang_disposeDiagnostic(diagnostic);
  }
}

static void collect_skipped(Front *front) {
  CXSourceRangeList *ranges = clang_getAllSkippedRanges(front->clang);
  for (unsigned i = 0; i < ranges->count; i++) {
    CXSourceLocation begin = clang_getRangeStart(ranges->ranges[i]);
    if (clang_Location_isInSystemHeader(begin)) continue;
    PUSH(front->arena, front->skipped,
         (Span){location_of(front, begin), location_of(front, clang_getRangeEnd(ranges->ranges[i])).offset});
  }
  clang_disposeSourceRangeList(ranges);
}

static void find_skipped_line(Front *front, const SeenFile *seen, SourceFile *file) {
  FOR_EACH(line, seen->active_lines)
    if (line >= 1 && line <= file->line_starts.count &&
        is_skipped(front, (Location){file, file->line_starts.items[line - 1]})) {
      front->branch_problem =
          format(front->arena, "libclang skips line %d of '%s', which the compiler reads", line, file->path);
      return;
    }
}

static bool has_active_line(const SeenFile *seen, int first, int last) {
  return ANY(line, seen->active_lines, line >= first && line <= last);
}

/* Between two conditional directives, a definition or the end of a statement gives output unless it is
 * skipped. Inside parentheses it may be a macro's argument. */
static void find_extra_branch(Front *front, const SeenFile *seen, SourceFile *file) {
  Lexer lexer = {front->arena, file, 0};
  Location output = {0};
  int first_line = 1, depth = 0;
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
    Tokens line = token_starts_directive(token) ? lexer_rest_of_line(&lexer) : (Tokens){0};
    const char *directive = line.count > 0 ? line.items[0].text : "";
    if (starts_with(directive, "if") || starts_with(directive, "el") || same(directive, "endif")) {
      if (output.file && !has_active_line(seen, first_line, physical_line(token.at)))
        front->branch_problem =
            format(front->arena, "libclang reads line %d of '%s', which the compiler skips",
                   physical_line(output), file->path);
      output = (Location){0};
      first_line = physical_line(token.at);
    } else if (!is_skipped(front, token.at)) {
      depth += token_is(token, "(") - token_is(token, ")");
      if (same(directive, "define") || (depth == 0 && token_is(token, ";"))) output = token.at;
    }
  }
}

static bool has_macro_with_test(const Preprocessed *seen) {
  return ANY(file, seen->files, ANY(output, file->outputs, output[0] == '#' && strstr(output, "__has_")));
}

/* `#if __has_builtin(...)` and its like can send the two preprocessors down different branches. Then
 * libclang's trees are those of another program. */
static void compare_branches(Front *front) {
  bool may_be_hidden = has_macro_with_test(front->seen);
  FOR_EACH(seen, front->seen->files) {
    SourceFile *file = seen->is_system || seen->inclusions > 1 ? NULL : source_at_path(front, seen->path);
    if (!file || file->marks.count > 0 || !(may_be_hidden || strstr(file->text, "__has_"))) continue;
    find_extra_branch(front, seen, file);
    find_skipped_line(front, seen, file);
  }
  if (front->branch_problem) front->problem = front->branch_problem;
}

static CXTranslationUnit parse_as(Front *front, CXIndex index, const char *source, Strings dialect) {
  Strings arguments = clang_arguments(front, dialect);
  unsigned options = CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_KeepGoing;
  VEC(struct CXUnsavedFile) texts = {0};
  FOR_EACH(file, front->substitutes)
    PUSH(front->arena, texts, (struct CXUnsavedFile){file->path, file->text, file->length});
  FOR_EACH(seen, front->seen->files) {
    const Substitute *file = readable_atomics_header(front->arena, seen);
    if (file) PUSH(front->arena, texts, (struct CXUnsavedFile){file->path, file->text, file->length});
  }
  CXTranslationUnit parsed = NULL;
  clang_parseTranslationUnit2(index, source, arguments.items, arguments.count, texts.items,
                              (unsigned)texts.count, options, &parsed);
  return parsed;
}

static int error_count(CXTranslationUnit parsed) {
  int count = 0;
  for (unsigned i = 0; i < clang_getNumDiagnostics(parsed); i++) {
    CXDiagnostic diagnostic = clang_getDiagnostic(parsed, i);
    count += clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error;
    clang_disposeDiagnostic(diagnostic);
  }
  return count;
}

/* gcc's C23 still has K&R definitions and other old C, and clang's does not. */
static CXTranslationUnit parse_in_best_dialect(Front *front, CXIndex index, const char *source) {
  CXTranslationUnit first = parse_as(front, index, source, dialect_flags(front->arena, front->seen));
  Strings older = older_dialect_flags(front->arena, front->seen);
  if (!first || older.count == 0 || error_count(first) == 0) return first;
  CXTranslationUnit second = parse_as(front, index, source, older);
  bool is_better = second && error_count(second) < error_count(first);
  clang_disposeTranslationUnit(is_better ? first : second);
  return is_better ? second : first;
}

static void read_compiler_settings(Front *front, Strings command) {
  FOR_EACH(flag, command) note_flag(front, flag);
  FOR_EACH(flag, front->seen->inner_flags) note_flag(front, flag);
  front->flags = read_flags(front->arena, command, front->seen);
  front->marks = find_marks(front->arena, front->seen);
  FOR_EACH(name, front->marks.shared) {
    table_put_name(front->arena, &front->unit->second_names, name, name);
    table_put_name(front->arena, &front->unit->names_in_initializers, name, name);
  }
  front->unit->signed_overflow_wraps = front->flags.signed_overflow_wraps;
  if (front->flags.unmodelled)
    front->problem =
        format(front->arena, "%s may change the meaning of C in a way that pragmacc does not model",
               front->flags.unmodelled);
  else if (front->marks.everywhere)
    front->problem = format(front->arena, "pragmacc cannot analyse %s", front->marks.everywhere->what);
  if (front->flags.changes_layout && front->seen->deferred.file)
    distrust_deferred(front, (Location){0}, front->problem);
}

bool parse_source(Front *front, CXIndex index, const char *source, Strings command) {
  read_compiler_settings(front, command);
  front->clang = parse_in_best_dialect(front, index, source);
  if (!front->clang) return false;
  places_start(front);
  collect_errors(front);
  collect_skipped(front);
  compare_branches(front);
  return true;
}
