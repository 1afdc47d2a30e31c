/* Generated code describes each launch that might run elsewhere, or whose data might be there. */
#include "../budget.h"
#include "../cuda/gpu.h"

#include <stdlib.h>
#include <string.h>

/* Beyond this many runs, short ones are not worth a range each. */
enum { MANY_RUNS = 4096, SHORT_RUN = 64 };

typedef struct {
  int has_tried, is_closed, is_ready_for_exit, places;
  const char *why_not;
} opening;

static opening openings[PRAGMACC_ON_MPI + 1];
static const pragmacc_remote *some_kernels;

static const pragmacc_carrier *carrier_of(int target) {
  return target == PRAGMACC_ON_CUDA ? pragmacc_cuda_carrier() : pragmacc_mpi_carrier();
}

static int is_compiled_in(const pragmacc_remote *remote, int target) {
  return target == PRAGMACC_ON_CUDA ? remote->kernels != NULL : target == PRAGMACC_ON_MPI && remote->network;
}

static int open_target(const pragmacc_remote *remote, int target) {
  opening *state = &openings[target];
  if (!state->has_tried) state->places = carrier_of(target)->open(remote, &state->why_not);
  __atomic_store_n(&state->has_tried, 1, __ATOMIC_RELEASE);
  return state->places;
}

static int is_closed(int target) { return __atomic_load_n(&openings[target].is_closed, __ATOMIC_RELAXED); }

int pragmacc_close_target(int target, int is_patient) {
  if (pragmacc_is_running()) return 0;
  __atomic_store_n(&openings[target].is_closed, 1, __ATOMIC_RELAXED);
  if (is_patient)
    pragmacc_lock_placement();
  else if (!pragmacc_lock_placement_soon())
    return 0;
  if (pragmacc_away) pragmacc_release(0);
  return 1;
}

/* Exit handlers that are older than this one may read what is resident, and run after CUDA has shut down. */
static void close_device(void) {
  if (!pragmacc_is_forked() && pragmacc_close_target(PRAGMACC_ON_CUDA, 0)) pragmacc_unlock_placement();
}

/* The ranks last longer, but the program's older exit handlers need the data too. */
static void come_home(void) { pragmacc_need(PRAGMACC_HOST_RUNS); }

/* Once a loop has run, by when CUDA has added its own exit handlers. Later ones run earlier. */
static void prepare_for_exit(int target) {
  if (!openings[target].is_ready_for_exit) atexit(target == PRAGMACC_ON_CUDA ? close_device : come_home);
  openings[target].is_ready_for_exit = 1;
}

/* 0 for the host. */
static int choose_target(const pragmacc_remote *remote, const pragmacc_launch *launch) {
  int wanted = pragmacc_get_settings()->target, target = launch->target ? launch->target : remote->target;
  if (wanted == PRAGMACC_ON_CPU || wanted == PRAGMACC_ON_SERIAL || pragmacc_is_forked()) return 0;
  if (is_compiled_in(remote, wanted)) target = wanted;
  if (!is_compiled_in(remote, target) || is_closed(target)) return 0;
  return __atomic_load_n(&openings[target].has_tried, __ATOMIC_ACQUIRE) && !openings[target].places ? 0
                                                                                                    : target;
}

static pragmacc_int gauge_device(void) {
  pragmacc_launch any = {0};
  pragmacc_int bytes;
  pragmacc_lock_placement();
  bytes = choose_target(some_kernels, &any) == PRAGMACC_ON_CUDA && open_target(some_kernels, PRAGMACC_ON_CUDA)
              ? pragmacc_device_room()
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
  for (target = PRAGMACC_ON_CUDA; target <= PRAGMACC_ON_MPI; target++) {
    if (!is_compiled_in(remote, target)) continue;
    if (target == PRAGMACC_ON_MPI) open_target(remote, target);
    if (target == PRAGMACC_ON_CUDA && pragmacc_get_settings()->target == target) {
      pragmacc_lock_placement();
      open_target(remote, target);
      pragmacc_unlock_placement();
    }
    pragmacc_note_target(target, openings[target].why_not);
  }
}

