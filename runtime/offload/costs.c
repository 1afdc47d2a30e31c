/* Whether an offload launch pays. The figures are round ones for present hardware, and nothing is timed, so a
 * program makes the same choices each time it runs.
 *
 * A group does not know how many steps are to come. It stays on the host until it has lost as much time there
 * as moving its data would take, which is never more than twice the best that it could have done. If the host
 * takes the data back at once, it waits twice as long the next time. */
#include "offload.h"

#include <stddef.h>

#define OPERATIONS_A_THREAD 1e10 /* this and the next are for one second */
#define BYTES_A_THREAD 8e9
#define THREADS_TO_FILL_MEMORY 8
#define CACHED_BYTES_A_THREAD 3e10
#define THREADS_CACHE 5e5
#define TABLE_BYTE_SECONDS 3e-9 /* to describe the rows that it points to */
#define DESCRIBING_SHARE 0.02   /* of a loop's time on the host */

enum { LONGEST_REST = 1000, MOST_VAIN_MOVES = 20 };

static double lost_before_opening;

static double count_bytes(const pragmacc_offload *offload) {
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

/* This takes longer than a small launch does, so it is done once for each description. */
static void measure(pragmacc_offload *offload) {
  pragmacc_offload_region *region, *other;
  offload->is_measured = 1;
  offload->bytes = count_bytes(offload);
  PRAGMACC_EACH(region, offload->regions) {
    double density = pragmacc_volume(&region->footprint) / (double)pragmacc_length(region->hull);
    region->density = region->rows.count || density > 1 ? 1 : density;
    PRAGMACC_EACH(other, offload->regions)
      region->sharers += other->view == region->view && pragmacc_ranges_meet(other->hull, region->hull) &&
                         !((other->flags ^ region->flags) & PRAGMACC_WRITTEN);
  }
}

double pragmacc_seconds_on_host(const pragmacc_offload *offload) {
  int threads = pragmacc_launch_threads(offload->site, &offload->launch);
  double computing = offload->launch.work / (threads * OPERATIONS_A_THREAD);
  double loading = offload->bytes / ((double)pragmacc_min(threads, THREADS_TO_FILL_MEMORY) * BYTES_A_THREAD);
  if (offload->bytes <= threads * THREADS_CACHE) loading = offload->bytes / (threads * CACHED_BYTES_A_THREAD);
  return computing > loading ? computing : loading;
}

static double transfer_seconds(pragmacc_cost_estimate cost, double bytes) {
  return bytes > 0 ? cost.latency + bytes * cost.byte_seconds : 0;
}

/* How much longer transfers take if the launch is offloaded than if it stays on the host. Data that are sent
 * must come back, and data that are fetched must be sent again. Resident data are sent in any case. */
static double extra_transfers(const pragmacc_offload *offload, pragmacc_cost_estimate cost) {
  const pragmacc_offload_region *region;
  double seconds = 0;
  PRAGMACC_EACH(region, offload->regions) {
    pragmacc_range hull = region->hull;
    double trips = (region->flags & PRAGMACC_WRITTEN) && !pragmacc_is_exact(region) ? 2 : 1;
    pragmacc_int on_device = pragmacc_bytes_not_on_host(hull);
    pragmacc_int to_send =
        pragmacc_bytes_only_on_host(hull) -
        (pragmacc_is_suspended() ? 0 : pragmacc_bytes_within(pragmacc_resident_set(), hull));
    if (region->flags & PRAGMACC_RESULT) continue;
    seconds += (trips * transfer_seconds(cost, region->density * (double)to_send) -
                2 * transfer_seconds(cost, region->density * (double)on_device)) /
               region->sharers;
  }
  return seconds;
}

static int uses_resident_temporary(const pragmacc_offload *offload) {
  const pragmacc_offload_region *region;
  PRAGMACC_EACH(region, offload->regions)
    if (pragmacc_is_resident_temporary(region->hull)) return 1;
  return 0;
}

int pragmacc_stays_unasked(const pragmacc_launch *launch, pragmacc_memo *memo) {
  int size = pragmacc_size_class(launch->work);
  if (!memo || launch->target || pragmacc_is_residing()) return 0;
  if (memo->host_sizes >> size & 1) return 1;
  if (memo->rest.left == 0 || memo->rest.size != size) return 0;
  memo->rest.left--;
  memo->rest.done++;
  if (launch->group) launch->group->lost_seconds += memo->rest.gain;
  return 1;
}

/* Asking must cost little beside the loop. A launch that gains nothing is not asked about again, and one
 * whose row tables take long to read only now and then. */
static void plan_next_question(const pragmacc_offload *offload, pragmacc_memo *memo, double gain) {
  int size = pragmacc_size_class(offload->launch.work);
  double launches = (double)offload->table_bytes * TABLE_BYTE_SECONDS /
                    (DESCRIBING_SHARE * pragmacc_seconds_on_host(offload) + TABLE_BYTE_SECONDS);
  memo->host_sizes = (memo->host_sizes & ~(1U << size)) | (unsigned)(gain <= 0) << size;
  memo->rest.size = size;
  memo->rest.left = launches < LONGEST_REST ? (int)launches : LONGEST_REST;
  memo->rest.done = 0;
  memo->rest.gain = gain;
}

static int must_offload(const pragmacc_offload *offload) {
  const pragmacc_settings *settings = pragmacc_get_settings();
  return settings->is_forced || settings->target == offload->target || offload->launch.target ||
         uses_resident_temporary(offload);
}

/* Whether the time lost on the host now covers the transfers, which it is then charged for. `opening` is the
 * seconds that starting the backend takes, or NULL if it runs. */
static int has_earned_move(pragmacc_offload *offload, double gain, double transfers, int launches,
                           const double *opening) {
  double price = transfers > 0 ? transfers * (1 << offload->vain_moves) : transfers;
  double no_group = 0, *lost = offload->launch.group ? &offload->launch.group->lost_seconds : &no_group;
  if (gain > 0) *lost += gain;
  if ((gain > 0 ? *lost : gain) <= price) return 0;
  if (opening && (lost_before_opening += gain * launches) < *opening) return 0;
  if (price > 0) *lost -= price;
  /* Results that the host takes back cost as much again. */
  if (!offload->launch.group || 2 * transfers < gain)
    offload->vain_moves = 0;
  else if (offload->vain_moves < MOST_VAIN_MOVES)
    offload->vain_moves++;
  return 1;
}

int pragmacc_pays(pragmacc_offload *offload, const pragmacc_backend *backend, int is_open) {
  pragmacc_memo *memo = pragmacc_known_memo(&offload->launch.loop->site);
  pragmacc_cost_estimate cost;
  int launches = memo ? memo->rest.done + 1 : 1;
  double gain, transfers;
  if (must_offload(offload)) return 1;
  if (!offload->is_measured) measure(offload);
  cost = backend->estimate(offload);
  gain = pragmacc_seconds_on_host(offload) - cost.seconds;
  if (memo) plan_next_question(offload, memo, gain);
  if (gain <= 0 && !is_open) return 0;
  transfers = extra_transfers(offload, cost);
  if (transfers > 0) transfers += (double)offload->table_bytes * TABLE_BYTE_SECONDS;
  if (!has_earned_move(offload, gain, transfers, launches, is_open ? NULL : &backend->opening_seconds))
    return 0;
  if (memo) memo->rest.left = 0;
  return 1;
}
