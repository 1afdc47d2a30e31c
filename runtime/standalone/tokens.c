#include "standalone.h"

#include <string.h>

/* Spelled in two parts, so that nothing takes this file's text for a marker. */
#define MARKER(word)                                                                                         \
  "/* pragmacc"                                                                                              \
  ":" word " v"

enum { END_OF_TEXT = -1 };

typedef struct {
  const char *at, *end;
  unsigned long hash;
} Cursor;

/* Steps over line continuations. Compilers allow blanks after the backslash. */
static void skip_splices(Cursor *cursor) {
  while (cursor->at < cursor->end && *cursor->at == '\\') {
    const char *next = cursor->at + 1;
    while (next < cursor->end && (*next == ' ' || *next == '\t')) next++;
    if (next == cursor->end || (*next != '\n' && *next != '\r')) return;
    cursor->at = next + (*next == '\r' && next + 1 < cursor->end && next[1] == '\n' ? 2 : 1);
  }
}

PRAGMACC_INLINE int peek(Cursor *cursor) {
  if (cursor->at < cursor->end && *cursor->at == '\\') skip_splices(cursor);
  return cursor->at < cursor->end ? (unsigned char)*cursor->at : END_OF_TEXT;
}

static int peek_second(Cursor cursor) {
  cursor.at++;
  return peek(&cursor);
}

/* Takes the character that `peek` has found. */
PRAGMACC_INLINE void take(Cursor *cursor) {
  cursor->hash = pragmacc_mix(cursor->hash, (unsigned char)*cursor->at++);
}

PRAGMACC_INLINE int ends_line(int c) { return c == '\n' || c == '\r' || c == END_OF_TEXT; }
PRAGMACC_INLINE int is_in_name(int c) { return c >= 128 || c == '$' || pragmacc_is_plain_letter(c); }
PRAGMACC_INLINE int is_digit(int c) { return c >= '0' && c <= '9'; }

static const char *find(const char *from, const char *end, const char *text) {
  return memmem(from, (size_t)(end - from), text, strlen(text));
}

/* From a begin marker, goes to its end marker, which is then skipped as any comment is. */
static void skip_generated(Cursor *cursor, pragmacc_token *token) {
  const size_t length = sizeof MARKER("begin") - 1;
  const char *last;
  if ((size_t)(cursor->end - cursor->at) < length || memcmp(cursor->at, MARKER("begin"), length) != 0) return;
  last = find(cursor->at, cursor->end, MARKER("end"));
  if (!last) return;
  token->follows_site |= find(cursor->at, last, "PRAGMACC_USES_") != NULL;
  cursor->at = last;
}

static void skip_block_comment(Cursor *cursor) {
  int c, before = 0;
  cursor->at++;
  skip_splices(cursor);
  for (cursor->at++; (c = peek(cursor)) != END_OF_TEXT; before = c) {
    cursor->at++;
    if (before == '*' && c == '/') return;
  }
}

static void skip_blanks(Cursor *cursor, pragmacc_token *token) {
  int c;
  while ((c = peek(cursor)) != END_OF_TEXT) {
    int second = c == '/' ? peek_second(*cursor) : 0;
    if (second == '*') {
      skip_generated(cursor, token);
      skip_block_comment(cursor);
    } else if (second == '/') {
      while (!ends_line(peek(cursor))) cursor->at++;
    } else if (c <= ' ') {
      token->starts_line |= ends_line(c);
      cursor->at++;
    } else {
      return;
    }
  }
}

/* An unclosed one ends with its line, as the apostrophe in `#error don't` does. */
static void take_literal(Cursor *cursor, int quote) {
  int c, is_escaped = 1;
  while (!ends_line(c = peek(cursor))) {
    take(cursor);
    if (c == quote && !is_escaped) return;
    is_escaped = c == '\\' && !is_escaped;
  }
}

/* The apostrophe in 1'000 opens no literal. */
static void take_word(Cursor *cursor, int is_number) {
  int c;
  while (is_in_name(c = peek(cursor)) || (is_number && c == '\'' && is_in_name(peek_second(*cursor))))
    take(cursor);
}

/* In valid C, white space between punctuators matters only where it parts one of these pairs: `a - -b`. */
static int take_punctuator(Cursor *cursor, int c) {
  take(cursor);
  if ((c != '+' && c != '-' && c != '&') || peek(cursor) != c) return c;
  take(cursor);
  return PRAGMACC_PUNCTUATOR_PAIR;
}

void pragmacc_read_token(const char *at, const char *end, pragmacc_token *token) {
  Cursor cursor;
  int c;
  cursor.at = at;
  cursor.end = end;
  cursor.hash = 0;
  token->starts_line = token->follows_site = 0;
  skip_blanks(&cursor, token);
  token->begin = cursor.at;
  c = peek(&cursor);
  if (c == END_OF_TEXT) {
    token->kind = PRAGMACC_NO_TOKEN;
  } else if (is_in_name(c)) {
    token->kind = is_digit(c) ? PRAGMACC_LITERAL : PRAGMACC_NAME;
    take_word(&cursor, is_digit(c));
  } else if (c == '"' || c == '\'') {
    token->kind = PRAGMACC_LITERAL;
    take_literal(&cursor, c);
  } else {
    token->kind = take_punctuator(&cursor, c);
  }
  token->end = cursor.at;
  token->hash = cursor.hash;
}
