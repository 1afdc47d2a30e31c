/* With `variant_id = auto`, the first calls try the variants in turn, and the one with the least time for its
 * work is kept. No call is repeated. Calls of very different sizes have trials of their own. */
#include "tuning.h"

#include <stdlib.h>

enum { ROUNDS = 3 };

#define HOPELESS 1e300

typedef struct {
  double cost; /* the least of its trials */
  int trials;
} score;

struct pragmacc_trials {
  int best, is_over, count;
  score scores[1]; /* one for each variant */
};

/* Each class holds eight times the work of the one before. */
static int size_class(double work) {
  int size = 0;
  for (; size < PRAGMACC_SIZE_CLASSES - 1 && work >= 4096; size++) work /= 8;
  return size;
}

static struct pragmacc_trials *trials_for(pragmacc_variants *variants, double work) {
  struct pragmacc_trials **slot = &variants->trials_by_size[size_class(work)], *other = NULL;
  struct pragmacc_trials *trials = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
  if (trials || !(trials = calloc(1, sizeof *trials + (size_t)variants->count * sizeof(score))))
    return trials;
  trials->count = variants->count;
  if (__atomic_compare_exchange_n(slot, &other, trials, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) return trials;
  free(trials);
  return other;
}

static int least_tried(const struct pragmacc_trials *trials) {
  const score *scores = trials->scores;
  int i, least = 0;
  for (i = 1; i < trials->count; i++)
    if (scores[i].trials < scores[least].trials) least = i;
  return least;
}

static void enter_trials(pragmacc_pick *pick, struct pragmacc_trials *trials, int may_time) {
  int is_open = may_time && !__atomic_load_n(&trials->is_over, __ATOMIC_ACQUIRE);
  pick->index = __atomic_load_n(&trials->best, __ATOMIC_RELAXED);
  if (!is_open) return;
  pragmacc_lock();
  pick->index = least_tried(trials);
  pragmacc_unlock();
  pick->trials = trials;
  pick->start = pragmacc_now();
}

pragmacc_pick pragmacc_pick_from(pragmacc_variants *variants, double work, int may_time) {
  pragmacc_pick pick = {0};
  struct pragmacc_trials *trials;
  if (!variants || variants->count == 0) return pick;
  pragmacc_check_common_id();
  if (variants->chosen != PRAGMACC_AUTO)
    pick.index = variants->chosen;
  else if ((trials = trials_for(variants, work)))
    enter_trials(&pick, trials, may_time);
  pick.variant = &variants->all[pick.index];
  pick.work = work;
  return pick;
}

static void add_trial(struct pragmacc_trials *trials, int index, double cost) {
  score *scores = trials->scores;
  if (scores[index].trials++ == 0 || cost < scores[index].cost) scores[index].cost = cost;
  if (scores[trials->best].trials == 0 || scores[index].cost < scores[trials->best].cost)
    __atomic_store_n(&trials->best, index, __ATOMIC_RELAXED);
  if (scores[least_tried(trials)].trials >= ROUNDS) __atomic_store_n(&trials->is_over, 1, __ATOMIC_RELEASE);
}

int pragmacc_end_pick(pragmacc_pick *pick, int has_run) {
  double cost;
  int ticket;
  if (!pick->trials) return has_run;
  ticket = pragmacc_park_status(1);
  cost = has_run ? (pragmacc_now() - pick->start) / (pick->work > 1 ? pick->work : 1) : HOPELESS;
  pragmacc_lock();
  add_trial(pick->trials, pick->index, cost);
  pragmacc_unlock();
  pragmacc_restore_status(&ticket);
  pick->trials = NULL;
  return has_run;
}
