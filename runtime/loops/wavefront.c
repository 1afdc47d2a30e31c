/* Runs a nest whose rows depend on those above. A thread takes a strip of rows from left to right, tile by
 * tile, and waits only until the strip above has passed the same skewed columns. */
#include "loops.h"

#include <stdlib.h>

enum {
  TILE_WORK = 60000,    /* operations between two waits */
  TILES_PER_THREAD = 4, /* across a strip, so that the threads behind can start soon */
  SHORTEST_ROW = 256    /* that is worth cutting out of a long one */
};

typedef struct {
  const pragmacc_launch *launch;
  const pragmacc_wave *wave;
  pragmacc_kernel_call call;
  pragmacc_int rows, skew, height, width, strips, claimed;
  pragmacc_int *passed; /* for each strip, the skewed column before which it is done */
  char *partials;
  pragmacc_int partial_pitch;
} wave_plan;

typedef struct {
  pragmacc_box box;
  void *partial; /* written, but of no use */
} wave_cursor;

static void run_piece(const wave_plan *plan, wave_cursor *at, int side, pragmacc_int low, pragmacc_int high) {
  at->box.first[side] = pragmacc_max(low, 0);
  at->box.count[side] = pragmacc_min(high, plan->wave->trips[side] + 1) - at->box.first[side];
  if (at->box.count[side] > 0) pragmacc_call_leaf(&plan->call, &at->box, at->partial);
}

static void run_rows_apart(const wave_plan *plan, wave_cursor *at, int side, pragmacc_int first,
                           pragmacc_int count, pragmacc_int low, pragmacc_int high) {
  pragmacc_int row;
  at->box.part = 0;
  at->box.count[side - 1] = 1;
  for (row = 0; row < count; row++) {
    at->box.first[side - 1] = first + row;
    run_piece(plan, at, side, low - row * plan->wave->lag, high - row * plan->wave->lag);
  }
}

/* Rows of the last two loops, from `low` to `high` in the columns of the first of them; each further row is
 * `lag` to the left. Where a set of rows all have inner columns, they run together. */
static void run_rows(const wave_plan *plan, wave_cursor *at, pragmacc_int first, pragmacc_int count,
                     pragmacc_int low, pragmacc_int high) {
  const pragmacc_wave *wave = plan->wave;
  pragmacc_int set = wave->interleaved_rows;
  int side = wave->depth - 1;
  for (; set > 1 && count >= set;
       first += set, count -= set, low -= set * wave->lag, high -= set * wave->lag) {
    pragmacc_int start = pragmacc_min(pragmacc_max(low, (set - 1) * wave->lag + 1), high);
    pragmacc_int end = pragmacc_max(pragmacc_min(high, wave->trips[side]), start);
    if (first + set > wave->trips[side - 1] || (side > 1 && first == 0)) start = end = high;
    if (low < start) run_rows_apart(plan, at, side, first, set, low, start);
    at->box.part = PRAGMACC_INTERLEAVED;
    at->box.first[side - 1] = first;
    at->box.count[side - 1] = set;
    run_piece(plan, at, side, start, end);
    if (end < high) run_rows_apart(plan, at, side, first, set, end, high);
  }
  run_rows_apart(plan, at, side, first, count, low, high);
}

static void run_tile(const wave_plan *plan, wave_cursor *at, pragmacc_int first, pragmacc_int count,
                     pragmacc_int column) {
  pragmacc_int low = column - first * plan->skew, row;
  if (plan->wave->depth == 2) run_rows(plan, at, first, count, low, low + plan->width);
  for (row = first; plan->wave->depth == 3 && row < first + count; row++, low -= plan->skew) {
    pragmacc_int start = pragmacc_max(low, 0),
                 end = pragmacc_min(low + plan->width, plan->wave->trips[1] + 1);
    at->box.first[0] = row;
    at->box.count[0] = 1;
    run_rows(plan, at, start, end - start, 0, PRAGMACC_LARGEST);
  }
}

static void wait_until(const pragmacc_int *passed, pragmacc_int column) {
  int attempts = 0;
  while (__atomic_load_n(passed, __ATOMIC_ACQUIRE) < column) pragmacc_back_off(&attempts);
}

/* A strip is done only when those above are, since it may end further left than a later one needs. */
static void run_strip(const wave_plan *plan, wave_cursor *at, pragmacc_int strip) {
  pragmacc_int first = strip * plan->height, count = pragmacc_min(plan->height, plan->rows - first);
  pragmacc_int end = (first + count - 1) * plan->skew + plan->wave->trips[1] + 1, column;
  pragmacc_int *own = plan->passed ? plan->passed + (strip + 1) * PRAGMACC_COUNTERS_APART : NULL;
  for (column = first * plan->skew; column < end; column += plan->width) {
    if (own) wait_until(own - PRAGMACC_COUNTERS_APART, column + plan->width);
    run_tile(plan, at, first, count, column);
    if (own) __atomic_store_n(own, column + plan->width, __ATOMIC_RELEASE);
  }
  if (own) wait_until(own - PRAGMACC_COUNTERS_APART, PRAGMACC_SATURATED);
  if (own) __atomic_store_n(own, PRAGMACC_SATURATED, __ATOMIC_RELEASE);
}

