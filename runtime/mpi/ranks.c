/* Runs an offload launch on all ranks. One that takes little longer than a message waits for the next ones,
 * so that they can share one exchange of halos. */
#include "mpi.h"

#include <stdlib.h>
#include <string.h>

#define MESSAGE_SECONDS 1e-5
#define PLANNING_SECONDS 5e-6 /* on rank 0, for each rank */
#define RUN_SECONDS 2e-7      /* to plan deeper halos, for each contiguous run that a step writes */
#define NETWORK_BYTES 3e9     /* in one second */
/* A step is short if it takes less than this many messages' time. */
#define SHORT_STEP 4

enum { MOST_STEPS = 64, DEEPEST_HALO = 8, FORCED_DEPTH = 3 };

static pragmacc_offload_step waiting[MOST_STEPS];
static int waiting_count, waiting_depth;
static pragmacc_set waiting_bytes; /* hulls of all that they touch */

static pragmacc_int longest_cut(const pragmacc_offload *offload) {
  const pragmacc_part_size *part;
  pragmacc_int trips = 1;
  PRAGMACC_EACH(part, offload->parts) trips = pragmacc_max(trips, part->trips[part->cut]);
  return trips;
}

static double seconds_on_a_rank(const pragmacc_offload *offload) {
  return pragmacc_seconds_on_host(offload) /
         (double)pragmacc_min(longest_cut(offload), pragmacc_rank_count());
}

static pragmacc_cost_estimate estimate(const pragmacc_offload *offload) {
  pragmacc_cost_estimate cost = {0, MESSAGE_SECONDS, 0};
  int ranks = pragmacc_rank_count();
  cost.byte_seconds = (1 - 1.0 / ranks) / NETWORK_BYTES;
  cost.seconds = seconds_on_a_rank(offload) +
                 (double)offload->parts.count * (MESSAGE_SECONDS + ranks * PLANNING_SECONDS);
  return cost;
}

static int open_ranks(const pragmacc_remote *remote, const char **why) {
  int ranks = pragmacc_start_ranks(remote->network);
  *why = ranks ? NULL : "the program was not started by mpirun";
  return ranks;
}

static void catch_up(pragmacc_range range) {
  int count = waiting_count, i;
  if (!pragmacc_set_meets(&waiting_bytes, range) && range.high < PRAGMACC_SATURATED) return;
  waiting_count = waiting_depth = 0;
  waiting_bytes.count = 0;
  if (count > 0) pragmacc_run_steps(waiting, count);
  for (i = 0; i < count; i++) {
    if (waiting[i].part < waiting[i].offload->parts.count - 1) continue;
    free(waiting[i].offload->launch.environment);
    pragmacc_free_description(waiting[i].offload);
    free(waiting[i].offload);
  }
}

/* How many steps should share one exchange, or 1 if the launch cannot wait. Each further step saves part of a
 * message, and costs a row on each side in every step. A boundary loop joins the steps before it. */
static int halo_depth(const pragmacc_offload *offload) {
  const pragmacc_offload_region *region;
  double row_seconds = pragmacc_seconds_on_host(offload) / (double)longest_cut(offload);
  double planning = 0;
  int depth = 1;
  if (offload->site->partial_size || offload->launch.private_count || offload->parts.count > MOST_STEPS ||
      (offload->site->flags & PRAGMACC_ALL_STATUS))
    return 1;
  PRAGMACC_EACH(region, offload->regions) {
    if (!(region->flags & PRAGMACC_WRITTEN)) continue;
    if (!pragmacc_is_exact(region)) return 1;
    planning += RUN_SECONDS * (double)pragmacc_count_runs(&region->footprint, 0);
  }
  if (!offload->site->name) return waiting_count > 0 ? MOST_STEPS : 1;
  if (pragmacc_get_settings()->is_forced) return FORCED_DEPTH;
  if (seconds_on_a_rank(offload) > SHORT_STEP * MESSAGE_SECONDS || planning > MESSAGE_SECONDS) return 1;
  while (depth < DEEPEST_HALO && depth * (depth + 1) * row_seconds < MESSAGE_SECONDS) depth++;
  return depth;
}

/* Takes over the launch's lists. */
static void put_off(pragmacc_offload *given, int depth) {
  size_t size = (size_t)given->remote->environment_size;
  pragmacc_offload *offload = pragmacc_must_have(malloc(sizeof *offload));
  const pragmacc_offload_region *region;
  int part;
  *offload = *given;
  offload->launch.environment = memcpy(pragmacc_must_have(malloc(size)), given->launch.environment, size);
  memset(&given->regions, 0, sizeof given->regions);
  memset(&given->parts, 0, sizeof given->parts);
  memset(&given->grids, 0, sizeof given->grids);
  PRAGMACC_EACH(region, offload->regions) pragmacc_add_range(&waiting_bytes, pragmacc_region_hull(region));
  for (part = 0; part < offload->parts.count; part++)
    waiting[waiting_count++] = pragmacc_distribute(offload, part, 0);
  if ((waiting_depth += offload->site->name != NULL) >= depth) catch_up(PRAGMACC_EVERYTHING);
}

