/* Whether a group's loops go through its queue, or run one by one. Data that stay in the caches gain nothing
 * from tiles, so queueing would only cost them time. The choice holds for a *stretch* of launches, which is
 * timed as a whole, with the group's own code in it. One that is queued lasts until the queue drains. */
#include "tiling.h"

#include <stddef.h>

/* Less work starts no stretch. */
#define WORK_WORTH_QUEUEING 24000.0
/* In a time loop, a stretch that is not queued ends with the first step after so many times its first loop.
 */
#define SHORT_STRETCH 16.0

/* Tiles may be this many times as fast. A queue that made none is seldom worth another trial. */
enum { GAIN_OF_TILES = 4, PRICE_OF_NO_TILES = 8 };

static int is_users_plan(const pragmacc_group *group) {
  return group->time_tile > 0 || group->tile[0] > 0 || group->tuning;
}

void pragmacc_end_stretch(pragmacc_group *group) {
  pragmacc_memo *memo = pragmacc_known_memo(group->site);
  pragmacc_choice *choice = memo && memo->is_running ? memo->timed : NULL;
  if (choice) {
    pragmacc_reweigh(memo, group->work);
    memo->workers = GAIN_OF_TILES;
  }
  pragmacc_stop_clock(group->site);
  if (choice && group->is_queueing) {
    if (!group->has_tiled)
      pragmacc_prefer_original(choice, PRICE_OF_NO_TILES * (pragmacc_ticks() - memo->start));
    choice->queued_work = group->work;
  }
  group->first = NULL;
  group->is_queueing = 0;
}

static void start_stretch(pragmacc_group *group, const pragmacc_site *site, double work) {
  const pragmacc_choice *choice = pragmacc_choice_for(group->site, work);
  group->is_queueing = is_users_plan(group) || pragmacc_leaves_scopes_waiting(group) ||
                       pragmacc_choose(group->site, work) != 0;
  group->first = site;
  group->work = 0;
  group->short_work = SHORT_STRETCH * work;
  group->queued_work = choice ? choice->queued_work : 0;
  group->has_tiled = 0;
}

/* One that is not queued covers the same code as the last that was, unless that went on for many steps. */
static int has_ended(const pragmacc_group *group, const pragmacc_site *next) {
  if (group->is_queueing) return group->work > 0 && !group->is_waiting;
  return group->work >= group->queued_work || (next == group->first && group->work >= group->short_work);
}

static void continue_stretch(pragmacc_group *group, const pragmacc_site *site, double work) {
  if (group->is_waiting && pragmacc_queue_is_full(group)) pragmacc_drain(group);
  if (group->first && has_ended(group, site)) pragmacc_end_stretch(group);
  if (!group->first && (work >= WORK_WORTH_QUEUEING || pragmacc_get_settings()->is_tested))
    start_stretch(group, site, work);
}

/* Tiles would balance a loop of unknown work poorly, and would not save one whose guards cost too much. */
static int runs_alone(const pragmacc_group *group, pragmacc_site *site, double work) {
  const pragmacc_choice *choice = pragmacc_choice_for(site, work);
  if (is_users_plan(group) || pragmacc_get_settings()->is_tested) return 0;
  return (site->flags & PRAGMACC_GUESSED) || (choice && choice->is_costly && choice->best == 0);
}

/* Takes launches that would go untimed anyway. It takes twice as many each time, since those that are left
 * when the group ends are lost. */
static void grant_pass(pragmacc_group *group, pragmacc_site *site, double work) {
  pragmacc_pass *pass = pragmacc_pass_of(group, site);
  pragmacc_choice *choice = pass->site == site ? pragmacc_choice_for(site, work) : NULL;
  int count = choice && choice->way == 0 ? (int)pragmacc_min(2 * pass->granted + 1, choice->skips) : 0;
  *pass = (pragmacc_pass){site, work, count, count > pass->granted || !choice ? count : pass->granted};
  if (choice) choice->skips -= count;
}

int pragmacc_choose_for_stage(pragmacc_group *group, pragmacc_site *site, double work) {
  if (!group || (!group->first && work < WORK_WORTH_QUEUEING && pragmacc_is_ordinary_run())) {
    int way = pragmacc_choose(site, work);
    if (group && way == 0 && !pragmacc_kept.followed[0] && !pragmacc_kept.followed[1])
      grant_pass(group, site, work);
    return way;
  }
  continue_stretch(group, site, work);
  group->work += work;
  if (!group->is_queueing) return pragmacc_choose(site, work);
  if (!runs_alone(group, site, work)) return pragmacc_follow_estimate(site);
  pragmacc_run_waiting(group);
  return pragmacc_choose(site, work);
}

int pragmacc_choose_for_region(pragmacc_group *group, pragmacc_site *site, double work) {
  continue_stretch(group, site, work);
  if (group->is_queueing) return 0;
  group->work += work;
  return pragmacc_choose(site, work);
}
