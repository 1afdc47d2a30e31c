#include "base/lexer.h"

#include "base/text.h"

#include <ctype.h>

enum { END_OF_FILE = -1 };

/* Steps over backslash-newline pairs. Compilers allow blanks between the two. */
static int past_splices(const SourceFile *file, int offset) {
  while (offset < file->length && file->text[offset] == '\\') {
    const char *end = file->text + offset + 1;
    end += strspn(end, " \t");
    if (*end != '\n' && *end != '\r') break;
    offset = (int)(end - file->text) + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
  }
  return offset;
}

static int peek(const Lexer *lexer, int ahead) {
  if (ahead == 0 && lexer->offset < lexer->file->length && lexer->file->text[lexer->offset] != '\\')
    return (unsigned char)lexer->file->text[lexer->offset];
  int offset = past_splices(lexer->file, lexer->offset);
  for (; ahead > 0 && offset < lexer->file->length; ahead--) offset = past_splices(lexer->file, offset + 1);
  return offset < lexer->file->length ? (unsigned char)lexer->file->text[offset] : END_OF_FILE;
}

static void advance(Lexer *lexer, int count) {
  for (; count > 0 && peek(lexer, 0) != END_OF_FILE; count--)
    lexer->offset = past_splices(lexer->file, lexer->offset) + 1;
}

static bool looking_at(const Lexer *lexer, const char *text) {
  for (int i = 0; text[i]; i++)
    if (peek(lexer, i) != text[i]) return false;
  return true;
}

static bool ends_line(int c) { return c == '\n' || c == '\r' || c == END_OF_FILE; }
static bool in_name(int c) { return c >= 128 || c == '_' || c == '$' || (c >= 0 && isalnum(c)); }
static bool is_digit(int c) { return c >= '0' && c <= '9'; }

/* Returns whether a line ended; one inside a block comment does not count. */
static bool skip_blanks(Lexer *lexer) {
  bool new_line = false;
  for (int c; (c = peek(lexer, 0)) != END_OF_FILE;) {
    if (looking_at(lexer, "/*")) {
      advance(lexer, 2);
      while (peek(lexer, 0) != END_OF_FILE && !looking_at(lexer, "*/")) advance(lexer, 1);
      advance(lexer, 2);
    } else if (looking_at(lexer, "//")) {
      while (!ends_line(peek(lexer, 0))) advance(lexer, 1);
    } else if (c == 0 || (c < 128 && isspace(c))) {
      new_line |= ends_line(c);
      advance(lexer, 1);
    } else {
      break;
    }
  }
  return new_line;
}

static void skip_quoted(Lexer *lexer) {
  int quote = peek(lexer, 0);
  advance(lexer, 1);
  for (int c; !ends_line(c = peek(lexer, 0));) {
    advance(lexer, c == '\\' && !ends_line(peek(lexer, 1)) ? 2 : 1);
    if (c == quote) return;
  }
}

/* The apostrophe in 1'000 opens no literal. */
static void skip_number(Lexer *lexer) {
  for (int c; in_name(c = peek(lexer, 0)) || c == '.' || (c == '\'' && in_name(peek(lexer, 1)));) {
    bool exponent = c < 128 && strchr("eEpP", c) && (peek(lexer, 1) == '+' || peek(lexer, 1) == '-');
    advance(lexer, exponent ? 2 : 1);
  }
}

static void skip_punctuator(Lexer *lexer) {
  static const char *const long_ones[] = {
      "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
      "+=",  "-=",  "*=",  "/=", "%=", "&=", "|=", "^=", "##", "%:", "<:", ":>", "<%", "%>"};
  int length = 1, first = peek(lexer, 0);
  for (int i = 0; i < COUNT_OF(long_ones) && length == 1; i++)
    if (long_ones[i][0] == first && looking_at(lexer, long_ones[i])) length = (int)strlen(long_ones[i]);
  advance(lexer, length);
}

static TokenKind skip_token(Lexer *lexer) {
  int c = peek(lexer, 0);
  if (c == END_OF_FILE) return TOKEN_END;
  if (is_digit(c) || (c == '.' && is_digit(peek(lexer, 1)))) {
    skip_number(lexer);
    return TOKEN_NUMBER;
  }
  if (in_name(c)) {
    while (in_name(peek(lexer, 0))) advance(lexer, 1);
    return TOKEN_NAME;
  }
  if (c == '"' || c == '\'') {
    skip_quoted(lexer);
    return TOKEN_STRING;
  }
  skip_punctuator(lexer);
  return TOKEN_PUNCTUATOR;
}

static const char *spelling(const Lexer *lexer, int begin, int end) {
  char *text = arena_alloc(lexer->arena, (size_t)(end - begin) + 1), *next = text;
  for (int at = begin; at < end; at = past_splices(lexer->file, at + 1)) *next++ = lexer->file->text[at];
  return text;
}

Token lexer_next(Lexer *lexer) {
  bool at_start = lexer->offset <= source_start(lexer->file);
  if (at_start) lexer->offset = source_start(lexer->file);
  Token token = {.starts_line = skip_blanks(lexer) || at_start};
  lexer->offset = past_splices(lexer->file, lexer->offset);
  token.at = (Location){lexer->file, lexer->offset};
  token.kind = skip_token(lexer);
  token.end = lexer->offset;
  token.text = spelling(lexer, token.at.offset, token.end);
  return token;
}

Tokens lexer_rest_of_line(Lexer *lexer) {
  Tokens tokens = {0};
  for (;;) {
    Lexer ahead = *lexer;
    Token token = lexer_next(&ahead);
    if (token.kind == TOKEN_END || (token.starts_line && lexer->offset > 0)) return tokens;
    PUSH(lexer->arena, tokens, token);
    *lexer = ahead;
  }
}

void lexer_skip_arguments(Lexer *lexer) {
  Lexer ahead = *lexer;
  if (!token_is(lexer_next(&ahead), "(")) return;
  for (int depth = 1; depth > 0;) {
    Token token = lexer_next(&ahead);
    if (token.kind == TOKEN_END) return;
    depth += token_is(token, "(") - token_is(token, ")");
  }
  *lexer = ahead;
}

bool token_is(Token token, const char *text) { return same(token.text, text); }

bool token_starts_directive(Token token) {
  return token.starts_line && (token_is(token, "#") || token_is(token, "%:"));
}

const char *tokens_text(Arena *arena, const Token *tokens, int count) {
  Text text = {.arena = arena};
  for (int i = 0; i < count; i++)
    text_add(&text, "%s%s", i > 0 && tokens[i].at.offset != tokens[i - 1].end ? " " : "", tokens[i].text);
  return text_string(&text);
}

Tokens tokens_at(Arena *arena, const char *text, Location at) {
  Tokens tokens = lexer_rest_of_line(&(Lexer){arena, source_new(arena, "", text, (int)strlen(text)), 0});
  for (int i = 0; i < tokens.count; i++) tokens.items[i].at = at;
  return tokens;
}
