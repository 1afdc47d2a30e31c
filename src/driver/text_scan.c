#include "driver/text_scan.h"

/* The text ends with a zero byte, so looking one past a non-zero byte is safe. */
typedef struct {
  Arena *arena;
  const char *start, *at, *end;
  TextSigns signs;
} TextScanner;

typedef struct {
  const char *start;
  size_t length;
} Word;

static bool is_newline(char c) { return c == '\n' || c == '\r'; }
static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v' || !c; }
static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_word_byte(char c) { return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '_' || is_digit(c); }

/* The length of the line continuation that starts at this backslash, or 0. */
static size_t continuation_length(const char *backslash) {
  const char *at = backslash + 1;
  while (*at && is_blank(*at)) at++;
  if (!is_newline(*at)) return 0;
  return (size_t)(at - backslash) + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
}

/* Joins the lines that continue at `from`, and returns where the last one ends. The gap that this leaves is
 * filled with blanks and the newlines taken out, so that nothing later moves and line numbers hold. */
static char *join_line(char *from, const char *end) {
  char *to = from;
  size_t newlines = 0;
  while (from < end && *from != '\n') {
    size_t skipped = *from == '\\' ? continuation_length(from) : 0;
    if (!skipped) *to++ = *from++;
    from += skipped;
    newlines += skipped > 0;
  }
  memset(to, ' ', (size_t)(from - to));
  memset(from - newlines, '\n', newlines);
  return from;
}

static void join_continued_lines(Text *text) {
  const char *end = text->data + text->length;
  for (char *at = text->data; (at = memchr(at, '\\', (size_t)(end - at)));)
    at = continuation_length(at) ? join_line(at, end) : at + 1;
}

/* Looks for the slash, which is rarer than the star in documentation comments. */
static const char *after_block_comment(const char *body, const char *end) {
  for (const char *at = body; (at = memchr(at, '/', (size_t)(end - at))); at++)
    if (at > body && at[-1] == '*') return at + 1;
  return end;
}

static bool skip_comment(TextScanner *scanner) {
  const char *at = scanner->at;
  if (at[0] != '/' || (at[1] != '*' && at[1] != '/')) return false;
  if (at[1] == '*')
    scanner->at = after_block_comment(at + 2, scanner->end);
  else
    while (scanner->at < scanner->end && !is_newline(*scanner->at)) scanner->at++;
  return true;
}

static void skip_blanks(TextScanner *scanner) {
  do
    while (scanner->at < scanner->end && is_blank(*scanner->at)) scanner->at++;
  while (skip_comment(scanner));
}

static void skip_blanks_and_newlines(TextScanner *scanner) {
  for (skip_blanks(scanner); is_newline(*scanner->at); skip_blanks(scanner)) scanner->at++;
}

static Word read_word(TextScanner *scanner) {
  const char *start = scanner->at, *at = start;
  while (is_word_byte(*at)) at++;
  scanner->at = at;
  return (Word){start, (size_t)(at - start)};
}

static bool word_is(Word word, const char *spelling) {
  return word.length == strlen(spelling) && memcmp(word.start, spelling, word.length) == 0;
}

static bool is_family(Word word) {
  return word_is(word, "amt") || word_is(word, "sir") || word_is(word, "dace") || word_is(word, "casper");
}

static void note_annotation(TextScanner *scanner, const char *place) {
  if (scanner->signs.annotation_line) return;
  scanner->signs.annotation_line = 1;
  for (const char *at = scanner->start; at < place; at++) scanner->signs.annotation_line += *at == '\n';
}

/* An unclosed one ends with its line, as the apostrophe in `#error don't` does. */
static void skip_literal(TextScanner *scanner) {
  char quote = *scanner->at;
  const char *at = scanner->at + 1;
  while (at < scanner->end && *at != quote && !is_newline(*at))
    at += at[0] == '\\' && at[1] && !is_newline(at[1]) ? 2 : 1;
  scanner->at = at + (*at == quote);
}

/* Returns whether the string starts with a family's name. */
static bool read_string(TextScanner *scanner) {
  const char *start = scanner->at;
  skip_literal(scanner);
  TextScanner inside = {.at = start + 1, .end = scanner->at};
  inside.at += strspn(inside.at, " \t");
  /* A comment may come first in a pragma's text. */
  return starts_with(inside.at, "/*") || is_family(read_word(&inside));
}

static void read_pragma_operator(TextScanner *scanner, Word name) {
  skip_blanks_and_newlines(scanner);
  if (*scanner->at == '(') {
    scanner->at++;
    skip_blanks_and_newlines(scanner);
  }
  if (*scanner->at != '"')
    scanner->signs.builds_pragmas = true;
  else if (read_string(scanner))
    note_annotation(scanner, name.start);
}

/* MACRO(amt map) is hardly C, so the macro makes pragmas even if it comes from a system header. */
static void note_family_word(TextScanner *scanner, Word word) {
  scanner->signs.names_family = true;
  const char *before = word.start;
  while (before > scanner->start && is_blank(before[-1])) before--;
  skip_blanks(scanner);
  if (before > scanner->start && before[-1] == '(' && is_word_byte(*scanner->at))
    scanner->signs.builds_pragmas = true;
}

/* `_Pra` or `__dace_`, which ## may complete. */
static bool starts_keyword(Word word) {
  return word.length > 2 && (strncmp(word.start, "_Pragma", word.length) == 0 ||
                             strncmp(word.start, "__dace_defer", word.length) == 0);
}

