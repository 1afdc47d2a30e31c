/* Whether an offload launch pays. The figures are round ones for present hardware, and nothing is timed, so a
 * program makes the same choices each time it runs.
 *
 * A group does not know how many steps are to come. It stays on the host until it has lost as much time there
 * as moving its data would take, which is never more than twice the best that it could have done. */
#include "offload.h"

#define OPERATIONS_A_THREAD 1e10 /* this and the next are for one second */
#define BYTES_A_THREAD 8e9
#define THREADS_TO_FILL_MEMORY 8

static double lost_before_opening;

double pragmacc_offload_bytes(const pragmacc_offload *offload) {
  pragmacc_subdomain all = pragmacc_whole_domain(offload, PRAGMACC_EVERY_PART);
  pragmacc_range *hulls = PRAGMACC_ROOM_FOR(pragmacc_range, offload->views);
  double spanned = 0, touched = 0;
  const pragmacc_offload_region *region;
  int view;
  pragmacc_view_hulls(offload, &all, hulls);
  for (view = 0; view < offload->views; view++) spanned += (double)pragmacc_length(hulls[view]);
  PRAGMACC_EACH(region, offload->regions)
    touched +=
        region->rows.count ? (double)pragmacc_length(region->hull) : pragmacc_volume(&region->footprint);
  return touched < spanned ? touched : spanned;
}

double pragmacc_seconds_on_host(const pragmacc_offload *offload) {
  int threads = pragmacc_launch_threads(offload->site, &offload->launch);
  double computing = offload->launch.work / (threads * OPERATIONS_A_THREAD);
  double loading = pragmacc_offload_bytes(offload) /
                   ((double)pragmacc_min(threads, THREADS_TO_FILL_MEMORY) * BYTES_A_THREAD);
  return computing > loading ? computing : loading;
}

static double transfer_seconds(pragmacc_cost_estimate cost, double bytes) {
  return bytes > 0 ? cost.latency + bytes * cost.byte_seconds : 0;
}

/* How much longer transfers take if the launch is offloaded than if it stays on the host. Data that are sent
 * must come back, and data that are fetched must be sent again. Resident data are sent in any case. */
static double extra_transfers(const pragmacc_offload *offload, pragmacc_cost_estimate cost) {
  const pragmacc_offload_region *region, *other;
  double seconds = 0;
  PRAGMACC_EACH(region, offload->regions) {
    pragmacc_range hull = region->hull;
    double density =
        region->rows.count ? 1 : pragmacc_volume(&region->footprint) / (double)pragmacc_length(hull);
    double trips = (region->flags & PRAGMACC_WRITTEN) && !pragmacc_is_exact(region) ? 2 : 1, alike = 0;
    pragmacc_int on_device = pragmacc_bytes_not_on_host(hull);
    pragmacc_int to_send =
        pragmacc_bytes_only_on_host(hull) -
        (pragmacc_is_suspended() ? 0 : pragmacc_bytes_within(pragmacc_resident_set(), hull));
    if (region->flags & PRAGMACC_RESULT) continue;
    PRAGMACC_EACH(other, offload->regions)
      alike += other->view == region->view && pragmacc_ranges_meet(other->hull, hull) &&
               !((other->flags ^ region->flags) & PRAGMACC_WRITTEN);
    if (density > 1) density = 1;
    seconds += (trips * transfer_seconds(cost, density * (double)to_send) -
                2 * transfer_seconds(cost, density * (double)on_device)) /
               alike;
  }
  return seconds;
}

static int uses_resident_temporary(const pragmacc_offload *offload) {
  const pragmacc_offload_region *region;
  PRAGMACC_EACH(region, offload->regions)
    if (pragmacc_is_resident_temporary(region->hull)) return 1;
  return 0;
}

int pragmacc_pays(const pragmacc_offload *offload, const pragmacc_backend *backend, int is_open) {
  const pragmacc_settings *settings = pragmacc_get_settings();
  pragmacc_cost_estimate cost;
  double gain, transfers, no_group = 0,
                          *lost = offload->launch.group ? &offload->launch.group->lost_seconds : &no_group;
  if (settings->is_forced || settings->target == offload->target || offload->launch.target) return 1;
  if (uses_resident_temporary(offload)) return 1;
  cost = backend->estimate(offload);
  gain = pragmacc_seconds_on_host(offload) - cost.seconds;
  transfers = extra_transfers(offload, cost);
  if (gain > 0) *lost += gain;
  if ((gain > 0 ? *lost : gain) <= transfers) return 0;
  if (!is_open && (lost_before_opening += gain) < backend->opening_seconds) return 0;
  if (transfers > 0) *lost -= transfers;
  return 1;
}
