/* Opens the targets, and sends each launch where it pays. */
#include "offload.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  int has_tried, is_closed;
  const char *why_not;
} opening;

static opening openings[PRAGMACC_ON_MPI + 1];
static const pragmacc_remote *some_kernels;

/* Ranks with GPUs are the same ranks. */
static opening *opening_of(int target) { return &openings[pragmacc_min(target, PRAGMACC_ON_MPI)]; }

/* NULL unless the loop is compiled for that target. */
static const pragmacc_backend *backend_of(const pragmacc_remote *remote, int target) {
  if (target == PRAGMACC_ON_CUDA) return remote->kernels ? remote->cuda() : NULL;
  return target >= PRAGMACC_ON_MPI && remote->network ? remote->mpi() : NULL;
}

static int open_target(const pragmacc_remote *remote, int target) {
  opening *state = opening_of(target);
  if (!state->has_tried) state->why_not = backend_of(remote, target)->open(remote);
  __atomic_store_n(&state->has_tried, 1, __ATOMIC_RELEASE);
  return !state->why_not;
}

static int is_closed(int target) { return __atomic_load_n(&opening_of(target)->is_closed, __ATOMIC_RELAXED); }

int pragmacc_close_target(int target, int is_patient) {
  if (pragmacc_is_running()) return 0;
  __atomic_store_n(&opening_of(target)->is_closed, 1, __ATOMIC_RELAXED);
  if (is_patient)
    pragmacc_lock_placement();
  else if (!pragmacc_lock_placement_soon())
    return 0;
  pragmacc_release(0);
  return 1;
}

/* Exit handlers that are older than this one may read what is resident, and run after CUDA has shut down. */
static void close_device(void) {
  if (!pragmacc_is_forked() && pragmacc_close_target(PRAGMACC_ON_CUDA, 0)) pragmacc_unlock_placement();
}

/* The ranks last longer, but the program's older exit handlers need the data too. */
static void return_to_host(void) { pragmacc_need(PRAGMACC_HOST_RUNS); }

/* Those handlers may also run loops, when rank 0's GPU is gone. */
static void close_ranks(void) {
  if (!pragmacc_is_forked() && pragmacc_close_target(PRAGMACC_ON_MPI, 0)) pragmacc_unlock_placement();
}

/* This is called after a loop has run, when CUDA has added its own exit handlers, so that ours runs first. */
static void prepare_for_exit(int target) {
  static int ready_targets;
  if (!(ready_targets >> target & 1))
    atexit(target == PRAGMACC_ON_CUDA  ? close_device
           : target == PRAGMACC_ON_MPI ? return_to_host
                                       : close_ranks);
  ready_targets |= 1 << target;
}

/* 0 for the host. */
static int choose_target(const pragmacc_remote *remote, int target) {
  int wanted = pragmacc_get_settings()->target;
  if (!target) target = remote->target;
  if (wanted == PRAGMACC_ON_CPU || wanted == PRAGMACC_ON_SERIAL || pragmacc_is_forked()) return 0;
  if (backend_of(remote, wanted)) target = wanted;
  if (!backend_of(remote, target) || is_closed(target)) return 0;
  return __atomic_load_n(&opening_of(target)->has_tried, __ATOMIC_ACQUIRE) && opening_of(target)->why_not
             ? 0
             : target;
}

static pragmacc_int gauge_device(void) {
  pragmacc_int bytes;
  pragmacc_lock_placement();
  bytes = choose_target(some_kernels, 0) == PRAGMACC_ON_CUDA && open_target(some_kernels, PRAGMACC_ON_CUDA)
              ? some_kernels->cuda()->room()
              : PRAGMACC_SATURATED;
  pragmacc_unlock_placement();
  return bytes;
}

/* All ranks come here before the program starts, and only the first goes on. */
void pragmacc_offer(const pragmacc_remote *remote) {
  PRAGMACC_PARK(ticket, 1);
  int target;
  if (remote->kernels && remote->target == PRAGMACC_ON_CUDA && !some_kernels) {
    some_kernels = remote;
    pragmacc_device_gauge = gauge_device;
  }
  for (target = PRAGMACC_ON_CUDA; target <= PRAGMACC_ON_MPI_CUDA; target++) {
    if (!backend_of(remote, target) || (target == PRAGMACC_ON_MPI_CUDA && !remote->kernels)) continue;
    if (target == PRAGMACC_ON_MPI) open_target(remote, target);
    if (target == PRAGMACC_ON_CUDA && pragmacc_get_settings()->target == target) {
      pragmacc_lock_placement();
      open_target(remote, target);
      pragmacc_unlock_placement();
    }
    pragmacc_note_target(target, opening_of(target)->why_not);
  }
}

