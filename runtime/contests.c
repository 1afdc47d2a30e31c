/* `variant_id = auto`: the first calls take turns, and the least time for the work decides. Each call runs
 * once, as ever. Calls of very different sizes have contests of their own. */
#include "variants.h"

#include <stdlib.h>

enum { ROUNDS = 3 };

#define HOPELESS 1e300

typedef struct {
  double cost; /* the least of its trials */
  int trials;
} score;

struct pragmacc_contest {
  int best, is_over, count;
  score scores[1]; /* one for each variant */
};

/* Each class holds eight times the work of the one before. */
static int size_class(double work) {
  int size = 0;
  for (; size < PRAGMACC_SIZE_CLASSES - 1 && work >= 4096; size++) work /= 8;
  return size;
}

static struct pragmacc_contest *contest_for(pragmacc_variants *variants, double work) {
  struct pragmacc_contest **slot = &variants->contests[size_class(work)], *other = NULL;
  struct pragmacc_contest *contest = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
  if (contest || !(contest = calloc(1, sizeof *contest + (size_t)variants->count * sizeof(score))))
    return contest;
  contest->count = variants->count;
  if (__atomic_compare_exchange_n(slot, &other, contest, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    return contest;
  free(contest);
  return other;
}

static int least_tried(const struct pragmacc_contest *contest) {
  const score *scores = contest->scores;
  int i, least = 0;
  for (i = 1; i < contest->count; i++)
    if (scores[i].trials < scores[least].trials) least = i;
  return least;
}

static void enter_contest(pragmacc_pick *pick, struct pragmacc_contest *contest, int may_time) {
  int is_open = may_time && !__atomic_load_n(&contest->is_over, __ATOMIC_ACQUIRE);
  pick->index = __atomic_load_n(&contest->best, __ATOMIC_RELAXED);
  if (!is_open) return;
  pragmacc_lock();
  pick->index = least_tried(contest);
  pragmacc_unlock();
  pick->contest = contest;
  pick->start = pragmacc_now();
}

pragmacc_pick pragmacc_pick_from(pragmacc_variants *variants, double work, int may_time) {
  pragmacc_pick pick = {0, 0, 0, 0, 0, 0};
  struct pragmacc_contest *contest;
  if (!variants || variants->count == 0) return pick;
  pragmacc_check_common_id();
  if (variants->chosen != PRAGMACC_AUTO)
    pick.index = variants->chosen;
  else if ((contest = contest_for(variants, work)))
    enter_contest(&pick, contest, may_time);
  pick.variant = &variants->all[pick.index];
  pick.work = work;
  return pick;
}

static void add_trial(struct pragmacc_contest *contest, int index, double cost) {
  score *scores = contest->scores;
  if (scores[index].trials++ == 0 || cost < scores[index].cost) scores[index].cost = cost;
  if (scores[contest->best].trials == 0 || scores[index].cost < scores[contest->best].cost)
    __atomic_store_n(&contest->best, index, __ATOMIC_RELAXED);
  if (scores[least_tried(contest)].trials >= ROUNDS) __atomic_store_n(&contest->is_over, 1, __ATOMIC_RELEASE);
}

int pragmacc_end_pick(pragmacc_pick *pick, int has_run) {
  double cost;
  int ticket;
  if (!pick->contest) return has_run;
  ticket = pragmacc_park_status(1);
  cost = has_run ? (pragmacc_now() - pick->start) / (pick->work > 1 ? pick->work : 1) : HOPELESS;
  pragmacc_lock();
  add_trial(pick->contest, pick->index, cost);
  pragmacc_unlock();
  pragmacc_restore_status(&ticket);
  pick->contest = NULL;
  return has_run;
}