pragmacc_errand *pragmacc_start_errand(const pragmacc_remote *remote, pragmacc_site *site,
                                       const pragmacc_launch *launch, pragmacc_queue *queue) {
  int target = choose_target(remote, launch);
  pragmacc_errand *errand;
  if (pragmacc_is_running() || (!target && !__atomic_load_n(&pragmacc_away, __ATOMIC_ACQUIRE))) return NULL;
  if (!(errand = calloc(1, sizeof *errand))) {
    pragmacc_need(PRAGMACC_HOST_RUNS);
    return NULL;
  }
  errand->site = site;
  errand->row = queue ? queue->site : site;
  errand->remote = remote;
  errand->queue = queue;
  errand->launch = *launch;
  errand->target = pragmacc_get_floating_mode(&errand->mode) ? target : 0;
  return errand;
}

static void set_shape(pragmacc_shape_of_part *shape, int cut, pragmacc_int outer, pragmacc_int middle,
                      pragmacc_int inner) {
  shape->cut = cut;
  shape->trips[0] = outer;
  shape->trips[1] = middle;
  shape->trips[2] = inner;
}

void pragmacc_add_part(pragmacc_errand *errand, int cut, pragmacc_int outer, pragmacc_int middle,
                       pragmacc_int inner) {
  set_shape(PRAGMACC_APPEND(errand->parts), cut, outer, middle, inner);
}

void pragmacc_add_grid(pragmacc_errand *errand, pragmacc_int outer, pragmacc_int middle, pragmacc_int inner) {
  set_shape(PRAGMACC_APPEND(errand->grids), 0, outer, middle, inner);
}

static pragmacc_reach *add_reach(pragmacc_errand *errand, int flags, int view, int part) {
  pragmacc_reach *reach = memset(PRAGMACC_APPEND(errand->reaches), 0, sizeof *reach);
  reach->flags = flags;
  reach->view = view;
  reach->part = part;
  errand->views = (int)pragmacc_max(errand->views, view + 1);
  return reach;
}

static int gather_row(void *rows, pragmacc_int low, pragmacc_int high) {
  pragmacc_gather(rows, pragmacc_between(low, high));
  return 1;
}

/* Whether a row's span has no gaps. */
static int has_dense_rows(const pragmacc_array *array) {
  const pragmacc_dimension *last = &array->dimensions[array->rank - 1];
  return array->rank > 1 && last->level == array->levels && last[-1].level < last->level &&
         labs(last->stride) == array->size;
}

static int has_short_runs(const pragmacc_footprint *footprint) {
  pragmacc_int runs = pragmacc_count_runs(footprint, 0);
  return runs > MANY_RUNS && pragmacc_volume(footprint) < (double)runs * SHORT_RUN;
}

void pragmacc_add_errand_use(pragmacc_errand *errand, const pragmacc_array *whole, const pragmacc_array *near,
                             int flags, int view) {
  pragmacc_reach *reach;
  if (pragmacc_touches_nothing(whole)) return;
  if (errand->is_unknown |= !pragmacc_has_sane_size(whole)) return;
  reach = add_reach(errand, flags | (near ? 0 : PRAGMACC_RESULT), view, (int)errand->parts.count - 1);
  if (whole->levels == 0) {
    pragmacc_make_footprint(&reach->footprint, whole, near ? near : whole);
    if (whole->rank > PRAGMACC_FOOTPRINT_RANK || has_short_runs(&reach->footprint))
      reach->flags &= ~PRAGMACC_FILLS;
    return;
  }
  errand->is_unknown |= !pragmacc_visit_spans(whole, gather_row, &reach->rows);
  pragmacc_sort_set(&reach->rows);
  if (!has_dense_rows(whole)) reach->flags &= ~PRAGMACC_FILLS;
  if (reach->rows.count == 0) errand->reaches.count--;
}

