#include "driver/driver.h"
#include "driver/words.h"

typedef struct {
  const char *name;
  const char *value; /* what the usage calls it; NULL for a switch */
} OwnOption;

static const OwnOption own_options[] = {
    {"target", "TARGET"},
    {"strict"},
    {"verify"},
    {"keep", "DIR"},
    {"tuned-params", "FILE"},
    {"dump", "PASS"},
    {"nvcc-flags", "FLAGS"},
};

static bool set_option(const char *name, const char *value, Options *options) {
  if (same(name, "target") && !target_from_name(value, &options->target))
    return CLI_FAIL("unknown target '%s'; the targets are " TARGET_NAMES, value);
  if (same(name, "strict")) options->strict = true;
  if (same(name, "verify")) options->verify = true;
  if (same(name, "keep")) options->keep = value;
  if (same(name, "tuned-params")) options->tuned_params = value;
  if (same(name, "nvcc-flags")) options->nvcc_flags = value;
  if (same(name, "dump")) options->dump = value;
  return true;
}

static bool report_unknown(Arena *arena, const char *prefix, const char *name) {
  Strings known = {0};
  for (int i = 0; i < COUNT_OF(own_options); i++)
    PUSH(arena, known, format(arena, "%s%s", prefix, own_options[i].name));
  const char *spelling = format(arena, "%s%s", prefix, name);
  return CLI_FAIL("unknown option '%s'%s", spelling, cli_suggestion(arena, spelling, known));
}

static bool apply(const OwnOption *option, const char *prefix, const char *value, Options *options) {
  const char *name = option->name;
  if (option->value && !(value && *value))
    return CLI_FAIL("'%s%s' needs a value: %s%s=%s", prefix, name, prefix, name, option->value);
  if (!option->value && value) return CLI_FAIL("'%s%s' takes no value", prefix, name);
  return set_option(name, value, options);
}

bool own_option_parse(Arena *arena, const char *word, Options *options) {
  if (!starts_with(word, "--")) return CLI_FAIL("unknown option '%s'", word);
  const char *prefix = starts_with(word, OWN_OPTION_PREFIX) ? OWN_OPTION_PREFIX : "--";
  const char *start = word + strlen(prefix), *end = strchrnul(start, '=');
  const char *name = arena_strndup(arena, start, (size_t)(end - start));
  for (int i = 0; i < COUNT_OF(own_options); i++)
    if (same(name, own_options[i].name))
      return apply(&own_options[i], prefix, *end ? end + 1 : NULL, options);
  return report_unknown(arena, prefix, name);
}

bool own_options_from_environment(Arena *arena, Options *options) {
  const char *flags = getenv("PRAGMACC_FLAGS");
  FOR_EACH_OF(word, words_parse(arena, flags ? flags : ""))
    if (!own_option_parse(arena, word, options)) return CLI_FAIL("PRAGMACC_FLAGS cannot hold '%s'", word);
  return true;
}

Strings own_options_print(Arena *arena, const Options *options) {
  Strings words = {0};
  PUSH(arena, words, format(arena, "--target=%s", target_name(options->target)));
  if (options->strict) PUSH(arena, words, "--strict");
  if (options->verify) PUSH(arena, words, "--verify");
  if (options->keep) PUSH(arena, words, format(arena, "--keep=%s", options->keep));
  if (options->tuned_params) PUSH(arena, words, format(arena, "--tuned-params=%s", options->tuned_params));
  if (options->dump) PUSH(arena, words, format(arena, "--dump=%s", options->dump));
  return words;
}
