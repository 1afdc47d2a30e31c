#include "tests/support/pragma_text.h"
#include "tests/unit/fixture.h"

#include <string.h>

SUITE_WITH_ARENA(pragmas);

enum { ROUNDS = 2000 };

static Diagnostics diagnostics;

static Directive *parse(const char *text) {
  diagnostics = (Diagnostics){.arena = arena};
  return parse_pragma_text(&diagnostics, text, (int)strlen(text));
}

static Directive *parse_valid(const char *text) {
  Directive *directive = parse(text);
  cr_assert(directive && diagnostics.all.count == 0, "%s", text);
  return directive;
}

/* Tokens are parted by single spaces, which is also how the parser gives them back. */
static const char *random_expression(int depth) {
  static const char *const leaves[] = {"n",        "8", "0x10u", "grid -> nx", "sizeof ( long double )",
                                       "( int ) x"};
  static const char *const operators[] = {"+", "-", "*", "/", "%", "<<", "<=", "&", "||"};
  if (depth == 0) return RANDOM_OF(leaves);
  const char *a = random_expression(depth - 1), *b = random_expression(depth - 1);
  switch (random_below(5)) {
  case 0: return format(arena, "- ( %s )", a);
  case 1: return format(arena, "MAX ( %s , %s )", a, b);
  case 2: return format(arena, "sizes [ %s ]", a);
  case 3: return format(arena, "big ? %s : %s", a, b);
  default: return format(arena, "%s %s %s", a, RANDOM_OF(operators), b);
  }
}

typedef struct {
  const char *text, *title, *threads, *op, *first, *count;
  bool is_serial, assumes_noalias;
} Sample;

static const char *shuffled(Strings clauses) {
  Text text = {.arena = arena};
  while (clauses.count > 0) {
    int index = random_below(clauses.count);
    text_add(&text, "%s %s", text.length > 0 && random_below(2) ? " ," : "", clauses.items[index]);
    clauses.items[index] = clauses.items[--clauses.count];
  }
  return text_string(&text);
}

static Sample random_sample(void) {
  static const char *const titles[] = {"amt map", "amt reduce", "amt stencil", "sir vertical_region"};
  static const char *const operators[] = {"+", "*", "min", "max", "&", "|", "^", "&&", "||", "merge"};
  Sample sample = {.title = RANDOM_OF(titles), .op = RANDOM_OF(operators)};
  sample.threads = random_expression(random_below(3));
  sample.first = random_expression(random_below(3));
  sample.count = random_expression(random_below(3));
  Strings clauses = {0};
  PUSH(arena, clauses, "name ( sweep )");
  PUSH(arena, clauses, format(arena, "threads ( %s )", sample.threads));
  PUSH(arena, clauses,
       format(arena, "reduce ( %s : s . total , bins [ %s : %s ] )", sample.op, sample.first, sample.count));
  if ((sample.is_serial = random_below(2))) PUSH(arena, clauses, "target ( serial )");
  if ((sample.assumes_noalias = random_below(2))) PUSH(arena, clauses, "assume ( noalias )");
  sample.text = format(arena, "%s%s", sample.title, shuffled(clauses));
  return sample;
}

static void assert_reductions(const Directive *directive, Sample sample) {
  cr_assert_eq(directive->reductions.count, 2);
  Section scalar = directive->reductions.items[0].target, array = directive->reductions.items[1].target;
  FOR_EACH(reduction, directive->reductions) cr_assert_str_eq(reduction.op, sample.op);
  cr_assert(same(scalar.path, "s.total") && scalar.ranges.count == 0);
  cr_assert(same(array.path, "bins") && array.ranges.count == 1);
  cr_assert_str_eq(array.ranges.items[0].first, sample.first);
  cr_assert_str_eq(array.ranges.items[0].count, sample.count);
  cr_assert_not(directive->infers_reductions);
}

