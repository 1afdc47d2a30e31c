#include "suggest/line.h"

#include "driver/messages.h"
#include "driver/own_options.h"
#include "driver/words.h"

#include <sched.h>
#include <stdlib.h>

enum { MAX_JOBS = 256 };

static int processor_count(void) {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

static int parse_jobs(Strings words, SuggestLine *line) {
  const char *value;
  int taken = words_take_value(words, SUGGEST_USAGE, &value);
  if (!taken) return 0;
  char *end;
  long jobs = strtol(value, &end, 10);
  line->jobs = jobs > MAX_JOBS ? MAX_JOBS : (int)jobs;
  if (jobs > 0 && !*end) return taken;
  CLI_ERROR("'-j' takes a positive number, not '%s'", value);
  return 0;
}

/* The options of a build are taken too, though no verdict depends on them. */
static bool parse_option(Arena *arena, const char *word, SuggestLine *line) {
  if (same(word, "--apply")) return line->applies = true;
  if (same(word, "--diff")) return line->shows_diff = true;
  if (same(word, "--reductions")) return line->allows_rounding = true;
  const char *guess = cli_suggestion(arena, word, WORDS("--apply", "--diff", "--reductions"));
  if (!*guess && starts_with(word, "--")) return own_option_parse(arena, word, &(Options){0});
  CLI_ERROR("unknown option '%s'%s", word, *guess ? guess : "; compiler flags go after '--'");
  return false;
}

/* Returns how many words it took, or 0. */
static int parse_next(Arena *arena, Strings words, SuggestLine *line) {
  const char *word = words.items[0];
  if (same(word, "-p")) return words_take_value(words, SUGGEST_USAGE, &line->build_folder);
  if (starts_with(word, "-j")) return parse_jobs(words, line);
  if (word[0] == '-') return parse_option(arena, word, line);
  PUSH(arena, line->sources, word);
  return 1;
}

bool suggest_line_parse(Arena *arena, Strings words, SuggestLine *line) {
  line->jobs = processor_count();
  for (int taken; words.count > 0 && !same(words.items[0], "--"); words = words_after(words, taken))
    if (!(taken = parse_next(arena, words, line))) return false;
  line->flags = words_expand_response_files(arena, words_after(words, 1));
  if (line->sources.count > 0 || line->build_folder) return true;
  CLI_ERROR("no file given; usage: " SUGGEST_USAGE);
  return false;
}