/* The last row runs alone and in one piece, and so leaves the scalars as the original loop does. */
static void run_last_row(const wave_plan *plan) {
  pragmacc_box box = {{0}, {1, 0, 0}, 0, 0, 0};
  int side;
  box.first[0] = plan->rows;
  for (side = 1; side < plan->wave->depth; side++) box.count[side] = plan->wave->trips[side] + 1;
  pragmacc_call_leaf(&plan->call, &box, plan->launch->result);
}

/* Strips are claimed in order, so a thread waits only for one that is running. */
static void run_strips(void *state, int thread, int team) {
  wave_plan *plan = state;
  wave_cursor cursor = {{{0}, {0}, 0, 0, 0}, 0};
  pragmacc_int strip;
  (void)team;
  cursor.partial = plan->partials + thread * plan->partial_pitch;
  while ((strip = __atomic_fetch_add(&plan->claimed, 1, __ATOMIC_RELAXED)) < plan->strips)
    run_strip(plan, &cursor, strip);
  /* The thread that draws the number after the last strip. */
  if (strip > plan->strips || plan->rows == plan->wave->trips[0]) return;
  if (plan->passed) wait_until(plan->passed + strip * PRAGMACC_COUNTERS_APART, PRAGMACC_SATURATED);
  run_last_row(plan);
}

static void choose_strips(wave_plan *plan, int threads) {
  const pragmacc_wave *wave = plan->wave;
  pragmacc_int set = pragmacc_max(wave->interleaved_rows, 1), columns = wave->trips[1] + 1;
  pragmacc_int shortest = wave->depth == 2 ? SHORTEST_ROW : set;
  double per_point = plan->launch->work / (double)wave->trips[0] / (double)columns;
  plan->skew = wave->depth == 2 ? wave->lag : wave->skew;
  plan->width = threads > 1 ? pragmacc_max(columns / threads / TILES_PER_THREAD, shortest) : PRAGMACC_LARGEST;
  if (wave->depth == 3) plan->width = pragmacc_divide_up(plan->width, set) * set;
  plan->height = (pragmacc_int)(TILE_WORK / per_point / (double)pragmacc_min(plan->width, columns)) + 1;
  if (pragmacc_get_settings()->is_forced) plan->height = 2;
  if (pragmacc_get_settings()->is_forced) plan->width = pragmacc_max(columns / 4, 3);
  if (wave->depth == 2) plan->height = pragmacc_divide_up(plan->height, set) * set;
  if (plan->launch->tile > 0) plan->height = pragmacc_min(plan->launch->tile, wave->trips[0]);
  plan->strips = pragmacc_divide_up(plan->rows, plan->height);
}

int pragmacc_run_wave(pragmacc_launch *launch) {
  pragmacc_site *site = launch->site;
  const pragmacc_wave *wave = launch->wave;
  double start = pragmacc_start_work(launch);
  int threads = pragmacc_launch_threads(site, launch);
  pragmacc_status_log log;
  pragmacc_context context;
  pragmacc_int counters;
  wave_plan plan;
  plan.launch = launch;
  plan.wave = wave;
  pragmacc_open_log(&log, site->flags);
  pragmacc_prepare_call(&plan.call, &log, site, launch->environment);
  plan.rows = wave->trips[0] - (site->partial_size > 0);
  plan.claimed = 0;
  plan.partial_pitch = (site->partial_size / 64 + 1) * 64;
  choose_strips(&plan, threads);
  threads = (int)pragmacc_max(pragmacc_min(threads, plan.strips), 1);
  counters = threads > 1 ? (plan.strips + 1) * PRAGMACC_COUNTERS_APART : 0;
  if (!pragmacc_get_context(&context) ||
      !(plan.partials =
            calloc(1, (size_t)(threads * plan.partial_pitch) + (size_t)counters * sizeof *plan.passed)))
    return pragmacc_fall_back(site, NULL);
  plan.passed = counters ? (pragmacc_int *)(plan.partials + threads * plan.partial_pitch) : NULL;
  if (plan.passed) plan.passed[0] = PRAGMACC_SATURATED;
  pragmacc_size_stacks(&context, site, launch->stack_bytes);
  threads = pragmacc_run_loose_team(threads, &context, run_strips, &plan);
  free(plan.partials);
  if (!threads) return pragmacc_fall_back(site, NULL);
  if (log.what) pragmacc_deliver_status(log.last);
  return pragmacc_end_work(launch, start, threads);
}
