/* Runs an offload launch on the GPU: whole, or slab by slab if its data do not fit. */
#include "gpu.h"

#include <stdlib.h>

#define LAUNCH_SECONDS 5e-6
#define TRANSFER_SECONDS 1e-5
#define OPENING_SECONDS 0.2
#define OPERATIONS_A_THREAD 1e8 /* this and the next two are for one second */
#define DEVICE_BYTES 5e11
#define BUS_BYTES 1e10
#define THREADS_TO_FILL 2e4
#define WAVE_LAUNCH_POINTS 64 /* of a row or a column */

enum { MOST_SLABS = 1 << 16 };

static double count_threads(const pragmacc_offload *offload) {
  const pragmacc_part_size *grid;
  double most = 1;
  if (offload->launch.wave)
    return (double)pragmacc_min(offload->launch.wave->trips[0], offload->launch.wave->trips[1] + 1) / 2;
  PRAGMACC_EACH(grid, offload->grids) {
    double points = (double)grid->trips[0] * (double)grid->trips[1] * (double)grid->trips[2];
    if (points > most) most = points;
  }
  return most;
}

static pragmacc_cost_estimate estimate(const pragmacc_offload *offload) {
  pragmacc_cost_estimate cost = {0, TRANSFER_SECONDS, 1 / BUS_BYTES};
  double threads = count_threads(offload), launches = (double)offload->grids.count;
  double computing =
      offload->launch.work / OPERATIONS_A_THREAD / (threads < THREADS_TO_FILL ? threads : THREADS_TO_FILL);
  double loading = pragmacc_offload_bytes(offload) / DEVICE_BYTES;
  if (offload->launch.wave)
    launches = (double)(offload->launch.wave->trips[0] + offload->launch.wave->trips[1]) / WAVE_LAUNCH_POINTS;
  cost.seconds = launches * LAUNCH_SECONDS + (computing > loading ? computing : loading);
  if (offload->site->partial_size || offload->launch.private_count)
    cost.seconds += LAUNCH_SECONDS + TRANSFER_SECONDS;
  return cost;
}

static int open_gpu(const pragmacc_remote *remote, const char **why) {
  return (*why = pragmacc_open_device(remote->kernels->driver)) ? 0 : PRAGMACC_GPU + 1;
}

static pragmacc_slab slab_from(const pragmacc_gpu_run *run, pragmacc_int first) {
  pragmacc_slab slab = pragmacc_whole_slab(run->offload);
  slab.is_last = first + run->height >= slab.span.high;
  slab.span = pragmacc_between(first, pragmacc_min(first + run->height, slab.span.high));
  return slab;
}

static int fits(const pragmacc_gpu_run *run, const pragmacc_slab *slab) {
  pragmacc_range *hulls = pragmacc_view_hulls(run->offload, slab);
  pragmacc_set all = {0, 0, 0};
  pragmacc_int bytes = pragmacc_workspace_bytes(run);
  int view;
  for (view = 0; view < run->offload->views; view++) pragmacc_add_range(&all, hulls[view]);
  bytes += pragmacc_set_bytes(&all) +
           (pragmacc_int)run->offload->views * (PRAGMACC_DEVICE_ALIGNMENT + PRAGMACC_WIDEST_SCALAR);
  pragmacc_free_set(&all);
  free(hulls);
  return bytes <= pragmacc_device_budget();
}

/* Slabs are whole units, so that a reduction has the same tree however it is cut. */
static int choose_height(pragmacc_gpu_run *run) {
  pragmacc_int trips = run->offload->launch.trips[0], units = pragmacc_divide_up(trips, run->domain.unit),
               first;
  for (;; units = pragmacc_min(units - 1, units * 3 / 4 + 1)) {
    run->height = units * run->domain.unit;
    if (units == 0 || trips / run->height > MOST_SLABS) return 0;
    for (first = 0; first < trips; first += run->height) {
      pragmacc_slab slab = slab_from(run, first);
      if (!fits(run, &slab)) break;
    }
    if (first >= trips) return 1;
  }
}

