/* Runs an errand on the GPU: whole, or slab by slab if its data do not fit. */
#include "gpu.h"

#include <stdlib.h>

#define LAUNCH_SECONDS 5e-6
#define TRANSFER_SECONDS 1e-5
#define OPENING_SECONDS 0.2
#define OPERATIONS_A_THREAD 1e8 /* these three are for one second */
#define DEVICE_BYTES 5e11
#define BUS_BYTES 1e10
#define THREADS_TO_FILL 2e4
#define WAVE_LAUNCH_POINTS 64 /* of a row or a column */

enum { MOST_SLABS = 1 << 16 };

typedef struct {
  pragmacc_errand *errand;
  pragmacc_domain domain;
  pragmacc_int slots, height, *shifts;
  int launches;
} stream;

static double count_threads(const pragmacc_errand *errand) {
  const pragmacc_shape_of_part *grid;
  double most = 1;
  if (errand->wave) return (double)pragmacc_min(errand->wave->trips[0], errand->wave->trips[1] + 1) / 2;
  PRAGMACC_EACH(grid, errand->grids) {
    double points = (double)grid->trips[0] * (double)grid->trips[1] * (double)grid->trips[2];
    if (points > most) most = points;
  }
  return most;
}

static pragmacc_prospect estimate(const pragmacc_errand *errand) {
  pragmacc_prospect prospect = {0, TRANSFER_SECONDS, 1 / BUS_BYTES};
  double threads = count_threads(errand), launches = (double)errand->grids.count;
  double computing =
      errand->launch.work / OPERATIONS_A_THREAD / (threads < THREADS_TO_FILL ? threads : THREADS_TO_FILL);
  double loading = pragmacc_errand_bytes(errand) / DEVICE_BYTES;
  if (errand->wave) launches = (double)(errand->wave->trips[0] + errand->wave->trips[1]) / WAVE_LAUNCH_POINTS;
  prospect.seconds = launches * LAUNCH_SECONDS + (computing > loading ? computing : loading);
  if (errand->site->partial_size || errand->launch.private_count)
    prospect.seconds += LAUNCH_SECONDS + TRANSFER_SECONDS;
  return prospect;
}

static int open_gpu(const pragmacc_remote *remote, const char **why) {
  return (*why = pragmacc_open_device(remote->kernels->driver)) ? 0 : PRAGMACC_GPU + 1;
}

static pragmacc_slab slab_from(const stream *work, pragmacc_int first) {
  pragmacc_slab slab = pragmacc_whole_slab(work->errand);
  slab.is_last = first + work->height >= slab.span.high;
  slab.span = pragmacc_between(first, pragmacc_min(first + work->height, slab.span.high));
  return slab;
}

static int fits(const stream *work, const pragmacc_slab *slab) {
  pragmacc_range *hulls = pragmacc_view_hulls(work->errand, slab);
  pragmacc_set all = {0, 0, 0};
  pragmacc_int bytes = pragmacc_workroom_bytes(work->errand, work->slots);
  int view;
  for (view = 0; view < work->errand->views; view++) pragmacc_add_range(&all, hulls[view]);
  bytes += pragmacc_set_bytes(&all) +
           (pragmacc_int)work->errand->views * (PRAGMACC_DEVICE_ALIGNMENT + PRAGMACC_WIDEST_SCALAR);
  pragmacc_free_set(&all);
  free(hulls);
  return bytes <= pragmacc_device_budget();
}

/* Slabs are whole units, so that a reduction has the same tree however it is cut. */
static int choose_height(stream *work) {
  pragmacc_int trips = work->errand->launch.trips[0], units = pragmacc_divide_up(trips, work->domain.unit),
               first;
  for (;; units = pragmacc_min(units - 1, units * 3 / 4 + 1)) {
    work->height = units * work->domain.unit;
    if (units == 0 || trips / work->height > MOST_SLABS) return 0;
    for (first = 0; first < trips; first += work->height) {
      pragmacc_slab slab = slab_from(work, first);
      if (!fits(work, &slab)) break;
    }
    if (first >= trips) return 1;
  }
}

static const char *launch_parts(stream *work, const pragmacc_slab *slab) {
  const char *error = NULL;
  int part;
  for (part = 0; part < work->errand->grids.count && !error; part++)
    error = pragmacc_launch_part(work->errand, part, slab->span, work->domain, work->shifts, &work->launches);
  return error;
}

