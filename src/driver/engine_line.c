#include "driver/driver.h"
#include "driver/words.h"

Strings header_search_flags(Arena *arena) {
  return words_concat(arena, WORDS("-idirafter"), WORDS(support_include_folder(arena)));
}

Strings engine_flags(Arena *arena, const CcLine *line) {
  Strings flags = cc_line_parse_flags(arena, line);
  PUSH(arena, flags, "-D" TRANSFORMED_MACRO);
  return words_concat(arena, flags, header_search_flags(arena));
}

Strings engine_line_print(Arena *arena, const char *verb, const Request *request) {
  Strings words = words_concat(arena, WORDS(support_engine(arena), verb, request->source),
                               own_options_print(arena, &request->options));
  if (request->format) PUSH(arena, words, request->format == EXPLAIN_JSON ? "--json" : "--dot");
  if (request->report) words_add(arena, &words, WORDS("--report", request->report));
  if (request->out_dir) PUSH(arena, words, format(arena, "--out=%s", request->out_dir));
  if (request->edits_forced_includes) PUSH(arena, words, "--edit-includes");
  if (request->measures_coverage) PUSH(arena, words, "--for-coverage");
  FOR_EACH(path, request->siblings) PUSH(arena, words, format(arena, "--with=%s", path));
  FOR_EACH(name, request->exports) PUSH(arena, words, format(arena, "--export=%s", name));
  FOR_EACH(word, request->compiler) PUSH(arena, words, format(arena, "--cc=%s", word));
  PUSH(arena, words, "--");
  return words_concat(arena, words, words_fit_for_exec(arena, request->flags));
}

static bool choose_format(Request *request, ExplainFormat chosen) {
  if (request->format != EXPLAIN_TEXT && request->format != chosen)
    return CLI_FAIL("give either --json or --dot");
  request->format = chosen;
  return true;
}

static bool parse_option(Arena *arena, const char *word, Request *request) {
  if (word_in(word, "--json --dot"))
    return choose_format(request, same(word, "--json") ? EXPLAIN_JSON : EXPLAIN_DOT);
  if (starts_with(word, "--out="))
    request->out_dir = word + strlen("--out=");
  else if (same(word, "--edit-includes"))
    request->edits_forced_includes = true;
  else if (same(word, "--for-coverage"))
    request->measures_coverage = true;
  else if (starts_with(word, "--with="))
    PUSH(arena, request->siblings, word + strlen("--with="));
  else if (starts_with(word, "--export="))
    PUSH(arena, request->exports, word + strlen("--export="));
  else if (starts_with(word, "--cc="))
    PUSH(arena, request->compiler, word + strlen("--cc="));
  else
    return own_option_parse(arena, word, &request->options);
  return true;
}

static bool parse_word(Arena *arena, const char *word, Request *request) {
  if (starts_with(word, "--")) return parse_option(arena, word, request);
  if (word[0] == '-') return CLI_FAIL("unknown option '%s'; compiler flags go after '--'", word);
  if (request->source)
    return CLI_FAIL("one file at a time: both '%s' and '%s' were given", request->source, word);
  request->source = word;
  return true;
}

bool engine_line_parse(Arena *arena, Strings words, Request *request) {
  int at = 0;
  for (; at < words.count && !same(words.items[at], "--"); at++)
    if (same(words.items[at], "--report")
            ? !words_take_long_value(words_after(words, at++), EXPLAIN_USAGE, &request->report)
            : !parse_word(arena, words.items[at], request))
      return false;
  request->flags = words_expand_response_files(arena, words_after(words, at + 1));
  return request->source || CLI_FAIL("no file given; usage: " EXPLAIN_USAGE);
}
