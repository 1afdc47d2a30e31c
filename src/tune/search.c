/* A hill climb, in rounds. A round is one build with each name's neighbours compiled in. The profile times
 * every name apart, so one run tries a candidate of each. Those that look faster must then win a duel. */
#include "tune/tuner.h"

/* Runs that are held back for a duel and for the last comparison. */
enum { DUEL_RUNS = 2 * MOST_PAIRS, LAST_RUNS = 2 * FEWEST_PAIRS };

/* With the last build and comparison. */
static double seconds_for(const Tuner *tuner, int builds, int runs) {
  return (builds + 1) * tuner->build_seconds + (runs + LAST_RUNS) * tuner->run_seconds;
}

static bool has_time_for(const Tuner *tuner, int builds, int runs) {
  return !is_cut_short(&tuner->session) && seconds_left(&tuner->session) > seconds_for(tuner, builds, runs);
}

static Subjects on_trial(const Tuner *tuner) {
  Subjects subjects = {0};
  FOR_EACH(subject, tuner->subjects)
    if (subject->picked != subject->best) PUSH(tuner->arena, subjects, subject);
  return subjects;
}

static const char *title(const Tuner *tuner, const TunedConstruct *subject, const Candidate *candidate) {
  return format(tuner->arena, "%s: %s", subject->name, settings_text(tuner->arena, candidate->settings));
}

static void mark_poor(Arena *arena, TunedConstruct *subject, Candidate *candidate) {
  candidate->is_out = true;
  if (candidate->move) PUSH(arena, subject->poor_moves, candidate->move);
}

static void reject(Tuner *tuner, TunedConstruct *subject, const char *problem) {
  show_progress(&tuner->session, "%s is rejected: %s", title(tuner, subject, subject->picked), problem);
  mark_poor(tuner->arena, subject, subject->picked);
  tuner->rejected++;
}

/* make cannot know that its objects depend on the file. */
static Run run_built_variants(Tuner *tuner) {
  Run run = run_program(tuner, true);
  if (run.verdict != RUN_NOT_COMPILED_IN || tuner->remakes_all) return run;
  show_progress(&tuner->session, "the variants are not in the program; building again, with MAKEFLAGS=-B");
  tuner->remakes_all = true;
  return build_program(tuner) ? run_program(tuner, true) : (Run){RUN_STOPPED};
}

static void note_first_time(Tuner *tuner, TunedConstruct *subject) {
  double best = median_of(subject->best->times);
  if (subject->seconds < 0) {
    show_progress(&tuner->session, "%s: its variants do not run, so it is left as it is", subject->name);
    subject->is_settled = true;
    return;
  }
  PUSH(tuner->arena, subject->picked->times, subject->seconds);
  show_progress(&tuner->session, "%s takes %.3g s; the best %.3g s", title(tuner, subject, subject->picked),
                subject->seconds, best);
  if (!is_gain(subject->seconds, best)) mark_poor(tuner->arena, subject, subject->picked);
}

static void try_picked(Tuner *tuner);

static void try_one_by_one(Tuner *tuner, Subjects subjects) {
  Candidates picked = {0};
  FOR_EACH(subject, subjects) PUSH(tuner->arena, picked, subject->picked);
  FOR_EACH(subject, subjects) {
    pick_best(tuner);
    subject->picked = picked.items[subject_index];
    try_picked(tuner);
  }
}

static void try_picked(Tuner *tuner) {
  Subjects subjects = on_trial(tuner);
  Run run = run_built_variants(tuner);
  if (run.verdict == RUN_NOT_COMPILED_IN && !tuner->has_run_variant)
    session_fail(&tuner->session, run.errors,
                 "the program does not hold the variants in '%s'; the build command must compile "
                 "the annotated files again, with pragmacc",
                 tuner->line.params);
  else if (run.verdict == RUN_BAD && subjects.count > 1)
    try_one_by_one(tuner, subjects);
  else if (run.verdict == RUN_BAD)
    reject(tuner, subjects.items[0], run.problem);
  else if (run.verdict != RUN_STOPPED)
    FOR_EACH(subject, subjects) note_first_time(tuner, subject);
  tuner->has_run_variant |= run.verdict == RUN_GOOD;
}

/* Returns whether any name has a candidate at this place in its round. */
static bool pick_at(Tuner *tuner, int place) {
  FOR_EACH(subject, tuner->subjects)
    subject->picked =
        place < subject->round.count && !subject->is_settled ? subject->round.items[place] : subject->best;
  return on_trial(tuner).count > 0;
}

/* Returns whether any name has one that has run, and might beat its best. */
static bool pick_challengers(Tuner *tuner) {
  pick_best(tuner);
  FOR_EACH(subject, tuner->subjects)
    FOR_EACH(candidate, subject->round)
      if (!candidate->is_out && candidate->times.count > 0 &&
          is_gain(median_of(candidate->times), median_of(subject->best->times)) &&
          median_of(candidate->times) < median_of(subject->picked->times))
        subject->picked = candidate;
  return on_trial(tuner).count > 0;
}