static void assert_parses_as(const char *text, Sample sample) {
  const Directive *directive = parse_valid(text);
  cr_assert_str_eq(directive->title, sample.title);
  cr_assert_str_eq(directive->name, "sweep");
  cr_assert_str_eq(directive->threads, sample.threads);
  cr_assert_eq(directive->target, sample.is_serial ? TARGET_SERIAL : TARGET_CPU);
  cr_assert(directive->assumes_noalias == sample.assumes_noalias && !directive->assumes_independent);
  assert_reductions(directive, sample);
}

Test(pragmas, clauses_in_any_order_give_back_what_was_written) {
  for (int round = 0; round < ROUNDS; round++) {
    Sample sample = random_sample();
    assert_parses_as(sample.text, sample);
  }
}

Test(pragmas, comments_tabs_and_continuations_count_as_spaces) {
  static const char *const blanks[] = {"  ", "\t", " /* ) */", " \\\n", "\t\\\r\n"};
  for (int round = 0; round < ROUNDS; round++) {
    Sample sample = random_sample();
    Strings words = split_words(arena, sample.text);
    assert_parses_as(format(arena, "%s // )\n)", join(arena, words, RANDOM_OF(blanks))), sample);
  }
}

Test(pragmas, a_lost_bracket_gives_one_error_within_the_pragma) {
  for (int round = 0; round < ROUNDS; round++) {
    Strings words = split_words(arena, random_sample().text);
    int index = random_below(words.count);
    while (!word_in(words.items[index], "( )")) index = random_below(words.count);
    words.items[index] = "";
    const char *text = join(arena, words, " ");
    cr_assert(!parse(text) && diagnostics.all.count == 1, "%s", text);
    cr_assert_eq(LAST(diagnostics.all)->severity, SEVERITY_ERROR);
    cr_assert_leq(LAST(diagnostics.all)->at.offset, (int)strlen(text));
  }
}

Test(pragmas, errors_point_at_the_fault_and_offer_a_fix) {
  static const struct {
    const char *before, *fault, *message, *fix;
  } cases[] = {
      {"amt ", "stencl", "did you mean 'stencil'?", "stencil"},
      {"amt map ", "thraeds(2)", "did you mean 'threads'?", "threads"},
      {"amt map name(a) ", "name(b)", "'name' is given twice"},
      {"amt map threads(", "0)", "a positive whole number"},
      {"amt map threads(", "2.5)", "a positive whole number"},
      {"amt map threads(2", "", "at the end of the pragma", ")"},
      {"amt reduce(", "-: s)", "not a reduction operator", "+"},
      {"amt reduce(+ ", "s)", "expected ':'", ":"},
      {"amt reduce(+: s) reduce(max: ", "s)", "'s' is reduced twice"},
  };
  for (int i = 0; i < COUNT_OF(cases); i++) {
    cr_assert_null(parse(format(arena, "%s%s", cases[i].before, cases[i].fault)));
    const Diagnostic *error = LAST(diagnostics.all);
    cr_assert(strstr(error->message, cases[i].message), "%s", error->message);
    cr_assert_eq(error->at.offset, (int)strlen(cases[i].before), "%s", error->message);
    cr_assert_str_eq(error->fix ? error->fix : "", cases[i].fix ? cases[i].fix : "");
  }
}

Test(pragmas, a_bare_reduce_infers_its_variables) {
  cr_assert(parse_valid("amt reduce")->infers_reductions);
  cr_assert_not(parse_valid("amt reduce(+: s)")->infers_reductions);
  cr_assert_not(parse_valid("amt map")->infers_reductions);
}

Test(pragmas, endless_nesting_is_an_error_not_a_stack_overflow) {
  Text text = {.arena = arena};
  text_add(&text, "amt map threads(");
  for (int depth = 0; depth < 100000; depth++) text_add(&text, "a[");
  cr_assert_null(parse(text_string(&text)));
  cr_assert_eq(diagnostics.all.count, 1);
}
