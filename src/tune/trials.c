/* One build, or one run with its results compared. */
#include "base/files.h"
#include "driver/driver.h"
#include "tune/tuner.h"

#include <errno.h>
#include <unistd.h>

/* A run may take this many times the best, and a few seconds more. */
enum { PATIENCE = 5, SPARE_SECONDS = 5, SHOWN_BYTES = 4000, SHOWN_COLUMNS = 100 };

void give_up(Tuner *tuner, const char *errors, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = vformat(tuner->arena, format, arguments);
  va_end(arguments);
  fputs(errors, stderr);
  CLI_ERROR("%s", text);
  tuner->has_failed = true;
}

static const char *tail_of(Arena *arena, const Text *text) {
  const char *tail = text_string(text) + (text->length > SHOWN_BYTES ? text->length - SHOWN_BYTES : 0);
  return format(arena, "%s%s", tail, *tail && !ends_with(tail, "\n") ? "\n" : "");
}

/* A build is never stopped for the budget: that would leave no program. */
bool build_program(Tuner *tuner) {
  Arena *arena = tuner->arena;
  const char *command = tuner->line.build;
  if (tuner->remakes_all) command = format(arena, "export MAKEFLAGS=\"$MAKEFLAGS -B\"\n%s", command);
  ShellResult result = shell_run(tuner, arena, command, 1e9);
  tuner->builds++;
  if (result.seconds > tuner->build_seconds) tuner->build_seconds = result.seconds;
  if (result.status != 0 && !result.was_stopped)
    give_up(tuner, format(arena, "%s%s", tail_of(arena, &result.output), tail_of(arena, &result.errors)),
            "the build ended with status %d: %s", result.status, tuner->line.build);
  return !is_cut_short(tuner);
}

static bool is_ignored(const Tuner *tuner, const char *line) {
  return ANY(pattern, tuner->line.ignored, regexec(pattern, line, 0, NULL, 0) == 0);
}

/* Ignored lines become empty, so that the others keep their numbers. */
static Text comparable(const Tuner *tuner, Text text) {
  if (tuner->line.ignored.count == 0) return text;
  Text kept = {.arena = text.arena};
  for (size_t at = 0; at < text.length;) {
    const char *line = text.data + at, *end = memchr(line, '\n', text.length - at);
    size_t length = end ? (size_t)(end - line) : text.length - at;
    if (!is_ignored(tuner, arena_strndup(text.arena, line, length))) text_append(&kept, line, length);
    if (end) text_append(&kept, "\n", 1);
    at += length + 1;
  }
  return kept;
}

static const char *line_at(Arena *arena, const Text *text, size_t start) {
  const char *line = text_string(text) + start;
  size_t length = strcspn(line, "\n");
  return quoted(arena, arena_strndup(arena, line, length < SHOWN_COLUMNS ? length : SHOWN_COLUMNS));
}

static const char *describe_difference(Arena *arena, const char *name, const Text *got,
                                       const Text *expected) {
  size_t start = 0;
  long line = 1;
  for (size_t at = 0; at < got->length && at < expected->length && got->data[at] == expected->data[at]; at++)
    if (got->data[at] == '\n') start = at + 1, line++;
  return format(arena, "line %ld of %s is %s, not %s", line, name, line_at(arena, got, start),
                line_at(arena, expected, start));
}

/* The first run's results are kept. Returns what is wrong with those of another, or NULL. */
static const char *compare_results(Tuner *tuner, Text output) {
  Arena *arena = tuner->arena;
  for (int i = 0; i <= tuner->line.outputs.count; i++) {
    const char *file = i > 0 ? tuner->line.outputs.items[i - 1] : NULL;
    Text got = file ? (Text){.arena = output.arena} : output;
    if (file && !read_file(file, &got))
      return format(arena, "'%s' cannot be read: %s", file, strerror(errno));
    got = comparable(tuner, got);
    if (i == tuner->expected.count) {
      PUSH(arena, tuner->expected, (Text){.arena = arena});
      text_append(&LAST(tuner->expected), text_string(&got), got.length);
    }
    if (!text_equal(&got, &tuner->expected.items[i]))
      return describe_difference(arena, file ? format(arena, "'%s'", file) : "the output", &got,
                                 &tuner->expected.items[i]);
  }
  return NULL;
}

