/* Runs of the plain program, and attempts with pragmas. */
#include "base/files.h"
#include "driver/driver.h"
#include "driver/words.h"
#include "port/porter.h"
#include "probes/probes.h"

#include <errno.h>
#include <unistd.h>

/* A run may take this many times the plain one, and a few seconds more. */
enum { PATIENCE = 5, SPARE_SECONDS = 5 };
/* A time is the median of several runs, while each is this small a part of what is left of the budget. */
enum { TIMED_RUNS = 3, SMALL_PART = 20 };

static const char *scratch_file(const Porter *porter, const char *name) {
  return format(porter->arena, "%s/%s", porter->session.workspace.folder, name);
}

static ShellResult run_once(Porter *porter, Arena *arena, const char *probe, Strings variables) {
  double left = seconds_left(&porter->session), patience = PATIENCE * porter->plain_seconds + SPARE_SECONDS;
  return shell_run(&porter->session, arena, with_probe(porter, probe, variables, porter->line.trial.run),
                   porter->plain_seconds > 0 && patience < left ? patience : left);
}

static const char *failure_of(Arena *arena, const char *what, const ShellResult *result) {
  if (result->was_stopped) return format(arena, "the %s was stopped after %.3g s", what, result->seconds);
  return result->status != 0 ? format(arena, "the %s ended with status %d", what, result->status) : NULL;
}

/* The user's command reads what the run has printed. */
static const char *check_run(Porter *porter, const ShellResult *run, const char **said) {
  Arena *arena = porter->arena;
  const char *output = scratch_file(porter, "output");
  if (!porter->line.check) return NULL;
  if (!write_file(output, text_string(&run->output), run->output.length))
    return format(arena, "'%s' cannot be written: %s", output, strerror(errno));
  const char *command =
      format(arena, "exec <%s\n%s", words_for_shell(arena, WORDS(output)), porter->line.check);
  ShellResult result = shell_run(&porter->session, arena, command, seconds_left(&porter->session));
  if (result.status != 0) *said = all_said(arena, &result);
  return failure_of(arena, "check", &result);
}

static bool can_afford_run(const Porter *porter, double seconds) {
  return !is_cut_short(&porter->session) && SMALL_PART * seconds < seconds_left(&porter->session);
}

/* Returns its time, or a negative number. */
static double run_plain(Porter *porter, const char *probe, Strings variables, bool may_fail) {
  Arena *scratch = arena_new();
  Session *session = &porter->session;
  ShellResult result = run_once(porter, scratch, probe, variables);
  const char *problem = failure_of(porter->arena, "run", &result), *said = all_said(porter->arena, &result);
  if (!problem && !may_fail) problem = check_run(porter, &result, &said);
  if (!problem) problem = results_allow(&porter->results, result.output);
  if (problem && !may_fail && !session->ending_signal)
    session_fail(session, said, "without any pragma, %s%s: %s", problem,
                 seconds_left(session) <= 0
                     ? ", as the budget has ended; give a larger --budget or a shorter run"
                     : "",
                 porter->line.trial.run);
  arena_free(scratch);
  return problem ? -1 : result.seconds;
}

static bool take_samples(Porter *porter) {
  Arena *arena = porter->arena;
  Text stacks = {.arena = arena};
  const char *path = scratch_file(porter, "samples");
  porter->plain_seconds =
      run_plain(porter, "sampler", WORDS(format(arena, SAMPLES_VARIABLE "=%s", path)), false);
  if (is_cut_short(&porter->session)) return false;
  read_file(path, &stacks);
  porter->samples = samples_of_stacks(arena, text_string(&stacks));
  double total = samples_weight(porter->samples);
  porter->scale = total > porter->plain_seconds ? porter->plain_seconds / total : 1;
  if (!ANY(sample, porter->samples, sample.places.count > 0))
    session_fail(
        &porter->session, "",
        "the run of %.2f s showed no time in code that the build made; it must take a tenth of a second "
        "or more, "
        "and must not be stripped or linked statically",
        porter->plain_seconds);
  return !is_cut_short(&porter->session);
}

/* A program that cannot bear other clocks shows only what varies by itself. */
bool measure_plain(Porter *porter) {
  Times times = {0};
  show_progress(&porter->session, "running it, to see where the time goes");
  if (!take_samples(porter)) return false;
  PUSH(porter->arena, times, porter->plain_seconds);
  show_progress(&porter->session, "it takes %.3g s; running it again, to see which lines vary",
                porter->plain_seconds);
  bool has_second = run_plain(porter, "clocks", (Strings){0}, true) >= 0;
  for (; times.count < TIMED_RUNS && !is_cut_short(&porter->session) &&
         (!has_second || can_afford_run(porter, porter->plain_seconds));
       has_second = true)
    PUSH(porter->arena, times, run_plain(porter, NULL, (Strings){0}, false));
  porter->plain_seconds = median_of(times);
  return !is_cut_short(&porter->session);
}

static double run_attempt(Porter *porter, Attempt *attempt, Strings variables) {
  Arena *scratch = arena_new();
  ShellResult result = run_once(porter, scratch, NULL, variables);
  attempt->has_failed = (attempt->problem = failure_of(porter->arena, "run", &result));
  attempt->said = attempt->has_failed ? all_said(porter->arena, &result) : "";
  if (!attempt->problem) attempt->problem = results_compare(&porter->results, result.output);
  if (!attempt->problem) attempt->problem = check_run(porter, &result, &attempt->said);
  arena_free(scratch);
  return result.seconds;
}

/* Keeping a profile costs time, so later runs have none. */
static void run_and_time(Porter *porter, Attempt *attempt, bool is_timed) {
  Arena *arena = porter->arena;
  const char *path = scratch_file(porter, "profile.csv");
  Text profile = {.arena = arena};
  Times times = {0};
  unlink(path);
  attempt->seconds =
      run_attempt(porter, attempt, WORDS("PRAGMACC_TUNING=1", format(arena, "PRAGMACC_PROFILE=%s", path)));
  read_file(path, &profile);
  attempt->profile = profile_parse(arena, text_string(&profile));
  while (is_timed && !attempt->problem && times.count < TIMED_RUNS &&
         can_afford_run(porter, attempt->seconds))
    PUSH(arena, times, run_attempt(porter, attempt, (Strings){0}));
  if (times.count > 0) attempt->seconds = median_of(times);
}

Attempt *attempt_pragmas(Porter *porter, HotLoops loops, bool is_timed) {
  Session *session = &porter->session;
  Attempt *attempt = NEW(porter->arena, Attempt, loops);
  porter->ran_out_of_time |=
      seconds_left(session) < porter->build_seconds + porter->plain_seconds + porter->plain_build_seconds;
  if (porter->ran_out_of_time || !write_pragmas(porter, loops)) return NULL;
  ShellResult build = build_through_pragmacc(porter);
  porter->built = build.status == 0 ? loops : (HotLoops){0};
  attempt->has_failed = (attempt->problem = failure_of(porter->arena, "build", &build));
  attempt->said = all_said(porter->arena, &build);
  if (!attempt->problem) run_and_time(porter, attempt, is_timed);
  porter->ran_out_of_time = build.was_stopped || (attempt->problem && seconds_left(session) <= 0);
  return is_cut_short(session) || porter->ran_out_of_time ? NULL : attempt;
}
