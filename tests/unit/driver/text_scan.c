#include "driver/text_scan.h"
#include "tests/unit/fixture.h"

#include <string.h>

SUITE_WITH_ARENA(text_scan);

#define PICK(choices) (choices)[random_below(COUNT_OF(choices))]

static TextSigns scan(const char *source) {
  Text text = {.arena = arena};
  text_append(&text, source, strlen(source));
  return text_scan(&text);
}

static bool is_suspect(const char *source) {
  TextSigns signs = scan(source);
  return signs.annotation_line || signs.obscure || (signs.builds_pragmas && signs.names_family);
}

Test(text_scan, gives_the_annotations_line) {
  cr_assert_eq(scan("\xEF\xBB\xBF#pragma amt map").annotation_line, 1);
  cr_assert_eq(scan("#define A \\\r\n 1\r\n%:pragma sir").annotation_line, 3);
  cr_assert_eq(scan("\nint a[2 * __dace_defer];").annotation_line, 2);
  cr_assert_eq(scan("_Pragma /**/ (\n\" casper task\")").annotation_line, 1);
  cr_assert(scan("int a;\r#pragma dace fit").annotation_line);
}

Test(text_scan, suspects_what_it_cannot_follow) {
  cr_assert(is_suspect("#include NAME"));
  cr_assert(is_suspect("?\?=pragma amt map"));
  cr_assert(is_suspect("char *s = R\"(\" /*)\";\n#pragma amt map"));
  cr_assert(is_suspect("#define P(x) _Pragma(x)\nP(\"amt map\")"));
  cr_assert(is_suspect("#define P(x) _Pragma(#x)\nP(sir)"));
  cr_assert(is_suspect("_Pragma(L\"amt map\")"));
  cr_assert(is_suspect("SYSTEM_PRAGMA(amt map)"));
}

Test(text_scan, lists_includes) {
  TextSigns signs = scan("#include <a//b.h>\n # include_next /**/ \"c\\d.h\"\n// #include \"no.h\"\n");
  cr_assert_eq(signs.includes.count, 2);
  cr_assert_str_eq(signs.includes.items[0].name, "a//b.h");
  cr_assert_str_eq(signs.includes.items[1].name, "c\\d.h");
  cr_assert(!signs.includes.items[0].quoted && signs.includes.items[1].quoted &&
            signs.includes.items[1].next);
}

/* Lines that tempt a scanner to open a comment or a literal, or to see an annotation. */
static const char *const harmless_lines[] = {
    "char *s = \"/*\";",
    "char c = '\"'; /* \" */",
    "char q = '\\''; // /*",
    "#error don't",
    "int n = 1'000; /* ' */",
    "#include <a/*b.h>",
    "/*\n#pragma amt map\n*/",
    "// _Pragma(\"amt map\")",
    "char *t = \"\\\"__dace_defer\";",
    "#pragma omp parallel",
    "#pragma amtrak",
    "_Pragma(\"GCC ivdep\")",
    "int my__dace_defer, amt;",
    "#",
    "",
};

static const char *harmless_text(void) {
  static const char *const line_ends[] = {"\n", "\r\n"};
  Text text = {.arena = arena};
  for (int left = random_below(6); left > 0; left--)
    text_add(&text, "%s%s", PICK(harmless_lines), PICK(line_ends));
  return text_string(&text);
}

static const char *with_continuations(const char *source) {
  static const char *const continuations[] = {"\\\n", "\\\r\n", "\\ \n"};
  Text text = {.arena = arena};
  for (const char *at = source; *at; at++)
    text_add(&text, "%c%s", *at, random_below(8) ? "" : PICK(continuations));
  return text_string(&text);
}

static const char *random_pragma(void) {
  static const char *const gaps[] = {" ", "\t", "/**/", " /* a\nb */ ", "\f"};
  static const char *const families[] = {"amt", "sir", "dace", "casper"};
  return format(arena, "%s#%spragma%s%s x\n", PICK(gaps), PICK(gaps), PICK(gaps), PICK(families));
}

Test(text_scan, finds_a_pragma_in_any_layout_and_only_then) {
  for (int round = 0; round < 2000; round++) {
    const char *before = harmless_text(), *after = harmless_text();
    const char *plain = with_continuations(format(arena, "%s%s", before, after));
    const char *annotated = with_continuations(format(arena, "%s%s%s", before, random_pragma(), after));
    cr_assert_not(is_suspect(plain), "%s", plain);
    cr_assert(scan(annotated).annotation_line, "%s", annotated);
  }
}

Test(text_scan, ends_on_any_bytes) {
  static const char *const pieces[] = {"#", "%:", "include", "pragma", "_Pragma", "(", "\"",
                                       "'", "<",  "\\",      "\n",     "\r",      "/", "*",
                                       "?", " ",  "R",       "1",      "amt",     ""};
  for (int round = 0; round < 5000; round++) {
    Text text = {.arena = arena};
    for (int left = random_below(12); left > 0; left--) {
      const char *piece = PICK(pieces);
      text_append(&text, piece, *piece ? strlen(piece) : 1);
    }
    size_t length = text.length;
    cr_assert_leq((size_t)text_scan(&text).annotation_line, length);
  }
}
