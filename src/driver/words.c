#include "driver/words.h"
#include "base/files.h"
#include "driver/driver.h"

#include <ctype.h>

enum {
  MOST_RESPONSE_FILES = 2000, /* gcc's limit too; it ends a file that names itself */
  LONGEST_DIRECT_LINE = 100000,
};

void words_add(Arena *arena, Strings *words, Strings more) { PUSH_ALL(arena, *words, more); }

Strings words_concat(Arena *arena, Strings first, Strings second) {
  Strings words = {0};
  words_add(arena, &words, first);
  words_add(arena, &words, second);
  return words;
}

Strings words_slice(Strings words, int first, int end) {
  return first < end ? (Strings){words.items + first, end - first, 0} : (Strings){0};
}

Strings words_after(Strings words, int skipped) { return words_slice(words, skipped, words.count); }

Strings words_split_at(Arena *arena, const char *text, char separator) {
  Strings fields = {0};
  for (;;) {
    const char *end = strchrnul(text, separator);
    PUSH(arena, fields, arena_strndup(arena, text, (size_t)(end - text)));
    if (!*end) return fields;
    text = end + 1;
  }
}

int words_take_value(Strings words, const char *usage, const char **value) {
  const char *word = words.items[0];
  *value = word[2] ? word + 2 : words.count > 1 && !same(words.items[1], "--") ? words.items[1] : NULL;
  if (*value) return word[2] ? 1 : 2;
  CLI_ERROR("'%s' needs a value; usage: %s", word, usage);
  return 0;
}

/* Returns where the word ends. */
static const char *parse_word(const char *at, Text *word) {
  for (char quote = 0; *at && (quote || !isspace((unsigned char)*at)); at++) {
    if (*at == '\\') {
      if (at[1]) text_append(word, ++at, 1);
    } else if (*at == quote) {
      quote = 0;
    } else if (!quote && (*at == '"' || *at == '\'')) {
      quote = *at;
    } else {
      text_append(word, at, 1);
    }
  }
  return at;
}

Strings words_parse(Arena *arena, const char *text) {
  Strings words = {0};
  for (;;) {
    while (isspace((unsigned char)*text)) text++;
    if (!*text) return words;
    Text word = {.arena = arena};
    text = parse_word(text, &word);
    PUSH(arena, words, text_string(&word));
  }
}

const char *words_print(Arena *arena, Strings words) {
  Text text = {.arena = arena};
  FOR_EACH(word, words) {
    const char *escaped = replace_in_string(arena, word, "\\", "\\\\");
    text_add(&text, "\"%s\"\n", replace_in_string(arena, escaped, "\"", "\\\""));
  }
  return text_string(&text);
}

const char *words_for_shell(Arena *arena, Strings words) {
  Text text = {.arena = arena};
  FOR_EACH(word, words) {
    if (word_index > 0) text_append(&text, " ", 1);
    for (const char *at = word; *at; at++)
      text_add(&text, "%s%c", strchr(" \t\"'\\$`&|;<>()*?[#", *at) ? "\\" : "", *at);
  }
  return text_string(&text);
}

static void expand_into(Arena *arena, Strings *expanded, Strings words, int *files_left) {
  FOR_EACH(word, words) {
    Text contents = {.arena = arena};
    /* Reading a pipe would take its words away from the compiler. */
    if (word[0] == '@' && *files_left > 0 && file_is_regular(word + 1) && read_file(word + 1, &contents)) {
      --*files_left;
      expand_into(arena, expanded, words_parse(arena, text_string(&contents)), files_left);
    } else {
      PUSH(arena, *expanded, word);
    }
  }
}

Strings words_expand_response_files(Arena *arena, Strings words) {
  Strings expanded = {0};
  int files_left = MOST_RESPONSE_FILES;
  expand_into(arena, &expanded, words, &files_left);
  return files_left > 0 ? expanded : words;
}

Strings words_fit_for_exec(Arena *arena, Strings words) {
  size_t length = 0;
  FOR_EACH(word, words) length += strlen(word) + 1;
  if (length <= LONGEST_DIRECT_LINE) return words;
  const char *contents = words_print(arena, words);
  int descriptor = memory_file(contents, strlen(contents));
  if (descriptor < 0) return words;
  Strings reference = {0};
  PUSH(arena, reference, format(arena, "@/proc/self/fd/%d", descriptor));
  return reference;
}

Text replace_all(Text text, const char *from, const char *to) {
  Text result = {.arena = text.arena};
  const char *at = text_string(&text), *end = at + text.length;
  for (const char *found; (found = memmem(at, (size_t)(end - at), from, strlen(from)));) {
    text_append(&result, at, (size_t)(found - at));
    text_append(&result, to, strlen(to));
    at = found + strlen(from);
  }
  text_append(&result, at, (size_t)(end - at));
  return result;
}

const char *replace_in_string(Arena *arena, const char *string, const char *from, const char *to) {
  return replace_all(text_from(arena, string), from, to).data;
}

int words_take_long_value(Strings words, const char *usage, const char **value) {
  *value = words.count > 1 ? words.items[1] : "";
  return **value && !same(*value, "--") ? 2
                                        : CLI_FAIL("'%s' needs a value; usage: %s", words.items[0], usage);
}