static void read_identifier(TextScanner *scanner) {
  Word word = read_word(scanner);
  scanner->signs.has_deferred |= word_is(word, "__dace_defer");
  scanner->signs.obscure |= word_is(word, "vertical_region");
  if (word_is(word, "__dace_defer"))
    note_annotation(scanner, word.start);
  else if (word_is(word, "_Pragma"))
    read_pragma_operator(scanner, word);
  else if (is_family(word))
    note_family_word(scanner, word);
  else if (starts_keyword(word) ||
           (*scanner->at == '"' && scanner->at[-1] == 'R' && word.length <= strlen("u8R")))
    scanner->signs.obscure = true;
}

/* The apostrophe in 1'000 opens no literal. */
static void skip_number(TextScanner *scanner) {
  for (read_word(scanner); scanner->at[0] == '\'' && is_word_byte(scanner->at[1]); read_word(scanner))
    scanner->at++;
}

static void read_include(TextScanner *scanner, bool next) {
  char open = *scanner->at;
  if (open != '"' && open != '<') {
    scanner->signs.obscure = true;
    return;
  }
  const char *name = scanner->at + 1;
  size_t length = strcspn(name, open == '"' ? "\"\r\n" : ">\r\n");
  PUSH(scanner->arena, scanner->signs.includes,
       {arena_strndup(scanner->arena, name, length), open == '"', next});
  scanner->at = name + length + (name[length] == '"');
}

static void read_directive(TextScanner *scanner) {
  const char *hash = scanner->at;
  scanner->at += *hash == '#' ? 1 : strlen("%:");
  skip_blanks(scanner);
  Word name = read_word(scanner);
  skip_blanks(scanner);
  if (word_is(name, "pragma") && is_family(read_word(scanner))) note_annotation(scanner, hash);
  if (word_is(name, "include") || word_is(name, "import")) read_include(scanner, false);
  if (word_is(name, "include_next")) read_include(scanner, true);
}

static void read_token(TextScanner *scanner) {
  char first = *scanner->at;
  /* Pasting can make a family's name of any pieces. */
  scanner->signs.names_family |=
      (first == '#' && scanner->at[1] == '#') || (first == '%' && starts_with(scanner->at, "%:%:"));
  if (is_digit(first))
    skip_number(scanner);
  else if (is_word_byte(first))
    read_identifier(scanner);
  else if (first == '"')
    scanner->signs.names_family |= read_string(scanner);
  else if (first == '\'')
    skip_literal(scanner);
  else if (!skip_comment(scanner))
    scanner->at++;
}

static void read_line(TextScanner *scanner) {
  skip_blanks(scanner);
  if (scanner->at[0] == '#' || (scanner->at[0] == '%' && scanner->at[1] == ':')) read_directive(scanner);
  while (scanner->at < scanner->end && !is_newline(*scanner->at)) read_token(scanner);
  if (scanner->at < scanner->end) scanner->at++;
}

/* Those for #, \ and ^, which change where directives, lines and literals begin and end. */
static bool has_trigraph(const char *at, const char *end) {
  for (; (at = memchr(at, '?', (size_t)(end - at))); at++)
    if (at[1] == '?' && (at[2] == '=' || at[2] == '/' || at[2] == '\'')) return true;
  return false;
}

static bool holds(const char *at, const char *end, const char *text) {
  return memmem(at, (size_t)(end - at), text, strlen(text));
}

TextSigns text_scan(Text *text) {
  if (!text->length) return (TextSigns){0};
  text->data[text->length] = '\0';
  join_continued_lines(text);
  TextScanner scanner = {text->arena, text->data, text->data, text->data + text->length};
  if (starts_with(scanner.at, "\xEF\xBB\xBF")) scanner.at += 3;
  while (scanner.at < scanner.end) read_line(&scanner);
  scanner.signs.obscure |= has_trigraph(scanner.start, scanner.end);
  scanner.signs.names_header = holds(scanner.start, scanner.end, "pragmacc.h");
  scanner.signs.has_extend = (scanner.signs.annotation_line || scanner.signs.obscure) &&
                             holds(scanner.start, scanner.end, "vertical_region") &&
                             holds(scanner.start, scanner.end, "extend");
  return scanner.signs;
}

static void read_preprocessed_line(TextScanner line, Annotations *found) {
  /* What pragmacc.h makes of __dace_defer while a unit is analysed, and of dace_write_size otherwise. */
  found->has_deferred |= (holds(line.at, line.end, "__dace_deferred_value") &&
                          !holds(line.at, line.end, "__dace_deferred_value =")) ||
                         (holds(line.at, line.end, "dace_plain_resize(") &&
                          !holds(line.at, line.end, "dace_plain_resize(const"));
  line.at += strspn(line.at, " \t");
  if (!starts_with(line.at, "#pragma")) return;
  line.at += strlen("#pragma");
  skip_blanks(&line);
  Word family = read_word(&line);
  found->has_pragma |= is_family(family);
  found->has_extend |= word_is(family, "sir") && holds(line.at, line.end, "extend");
}

Annotations preprocessed_annotations(const Text *text) {
  Annotations found = {0};
  const char *at = text_string(text), *end = at + text->length;
  while (at < end) {
    const char *next = strchrnul(at, '\n');
    read_preprocessed_line((TextScanner){.at = at, .end = next}, &found);
    at = next + 1;
  }
  return found;
}