static int launch_slab(pragmacc_gpu_run *run, const pragmacc_slab *slab) {
  pragmacc_needs needs = pragmacc_needs_of(run->offload, slab, PRAGMACC_GPU, 0);
  const char *error = NULL;
  int part;
  pragmacc_want(PRAGMACC_GPU, &needs.needed);
  pragmacc_device();
  if (pragmacc_device_works()) {
    pragmacc_note_arrival(PRAGMACC_GPU, &needs.needed);
    for (part = 0; part < run->offload->grids.count && !error; part++)
      error = pragmacc_launch_part(run, part, slab->span);
  }
  if (run->launches > 0) pragmacc_device_must("cannot launch a kernel", error);
  pragmacc_device_did("cannot launch a kernel", error);
  if (pragmacc_device_works()) pragmacc_note_owner(PRAGMACC_GPU, &needs.owned);
  pragmacc_free_needs(&needs);
  return pragmacc_device_works();
}

static int run_slab(pragmacc_gpu_run *run, pragmacc_int first) {
  pragmacc_slab slab = slab_from(run, first);
  pragmacc_range *hulls = pragmacc_view_hulls(run->offload, &slab);
  int has_room = pragmacc_mirror_all(hulls, run->offload->views, first > 0 || !slab.is_last, run->shifts);
  free(hulls);
  return has_room && pragmacc_note_writes(run->offload, &slab) && launch_slab(run, &slab);
}

static int run_slabs(pragmacc_gpu_run *run) {
  pragmacc_int first;
  if (!choose_height(run) || !pragmacc_open_workspace(run)) return 0;
  for (first = 0; first < run->offload->launch.trips[0]; first += run->height) {
    if (run_slab(run, first)) continue;
    if (first > 0)
      pragmacc_give_up("cannot finish a loop on the GPU", "it has failed, or has run out of memory");
    return 0;
  }
  return 1;
}

/* An inner loop with no iterations leaves no points to fold. */
static int suits(const pragmacc_offload *offload) {
  const pragmacc_kernels *kernels = offload->remote->kernels;
  const pragmacc_int *trips = offload->grids.items[0].trips;
  return pragmacc_device_works() && pragmacc_rounds_to_nearest() && pragmacc_keeps_subnormals() &&
         pragmacc_rounds_apart(kernels->driver) &&
         kernels->environment_size == offload->remote->environment_size &&
         kernels->partial_size == offload->site->partial_size &&
         (kernels->parts[0].kind != PRAGMACC_FOLDING || (trips[1] > 0 && trips[2] > 0));
}

static int run_on_gpu(pragmacc_offload *offload) {
  pragmacc_gpu_run run = {.offload = offload};
  int has_run;
  if (!suits(offload)) return 0;
  pragmacc_divide_domain(&run);
  run.shifts = pragmacc_must_allocate(offload->views + offload->remote->kernels->views, sizeof *run.shifts);
  do has_run = run_slabs(&run);
  while (!has_run && pragmacc_device_works() && pragmacc_review_budget());
  if (has_run) pragmacc_device_must("cannot launch a kernel", pragmacc_launch_fold(&run));
  if (has_run && pragmacc_get_settings()->profile)
    pragmacc_device_must("a kernel has failed", pragmacc_device()->finish());
  free(run.shifts);
  if (!has_run || !pragmacc_empty_workspace(&run)) return 0;
  return (int)(count_threads(offload) < 1e9 ? count_threads(offload) + 0.5 : 1e9);
}

static void copies_are_done(void) {}
static void nothing_waits(pragmacc_range range) { (void)range; }

const pragmacc_backend *pragmacc_cuda_backend(void) {
  static const pragmacc_backend backend = {PRAGMACC_ON_CUDA,         estimate,      open_gpu,
                                           OPENING_SECONDS,          run_on_gpu,    pragmacc_copy_mirrored,
                                           copies_are_done,          nothing_waits, pragmacc_device_room,
                                           pragmacc_resize_on_device};
  return &backend;
}
