/* The command line of `pragmacc tune`. */
#include "base/files.h"
#include "driver/driver.h"
#include "driver/words.h"
#include "tune/tuner.h"

#define OPTIONS "--build --run --budget --tuned-params --crt --output --ignore --time --targets"

enum { USUAL_BUDGET = 60, LONGEST_BUDGET = 100000000 };

static bool parse_budget(const char *value, TuneLine *line) {
  char *unit;
  line->budget = strtod(value, &unit);
  line->budget *= same(unit, "h") ? 3600 : same(unit, "m") ? 60 : same(unit, "s") || !*unit;
  return (line->budget > 0 && line->budget <= LONGEST_BUDGET) ||
         CLI_FAIL("'--budget' takes a time such as 90, 90s, 10m or 2h, not '%s'", value);
}

static bool parse_pattern(Arena *arena, const char *option, const char *value, TuneLine *line) {
  regex_t *pattern = NEW_ARRAY(arena, regex_t, 1);
  int error = regcomp(pattern, value, REG_EXTENDED | REG_NEWLINE);
  if (error) {
    char why[128];
    regerror(error, pattern, why, sizeof why);
    return CLI_FAIL("'%s' takes a regular expression, not '%s': %s", option, value, why);
  }
  PUSH(arena, line->ignored, pattern);
  if (same(option, "--ignore")) return true;
  line->clock = pattern;
  return pattern->re_nsub > 0 ||
         CLI_FAIL("'--time' needs parentheses around the number, as in 'took ([0-9.]+) s'");
}

static bool parse_targets(Arena *arena, const char *value, TuneLine *line) {
  line->targets = words_split_at(arena, value, ',');
  FOR_EACH(target, line->targets)
    if (!own_option_parse(arena, format(arena, "--target=%s", target), &(Options){0})) return false;
  return true;
}

static bool apply(Arena *arena, const char *option, const char *value, TuneLine *line) {
  if (same(option, "--budget")) return parse_budget(value, line);
  if (same(option, "--targets")) return parse_targets(arena, value, line);
  if (word_in(option, "--ignore --time")) return parse_pattern(arena, option, value, line);
  if (same(option, "--build")) line->build = value;
  if (same(option, "--run")) line->run = value;
  if (same(option, "--tuned-params")) line->params = value;
  if (same(option, "--crt")) line->crt = value;
  if (same(option, "--output")) PUSH(arena, line->outputs, value);
  return true;
}

/* Returns how many words it took, or 0. */
static int parse_next(Arena *arena, Strings words, TuneLine *line) {
  const char *word = words.items[0], *sign = strchrnul(word, '=');
  const char *option = arena_strndup(arena, word, (size_t)(sign - word));
  const char *value = *sign ? sign + 1 : words.count > 1 ? words.items[1] : "";
  if (!word_in(option, OPTIONS))
    return CLI_FAIL("unknown option '%s'%s", word,
                    cli_suggestion(arena, option, words_split_at(arena, OPTIONS, ' ')));
  if (!*value) return CLI_FAIL("'%s' needs a value; usage: " TUNE_USAGE, option);
  if (!apply(arena, option, value, line)) return 0;
  return *sign ? 1 : 2;
}

bool tune_line_parse(Arena *arena, Strings words, TuneLine *line) {
  Options options = {.tuned_params = "tuned-params.ini"};
  const char *crt = getenv("PRAGMACC_CRT");
  if (!own_options_from_environment(arena, &options)) return false;
  *line = (TuneLine){
      .params = options.tuned_params, .crt = crt && *crt ? crt : "crt.ini", .budget = USUAL_BUDGET};
  for (int taken; words.count > 0; words = words_after(words, taken))
    if (!(taken = parse_next(arena, words, line))) return false;
  if (!line->build || !line->run)
    return CLI_FAIL("'%s' is missing; usage: " TUNE_USAGE, line->build ? "--run" : "--build");
  if (same(line->params, line->crt) || same_file(line->params, line->crt))
    return CLI_FAIL("'%s' cannot hold both the variants and the choice among them", line->crt);
  return true;
}
