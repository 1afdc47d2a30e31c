/* Reads the CSV that PRAGMACC_PROFILE writes. */
#include "base/tuned_params.h"
#include "trial/trial.h"

/* The last is written only for the tuner. */
enum { TASK, VARIANT, ELAPSED, CALLS, FALLBACKS, TARGET, THREADS, BYTES_MOVED, KIND };

/* Moves `*at` to the comma or line end after it. */
static const char *read_field(Arena *arena, const char **at) {
  Text field = {.arena = arena};
  const char *c = *at;
  for (bool is_quoted = false; *c && (is_quoted || (*c != ',' && *c != '\n')); c++) {
    bool is_doubled = is_quoted && c[0] == '"' && c[1] == '"';
    if (*c == '"' && !is_doubled)
      is_quoted = !is_quoted;
    else
      text_append(&field, c, 1);
    c += is_doubled;
  }
  *at = c;
  return text_string(&field);
}

static Strings read_record(Arena *arena, const char **at) {
  Strings fields = {0};
  for (bool goes_on = true; goes_on; *at += **at != '\0') {
    PUSH(arena, fields, read_field(arena, at));
    goes_on = **at == ',';
  }
  return fields;
}

Profile profile_parse(Arena *arena, const char *text) {
  Profile profile = {0};
  while (*text) {
    Strings fields = read_record(arena, &text);
    long variant;
    if (fields.count < KIND || !parse_whole_number(fields.items[VARIANT], LARGEST_VARIANT_ID, &variant))
      continue;
    ProfileRow row = {fields.items[TASK],
                      fields.count > KIND ? fields.items[KIND] : "",
                      fields.items[TARGET],
                      (int)variant,
                      strtol(fields.items[CALLS], NULL, 10),
                      strtod(fields.items[ELAPSED], NULL),
                      strtod(fields.items[BYTES_MOVED], NULL)};
    if (row.seconds >= 0) PUSH(arena, profile, row);
  }
  return profile;
}
