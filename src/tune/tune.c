/* Measures the program as it is, searches, and compares the result with the defaults. */
#include "base/files.h"
#include "base/process.h"
#include "driver/driver.h"
#include "driver/words.h"
#include "tune/tuner.h"

#include <unistd.h>

enum { FIRST_RUNS = 3 };

/* The path is made absolute, since the build may change its folder. */
static bool set_environment(const Tuner *tuner) {
  const char *flags = getenv("PRAGMACC_FLAGS"), *path = path_resolved(tuner->arena, tuner->line.params);
  if (!path) return false;
  const char *option = words_print(tuner->arena, WORDS(format(tuner->arena, "--tuned-params=%s", path)));
  setenv("PRAGMACC_FLAGS", format(tuner->arena, "%s %s", flags ? flags : "", option), 1);
  setenv("PRAGMACC_TUNING", "1", 1);
  unsetenv("PRAGMACC_TRACE");
  return true;
}

static bool build_first(Tuner *tuner) {
  bool existed = file_exists(tuner->line.params);
  show_progress(&tuner->session, "building");
  if (write_records(tuner, false) && set_environment(tuner) && build_program(tuner)) return true;
  if (!existed) unlink(tuner->line.params);
  return false;
}

static bool run_first(Tuner *tuner) {
  Run run = run_program(tuner, true);
  if (run.verdict == RUN_STOPPED && !is_cut_short(&tuner->session))
    session_fail(&tuner->session, "",
                 "the budget of %g s ended before the first run did; give a larger --budget",
                 tuner->line.trial.budget);
  else if (run.verdict != RUN_GOOD && run.verdict != RUN_STOPPED)
    session_fail(&tuner->session, run.errors, "the run failed: %s: %s", run.problem, tuner->line.trial.run);
  if (is_cut_short(&tuner->session)) return false;
  choose_subjects(tuner, run.profile);
  if (tuner->subjects.count == 0)
    session_fail(&tuner->session, run.errors,
                 "the run's profile shows nothing to tune; build with pragmacc, and run annotated loops");
  return !is_cut_short(&tuner->session);
}

/* Loops that hold another target form other groups, so the names are known only once it is compiled in. */
static bool take_in_targets(Tuner *tuner) {
  if (tuner->line.targets.count == 0) return true;
  keep_target_variants(tuner);
  tuner->subjects = (Subjects){0};
  show_progress(&tuner->session, "building with the other targets");
  return write_records(tuner, false) && build_program(tuner) && run_first(tuner);
}

/* They show whether the results can be compared at all, and steady the first times. */
static bool run_again(Tuner *tuner) {
  for (int i = 1; i < FIRST_RUNS && seconds_left(&tuner->session) > 2 * tuner->run_seconds; i++) {
    Run run = run_program(tuner, true);
    if (run.verdict == RUN_BAD)
      session_fail(&tuner->session, run.errors,
                   "two runs of the same program differ: %s; --ignore or --time leaves out lines that vary",
                   run.problem);
    if (run.verdict != RUN_GOOD) break;
    FOR_EACH(subject, tuner->subjects) PUSH(tuner->arena, subject->best->times, subject->seconds);
  }
  return !is_cut_short(&tuner->session);
}

static bool differs_from_defaults(const Tuner *tuner) {
  return ANY(subject, tuner->subjects, subject->best != subject->defaults);
}

static void return_to_defaults(Tuner *tuner, const char *why) {
  show_progress(&tuner->session, "the defaults are kept: with the best variants, %s", why);
  FOR_EACH(subject, tuner->subjects) subject->best = subject->defaults;
  write_records(tuner, false);
}

/* Times whole runs without the profile, as the user will have them: [0] the defaults, [1] the best. */
static void compare_with_defaults(Tuner *tuner, Times *times) {
  for (int turn = 0;
       turn < 2 * MOST_PAIRS && (turn % 2 || seconds_left(&tuner->session) > 2 * tuner->run_seconds);
       turn++) {
    int is_tuned = (turn + turn / 2) % 2;
    FOR_EACH(subject, tuner->subjects) subject->picked = is_tuned ? subject->best : subject->defaults;
    Run run = run_program(tuner, false);
    if (run.verdict == RUN_BAD && is_tuned) return_to_defaults(tuner, run.problem);
    if (run.verdict != RUN_GOOD) return;
    PUSH(tuner->arena, times[is_tuned], run.seconds);
  }
  if (times[1].count > 0 && seems_slower(times[1], times[0]))
    return_to_defaults(tuner, "the whole run is slower");
}

static void print_result(const Tuner *tuner, const Times *times) {
  FOR_EACH(subject, tuner->subjects)
    printf("%s: variant %d, %s\n", subject->name, subject->best->id,
           settings_text(tuner->arena, subject->best->settings));
  if (!differs_from_defaults(tuner))
    printf("gain 1.00: nothing was found to beat the defaults\n");
  else if (times[0].count > 0 && median_of(times[1]) > 0)
    printf("gain %.2f: a run takes %.3g s, against %.3g s with the defaults\n",
           median_of(times[0]) / median_of(times[1]), median_of(times[1]), median_of(times[0]));
  printf("%d builds, %d runs, %d variants rejected\n", tuner->builds, tuner->runs, tuner->rejected);
  printf("The result is in '%s' and '%s'; build with --pragmacc-tuned-params=%s\n", tuner->line.params,
         tuner->line.crt, tuner->line.params);
  fflush(stdout);
}

/* However the search ends, the files lose what was only on trial. */
static void search_and_finish(Tuner *tuner) {
  Times times[2] = {0};
  search(tuner);
  if (!write_records(tuner, false)) return;
  if (!is_cut_short(&tuner->session)) show_progress(&tuner->session, "building the result");
  if (!is_cut_short(&tuner->session) && build_program(tuner) && differs_from_defaults(tuner))
    compare_with_defaults(tuner, times);
  if (tuner->session.ending_signal)
    show_progress(&tuner->session, "interrupted; the best variants so far are kept");
  if (!tuner->session.has_failed) print_result(tuner, times);
}

static bool tune(Tuner *tuner) {
  tuner->session.budget = tuner->line.trial.budget;
  tuner->results = (Results){tuner->arena, &tuner->line.trial};
  if (!read_records(tuner) || !session_open(&tuner->session)) return false;
  bool is_measured = build_first(tuner) && run_first(tuner) && take_in_targets(tuner) && run_again(tuner);
  if (is_measured) search_and_finish(tuner);
  session_close(&tuner->session);
  return is_measured && !is_cut_short(&tuner->session);
}

int tune_run(Arena *arena, Strings words) {
  Tuner tuner = {arena, .session = {arena, .start = monotonic_seconds()}};
  bool is_done = tune_line_parse(arena, words, &tuner.line) && tune(&tuner);
  trial_line_free(&tuner.line.trial);
  return !is_done;
}
