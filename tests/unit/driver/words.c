#include "driver/words.h"
#include "base/files.h"
#include "tests/unit/fixture.h"

#include <string.h>
#include <unistd.h>

SUITE_WITH_ARENA(words);

static const char *parsed(const char *text) { return join(arena, words_parse(arena, text), "|"); }

Test(words, follow_gccs_quoting) {
  cr_assert_str_eq(parsed(" a\tb\r\nc "), "a|b|c");
  cr_assert_str_eq(parsed("'a b'c \"d 'e'\" f\\ g"), "a bc|d 'e'|f g");
  cr_assert_str_eq(parsed("'a\\'b' '' c"), "a'b||c");
  cr_assert_str_eq(parsed("'unclosed word"), "unclosed word");
  cr_assert_str_eq(parsed("end\\"), "end");
  cr_assert_eq(words_parse(arena, " \n").count, 0);
}

static Strings random_words(void) {
  static const char bytes[] = "ab-= \t\n\r'\"\\\xC3";
  Strings words = {0};
  for (int left = random_below(6); left > 0; left--) {
    Text word = {.arena = arena};
    for (int length = random_below(8); length > 0; length--)
      text_append(&word, &bytes[random_below((int)strlen(bytes))], 1);
    PUSH(arena, words, text_string(&word));
  }
  return words;
}

static void assert_same_words(Strings got, Strings wanted) {
  cr_assert_eq(got.count, wanted.count);
  FOR_EACH(word, wanted) cr_assert_str_eq(got.items[word_index], word);
}

Test(words, survive_printing) {
  for (int round = 0; round < 1000; round++) {
    Strings words = random_words();
    assert_same_words(words_parse(arena, words_print(arena, words)), words);
  }
}

static const char *response_file(Strings words) {
  const char *text = words_print(arena, words);
  return format(arena, "@/proc/self/fd/%d", memory_file(text, strlen(text)));
}

Test(words, survive_nested_response_files) {
  for (int round = 0; round < 100; round++) {
    Strings before = random_words(), inner = random_words(), after = random_words();
    Strings outer = {0}, flat = {0};
    words_add(arena, &outer, before);
    PUSH(arena, outer, response_file(inner));
    words_add(arena, &outer, after);
    words_add(arena, &flat, before);
    words_add(arena, &flat, inner);
    words_add(arena, &flat, after);
    assert_same_words(words_expand_response_files(arena, WORDS(response_file(outer))), flat);
  }
}

Test(words, leave_unusable_response_files_to_the_compiler) {
  int descriptor = memory_file("", 0);
  const char *loop = format(arena, "@/proc/self/fd/%d", descriptor);
  cr_assert(write_descriptor(descriptor, loop, strlen(loop)));
  assert_same_words(words_expand_response_files(arena, WORDS(loop)), WORDS(loop));
  assert_same_words(words_expand_response_files(arena, WORDS("@", "@/", "@/no/file")),
                    WORDS("@", "@/", "@/no/file"));
  close(descriptor);
}

Test(words, go_into_a_file_when_too_long) {
  Strings many = {0};
  for (int i = 0; i < 10000; i++) PUSH(arena, many, format(arena, "some object %d.o", i));
  Strings fitted = words_fit_for_exec(arena, many);
  cr_assert_eq(fitted.count, 1);
  cr_assert(same(join(arena, words_expand_response_files(arena, fitted), "|"), join(arena, many, "|")));
}
