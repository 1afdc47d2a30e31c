/* Whether an errand pays. The figures are round ones for present hardware, and nothing is timed, so a program
 * makes the same choices each time it runs.
 *
 * A group does not know how many steps are to come. It stays on the host until it has lost as much time there
 * as moving its data would take, which is never more than twice the best that it could have done. */
#include "remote.h"

#include <stdlib.h>

#define OPERATIONS_A_THREAD 1e10 /* all these are for one second */
#define BYTES_A_THREAD 8e9
#define THREADS_TO_FILL_MEMORY 8
/* The terms from which a floating sum goes to a GPU. */
#define LARGE_SUM 131072

static double lost_before_opening;

double pragmacc_errand_bytes(const pragmacc_errand *errand) {
  pragmacc_slab all = pragmacc_whole_slab(errand);
  pragmacc_range *hulls = pragmacc_view_hulls(errand, &all);
  double spanned = 0, touched = 0;
  const pragmacc_reach *reach;
  int view;
  for (view = 0; view < errand->views; view++) spanned += (double)pragmacc_length(hulls[view]);
  PRAGMACC_EACH(reach, errand->reaches)
    touched += reach->rows.count ? (double)pragmacc_length(pragmacc_reach_hull(reach))
                                 : pragmacc_volume(&reach->footprint);
  free(hulls);
  return touched < spanned ? touched : spanned;
}

double pragmacc_seconds_at_home(const pragmacc_errand *errand) {
  int threads = pragmacc_launch_threads(errand->site, &errand->launch);
  double computing = errand->launch.work / (threads * OPERATIONS_A_THREAD);
  double loading = pragmacc_errand_bytes(errand) /
                   ((double)pragmacc_min(threads, THREADS_TO_FILL_MEMORY) * BYTES_A_THREAD);
  return computing > loading ? computing : loading;
}

static double transfer_seconds(pragmacc_prospect prospect, double bytes) {
  return bytes > 0 ? prospect.latency + bytes * prospect.byte_seconds : 0;
}

/* How much longer transfers take if the errand goes than if it stays. What goes must come back, and what is
 * fetched must go again. Resident data go in any case. */
static double extra_transfers(const pragmacc_errand *errand, pragmacc_prospect prospect) {
  const pragmacc_reach *reach, *other;
  double seconds = 0;
  PRAGMACC_EACH(reach, errand->reaches) {
    pragmacc_range hull = pragmacc_reach_hull(reach);
    double share = reach->rows.count ? 1 : pragmacc_volume(&reach->footprint) / (double)pragmacc_length(hull);
    double trips = (reach->flags & PRAGMACC_WRITTEN) && !pragmacc_is_exact(reach) ? 2 : 1, alike = 0;
    pragmacc_int away = pragmacc_bytes_away(hull);
    pragmacc_int to_send = pragmacc_bytes_at_home(hull) - pragmacc_resident_bytes(hull);
    if (reach->flags & PRAGMACC_RESULT) continue;
    PRAGMACC_EACH(other, errand->reaches)
      alike += other->view == reach->view && pragmacc_ranges_meet(pragmacc_reach_hull(other), hull) &&
               !((other->flags ^ reach->flags) & PRAGMACC_WRITTEN);
    if (share > 1) share = 1;
    seconds += (trips * transfer_seconds(prospect, share * (double)to_send) -
                2 * transfer_seconds(prospect, share * (double)away)) /
               alike;
  }
  return seconds;
}

static int uses_resident_temporary(const pragmacc_errand *errand) {
  const pragmacc_reach *reach;
  PRAGMACC_EACH(reach, errand->reaches)
    if (pragmacc_is_resident_temporary(pragmacc_reach_hull(reach))) return 1;
  return 0;
}

/* A GPU sums in another tree than the host, so only the iteration space may decide where a sum runs. */
int pragmacc_pays(const pragmacc_errand *errand, const pragmacc_carrier *carrier, int is_open) {
  const pragmacc_settings *settings = pragmacc_get_settings();
  pragmacc_prospect prospect;
  double gain, transfers, no_group = 0, *lost = errand->queue ? &errand->queue->lost_seconds : &no_group;
  if (settings->is_forced || settings->target == carrier->target || errand->launch.target) return 1;
  if (carrier->target == PRAGMACC_ON_CUDA && (errand->site->flags & PRAGMACC_ORDERED))
    return (double)errand->launch.trips[0] * errand->launch.points >= LARGE_SUM;
  if (uses_resident_temporary(errand)) return 1;
  prospect = carrier->estimate(errand);
  gain = pragmacc_seconds_at_home(errand) - prospect.seconds;
  transfers = extra_transfers(errand, prospect);
  if (gain > 0) *lost += gain;
  if ((gain > 0 ? *lost : gain) <= transfers) return 0;
  if (!is_open && (lost_before_opening += gain) < carrier->opening_seconds) return 0;
  if (transfers > 0) *lost -= transfers;
  return 1;
}
