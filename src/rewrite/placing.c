#include "ir/directive.h"
#include "rewrite/rewriter.h"

#include <limits.h>

static const Pragma *annotation_at(const Outline *outline, Location at) {
  return FIND(pragma, outline->unit->pragmas,
              pragma->at.file == at.file && pragma->at.offset == at.offset && pragma->directive &&
                  pragma->directive->kind != DIRECTIVE_MOVE);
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

void insert_in_place_of(Arena *arena, Insertions *insertions, Span directive, const char *condition,
                        const char *lines) {
  SourceFile *file = directive.begin.file;
  const char *indent = indent_at(arena, directive.begin);
  Block opening = {offset_before(directive.begin), indent,
                   format(arena, "#if %s\n%s#else\n", condition, lines)};
  Block closing = {offset_after(arena, (Location){file, directive.end}), indent, "#endif\n"};
  PUSH(arena, *insertions, (Insertion){file, opening, 2L * INT_MAX});
  PUSH(arena, *insertions, (Insertion){file, closing, -2L * INT_MAX});
}

static int by_offset_and_rank(const void *left, const void *right) {
  const Insertion *a = *(Insertion *const *)left, *b = *(Insertion *const *)right;
  if (a->block.offset != b->block.offset) return a->block.offset - b->block.offset;
  if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
  /* Of two sites around the same text, the later holds the earlier. */
  return ((a > b) - (a < b)) * (a->rank < 0 ? 1 : -1);
}

Blocks blocks_of(Arena *arena, Insertions insertions, const SourceFile *file) {
  VEC(Insertion *) own = {0};
  for (int i = 0; i < insertions.count; i++)
    if (insertions.items[i].file == file) PUSH(arena, own, &insertions.items[i]);
  if (own.count > 1) qsort((void *)own.items, (size_t)own.count, sizeof *own.items, by_offset_and_rank);
  Blocks blocks = {0};
  FOR_EACH(insertion, own) PUSH(arena, blocks, insertion->block);
  return blocks;
}
