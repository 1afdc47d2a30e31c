/* The variants of a group: its own, and those of its loops. A time loop may be entered only once, so `auto`
 * times stretches of its steps, for one name at a time. */
#include "tuning.h"

#include <string.h>

/* A timed stretch is whole time tiles of at least FEWEST_STEPS, or PLANNED_STEPS with no time tile. */
enum { FEWEST_STEPS = 8, PLANNED_STEPS = 24 };

void pragmacc_start_tuning(pragmacc_group *group, pragmacc_tuning *tuning, pragmacc_member *members) {
  *tuning = (pragmacc_tuning){.site = group->site, .members = members};
  tuning->clauses.threads = group->threads;
  tuning->clauses.time_tile = group->time_tile;
  memcpy(tuning->clauses.tile, group->tile, sizeof group->tile);
  group->tuning = tuning;
}

static void pick_members(pragmacc_tuning *tuning, double work) {
  pragmacc_member *member;
  tuning->shared = tuning->all = (pragmacc_variant){.id = -1};
  for (member = tuning->members; member->variants; member++) {
    pragmacc_pick pick = pragmacc_pick_from(member->variants, work, !tuning->trial.trials);
    if (pick.trials) tuning->trial = pick;
    member->variant = pick.variant;
    pragmacc_add_settings(&tuning->all, pick.variant);
    if (strcmp(member->variants->name, tuning->site->name) == 0)
      pragmacc_add_settings(&tuning->shared, pick.variant);
  }
  pragmacc_add_settings(&tuning->all, pragmacc_inherited_variant());
  pragmacc_add_settings(&tuning->shared, pragmacc_inherited_variant());
}

static void start_stretch(pragmacc_group *group, const pragmacc_site *first, double work) {
  pragmacc_tuning *tuning = group->tuning;
  pragmacc_variant settings;
  pick_members(tuning, work);
  settings = tuning->all;
  pragmacc_add_settings(&settings, &tuning->clauses);
  group->site = pragmacc_site_with(tuning->site, &settings);
  group->threads = settings.target == PRAGMACC_ON_SERIAL ? 1 : settings.threads;
  group->time_tile = settings.time_tile;
  memcpy(group->tile, settings.tile, sizeof group->tile);
  group->steps = 0;
  tuning->first = first;
  tuning->trial.work = 0;
  tuning->steps_left = settings.time_tile > 0
                           ? pragmacc_divide_up(FEWEST_STEPS, settings.time_tile) * settings.time_tile
                           : PLANNED_STEPS;
}

/* A step starts whenever the stretch's first loop comes again. */
static void count_launch(pragmacc_group *group, const pragmacc_site *site, double work) {
  pragmacc_tuning *tuning = group->tuning;
  if (tuning->trial.trials && site == tuning->first && --tuning->steps_left == 0) {
    pragmacc_pause(group);
    pragmacc_end_pick(&tuning->trial, 1);
    tuning->first = NULL;
  }
  if (!tuning->first) start_stretch(group, site, work);
  tuning->trial.work += work;
}

pragmacc_variant pragmacc_settings_of_stage(pragmacc_group *group, const pragmacc_site *site, double work) {
  const char *name = site->variants ? site->variants->name : NULL;
  const pragmacc_member *member;
  pragmacc_variant settings;
  count_launch(group, site, work);
  for (member = group->tuning->members; name && member->variants; member++) {
    if (strcmp(member->variants->name, name) != 0) continue;
    settings = *member->variant;
    pragmacc_add_settings(&settings, &group->tuning->shared);
    return settings;
  }
  return group->tuning->all;
}
