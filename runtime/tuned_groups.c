/* The variants of a group: its own, and those of its loops. A time loop may be entered only once, so `auto`
 * times stretches of its steps, for one name at a time. */
#include "variants.h"

#include <string.h>

/* A stretch is whole time tiles of at least the first many steps, or the second where the planner tiles. */
enum { FEWEST_STEPS = 8, PLANNED_STEPS = 24 };

void pragmacc_start_tuning(pragmacc_queue *queue, pragmacc_tuning *tuning, pragmacc_member *members) {
  memset(tuning, 0, sizeof *tuning);
  tuning->site = queue->site;
  tuning->members = members;
  tuning->clauses.threads = queue->threads;
  tuning->clauses.time_tile = queue->time_tile;
  memcpy(tuning->clauses.tile, queue->tile, sizeof queue->tile);
  queue->tuning = tuning;
}

static void pick_members(pragmacc_tuning *tuning, double work) {
  pragmacc_member *member;
  memset(&tuning->all, 0, sizeof tuning->all);
  tuning->all.id = -1;
  tuning->shared = tuning->all;
  for (member = tuning->members; member->variants; member++) {
    pragmacc_pick pick = pragmacc_pick_from(member->variants, work, !tuning->trial.contest);
    if (pick.contest) tuning->trial = pick;
    member->variant = pick.variant;
    pragmacc_add_settings(&tuning->all, pick.variant);
    if (strcmp(member->variants->name, tuning->site->name) == 0)
      pragmacc_add_settings(&tuning->shared, pick.variant);
  }
  pragmacc_add_settings(&tuning->all, pragmacc_inherited_variant());
  pragmacc_add_settings(&tuning->shared, pragmacc_inherited_variant());
}

static void start_stretch(pragmacc_queue *queue, const pragmacc_site *first, double work) {
  pragmacc_tuning *tuning = queue->tuning;
  pragmacc_variant settings;
  pick_members(tuning, work);
  settings = tuning->all;
  pragmacc_add_settings(&settings, &tuning->clauses);
  queue->site = pragmacc_site_with(tuning->site, &settings);
  queue->threads = settings.target == PRAGMACC_ON_SERIAL ? 1 : settings.threads;
  queue->time_tile = settings.time_tile;
  memcpy(queue->tile, settings.tile, sizeof queue->tile);
  queue->steps = 0;
  tuning->first = first;
  tuning->trial.work = 0;
  tuning->steps_left = settings.time_tile > 0
                           ? pragmacc_divide_up(FEWEST_STEPS, settings.time_tile) * settings.time_tile
                           : PLANNED_STEPS;
}

/* A step starts whenever the stretch's first loop comes again. */
static void count_launch(pragmacc_queue *queue, const pragmacc_site *site, double work) {
  pragmacc_tuning *tuning = queue->tuning;
  if (tuning->trial.contest && site == tuning->first && --tuning->steps_left == 0) {
    pragmacc_pause(queue);
    pragmacc_end_pick(&tuning->trial, 1);
    tuning->first = NULL;
  }
  if (!tuning->first) start_stretch(queue, site, work);
  tuning->trial.work += work;
}

pragmacc_variant pragmacc_settings_of_stage(pragmacc_queue *queue, const pragmacc_site *site, double work) {
  const char *name = site->variants ? site->variants->name : NULL;
  const pragmacc_member *member;
  pragmacc_variant settings;
  count_launch(queue, site, work);
  for (member = queue->tuning->members; name && member->variants; member++) {
    if (strcmp(member->variants->name, name) != 0) continue;
    settings = *member->variant;
    pragmacc_add_settings(&settings, &queue->tuning->shared);
    return settings;
  }
  return queue->tuning->all;
}
