#include "base/text.h"
#include "tests/unit/fixture.h"

#include <string.h>

SUITE_WITH_ARENA(text);

static char *random_word(int length, const char *alphabet) {
  char *word = NEW_ARRAY(arena, char, length + 1);
  for (int i = 0; i < length; i++) word[i] = alphabet[random_below((int)strlen(alphabet))];
  return word;
}

/* One letter dropped, inserted, replaced, or swapped with the next. */
static const char *with_one_slip(const char *word) {
  int at = random_below((int)strlen(word) - 1);
  switch (random_below(4)) {
  case 0: return format(arena, "%.*s%s", at, word, word + at + 1);
  case 1: return format(arena, "%.*sz%s", at, word, word + at);
  case 2: return format(arena, "%.*sz%s", at, word, word + at + 1);
  default: return format(arena, "%.*s%c%c%s", at, word, word[at + 1], word[at], word + at + 2);
  }
}

static Strings clause_names(void) {
  static const char *names[] = {"name", "reduce", "threads", "tile", "time_tile"};
  return (Strings){.items = names, .count = COUNT_OF(names)};
}

Test(text, an_untouched_text_is_the_empty_string) {
  Text text = {.arena = arena};
  cr_assert_str_eq(text_string(&text), "");
}

Test(text, is_the_terminated_sum_of_its_pieces_at_every_step) {
  const char *whole = random_word(100000, "abc%\n");
  Text text = {.arena = arena};
  for (size_t length = 0; length < 99000;) {
    size_t piece = random_below(300);
    text_append(&text, whole + length, piece);
    length += piece;
    cr_assert_eq(strlen(text_string(&text)), length);
  }
  cr_assert(starts_with(whole, text_string(&text)));
}

Test(text, lines_are_indented_by_their_braces) {
  const char *lines[] = {"if (a) {", "b;", "#line 3", "", "} else {", "c;", "}"};
  Text text = {.arena = arena};
  for (int i = 0; i < COUNT_OF(lines); i++) text_line(&text, "%s", lines[i]);
  cr_assert_str_eq(text_string(&text), "if (a) {\n  b;\n#line 3\n\n} else {\n  c;\n}\n");
}

Test(text, format_has_no_length_limit) {
  const char *word = random_word(200000, "xyz");
  cr_assert_eq(strlen(format(arena, "<%s>%d", word, 42)), 200004);
}

Test(text, join_separates_but_does_not_end) {
  cr_assert_str_eq(join(arena, clause_names(), ", "), "name, reduce, threads, tile, time_tile");
  cr_assert_str_eq(join(arena, (Strings){0}, ", "), "");
}

Test(text, quoted_escapes_what_a_c_literal_cannot_hold) {
  cr_assert_str_eq(quoted(arena, "a\"b\\c"), "\"a\\\"b\\\\c\"");
  cr_assert_str_eq(quoted(arena, "\n1"), "\"\\0121\"", "a digit must not join the escape before it");
  cr_assert_str_eq(quoted(arena, "?\?/"), "\"\\?\\?/\"", "no trigraph may form");
}

Test(text, a_string_starts_and_ends_with_its_parts) {
  for (int round = 0; round < 500; round++) {
    const char *head = random_word(random_below(5), "ab"), *tail = random_word(random_below(5), "ab");
    const char *whole = format(arena, "%s%s", head, tail);
    cr_assert(starts_with(whole, head) && ends_with(whole, tail));
    cr_assert_eq(starts_with(head, whole), !*tail);
    cr_assert_eq(ends_with(tail, whole), !*head);
  }
}

Test(text, word_in_agrees_with_a_search_of_the_list) {
  for (int round = 0; round < 2000; round++) {
    Strings words = {0};
    for (int count = random_below(5); count > 0; count--)
      PUSH(arena, words, random_word(1 + random_below(3), "ab"));
    const char *word = random_word(random_below(4), "ab"), *list = join(arena, words, " ");
    cr_assert_eq(word_in(word, list), strings_contain(words, word), "'%s' in '%s'", word, list);
  }
}

Test(text, closest_word_undoes_one_slip) {
  Strings names = clause_names();
  for (int round = 0; round < 500; round++) {
    const char *meant = names.items[random_below(names.count)], *typed = with_one_slip(meant);
    cr_assert_eq(closest_word(typed, names), meant, "'%s' for '%s'", typed, meant);
  }
}

Test(text, closest_word_allows_two_slips_only_in_long_words) {
  cr_assert_str_eq(closest_word("treds", clause_names()), "threads");
  cr_assert_null(closest_word("tool", clause_names()));
  cr_assert_null(closest_word("schedule", clause_names()));
}