static void merge_sections(const pragmacc_offload *offload, const char *record) {
  int i;
  record += PRAGMACC_RECORD_ALIGNMENT + pragmacc_record_room(offload->site->partial_size);
  for (i = 0; i < offload->launch.private_count; i++) {
    const pragmacc_private *item = &offload->launch.privates[i];
    pragmacc_window original = pragmacc_original_of(item);
    if (!item->merge) continue;
    pragmacc_fetch(pragmacc_between(original.low, original.low + original.bytes), 1);
    item->merge(PRAGMACC_POINTER(original.low), record, original.bytes);
    record += pragmacc_record_room(original.bytes);
  }
}

/* Combines them in the order and the tree that one rank's threads would. Returns 0 if an update has left its
 * section. */
static int combine_records(const pragmacc_offload *offload, char *records, pragmacc_int count) {
  pragmacc_int pitch = pragmacc_record_bytes(&offload->launch), i;
  for (i = 0; i < count; i++)
    if (records[i * pitch]) return 0;
  for (i = 0; i < count && offload->launch.private_count; i++) merge_sections(offload, records + i * pitch);
  if (!offload->site->partial_size) return 1;
  pragmacc_combine_all(offload->site, records + PRAGMACC_RECORD_ALIGNMENT, count, pitch);
  memcpy(offload->launch.result, records + PRAGMACC_RECORD_ALIGNMENT, (size_t)offload->site->partial_size);
  return 1;
}

static int run_for_results(pragmacc_offload *offload) {
  const pragmacc_launch *launch = &offload->launch;
  pragmacc_int workers = (pragmacc_int)pragmacc_rank_count() * pragmacc_launch_threads(offload->site, launch);
  pragmacc_int block = offload->site->flags & PRAGMACC_ORDERED
                           ? pragmacc_ordered_block(launch)
                           : pragmacc_divide_up(launch->trips[0], workers);
  pragmacc_int count = pragmacc_divide_up(launch->trips[0], block);
  char *records = calloc((size_t)count, (size_t)pragmacc_record_bytes(launch));
  pragmacc_offload_step step;
  int has_run;
  if (!records) return 0;
  step = pragmacc_distribute(offload, 0, block);
  step.results = records;
  pragmacc_run_step(&step);
  has_run = combine_records(offload, records, count);
  free(records);
  return has_run;
}

/* If no other rank holds current data, each may give back memory that it no longer uses. */
static void start_afresh(void) {
  int rank;
  if (waiting_count > 0) return;
  for (rank = 1; rank < pragmacc_rank_count(); rank++)
    if (pragmacc_bytes_current(rank, PRAGMACC_EVERYTHING) > 0) return;
  for (rank = 1; rank < pragmacc_rank_count(); rank++) pragmacc_add_command(rank, PRAGMACC_AFRESH, 0);
}

static int run_on_ranks(pragmacc_offload *offload) {
  pragmacc_slab all = pragmacc_whole_slab(offload);
  int depth = halo_depth(offload), part;
  int workers = (int)pragmacc_min(longest_cut(offload), pragmacc_rank_count()) *
                pragmacc_launch_threads(offload->site, &offload->launch);
  pragmacc_name name;
  if (depth == 1 || waiting_count + offload->parts.count > MOST_STEPS) catch_up(PRAGMACC_EVERYTHING);
  if (!pragmacc_the_network()->name_of((pragmacc_int)offload->remote, &name) ||
      (offload->remote->orders_addresses &&
       !pragmacc_keeps_distances(offload->remote, offload->launch.environment)) ||
      !pragmacc_note_writes(offload, &all))
    return 0;
  start_afresh();
  if (offload->site->partial_size || offload->launch.reduced_bytes > 0)
    return run_for_results(offload) ? workers : 0;
  if (depth > 1) put_off(offload, depth);
  for (part = 0; depth == 1 && part < offload->parts.count; part++) {
    pragmacc_offload_step step = pragmacc_distribute(offload, part, 0);
    pragmacc_run_step(&step);
  }
  return workers;
}

static int run_and_report(pragmacc_offload *offload) {
  int workers = run_on_ranks(offload);
  pragmacc_status report;
  if (!(offload->site->flags & PRAGMACC_ALL_STATUS)) return workers;
  report = pragmacc_gather_reports(offload->site);
  if (workers) pragmacc_deliver_status(report);
  return workers;
}

const pragmacc_backend *pragmacc_mpi_backend(void) {
  static const pragmacc_backend backend = {
      PRAGMACC_ON_MPI,       estimate,          open_ranks, 0,    run_and_report,
      pragmacc_command_copy, pragmacc_dispatch, catch_up,   NULL, NULL};
  return &backend;
}
