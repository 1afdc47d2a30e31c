/* The command line of a verb that builds and runs the user's program. */
#include "driver/driver.h"
#include "driver/words.h"
#include "trial/trial.h"

#define COMMON_OPTIONS "--build --run --budget --output --ignore"

enum { LONGEST_BUDGET = 100000000 };

static bool parse_budget(const char *value, TrialLine *line) {
  char *unit;
  line->budget = strtod(value, &unit);
  line->budget *= same(unit, "h") ? 3600 : same(unit, "m") ? 60 : same(unit, "s") || !*unit;
  return (line->budget > 0 && line->budget <= LONGEST_BUDGET) ||
         CLI_FAIL("'--budget' takes a time such as 90, 90s, 10m or 2h, not '%s'", value);
}

regex_t *trial_line_ignore(Arena *arena, const char *option, const char *pattern, TrialLine *line) {
  regex_t *compiled = NEW_ARRAY(arena, regex_t, 1);
  int error = regcomp(compiled, pattern, REG_EXTENDED | REG_NEWLINE);
  if (error) {
    char why[128];
    regerror(error, compiled, why, sizeof why);
    CLI_ERROR("'%s' takes a regular expression, not '%s': %s", option, pattern, why);
    return NULL;
  }
  PUSH(arena, line->ignored, compiled);
  return compiled;
}

void trial_line_free(TrialLine *line) {
  FOR_EACH(pattern, line->ignored) regfree(pattern);
}

static bool apply(Arena *arena, const char *option, const char *value, TrialLine *line) {
  if (same(option, "--budget")) return parse_budget(value, line);
  if (same(option, "--ignore")) return trial_line_ignore(arena, option, value, line);
  if (same(option, "--build")) line->build = value;
  if (same(option, "--run")) line->run = value;
  if (same(option, "--output")) PUSH(arena, line->outputs, value);
  return true;
}

/* Returns how many words it took, or 0. */
static int parse_next(Arena *arena, Strings words, VerbOptions verb, TrialLine *line) {
  const char *word = words.items[0], *sign = strchrnul(word, '=');
  const char *option = arena_strndup(arena, word, (size_t)(sign - word));
  const char *value = *sign ? sign + 1 : words.count > 1 ? words.items[1] : "";
  if (*word && word_in(word, verb.without_value)) return verb.apply(arena, word, NULL, verb.own);
  bool is_common = word_in(option, COMMON_OPTIONS);
  if (!is_common && !word_in(option, verb.with_value)) {
    const char *all = format(arena, COMMON_OPTIONS " %s %s", verb.with_value, verb.without_value);
    return CLI_FAIL("unknown option '%s'%s", word, cli_suggestion(arena, option, words_parse(arena, all)));
  }
  if (!*value) return CLI_FAIL("'%s' needs a value; usage: %s", option, verb.usage);
  if (!(is_common ? apply(arena, option, value, line) : verb.apply(arena, option, value, verb.own))) return 0;
  return *sign ? 1 : 2;
}

bool trial_line_parse(Arena *arena, Strings words, VerbOptions verb, TrialLine *line) {
  for (int taken; words.count > 0; words = words_after(words, taken))
    if (!(taken = parse_next(arena, words, verb, line))) return false;
  return (line->build && line->run) ||
         CLI_FAIL("'%s' is missing; usage: %s", line->build ? "--run" : "--build", verb.usage);
}