static void add_plain_reach(pragmacc_errand *errand, pragmacc_window original, int flags, int view) {
  pragmacc_reach *reach = original.bytes > 0 ? add_reach(errand, flags, view, PRAGMACC_EVERY_PART) : NULL;
  if (!reach) return;
  reach->footprint.base = original.low;
  reach->footprint.size = original.bytes;
}

/* The private arrays have the first views. */
static void add_privates(pragmacc_errand *errand) {
  int i;
  for (i = 0; i < errand->launch.private_count; i++) {
    const pragmacc_private *item = &errand->launch.privates[i];
    pragmacc_window original = pragmacc_original_of(item);
    if (item->flags & PRAGMACC_COPY_IN) add_plain_reach(errand, original, 0, i);
    if (item->merge || (item->flags & PRAGMACC_MARKS))
      add_plain_reach(errand, original, PRAGMACC_WRITTEN | PRAGMACC_RESULT, i);
    else if (!(item->flags & PRAGMACC_DISCARD))
      add_plain_reach(errand, original, PRAGMACC_WRITTEN | PRAGMACC_LAST_ONLY, i);
  }
  errand->views = (int)pragmacc_max(errand->views, errand->launch.private_count);
}

/* With `flags`, only the reaches that have them. */
static void fetch_reaches(const pragmacc_errand *errand, int flags) {
  const pragmacc_reach *reach;
  PRAGMACC_EACH(reach, errand->reaches)
    if ((reach->flags & flags) == flags)
      pragmacc_fetch(pragmacc_reach_hull(reach), reach->flags & PRAGMACC_WRITTEN);
}

static void record(const pragmacc_errand *errand, double start, int workers) {
  pragmacc_queue *queue = errand->queue;
  const char *name = errand->site->name;
  if (queue && !queue->first_name) queue->first_name = name;
  pragmacc_record_remote(errand->row, errand->target, pragmacc_now() - start, workers,
                         name && (!queue || strcmp(name, queue->first_name) == 0), pragmacc_take_traffic());
}

static int should_go(const pragmacc_errand *errand) {
  return errand->target && !errand->is_unknown &&
         pragmacc_pays(errand, carrier_of(errand->target), openings[errand->target].has_tried) &&
         open_target(errand->remote, errand->target);
}

static int go(pragmacc_errand *errand) {
  double start = pragmacc_get_settings()->profile ? pragmacc_now() : 0;
  const pragmacc_carrier *carrier = carrier_of(errand->target);
  int workers;
  if (is_closed(errand->target)) return 0;
  pragmacc_start_placing(carrier, openings[errand->target].places, errand->row);
  workers = pragmacc_can_send(errand) ? carrier->run(errand) : 0;
  prepare_for_exit(errand->target);
  if (workers && pragmacc_get_settings()->profile && errand->launch.threads != PRAGMACC_REFERENCE_RUN)
    record(errand, start, workers);
  if (workers) fetch_reaches(errand, PRAGMACC_RESULT);
  return workers;
}

void pragmacc_free_errand(pragmacc_errand *errand) {
  pragmacc_reach *reach;
  PRAGMACC_EACH(reach, errand->reaches) pragmacc_free_set(&reach->rows);
  free(errand->reaches.items);
  free(errand->parts.items);
  free(errand->grids.items);
  free(errand);
}

int pragmacc_run_errand(pragmacc_errand *errand, const pragmacc_wave *wave) {
  int has_run;
  errand->wave = wave;
  add_privates(errand);
  pragmacc_lock_placement();
  if ((has_run = should_go(errand))) {
    pragmacc_unlock_placement();
    pragmacc_pause(errand->queue);
    pragmacc_lock_placement();
    has_run = go(errand);
  }
  if (!has_run && !(errand->site->flags & PRAGMACC_ONLY_REMOTE)) {
    if (errand->is_unknown) pragmacc_release(0);
    fetch_reaches(errand, 0);
  }
  if (!errand->queue) pragmacc_release(1);
  pragmacc_unlock_placement();
  pragmacc_free_errand(errand);
  return has_run != 0;
}
