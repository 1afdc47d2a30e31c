/* One build, or one run with its results compared. */
#include "base/files.h"
#include "driver/driver.h"
#include "tune/tuner.h"

#include <errno.h>
#include <unistd.h>

/* A run may take this many times the best, and a few seconds more. */
enum { PATIENCE = 5, SPARE_SECONDS = 5 };

/* A build is never stopped for the budget: that would leave no program. */
bool build_program(Tuner *tuner) {
  Arena *arena = tuner->arena;
  const char *command = tuner->line.trial.build;
  if (tuner->remakes_all) command = format(arena, "export MAKEFLAGS=\"$MAKEFLAGS -B\"\n%s", command);
  ShellResult result = shell_run(&tuner->session, arena, command, 1e9);
  tuner->builds++;
  if (result.seconds > tuner->build_seconds) tuner->build_seconds = result.seconds;
  if (result.status != 0 && !result.was_stopped)
    session_fail(&tuner->session, all_said(arena, &result), "the build ended with status %d: %s",
                 result.status, tuner->line.trial.build);
  return !is_cut_short(&tuner->session);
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
  else if (!(run.problem = results_compare(&tuner->results, result->output)))
    run.verdict = RUN_GOOD;
  if (result->was_stopped && (tuner->session.ending_signal || seconds_left(&tuner->session) <= 0))
    run.verdict = RUN_STOPPED;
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
  const char *crt = format(arena, "%s/crt.ini", tuner->session.workspace.folder),
             *picks = crt_text(tuner, arena);
  setenv("PRAGMACC_CRT", crt, 1);
  setenv("PRAGMACC_PROFILE", profile, 1);
  unlink(profile);
  if (!write_file(crt, picks, strlen(picks)))
    session_fail(&tuner->session, "", "cannot write '%s': %s", crt, strerror(errno));
  return !is_cut_short(&tuner->session) && seconds_left(&tuner->session) > 0;
}

static double time_limit(const Tuner *tuner) {
  double patience = PATIENCE * tuner->run_seconds + SPARE_SECONDS, left = seconds_left(&tuner->session);
  return tuner->runs > 0 && patience < left ? patience : left;
}

Run run_program(Tuner *tuner, bool is_profiled) {
  Arena *scratch = arena_new();
  const char *path = is_profiled ? format(scratch, "%s/profile.csv", tuner->session.workspace.folder) : "";
  Run run = {RUN_STOPPED};
  if (prepare_run(tuner, scratch, path)) {
    ShellResult result = shell_run(&tuner->session, scratch, tuner->line.trial.run, time_limit(tuner));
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
