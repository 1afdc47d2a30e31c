/* Tries all the pragmas together, and then leaves out those that change the results or do not pay. */
#include "port/porter.h"

#define SAMPLE_SECONDS 0.004 /* a kernel's tick, at which samples really come */
#define SHORTEST_CALL 2e-6   /* that threads could shorten */

enum { SURE_SAMPLES = 10 };

static HotLoops first_of(HotLoops loops, int count) { return (HotLoops){loops.items, count, count}; }

static HotLoops without_dropped(Arena *arena, HotLoops loops) {
  HotLoops rest = {0};
  FOR_EACH(loop, loops)
    if (!loop->dropped) PUSH(arena, rest, loop);
  return rest;
}

static void consider(Porter *porter, Attempt *attempt) {
  if (attempt->problem || attempt->loops.count == 0 || !is_gain(attempt->seconds, porter->plain_seconds))
    return;
  if (!porter->best || !is_gain(porter->best->seconds, attempt->seconds)) porter->best = attempt;
}

static void drop(Porter *porter, HotLoop *loop, const char *why) {
  loop->dropped = why;
  show_progress(&porter->session, "%s: '#pragma %s' is left out: %s", loop->entry.place, loop->entry.pragma,
                why);
}

static Attempt *try_loops(Porter *porter, HotLoops loops, bool is_timed) {
  if (porter->ran_out_of_time || is_cut_short(&porter->session)) return NULL;
  show_progress(&porter->session, "building and running with %s",
                counted(porter->arena, loops.count, "annotated loop"));
  Attempt *attempt = attempt_pragmas(porter, loops, is_timed);
  if (attempt && attempt->problem) show_progress(&porter->session, "%s", attempt->problem);
  if (attempt && !attempt->problem)
    show_progress(&porter->session, "the results agree, and it takes %.3g s", attempt->seconds);
  if (attempt) consider(porter, attempt);
  return attempt;
}

/* Before a pragma is blamed. */
static bool is_sound_without_pragmas(Porter *porter) {
  const Attempt *attempt = try_loops(porter, (HotLoops){0}, false);
  if (attempt && attempt->problem)
    session_fail(&porter->session, attempt->said, "even with no new pragma, %s%s", attempt->problem,
                 attempt->has_failed ? " under pragmacc" : "; --ignore leaves out lines that vary");
  return attempt && !attempt->problem;
}

/* The first `*good` pragmas are known to work together. Returns false if the search was cut short. */
static bool drop_culprit(Porter *porter, const Attempt *bad, int *good) {
  HotLoops loops = bad->loops;
  while (bad->loops.count - *good > 1) {
    const Attempt *half = try_loops(porter, first_of(loops, (*good + bad->loops.count) / 2), false);
    if (!half) return false;
    if (half->problem)
      bad = half;
    else
      *good = half->loops.count;
  }
  fputs(bad->said, stderr);
  LAST(bad->loops)->is_at_fault = true;
  drop(porter, LAST(bad->loops), format(porter->arena, "with it, %s", bad->problem));
  return true;
}

/* With few samples, a loss must exceed twice their standard deviation. */
static bool is_unpaid(const HotLoop *loop) {
  double loss = loop->after - loop->own;
  if (loop->own >= SURE_SAMPLES * SAMPLE_SECONDS) return !is_gain(loop->after, loop->own);
  return loop->after < SHORTEST_CALL * loop->calls ||
         (loss > 0 && loss * loss > 4 * loop->own * SAMPLE_SECONDS);
}

static bool drop_unpaid(Porter *porter, const Attempt *attempt) {
  take_profile(porter, attempt);
  FOR_EACH(loop, attempt->loops)
    if (is_unpaid(loop))
      drop(porter, loop,
           format(porter->arena, "it gains nothing: %.3g s with it, and about %.3g s without", loop->after,
                  loop->own));
  return ANY(loop, attempt->loops, loop->dropped);
}

void find_best_pragmas(Porter *porter, HotLoops candidates) {
  Attempt *attempt = try_loops(porter, candidates, true);
  int good = 0;
  if (attempt && attempt->problem && !is_sound_without_pragmas(porter)) return;
  while (attempt && attempt->problem && attempt->loops.count > 0) {
    if (good == attempt->loops.count) good = 0; /* the fault comes and goes */
    if (!drop_culprit(porter, attempt, &good)) return;
    candidates = without_dropped(porter->arena, candidates);
    attempt = candidates.count > 0 ? try_loops(porter, candidates, true) : NULL;
  }
  if (!attempt || !drop_unpaid(porter, attempt)) return;
  candidates = without_dropped(porter->arena, candidates);
  if (candidates.count > 0) try_loops(porter, candidates, true);
}
