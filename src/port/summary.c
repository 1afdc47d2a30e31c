/* The few lines that `port` ends with. */
#include "driver/words.h"
#include "port/porter.h"

enum { NEXT_STEPS = 3 };

#define WORTH_MENTION 0.01

static double seconds_now(const Porter *porter) {
  return porter->best ? porter->best->seconds : porter->plain_seconds;
}

static int percent(double part, double whole) {
  return part >= whole ? 100 : (int)(100 * part / whole + 0.5);
}

static const char *times_line(const Porter *porter) {
  Arena *arena = porter->arena;
  if (porter->best)
    return format(arena, "A run takes %.3g s, against %.3g s before: %.2f times as fast.",
                  porter->best->seconds, porter->plain_seconds,
                  porter->plain_seconds / porter->best->seconds);
  return format(arena, "A run takes %.3g s, before and after: %s.", porter->plain_seconds,
                porter->ran_out_of_time ? "the budget ended before any pragma had paid" : "no pragma paid");
}

static const char *parallel_line(const Porter *porter) {
  double before = 0, after = 0;
  FOR_EACH(loop, porter->best->loops) before += loop->own, after += loop->after;
  return format(porter->arena, "Parallel now: %s, which took %d%% of the run before and %d%% after.",
                counted(porter->arena, porter->best->loops.count, "loop"),
                percent(before, porter->scale * samples_weight(porter->samples)),
                percent(after, porter->best->seconds));
}

static const char *checks_line(const Porter *porter) {
  int compared, varying;
  results_count(&porter->results, &compared, &varying);
  if (porter->line.check) return "The results pass the check.";
  if (compared == 0)
    return "No result was compared, as the run prints none that stays the same; give --output or --check.";
  return format(porter->arena, "The results are unchanged in %s%s.", counted(porter->arena, compared, "line"),
                varying ? format(porter->arena, "; %d more vary from run to run", varying) : "");
}

static bool has_flag(const Porter *porter, const char *start) {
  return ANY(command, porter->commands, ANY(word, command.words, starts_with(word, start)));
}

static void add_faults(const Porter *porter, Strings *lines) {
  bool may_round_otherwise = ((has_flag(porter, "-march=") || has_flag(porter, "-mfma")) &&
                              !has_flag(porter, "-ffp-contract=off")) ||
                             has_flag(porter, "-Ofast") || has_flag(porter, "-ffast-math");
  FOR_EACH(loop, porter->loops)
    if (loop->is_at_fault)
      PUSH(porter->arena, *lines,
           format(porter->arena, "Left out: %s; %s.", loop->entry.place, loop->dropped));
  if (may_round_otherwise && ANY(loop, porter->loops, loop->is_at_fault))
    PUSH(porter->arena, *lines,
         "The build's flags let the compiler round in other ways. Try -ffp-contract=off and no -ffast-math, "
         "or give --check.");
}

/* Its report starts with its place, and may go on with another. */
static const char *reason_of(Arena *arena, const HotLoop *loop) {
  Strings lines = words_split_at(arena, loop->entry.report + strlen(loop->entry.place) + 2, '\n');
  const char *remedy = remedy_for(loop->entry.report), *reason = lines.items[0];
  if (loop->dropped) return loop->dropped;
  if (*loop->entry.pragma) return "it could have a pragma, which was not tried or did not pay";
  if (ends_with(reason, ":") && lines.count > 1) reason = lines.items[1];
  reason += starts_with(reason, "stays serial: ") ? strlen("stays serial: ") : strspn(reason, " ");
  return remedy ? format(arena, "%s; %s", reason, remedy) : reason;
}

static void add_next_steps(const Porter *porter, Strings *lines) {
  Arena *arena = porter->arena;
  HotLoops named = {0};
  double elsewhere = porter->plain_seconds;
  double left = seconds_now(porter);
  FOR_EACH(loop, porter->loops) {
    elsewhere -= loop->serial + loop->is_kept * loop->own;
    left -= loop->serial + loop->is_kept * loop->after;
  }
  /* The two are measured in different runs, and the shares must not add up to more than the last. */
  if (elsewhere > left) elsewhere = left;
  for (int step = 1; step <= NEXT_STEPS; step++) {
    HotLoop *next = NULL;
    FOR_EACH(loop, porter->loops)
      if (!CONTAINS(named, loop) && loop->serial > (next ? next->serial : 0)) next = loop;
    double seconds = next && next->serial >= elsewhere ? next->serial : elsewhere;
    if (seconds < WORTH_MENTION * seconds_now(porter)) return;
    if (step == 1) PUSH(arena, *lines, "What would gain most next:");
    bool is_loop = next && next->serial >= elsewhere;
    PUSH(arena, *lines,
         format(arena, "  %d. %d%% of the run: %s", step, percent(seconds, seconds_now(porter)),
                is_loop ? format(arena, "%s in %s: %s", next->entry.place, next->entry.function,
                                 reason_of(arena, next))
                        : "outside the C loops that were analysed: other languages, libraries, input and "
                          "output, or waiting"));
    if (is_loop)
      PUSH(arena, named, next);
    else
      elsewhere = 0;
  }
}

static const char *last_line(const Porter *porter) {
  if (!porter->best) return "The sources are unchanged.";
  if (!porter->line.applies) return "The sources are unchanged; --apply inserts the pragmas.";
  return format(
      porter->arena, "The pragmas are in the sources. From now on, build with CC=pragmacc.%s",
      porter->has_foreign_driver ? " A link by a Fortran or C++ compiler also needs $(pragmacc libs)." : "");
}

Strings summary_lines(const Porter *porter) {
  Arena *arena = porter->arena;
  Strings lines = {0};
  PUSH(arena, lines, times_line(porter));
  if (porter->best) words_add(arena, &lines, WORDS(parallel_line(porter), checks_line(porter)));
  if (porter->best && porter->ran_out_of_time)
    PUSH(arena, lines, "The budget ended the search; a larger one may gain more.");
  add_faults(porter, &lines);
  add_next_steps(porter, &lines);
  PUSH(arena, lines, last_line(porter));
  return lines;
}
