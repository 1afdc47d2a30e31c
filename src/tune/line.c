/* The command line of `pragmacc tune`. */
#include "base/files.h"
#include "driver/driver.h"
#include "driver/words.h"
#include "tune/tuner.h"

enum { USUAL_BUDGET = 60 };

static bool parse_clock(Arena *arena, const char *value, TuneLine *line) {
  line->clock = trial_line_ignore(arena, "--time", value, &line->trial);
  return line->clock && (line->clock->re_nsub > 0 ||
                         CLI_FAIL("'--time' needs parentheses around the number, as in 'took ([0-9.]+) s'"));
}

static bool parse_targets(Arena *arena, const char *value, TuneLine *line) {
  line->targets = words_split_at(arena, value, ',');
  FOR_EACH(target, line->targets)
    if (!own_option_parse(arena, format(arena, "--target=%s", target), &(Options){0})) return false;
  return true;
}

static bool apply(Arena *arena, const char *option, const char *value, void *own) {
  TuneLine *line = own;
  if (same(option, "--targets")) return parse_targets(arena, value, line);
  if (same(option, "--time")) return parse_clock(arena, value, line);
  *(same(option, "--crt") ? &line->crt : &line->params) = value;
  return true;
}

bool tune_line_parse(Arena *arena, Strings words, TuneLine *line) {
  Options options = {.tuned_params = "tuned-params.ini"};
  const char *crt = getenv("PRAGMACC_CRT");
  if (!own_options_from_environment(arena, &options)) return false;
  *line = (TuneLine){{.budget = USUAL_BUDGET}, options.tuned_params, crt && *crt ? crt : "crt.ini"};
  VerbOptions verb = {TUNE_USAGE, "--tuned-params --crt --time --targets", "", apply, line};
  if (!trial_line_parse(arena, words, verb, &line->trial)) return false;
  if (same(line->params, line->crt) || same_file(line->params, line->crt))
    return CLI_FAIL("'%s' cannot hold both the variants and the choice among them", line->crt);
  return true;
}
