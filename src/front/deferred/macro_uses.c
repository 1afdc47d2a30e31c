/* Uses of the user's macros that an array's view does not survive. The wrapper has them expanded and reads
 * the unit again; a rewritten file must keep them, so there they are refused. */
#include "front/deferred/survey.h"

#include <string.h>

void bury(DeferredSurvey *survey, Span text, Location at, const char *problem) {
  Diagnostics *diagnostics = &survey->front->unit->diagnostics;
  FOR_EACH(earlier, survey->deferrals->buried)
    if (span_holds(earlier, text.begin)) return;
  PUSH(survey->arena, survey->deferrals->buried, text);
  Diagnostic *error = report(diagnostics, SEVERITY_ERROR, at, "%s", problem);
  Token first = lexer_next(&(Lexer){survey->arena, text.begin.file, text.begin.offset});
  if (table_find_name(&survey->front->seen->macros, first.text))
    diagnostic_note(survey->arena, error, text.begin, "write this out without the macro '%s'", first.text);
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
    const char *text = macro->definition + strlen(token.text);
    SourceFile *body = source_new(front->arena, "", text, (int)strlen(text));
    if (applies_indirectly(front, tokens_in(front->arena, (Span){{body, 0}, body->length}), operator,
                           depth + 1, seen))
      return true;
  }
  return false;
}

typedef struct {
  Front *front;
  Span text;
  const char *name;
  bool is_quoted, is_pasted;
} Evidence;

static void note_evidence(void *state, const Path *path) {
  Evidence *evidence = state;
  CXCursor cursor = path->cursor;
  if (cursor.kind != CXCursor_StringLiteral && cursor.kind != CXCursor_DeclRefExpr) return;
  if (!span_holds(evidence->text, begin_of(evidence->front, cursor))) return;
  const char *spelling = cursor_name(evidence->front, cursor);
  if (cursor.kind == CXCursor_StringLiteral) evidence->is_quoted |= has_word(spelling, evidence->name);
  if (cursor.kind == CXCursor_DeclRefExpr)
    evidence->is_pasted |= strstr(spelling, evidence->name) && !same(spelling, evidence->name);
}

static bool is_quoted_or_pasted(Front *front, const Path *use, Span text, const char *name) {
  Tokens tokens = tokens_in(front->arena, text);
  bool quotes = applies_indirectly(front, tokens, "#", 0, &(Table){0}),
       pastes = applies_indirectly(front, tokens, "##", 0, &(Table){0});
  if (!quotes && !pastes) return false;
  const Path *whole = use;
  while (whole->parent->parent && span_holds(text, begin_of(front, whole->cursor))) whole = whole->parent;
  Evidence evidence = {front, text, name};
  walk_paths(front, whole, note_evidence, &evidence);
  return (quotes && evidence.is_quoted) || (pastes && evidence.is_pasted);
}

void check_macro_quoting(DeferredSurvey *survey, const Path *use, const DeferredArray *array) {
  CXSourceLocation name = clang_getCursorLocation(use->cursor);
  Span text = expansion_span(survey->front, name);
  if (is_quoted_or_pasted(survey->front, use, text, array->name))
    bury(survey, text, location_of(survey->front, name),
         format(survey->arena,
                "one macro hands the deferred array '%s' to another, which quotes or pastes its name",
                array->name));
}

/* An array in a block has no memory until its size array is declared too. */
void check_macro_around(DeferredSurvey *survey, const Path *use, const DeferredArray *array) {
  CXSourceLocation name = clang_getCursorLocation(use->cursor);
  Span text = expansion_span(survey->front, name), declaring = array->text;
  if (array->kind != DEFERRED_AT_FILE_SCOPE && array->start.file == declaring.begin.file)
    declaring.end = array->start.offset;
  if (array->kind != DEFERRED_PARAMETER && span_holds(declaring, text.begin))
    bury(survey, text, location_of(survey->front, name),
         format(survey->arena,
                "the deferred array '%s' is used before the declarations of it and its size array end",
                array->name));
  else
    check_macro_quoting(survey, use, array);
}