/* Index 0 is the best variants' side, and 1 the challengers'. */
typedef struct {
  TunedConstruct *subject;
  Candidate *sides[2];
  Times times[2];
} Bout;

typedef struct {
  VEC(Bout *) bouts;
  Times totals[2];
} Duel;

static bool run_side(Tuner *tuner, Duel *duel, int side) {
  FOR_EACH(bout, duel->bouts) bout->subject->picked = bout->sides[side];
  Run run = run_program(tuner, true);
  if (run.verdict == RUN_STOPPED) return false;
  if (run.verdict != RUN_GOOD && side == 0)
    session_fail(&tuner->session, run.errors, "a run with the best variants so far went wrong: %s",
                 run.problem);
  FOR_EACH(bout, duel->bouts) {
    if (run.verdict != RUN_GOOD && side == 1)
      reject(tuner, bout->subject, run.problem ? run.problem : "it did not run");
    PUSH(tuner->arena, bout->times[side], bout->subject->seconds);
  }
  PUSH(tuner->arena, duel->totals[side], run.seconds);
  return run.verdict == RUN_GOOD;
}

static Comparison outcome_of(const Bout *bout) { return compare_times(bout->times[1], bout->times[0]); }

static bool is_open(const Duel *duel) { return ANY(bout, duel->bouts, outcome_of(bout) == COMPARISON_OPEN); }

/* A loop may gain at the cost of other code, say by leaving its data in the wrong cache. */
static void decide_bout(Tuner *tuner, const Duel *duel, const Bout *bout) {
  TunedConstruct *subject = bout->subject;
  Candidate *challenger = bout->sides[1];
  bool costs_elsewhere = compare_times(duel->totals[0], duel->totals[1]) == COMPARISON_WON;
  subject->best->times = bout->times[0];
  challenger->times = bout->times[1];
  const char *times =
      format(tuner->arena, "%.3g s against %.3g s", median_of(bout->times[1]), median_of(bout->times[0]));
  if (outcome_of(bout) == COMPARISON_WON && !costs_elsewhere) {
    show_progress(&tuner->session, "%s is the new best: %s", title(tuner, subject, challenger), times);
    subject->best->is_out = true;
    subject->best = challenger;
    return;
  }
  show_progress(&tuner->session, "%s %s: %s", title(tuner, subject, challenger),
                costs_elsewhere ? "slows the whole run" : "is not surely faster", times);
  mark_poor(tuner->arena, subject, challenger);
}

/* The sides take turns, and change places, so that a drift in the load hits both. */
static void fight_duel(Tuner *tuner) {
  Subjects subjects = on_trial(tuner);
  Duel duel = {0};
  FOR_EACH(subject, subjects)
    PUSH(tuner->arena, duel.bouts, NEW(tuner->arena, Bout, subject, {subject->best, subject->picked}));
  for (int pair = 0; is_open(&duel); pair++)
    if (!run_side(tuner, &duel, pair % 2) || !run_side(tuner, &duel, 1 - pair % 2)) return;
  FOR_EACH(bout, duel.bouts) decide_bout(tuner, &duel, bout);
  write_records(tuner, true);
}

/* A task would take the credit for the loops in it, so it waits until they are settled. */
static int plan_rounds(Tuner *tuner) {
  int candidates = 0;
  FOR_EACH(subject, tuner->subjects) subject->round = (Candidates){0};
  for (int level = 0; level < LEVELS && candidates == 0; level++)
    FOR_EACH(subject, tuner->subjects) {
      if (level_of(subject) == level) plan_round(tuner, subject);
      candidates += subject->round.count;
    }
  return candidates;
}

void search(Tuner *tuner) {
  for (int round = 1, candidates; (candidates = plan_rounds(tuner)) > 0; round++) {
    if (!has_time_for(tuner, 1, 1 + DUEL_RUNS)) {
      if (!is_cut_short(&tuner->session))
        show_progress(&tuner->session, "the budget has no room for %d more variants, which need up to %.0f s",
                      candidates, seconds_for(tuner, 1, candidates + DUEL_RUNS));
      return;
    }
    show_progress(&tuner->session, "round %d: building %d variants", round, candidates);
    if (!write_records(tuner, true) || !build_program(tuner)) return;
    for (int place = 0; pick_at(tuner, place) && (place == 0 || has_time_for(tuner, 0, 1 + DUEL_RUNS));
         place++)
      try_picked(tuner);
    while (pick_challengers(tuner) && has_time_for(tuner, 0, 2 * FEWEST_PAIRS)) fight_duel(tuner);
  }
}
