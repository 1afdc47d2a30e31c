#include "driver/own_options.h"

#include "driver/messages.h"
#include "driver/words.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *name;
  const char *value; /* what the usage calls it; NULL for a switch */
  bool (*apply)(const char *value, Options *options);
} OwnOption;

static bool set_target(const char *value, Options *options) {
  if (target_from_name(value, &options->target)) return true;
  CLI_ERROR("unknown target '%s'; the targets are cpu, serial, cuda and mpi", value);
  return false;
}

static bool set_strict(const char *value, Options *options) {
  (void)value;
  options->strict = true;
  return true;
}

static bool set_verify(const char *value, Options *options) {
  (void)value;
  options->verify = true;
  return true;
}

static bool set_keep(const char *value, Options *options) {
  options->keep = value;
  return true;
}

static bool set_tuned_params(const char *value, Options *options) {
  options->tuned_params = value;
  return true;
}

static bool set_dump(const char *value, Options *options) {
  options->dump = value;
  return true;
}

static const OwnOption own_options[] = {
    {"target", "TARGET", set_target},
    {"strict", NULL, set_strict},
    {"verify", NULL, set_verify},
    {"keep", "DIR", set_keep},
    {"tuned-params", "FILE", set_tuned_params},
    {"dump", "PASS", set_dump},
};

static bool report_unknown(Arena *arena, const char *prefix, const char *name) {
  Strings known = {0};
  for (int i = 0; i < COUNT_OF(own_options); i++)
    PUSH(arena, known, format(arena, "%s%s", prefix, own_options[i].name));
  const char *spelling = format(arena, "%s%s", prefix, name);
  CLI_ERROR("unknown option '%s'%s", spelling, cli_suggestion(arena, spelling, known));
  return false;
}

static bool apply(const OwnOption *option, const char *prefix, const char *value, Options *options) {
  if (option->value && !(value && *value))
    CLI_ERROR("'%s%s' needs a value: %s%s=%s", prefix, option->name, prefix, option->name, option->value);
  else if (!option->value && value)
    CLI_ERROR("'%s%s' takes no value", prefix, option->name);
  else
    return option->apply(value, options);
  return false;
}

bool own_option_parse(Arena *arena, const char *word, Options *options) {
  if (!starts_with(word, "--")) {
    CLI_ERROR("unknown option '%s'", word);
    return false;
  }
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
  Strings words = words_parse(arena, flags ? flags : "");
  FOR_EACH(word, words) {
    if (own_option_parse(arena, word, options)) continue;
    CLI_ERROR("PRAGMACC_FLAGS cannot hold '%s'", word);
    return false;
  }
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
