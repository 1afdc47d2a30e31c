/* A time loop around scopes with temporaries. Either each scope runs by itself, with its temporaries in
 * buffers, or several steps are tiled together, with the temporaries in their arrays. The second is tried
 * once, after the first scope, and kept if its bands are long enough to make up for those arrays. */
#include "tiling.h"

enum { UNTRIED, ON_TRIAL, TILED_IN_TIME, ONE_BY_ONE };
enum { TRIAL_SCOPES = 4, LEAST_SCOPES_PER_BAND = 2 };

int pragmacc_leaves_scopes_waiting(const pragmacc_group *group) {
  return group->scope_policy == ON_TRIAL || group->scope_policy == TILED_IN_TIME;
}

void pragmacc_start_temporaries(pragmacc_group *group) {
  if (!pragmacc_leaves_scopes_waiting(group)) pragmacc_pause(group);
  group->is_between_scopes = 0;
  pragmacc_need(PRAGMACC_TEMPORARIES_START);
}

void pragmacc_end_temporaries(pragmacc_group *group, int may_tile_in_time) {
  group->is_between_scopes = 1;
  if (pragmacc_leaves_scopes_waiting(group) && group->is_waiting) {
    if (++group->waiting_scopes == TRIAL_SCOPES && group->scope_policy == ON_TRIAL) pragmacc_drain(group);
    return;
  }
  if (group->queue || group->first) pragmacc_close_queue(group);
  group->queue = 0;
  if (may_tile_in_time && group->scope_policy == UNTRIED) group->scope_policy = ON_TRIAL;
  pragmacc_need(PRAGMACC_TEMPORARIES_END);
}

void pragmacc_judge_scopes(pragmacc_group *group, pragmacc_int bands) {
  if (group->scope_policy == ON_TRIAL)
    group->scope_policy =
        bands > 0 && bands * LEAST_SCOPES_PER_BAND <= group->waiting_scopes ? TILED_IN_TIME : ONE_BY_ONE;
  group->waiting_scopes = 0;
}
