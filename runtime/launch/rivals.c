/* Which way a loop of one size runs: as the original loop, or on some number of threads. The best way so far
 * runs nearly always. Now and then a rival gets a short trial, and takes over if it is faster. A rival that
 * loses must wait until the best way has run for many times the loss, so trials cost a few percent at first
 * and under one percent later. All arithmetic is on integers, which raise no floating-point flag. */
#include "launch.h"

#include <string.h>

enum {
  PATIENCE = 16,      /* ticks of the best way for each that a trial is expected to lose */
  MOST_GROWTH = 16,   /* of that wait, as a rival keeps losing */
  LONG_RUN = 1000000, /* one such launch is a whole trial, and needs no warm-up */
  TRIAL_TICKS = 30000,
  TRIAL_SAMPLES = 4,
  WAKING_TICKS = 100000, /* until sleeping workers have joined in */
  SHARED_TICKS = 20000,  /* a longer launch is likely to gain from threads, */
  UNSHARED_TICKS = 1000, /* and a shorter one cannot */
  TIMING_TICKS = 150,    /* what it costs to time a launch */
  TICKS_PER_SAMPLE = 50000,
  MOST_SKIPS = 256,
  RECENT_SAMPLES = 8,
  OUTLIER = 4,
  UNIT_WEIGHT = 1024
};

enum { ORIGINAL, ONE_THREAD, HALF, DOUBLE, ALL_THREADS };

static pragmacc_int cost_of(const pragmacc_timing *timing) {
  return timing->ticks * UNIT_WEIGHT / timing->weight;
}

/* Negative if there is no such way, or if another rival stands for it. */
static int way_of(const pragmacc_choice *choice, int rival, pragmacc_ways ways) {
  int best = choice->best, way = rival == ALL_THREADS ? ways.most
                                 : rival == DOUBLE    ? 2 * (best + !best)
                                 : rival == HALF      ? best / 2
                                                      : rival;
  int is_between = way > 1 && way < ways.most;
  int exists = rival == ALL_THREADS ? way > 1 : rival > ONE_THREAD ? is_between : way >= ways.least;
  return exists && way != best ? way : -1;
}

/* What a first trial is expected to lose. The original loop needs no guards, but may be scalar code where the
 * kernel is not. */
static pragmacc_int expected_loss(const pragmacc_choice *choice, int way, pragmacc_int scalar_ticks) {
  pragmacc_int own = choice->of_best.ticks / choice->of_best.samples, slower;
  pragmacc_int launches = own >= LONG_RUN ? 1 : 1 + pragmacc_max(TRIAL_SAMPLES, TRIAL_TICKS / own);
  if (way > pragmacc_max(choice->best, 1)) return own >= SHARED_TICKS ? 1 : WAKING_TICKS;
  slower = (way == 0 ? own - pragmacc_min(choice->preparation, own) : own) * choice->workers /
           pragmacc_max(way, 1);
  if (way == 0 && !choice->has_failed) slower = pragmacc_max(slower, scalar_ticks);
  if (2 * slower < own) return 1;
  /* A team loses to fewer threads on a long launch only if the machine is busy, and then not by much. */
  return launches * pragmacc_max(slower - own, own / 8) * (own >= LONG_RUN && !choice->has_failed ? 4 : 1);
}

void pragmacc_take_way(pragmacc_choice *choice, int way) {
  choice->warm_up = way > 1 ? WAKING_TICKS : 1;
  choice->way = way;
  choice->skips = choice->is_refreshing = 0;
  pragmacc_kept.followed[0] = pragmacc_kept.followed[1] = NULL;
}

static int has_enough(const pragmacc_timing *timing) {
  return timing->ticks >= LONG_RUN || (timing->samples >= TRIAL_SAMPLES && timing->ticks >= TRIAL_TICKS);
}

/* Timing one short launch in many costs more than timing them all, so the best way first gets a trial too. */
static int is_fresh(pragmacc_choice *choice) {
  if (choice->of_best.ticks >= SHARED_TICKS * choice->of_best.samples) return 1;
  if (!choice->is_refreshing) memset(&choice->of_best, 0, sizeof choice->of_best);
  choice->is_refreshing = 1;
  return has_enough(&choice->of_best);
}

static void start_due_trial(pragmacc_choice *choice, pragmacc_ways ways) {
  int rival, may_share = choice->of_best.ticks >= UNSHARED_TICKS * choice->of_best.samples;
  for (rival = 0; rival < PRAGMACC_RIVALS; rival++) {
    int way = way_of(choice, rival, ways);
    pragmacc_int price = choice->prices[rival];
    if (way < 0 || (way > 1 && way > choice->best && !may_share)) continue;
    if (choice->waited[rival] < PATIENCE * (price ? price : expected_loss(choice, way, ways.scalar_ticks)))
      continue;
    if (!is_fresh(choice)) return;
    memset(&choice->of_rival, 0, sizeof choice->of_rival);
    choice->trial_ticks = choice->trial_weight = 0;
    choice->rival = rival;
    pragmacc_take_way(choice, way);
    return;
  }
}