/* The sum of all that match; negative if none does. */
static double reported_seconds(const regex_t *clock, const char *text, double so_far) {
  regmatch_t match[2];
  for (int flags = 0; regexec(clock, text, 2, match, flags) == 0 && match[0].rm_eo > 0; flags = REG_NOTBOL) {
    if (match[1].rm_so >= 0) so_far = (so_far < 0 ? 0 : so_far) + strtod(text + match[1].rm_so, NULL);
    text += match[0].rm_eo;
  }
  return so_far;
}

static Run judge_run(Tuner *tuner, const ShellResult *result) {
  const regex_t *clock = tuner->line.clock;
  Run run = {RUN_BAD, result->seconds, .errors = tail_of(tuner->arena, &result->errors)};
  if (clock)
    run.seconds = reported_seconds(clock, text_string(&result->errors),
                                   reported_seconds(clock, text_string(&result->output), -1));
  if (result->was_stopped)
    run.problem = format(tuner->arena, "it was stopped after %.3g s", result->seconds);
  else if (result->status != 0)
    run.problem = format(tuner->arena, "it ended with status %d", result->status);
  else if (!(run.seconds >= 0))
    run.problem = "it printed no time that matches --time";
  else if (!(run.problem = compare_results(tuner, result->output)))
    run.verdict = RUN_GOOD;
  if (result->was_stopped && (tuner->ending_signal || seconds_left(tuner) <= 0)) run.verdict = RUN_STOPPED;
  if (result->status != 0 && strstr(run.errors, "' has no variant ")) run.verdict = RUN_NOT_COMPILED_IN;
  return run;
}

/* Returns whether any picked variant has run. */
static bool take_times(Tuner *tuner, Profile profile) {
  bool is_trial = false, has_run = false;
  FOR_EACH(subject, tuner->subjects) {
    bool is_seen = false;
    subject->seconds = 0;
    FOR_EACH(row, profile) {
      if (!same(row.name, subject->name)) continue;
      subject->seconds += row.seconds;
      is_seen |= row.variant == subject->picked->id || subject->picked == subject->best;
    }
    if (!is_seen) subject->seconds = -1;
    is_trial |= subject->picked != subject->best;
    has_run |= is_seen && subject->picked != subject->best;
  }
  return has_run || !is_trial;
}

static bool prepare_run(Tuner *tuner, Arena *arena, const char *profile) {
  const char *crt = format(arena, "%s/crt.ini", tuner->workspace.folder), *picks = crt_text(tuner, arena);
  setenv("PRAGMACC_CRT", crt, 1);
  setenv("PRAGMACC_PROFILE", profile, 1);
  unlink(profile);
  if (!write_file(crt, picks, strlen(picks)))
    give_up(tuner, "", "cannot write '%s': %s", crt, strerror(errno));
  return !is_cut_short(tuner) && seconds_left(tuner) > 0;
}

static double time_limit(const Tuner *tuner) {
  double patience = PATIENCE * tuner->run_seconds + SPARE_SECONDS, left = seconds_left(tuner);
  return tuner->runs > 0 && patience < left ? patience : left;
}

Run run_program(Tuner *tuner, bool is_profiled) {
  Arena *scratch = arena_new();
  const char *path = is_profiled ? format(scratch, "%s/profile.csv", tuner->workspace.folder) : "";
  Run run = {RUN_STOPPED};
  if (prepare_run(tuner, scratch, path)) {
    ShellResult result = shell_run(tuner, scratch, tuner->line.run, time_limit(tuner));
    Text profile = {.arena = scratch};
    run = judge_run(tuner, &result);
    if (tuner->runs++ == 0 || (run.verdict == RUN_GOOD && result.seconds < tuner->run_seconds))
      tuner->run_seconds = result.seconds;
    if (is_profiled && read_file(path, &profile))
      run.profile = profile_parse(tuner->arena, text_string(&profile));
    if (is_profiled && run.verdict == RUN_GOOD && !take_times(tuner, run.profile))
      run.verdict = RUN_NOT_COMPILED_IN;
  }
  arena_free(scratch);
  return run;
}