static int launch_slab(stream *work, const pragmacc_slab *slab) {
  pragmacc_set needed = {0, 0, 0}, owned = {0, 0, 0};
  const char *error = NULL;
  pragmacc_add_needs(work->errand, slab, PRAGMACC_GPU, 0, &needed, &owned);
  pragmacc_want(PRAGMACC_GPU, &needed);
  pragmacc_device();
  if (pragmacc_device_works()) {
    pragmacc_note_arrival(PRAGMACC_GPU, &needed);
    error = launch_parts(work, slab);
  }
  if (work->launches > 0) pragmacc_device_must("cannot launch a kernel", error);
  pragmacc_device_did("cannot launch a kernel", error);
  if (pragmacc_device_works()) {
    pragmacc_outdate(&owned);
    pragmacc_note_arrival(PRAGMACC_GPU, &owned);
  }
  pragmacc_free_set(&needed);
  pragmacc_free_set(&owned);
  return pragmacc_device_works();
}

static int run_slab(stream *work, pragmacc_int first) {
  pragmacc_slab slab = slab_from(work, first);
  pragmacc_range *hulls = pragmacc_view_hulls(work->errand, &slab);
  int has_room = pragmacc_mirror_all(hulls, work->errand->views, first > 0 || !slab.is_last, work->shifts);
  free(hulls);
  return has_room && pragmacc_note_writes(work->errand, &slab) && launch_slab(work, &slab);
}

static int run_slabs(stream *work) {
  pragmacc_int first;
  if (!choose_height(work) || !pragmacc_open_workroom(work->errand, work->slots, &work->domain)) return 0;
  for (first = 0; first < work->errand->launch.trips[0]; first += work->height) {
    if (run_slab(work, first)) continue;
    if (first > 0)
      pragmacc_give_up("cannot finish a loop on the GPU", "it has failed, or has run out of memory");
    return 0;
  }
  return 1;
}

/* An inner loop with no iterations leaves no points to fold. */
static int suits(const pragmacc_errand *errand) {
  const pragmacc_kernels *kernels = errand->remote->kernels;
  const pragmacc_int *trips = errand->grids.items[0].trips;
  return pragmacc_device_works() && pragmacc_rounds_to_nearest() && pragmacc_keeps_subnormals() &&
         pragmacc_rounds_apart(kernels->driver) &&
         kernels->environment_size == errand->remote->environment_size &&
         kernels->partial_size == errand->site->partial_size &&
         (kernels->parts[0].kind != PRAGMACC_FOLDING || (trips[1] > 0 && trips[2] > 0));
}

static int run_on_gpu(pragmacc_errand *errand) {
  stream work;
  int has_run;
  if (!suits(errand)) return 0;
  work.errand = errand;
  work.launches = 0;
  work.slots = pragmacc_divide_domain(errand, &work.domain);
  work.shifts = pragmacc_must_have(
      calloc((size_t)(errand->views + errand->remote->kernels->views), sizeof *work.shifts));
  do has_run = run_slabs(&work);
  while (!has_run && pragmacc_device_works() && pragmacc_review_budget());
  if (has_run)
    pragmacc_device_must("cannot launch a kernel",
                         pragmacc_launch_fold(errand, work.domain, work.slots, work.shifts));
  if (has_run && pragmacc_get_settings()->profile)
    pragmacc_device_must("a kernel has failed", pragmacc_device()->finish());
  free(work.shifts);
  if (!has_run || !pragmacc_empty_workroom(errand, work.slots, &work.domain)) return 0;
  return (int)(count_threads(errand) < 1e9 ? count_threads(errand) + 0.5 : 1e9);
}

static void copies_are_done(void) {}
static void nothing_waits(pragmacc_range range) { (void)range; }

const pragmacc_carrier *pragmacc_cuda_carrier(void) {
  static const pragmacc_carrier carrier = {PRAGMACC_ON_CUDA, estimate,     open_gpu,
                                           OPENING_SECONDS,  run_on_gpu,   pragmacc_copy_mirrored,
                                           copies_are_done,  nothing_waits};
  return &carrier;
}