/* With `flags`, only the regions that have them. */
static void fetch_regions(const pragmacc_offload *offload, int flags) {
  const pragmacc_offload_region *region;
  PRAGMACC_EACH(region, offload->regions)
    if ((region->flags & flags) == flags) pragmacc_fetch(region->hull, region->flags & PRAGMACC_WRITTEN);
}

static void record(const pragmacc_offload *offload, pragmacc_site *row, double start, int workers) {
  pragmacc_group *group = offload->launch.group;
  const char *name = offload->site->name;
  if (group && !group->first_name) group->first_name = name;
  pragmacc_record_remote(row, offload->target, pragmacc_now() - start, workers,
                         name && (!group || strcmp(name, group->first_name) == 0), pragmacc_take_traffic());
}

static int should_go(pragmacc_offload *offload) {
  return offload->target && !offload->is_unknown &&
         pragmacc_pays(offload, backend_of(offload->remote, offload->target),
                       opening_of(offload->target)->has_tried) &&
         open_target(offload->remote, offload->target);
}

static int is_planned(const pragmacc_offload *offload) {
  return offload->plan && pragmacc_host_fetcher && offload->planner == pragmacc_current_backend() &&
         offload->planner->is_planned(offload);
}

/* A backend may put another target in the place of the one that was asked for. */
static int go(pragmacc_offload *offload) {
  double start = pragmacc_get_settings()->profile ? pragmacc_now() : 0;
  pragmacc_site *row =
      offload->launch.group ? offload->launch.group->site : offload->site; /* in the profile */
  int target = offload->target, workers;
  if (is_closed(target)) return 0;
  offload->planner = backend_of(offload->remote, target);
  offload->error = 0;
  pragmacc_start_placing(offload->planner, row);
  workers = is_planned(offload) || pragmacc_can_send(offload) ? offload->planner->run(offload) : 0;
  prepare_for_exit(offload->target);
  if (workers) {
    offload->runs++;
    pragmacc_note_run(offload);
    if (offload->error) pragmacc_deliver_status((pragmacc_status){offload->error, 0});
    if (pragmacc_get_settings()->profile && offload->launch.threads != PRAGMACC_REFERENCE_RUN)
      record(offload, row, start, workers);
    fetch_regions(offload, PRAGMACC_RESULT);
  }
  offload->target = target;
  return workers;
}

/* If the launch stays on the host, this brings there all that it touches, and returns 0. */
static int run_offload(const pragmacc_launch *launch, int target) {
  pragmacc_floating_mode mode;
  pragmacc_offload *offload = pragmacc_recall_offload(launch, pragmacc_get_floating_mode(&mode) ? target : 0);
  int has_run = 0, follows_plan;
  offload->mode = mode;
  pragmacc_lock_placement();
  if ((follows_plan = is_planned(offload))) offload->vain_moves = 0;
  if (follows_plan || should_go(offload)) {
    if (pragmacc_is_waiting(launch->group)) {
      pragmacc_unlock_placement();
      pragmacc_drain(launch->group);
      pragmacc_lock_placement();
    }
    has_run = go(offload) != 0;
  }
  if (!has_run && !(offload->site->flags & PRAGMACC_ONLY_REMOTE)) {
    if (offload->is_unknown) pragmacc_release(0);
    fetch_regions(offload, 0);
  }
  if (!launch->group) pragmacc_release(1);
  pragmacc_remember_offload(offload);
  pragmacc_unlock_placement();
  return has_run;
}

/* A later loop may read a variable that the loop sets through its address. */
static void claim_variables(const pragmacc_launch *launch) {
  const pragmacc_footprint_row *row;
  PRAGMACC_EACH(row, launch->loop->pcc_footprints) {
    const pragmacc_array_row *array = &launch->loop->pcc_arrays.items[row->array];
    if ((row->flags & PRAGMACC_VARIABLE) && launch->values[array->base])
      pragmacc_claim(PRAGMACC_POINTER(launch->values[array->base]), launch->values[array->size],
                     PRAGMACC_HOST_WRITES);
  }
}

int pragmacc_try_offload(pragmacc_launch *launch) {
  int target = choose_target(launch->loop->remote, launch->target), has_run;
  pragmacc_memo *memo = pragmacc_known_memo(&launch->loop->site);
  if (memo) memo->has_no_device = !target;
  if (pragmacc_is_running() || (!__atomic_load_n(&pragmacc_host_fetcher, __ATOMIC_ACQUIRE) &&
                                (!target || pragmacc_stays_unasked(launch, memo))))
    return pragmacc_next_phase(launch);
  has_run = run_offload(launch, target);
  claim_variables(launch);
  return has_run ? PRAGMACC_RAN : pragmacc_next_phase(launch);
}
