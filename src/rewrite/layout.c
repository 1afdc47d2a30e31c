#include "base/lexer.h"
#include "driver/words.h"
#include "rewrite/rewriter.h"

enum { WIDTH = 90 };

const char *indent_at(Arena *arena, Location at) {
  const char *line = line_text(arena, at);
  return arena_strndup(arena, line, strspn(line, " \t"));
}

static void add_indent(Text *out, Layout layout, int depth) {
  text_add(out, "%s", layout.indent);
  for (; depth > 0; depth--) text_add(out, "%s", layout.step);
}

static void add_directive(Text *out, Layout layout, const char *line) {
  if (layout.keeps_line_directives || !starts_with(line, "#line ")) text_add(out, "%s\n", line);
}

const char *layout_definitions(Layout layout, const char *code) {
  Text out = {.arena = layout.arena};
  FOR_EACH_OF(line, words_split_at(layout.arena, code, '\n')) {
    int blanks = (int)strspn(line, " ");
    if (line[blanks] == '#') add_directive(&out, layout, line + blanks);
    if (line[blanks] == '#' || !line[blanks]) continue;
    add_indent(&out, layout, blanks / 2);
    text_add(&out, "%s\n", line + blanks);
    if (same(line, "}")) text_add(&out, "\n");
  }
  return text_string(&out);
}

typedef struct {
  Layout layout;
  Text out;
  int depth, parentheses;
  int initialiser; /* its open braces */
  bool is_line_open;
} TextFlow;

static void end_line(TextFlow *flow) {
  if (flow->is_line_open) text_add(&flow->out, "\n");
  flow->is_line_open = false;
}

/* PRAGMACC_QUIET and its like are statements without a semicolon. */
static bool ends_statement(const TextFlow *flow, Token token, Token next, bool starts_line) {
  if (flow->parentheses > 0 || flow->initialiser > 0) return false;
  if (token_is(token, "}")) return !word_in(next.text, "else while ;");
  if (token_is(next, "PRAGMACC_CAPTURE") || (token_is(token, "{") && token_is(next, "PRAGMACC_LOUD")))
    return false;
  return word_in(token.text, "; { PRAGMACC_LOUD") ||
         (starts_line && starts_with(token.text, "PRAGMACC_") && !token_is(next, "("));
}

static void add_token(TextFlow *flow, Token before, Token token, Token next) {
  bool is_nested = flow->parentheses > 0 || flow->initialiser > 0 || token_is(before, "=");
  if (token_is(token, "}") && !is_nested) {
    end_line(flow);
    flow->depth--;
  }
  bool starts_line = !flow->is_line_open;
  if (starts_line) add_indent(&flow->out, flow->layout, flow->depth);
  text_add(&flow->out, "%s%s", !starts_line && before.end != token.at.offset ? " " : "", token.text);
  flow->is_line_open = true;
  flow->parentheses += token_is(token, "(") - token_is(token, ")");
  if (is_nested) flow->initialiser += token_is(token, "{") - token_is(token, "}");
  if (token_is(token, "{") && !is_nested) flow->depth++;
  if (ends_statement(flow, token, next, starts_line)) end_line(flow);
}

static int unopened_braces(Lexer lexer) {
  int depth = 0, lowest = 0;
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
    depth += token_is(token, "{") - token_is(token, "}");
    if (depth < lowest) lowest = depth;
  }
  return -lowest;
}

const char *layout_statements(Layout layout, const char *code) {
  Lexer lexer = {layout.arena, source_new(layout.arena, "", code, (int)strlen(code)), 0};
  TextFlow flow = {layout, {.arena = layout.arena}, unopened_braces(lexer)};
  for (Token token, before = {.text = ""}; (token = lexer_next(&lexer)).kind != TOKEN_END; before = token) {
    if (!token_starts_directive(token)) {
      add_token(&flow, before, token, lexer_next(&(Lexer){lexer.arena, lexer.file, lexer.offset}));
      continue;
    }
    end_line(&flow);
    Tokens line = lexer_rest_of_line(&lexer);
    add_directive(&flow.out, layout,
                  format(layout.arena, "#%s", tokens_text(layout.arena, line.items, line.count)));
  }
  end_line(&flow);
  return text_string(&flow.out);
}

const char *layout_comment(Layout layout, const char *lines) {
  Text text = text_from(layout.arena, lines), out = {.arena = layout.arena};
  text = replace_all(replace_all(replace_all(text, "*/", "* /"), "/*", "/ *"), "??", "? ?");
  FOR_EACH_OF(line, words_split_at(layout.arena, text_string(&text), '\n'))
    if (line[0])
      text_add(&out, "%s%s%s %s", out.length ? "\n" : "", layout.indent, line_index ? " *" : "/*", line);
  return format(layout.arena, "%s */\n", text_string(&out));
}

const char *layout_conjunction(Arena *arena, Strings conditions, const char *line_break) {
  Text out = {.arena = arena};
  size_t line_start = 0;
  FOR_EACH(condition, conditions) {
    bool is_full = condition_index > 0 && out.length - line_start + strlen(condition) > WIDTH;
    if (condition_index > 0) text_add(&out, " &&%s", is_full ? line_break : " ");
    if (is_full) line_start = out.length;
    text_add(&out, "%s", condition);
  }
  return text_string(&out);
}
