#include "runtime/standalone/standalone.h"

#include "tests/unit/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ENTRIES = 400, MOST_BYTES = 8000 };

static unsigned long fingerprint_of(const char *text, size_t length, const char *names) {
  static pragmacc_item_entry entries[MOST_ENTRIES];
  pragmacc_file file = {text, (long)length, 0, "deferred"};
  long count = pragmacc_list_entries(&file, NULL);
  cr_assert(count <= MOST_ENTRIES);
  cr_assert_eq(pragmacc_list_entries(&file, entries), count);
  for (long i = 0; i < count; i++)
    cr_assert(text <= entries[i].begin && entries[i].begin < entries[i].end &&
              entries[i].end <= text + length);
  return pragmacc_fingerprint(entries, count, names, 1);
}

static bool differ(const char *before, const char *after, const char *names) {
  return fingerprint_of(before, strlen(before), names) != fingerprint_of(after, strlen(after), names);
}

#define SITE                                                                                                 \
  "\n/* pragmacc:begin v1 00000000 */\n#if defined(PRAGMACC_USES_f_1)\n}\n#endif\n/* pragmacc:end v1 "       \
  "00000000 */\n"

Test(items, edits_that_count) {
  static const char *const pairs[][2] = {
      {"int f(int a) { return a - -1; }", "int f(int a) { return a-- - 1; }"},
      {"int f(int a, int b) { return a + ++b; }", "int f(int a, int b) { return a++ + b; }"},
      {"int f(void) { return sizeof \"a b\"; }", "int f(void) { return sizeof \"a  b\"; }"},
      {"char *f = \"\\\"/* a */\";", "char *f = \"\\\"/* b */\";"},
      {"int f(void) { return '\"' + 1'0 /* ' */ + 2; }", "int f(void) { return '\"' + 1'0 /* ' */ + 3; }"},
      {"int f(void) { // a\nreturn 1;\n}", "int f(void) { // a\\\nreturn 1;\n}"},
      {"int f(a) int a; { return 1; }", "int f(a) int a; { return 2; }"},
      {"int f(void);", "int f(void) __attribute__((const));"},
      {"int g;", "int g; double (*f)[3];"},
      {"enum { e, f };", "enum { d, e, f };"},
      {"struct f { int a, b; };", "struct f { int b, a; };"},
      {"typedef struct { int a; } f;", "typedef struct { long a; } f;"},
      {"#ifdef A\nint f;\n#else\nlong f;\n#endif", "#ifndef A\nint f;\n#else\nlong f;\n#endif"},
      {"#if A\nint f(int a) {\n#else\nint f(long a) {\n#endif\nreturn 1; }",
       "#if A\nint f(int a) {\n#else\nint f(long a) {\n#endif\nreturn 2; }"},
      {"#pragma amt recursion\nint f(void) {}", "int f(void) {}"},
      {"void f(void) {\n#pragma amt reduce\n}", "void f(void) {\n#pragma amt reduce ordered\n}"},
      {"#define f(x) x", "#define f (x) x"},
      {"#include \"lib/f.h\"", "#include \"other/f.h\""},
      {"int f;", "#pragma pack(1)\nint f;"},
      {"int f;", "#include <fenv.h>\nint f;"},
      {"int f;", "int f;\nvoid g(void) {\n#undef N\n}"},
      {"void f(void) { a;" SITE "b; }", "void f(void) {" SITE "a; b; }"},
      {"void g(void) { h(deferred); }", "void g(void) { h(sizeof deferred); }"},
  };
  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
    cr_expect(differ(pairs[i][0], pairs[i][1], "f deferred"), "%s", pairs[i][1]);
}

Test(items, edits_that_do_not) {
  static const char *const pairs[][2] = {
      {"int f;", "\xEF\xBB\xBF"
                 "int f; /* \xE4 */"},
      {"int f; int g(int f) { return f; }", "int f; int g(int f) { return 2 * f; };"},
      {"typedef int f; f g(f a) { return 1; }", "typedef int f; f g(f a) { return 2; } f h;"},
      {"int g(a) int a; { return 1; } int f;", "int g(a) int a; { return 2; } int f;"},
      {"#define N 1\nint f[N];", "#include <math.h>\n#define N 2\nint f[N];"},
      {"#ifdef __cplusplus\nextern \"C\" {\n#endif\nint g(void) { return 1; } int f;",
       "#ifdef __cplusplus\nextern \"C\" {\n#endif\nint g(void) { return 2; } int f;"},
      {"#if A\nint g(int a) {\n#else\nint g(long a) {\n#endif\nreturn 1; } int f;",
       "#if B\nint g(int a) {\n#else\nint g(long a) {\n#endif\nreturn 2; } int f;"},
      {"int f;", SITE "int f;\n#pragma GCC diagnostic push\n"},
  };
  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
    cr_expect_not(differ(pairs[i][0], pairs[i][1], "f"), "%s", pairs[i][1]);
}

static const char *const code[] = {"a",  "ab", "1", "2.5",        "+",   "++", "-", "&",
                                   "&&", "*",  ";", "\"a // b\"", "' '", "[",  "]"};
static const char *const gaps[] = {" ",         "\t",    "\n",      "\r\n", "\r", " /* a; } */ ",
                                   " // \"{\n", " \\\n", " \\\r\n", "/**/"};

enum { TOKENS = 30, CHOICES = sizeof code / sizeof *code };

static void print_function(const int *tokens, char *text) {
  text += sprintf(text, "void f(void) {");
  for (int i = 0; i < TOKENS; i++)
    text += sprintf(text, "%s%s", gaps[random_below(sizeof gaps / sizeof *gaps)], code[tokens[i]]);
  sprintf(text, "}");
}

Test(items, only_tokens_count) {
  for (int round = 0; round < 2000; round++) {
    int tokens[TOKENS], changed = random_below(TOKENS);
    char before[MOST_BYTES], after[MOST_BYTES];
    for (int i = 0; i < TOKENS; i++) tokens[i] = random_below(CHOICES);
    print_function(tokens, before);
    print_function(tokens, after);
    cr_assert_not(differ(before, after, "f"), "%s\n%s", before, after);
    tokens[changed] = (tokens[changed] + 1 + random_below(CHOICES - 1)) % CHOICES;
    print_function(tokens, after);
    cr_assert(differ(before, after, "f"), "%s\n%s", before, after);
  }
}

/* The text is in a block of its own size, so that a sanitizer sees a read past its end. */
Test(items, any_text_is_cut_alike_twice) {
  static const char *const pieces[] = {"\n#if ",
                                       "\n#else",
                                       "\n#endif",
                                       "\n#include ",
                                       "\n#define ",
                                       "\n#pragma ",
                                       "\n#",
                                       "amt",
                                       "f",
                                       " ",
                                       "{",
                                       "}",
                                       "(",
                                       ")",
                                       ";",
                                       "\"",
                                       "'",
                                       "\\",
                                       "/",
                                       "*",
                                       "\n",
                                       "\xE4",
                                       "/* pragmacc:begin v",
                                       "/* pragmacc:end v"};
  for (int round = 0; round < 5000; round++) {
    char text[MOST_BYTES];
    size_t length = 0;
    for (int left = 1 + random_below(60); left > 0; left--)
      length += (size_t)sprintf(text + length, "%s", pieces[random_below(sizeof pieces / sizeof *pieces)]);
    char *exact = memcpy(malloc(length), text, length);
    cr_assert_eq(fingerprint_of(exact, length, "f"), fingerprint_of(text, length, "f"));
    free(exact);
  }
}
