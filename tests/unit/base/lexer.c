#include "base/lexer.h"
#include "base/text.h"
#include "tests/unit/fixture.h"

#include <string.h>

SUITE_WITH_ARENA(lexer);

enum { ROUNDS = 2000, MOST_TOKENS = 12 };

typedef struct {
  TokenKind kind;
  const char *text;
} Sample;

static const Sample samples[] = {
    {TOKEN_NAME, "x"},           {TOKEN_NAME, "_tmp$2"},         {TOKEN_NAME, "gr\xC3\xB6\xC3\x9F"},
    {TOKEN_NUMBER, "0"},         {TOKEN_NUMBER, "1.5e-3f"},      {TOKEN_NUMBER, ".5"},
    {TOKEN_NUMBER, "0x1p+4"},    {TOKEN_STRING, "\"/* no */\""}, {TOKEN_STRING, "\"a\\\"b\""},
    {TOKEN_STRING, "\"\\\\\""},  {TOKEN_STRING, "'\"'"},         {TOKEN_STRING, "'\\''"},
    {TOKEN_PUNCTUATOR, "("},     {TOKEN_PUNCTUATOR, "#"},        {TOKEN_PUNCTUATOR, "%:"},
    {TOKEN_PUNCTUATOR, "<<="},   {TOKEN_PUNCTUATOR, "->"},       {TOKEN_PUNCTUATOR, "..."},
    {TOKEN_PUNCTUATOR, "/"},     {TOKEN_PUNCTUATOR, "*"},        {TOKEN_PUNCTUATOR, "&&"},
    {TOKEN_NUMBER, "1'000.2'5"}, {TOKEN_NUMBER, "0b1'01"},       {TOKEN_PUNCTUATOR, "<:"},
};
static const char *const blanks[] = {" ", "\t", "\f", " /**/", " /* \xE9 \" // */", " /* one\ntwo **/"};
static const char *const line_ends[] = {"\n", "\r\n", "\r", " // it's /*\n", "\n\n  "};
static const char *const splices[] = {"\\\n", "\\\r\n", "\\ \t\n"};

static Lexer lexer_of_bytes(const char *bytes, int length) {
  return (Lexer){arena, source_new(arena, "test.c", bytes, length)};
}

static Lexer lexer_of(const char *text) { return lexer_of_bytes(text, (int)strlen(text)); }

static const char *with_random_splices(const char *text) {
  Text spliced = {.arena = arena};
  for (; *text; text++) {
    text_append(&spliced, text, 1);
    if (*text != '\r' && random_below(4) == 0) text_add(&spliced, "%s", RANDOM_OF(splices));
  }
  return text_string(&spliced);
}

static const char *random_source(Tokens *expected) {
  Text source = {.arena = arena};
  for (int i = 0, count = random_below(MOST_TOKENS); i < count; i++) {
    Sample sample = RANDOM_OF(samples);
    bool new_line = random_below(4) == 0;
    text_add(&source, "%s%s", new_line ? RANDOM_OF(line_ends) : RANDOM_OF(blanks), sample.text);
    PUSH(arena, *expected, (Token){sample.kind, sample.text, .starts_line = new_line || i == 0});
  }
  return text_string(&source);
}

static void assert_tokens(const char *source, Tokens expected) {
  Lexer lexer = lexer_of(source);
  FOR_EACH(wanted, expected) {
    Token token = lexer_next(&lexer);
    cr_assert_str_eq(token.text, wanted.text, "'%s' in:\n%s", token.text, source);
    cr_assert(token.kind == wanted.kind && token.starts_line == wanted.starts_line, "%s", source);
    cr_assert(source[token.at.offset] == wanted.text[0], "%s", source);
  }
  cr_assert_eq(lexer_next(&lexer).kind, TOKEN_END, "%s", source);
}

Test(lexer, finds_the_tokens_between_any_blanks_and_comments) {
  for (int round = 0; round < ROUNDS; round++) {
    Tokens expected = {0};
    const char *source = random_source(&expected);
    assert_tokens(source, expected);
    assert_tokens(format(arena, "\xEF\xBB\xBF%s", source), expected);
  }
}

Test(lexer, continued_lines_change_no_token) {
  for (int round = 0; round < ROUNDS; round++) {
    Tokens expected = {0};
    const char *source = with_random_splices(random_source(&expected));
    assert_tokens(source, expected);
  }
}

Test(lexer, any_bytes_give_tokens_in_order_within_the_file) {
  static const char awkward[] = "\\\n\r\"'/*.e+1 #\0\xEF\xBB\xBF\xFF";
  for (int round = 0; round < ROUNDS; round++) {
    char bytes[24];
    int length = random_below(COUNT_OF(bytes)), end = 0;
    for (int i = 0; i < length; i++) bytes[i] = RANDOM_OF(awkward);
    Lexer lexer = lexer_of_bytes(bytes, length);
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END; end = token.end)
      cr_assert(end <= token.at.offset && token.at.offset < token.end && token.end <= length);
  }
}

Test(lexer, an_unclosed_quote_ends_with_its_line) {
  Lexer lexer = lexer_of("don't\nnext");
  cr_assert_str_eq(lexer_next(&lexer).text, "don");
  cr_assert_str_eq(lexer_next(&lexer).text, "'t");
  cr_assert_str_eq(lexer_next(&lexer).text, "next");
}

Test(lexer, a_logical_line_runs_through_continuations_and_block_comments) {
  Lexer lexer = lexer_of("  # pragma a(b,\\\n c) /*\n*/ d // e\nf");
  cr_assert(token_starts_directive(lexer_next(&lexer)));
  Tokens rest = lexer_rest_of_line(&lexer);
  cr_assert_str_eq(tokens_text(arena, rest.items, rest.count), "pragma a(b, c) d");
  cr_assert_str_eq(lexer_next(&lexer).text, "f");
}

Test(lexer, only_a_closed_list_of_arguments_is_skipped) {
  static const char *const cases[][2] = {{"(a, (\")\")) x", "x"}, {"y (a)", "y"}, {"(a, (b)", "("}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    Lexer lexer = lexer_of(cases[i][0]);
    lexer_skip_arguments(&lexer);
    cr_assert_str_eq(lexer_next(&lexer).text, cases[i][1]);
  }
}