/* What follows a launch counts too, since a team leaves data in other cores' caches. It is left out where it
 * lasts so long that its noise would decide, and where neither way is a team: at the barrier of an `omp for`,
 * the faster way only waits the longer. More threads must win clearly, as they take cores from others.
 */
static int rival_wins(const pragmacc_choice *choice) {
  const pragmacc_timing *best = &choice->of_best, *rival = &choice->of_rival;
  pragmacc_int own = cost_of(best), gain = own - cost_of(rival);
  if (pragmacc_max(choice->way, choice->best) > 1 && best->aftermath && rival->aftermath &&
      pragmacc_min(best->aftermath, rival->aftermath) <= 8 * own)
    gain += best->aftermath - rival->aftermath;
  return gain > (choice->way > choice->best ? own / 16 : -own / 32);
}

/* The loser is the rival, or else the way that was best. */
static void end_trial(pragmacc_choice *choice, pragmacc_ways ways) {
  pragmacc_int loss = choice->trial_ticks - cost_of(&choice->of_best) * choice->trial_weight / UNIT_WEIGHT;
  int wins = rival_wins(choice), loser = wins ? choice->best : choice->way, rival;
  pragmacc_int doubled = wins ? 0 : 2 * choice->prices[choice->rival];
  loss = pragmacc_max(wins ? -loss : loss, choice->trial_ticks / 8) +
         TIMING_TICKS * 2 * choice->of_rival.samples;
  if (wins) {
    choice->best = choice->way;
    choice->of_best = choice->of_rival;
    choice->prices[HALF] = choice->prices[DOUBLE] = 0;
  }
  for (rival = 0; rival < PRAGMACC_RIVALS; rival++) {
    if (way_of(choice, rival, ways) != loser) continue;
    choice->prices[rival] = pragmacc_min(pragmacc_max(loss, doubled), MOST_GROWTH * loss);
    choice->waited[rival] = 0;
  }
  choice->cost_at_trial = cost_of(&choice->of_best);
  pragmacc_take_way(choice, choice->best);
}

/* If the best way has become much slower, the load or the data have changed, and old losses say little. */
static void notice_change(pragmacc_choice *choice) {
  pragmacc_int cost = cost_of(&choice->of_best);
  int rival;
  if (!choice->cost_at_trial || cost < 2 * choice->cost_at_trial) return;
  for (rival = 0; rival < PRAGMACC_RIVALS; rival++) choice->prices[rival] -= choice->prices[rival] / 4 * 3;
  choice->cost_at_trial = cost;
}

void pragmacc_review_choice(pragmacc_choice *choice, pragmacc_ways ways) {
  if (choice->way != choice->best) {
    if (has_enough(&choice->of_rival)) end_trial(choice, ways);
  } else if (choice->of_best.samples > 0) {
    if (!choice->is_refreshing) notice_change(choice);
    start_due_trial(choice, ways);
    if (has_enough(&choice->of_best)) choice->is_refreshing = 0;
  }
}

/* The best way's mean is over its recent launches. The number of launches between two that are timed varies,
 * so that a pattern in the program does not hide some of them. */
static void note_best(pragmacc_choice *choice, pragmacc_int ticks) {
  pragmacc_timing *best = &choice->of_best;
  int rival;
  if (choice->is_refreshing) return;
  if (best->samples >= RECENT_SAMPLES * (best->ticks < LONG_RUN ? RECENT_SAMPLES : 1)) {
    best->ticks /= 2;
    best->weight /= 2;
    best->samples /= 2;
  }
  if (best->samples > TRIAL_SAMPLES)
    choice->skips = (int)pragmacc_min(TICKS_PER_SAMPLE / ticks, MOST_SKIPS - ticks % 8);
  for (rival = 0; rival < PRAGMACC_RIVALS; rival++) choice->waited[rival] += ticks * (1 + choice->skips);
}

pragmacc_timing *pragmacc_add_sample(pragmacc_choice *choice, pragmacc_int ticks, pragmacc_int weight,
                                     int is_cold) {
  int is_trial = choice->way != choice->best, is_warm = choice->warm_up <= 0 || ticks >= LONG_RUN;
  pragmacc_timing *timing = is_trial ? &choice->of_rival : &choice->of_best;
  is_warm = is_warm && !(is_cold && choice->warm_up > 0);
  choice->trial_ticks += ticks;
  choice->trial_weight += weight;
  if (choice->warm_up > 0) choice->warm_up -= ticks;
  if (!is_warm) return NULL;
  /* One thread is held up only by interruptions, but a team also by its slowest member. */
  if (choice->way < 2 && timing->samples > 0)
    ticks = pragmacc_min(ticks, OUTLIER * (cost_of(timing) * weight / UNIT_WEIGHT + 1));
  timing->ticks += ticks;
  timing->weight += weight;
  timing->samples++;
  if (!is_trial) note_best(choice, ticks);
  return timing;
}

/* A minimum that rises slowly, since different code may follow different launches. */
void pragmacc_add_aftermath(pragmacc_timing *timing, pragmacc_int ticks, pragmacc_int weight) {
  pragmacc_int cost = ticks * UNIT_WEIGHT / weight + 1, earlier = timing->aftermath;
  timing->aftermath = earlier ? pragmacc_min(cost, earlier + earlier / 16 + 1) : cost;
}
