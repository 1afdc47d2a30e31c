#include "rewrite/line.h"

#include "driver/messages.h"
#include "driver/own_options.h"
#include "driver/words.h"

static int parse_next(Arena *arena, Strings words, RewriteLine *line) {
  const char *word = words.items[0];
  if (starts_with(word, "-o")) return words_take_value(words, REWRITE_USAGE, &line->output);
  if (same(word, "-p")) return words_take_value(words, REWRITE_USAGE, &line->build_folder);
  if (same(word, "--check")) return line->checks = true;
  if (same(word, "--diff")) return line->shows_diff = true;
  if (starts_with(word, "--")) return own_option_parse(arena, word, &line->options);
  if (word[0] == '-') {
    CLI_ERROR("unknown option '%s'; compiler flags go after '--'", word);
    return 0;
  }
  PUSH(arena, line->sources, word);
  return 1;
}

bool rewrite_line_parse(Arena *arena, Strings words, RewriteLine *line) {
  if (!own_options_from_environment(arena, &line->options)) return false;
  for (int taken; words.count > 0 && !same(words.items[0], "--"); words = words_after(words, taken))
    if (!(taken = parse_next(arena, words, line))) return false;
  line->flags = words_expand_response_files(arena, words_after(words, 1));
  if (line->sources.count == 0 && !line->build_folder)
    CLI_ERROR("no file given; usage: " REWRITE_USAGE);
  else if (line->output && line->sources.count != 1)
    CLI_ERROR("-o takes exactly one source file");
  else
    return true;
  return false;
}
