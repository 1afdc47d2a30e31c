#include "rewrite/placing.h"

#include "ir/directive.h"

#include <string.h>

static const Pragma *annotation_at(const Outline *outline, Location at) {
  FOR_EACH(pragma, outline->unit->pragmas)
    if (pragma->at.file == at.file && pragma->at.offset == at.offset && pragma->directive &&
        pragma->directive->kind != DIRECTIVE_MOVE)
      return pragma;
  return NULL;
}

static bool holds_only_pragmas(const Outline *outline, Span span) {
  bool has_pragma = false;
  Lexer lexer = {outline->arena, span.begin.file, span.begin.offset};
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END && token.at.offset < span.end;) {
    Tokens line = word_in(token.text, "# %:") ? lexer_rest_of_line(&lexer) : (Tokens){0};
    const char *word = line.count > 0 ? line.items[0].text : token.text;
    has_pragma |= word_in(word, "pragma _Pragma");
    bool is_conditional = line.count > 0 && word_in(word, "if ifdef ifndef elif elifdef elifndef else endif");
    if (!is_conditional && !outline_is_skipped(outline, token.at) && !annotation_at(outline, token.at))
      return false;
  }
  return has_pragma;
}

/* The end of the pragma, conditional or empty macro that starts with this token; else 0. */
static int end_of_pragmas(Outline *outline, Token token, Lexer after) {
  const Pragma *annotation = annotation_at(outline, token.at);
  if (annotation) return annotation->end;
  FOR_EACH(conditional, outline->conditionals)
    if (conditional->text.begin.file == token.at.file && conditional->text.begin.offset == token.at.offset)
      return holds_only_pragmas(outline, conditional->text) ? conditional->text.end : 0;
  const Macro *macro =
      token.kind == TOKEN_NAME ? outline_macro(outline, token.text, outline_order(outline, token.at)) : NULL;
  if (!macro || macro->body.count > 0) return 0;
  if (macro->takes_arguments) lexer_skip_arguments(&after);
  return after.offset;
}

Location above_pragmas(Outline *outline, const Function *function, Location statement) {
  Lexer lexer = {outline->arena, statement.file,
                 function->begin.file == statement.file ? function->begin.offset : 0};
  Location top = statement;
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END && token.at.offset < statement.offset;) {
    int end = end_of_pragmas(outline, token, lexer);
    if (end == 0 || end > statement.offset) {
      top = statement;
      if (token_starts_directive(token)) lexer_rest_of_line(&lexer);
      continue;
    }
    if (token.at.offset < top.offset) top = token.at;
    lexer.offset = end;
  }
  return top;
}

int offset_before(Location at) {
  int start = at.file->line_starts.items[physical_line(at) - 1];
  return start + (int)strspn(at.file->text + start, " \t") >= at.offset ? start : at.offset;
}

int offset_after(Arena *arena, Location at) {
  int line = physical_line(at);
  int next = line < at.file->line_starts.count ? at.file->line_starts.items[line] : at.file->length;
  /* The rest of the line is harmless if a token on the next one is still seen, and starts it. */
  const char *rest =
      format(arena, ";%.*s\n;", (int)strcspn(at.file->text + at.offset, "\r\n"), at.file->text + at.offset);
  Lexer lexer = {arena, source_new(arena, "", rest, (int)strlen(rest)), 1};
  Token token = lexer_next(&lexer);
  return token.kind != TOKEN_END && token.starts_line ? next : at.offset;
}

/* A comment that ends in the line of the first token is not split. */
int after_opening_comments(Arena *arena, SourceFile *file) {
  Lexer lexer = {arena, file, source_start(file)};
  Location first = lexer_next(&lexer).at;
  int line_start = offset_before(first);
  return line_start == file->line_starts.items[physical_line(first) - 1] && line_start > source_start(file)
             ? line_start
             : source_start(file);
}
