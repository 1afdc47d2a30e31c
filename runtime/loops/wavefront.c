/* Runs a nest whose rows depend on those above. A thread takes a strip of rows from left to right, tile by
 * tile, and waits only until the strip above has passed the same skewed columns. */
#include "loops.h"

#include <stdlib.h>

enum {
  TILE_WORK = 60000,    /* operations between two waits */
  TILES_PER_THREAD = 4, /* across a strip, so that the threads behind can start soon */
  POLITE_TICKS = 4000,
  SHORTEST_ROW = 256, /* that is worth cutting out of a long one, */
  PIECE_WORK = 1600   /* unless fewer columns have this much work */
};

typedef struct {
  const pragmacc_launch *launch;
  const pragmacc_wave *wave;
  pragmacc_kernel_call call;
  pragmacc_int rows, skew, height, width, strips, claimed;
  int is_even;          /* each thread has one strip, of the rows that a parallel loop would give it */
  pragmacc_int *passed; /* for each strip, the skewed column before which it is done */
  char *workspaces; /* for each thread: a partial result, and then a strip's partial results and scalars */
  pragmacc_int workspace_bytes, partial_pitch;
  pragmacc_copies copies;
} wave_plan;

typedef struct {
  pragmacc_box box;
  pragmacc_int first_row; /* of its strip */
  char *partial, *row_partials, *row_states;
} wave_cursor;

static void accumulate(const wave_plan *plan, void *total, const void *partial, int is_first) {
  const pragmacc_site *site = plan->launch->site;
  if (is_first)
    __builtin_memcpy(total, partial, (size_t)site->partial_size);
  else
    site->combine(total, partial);
}

/* A row that reduces runs alone, so its pieces come in order. */
static void run_piece(const wave_plan *plan, wave_cursor *at, int side, pragmacc_int low, pragmacc_int high) {
  pragmacc_int row = at->box.first[0] - at->first_row;
  pragmacc_int lead = plan->wave->has_diagonals ? (at->box.count[side - 1] - 1) * plan->wave->lag : 0;
  at->box.first[side] = pragmacc_max(low, 0);
  at->box.count[side] = pragmacc_min(high, plan->wave->trips[side] + 1 + lead) - at->box.first[side];
  at->box.row_state = at->row_states + row * plan->wave->state_bytes;
  if (at->box.count[side] <= 0) return;
  pragmacc_call_leaf(&plan->call, &at->box, at->partial);
  if (plan->wave->reduces)
    accumulate(plan, at->row_partials + row * plan->partial_pitch, at->partial, low <= 0);
}

/* In sets of up to `set` rows. */
static void run_sets(const wave_plan *plan, wave_cursor *at, pragmacc_int set, pragmacc_int first,
                     pragmacc_int count, pragmacc_int low, pragmacc_int high) {
  int side = plan->wave->depth - 1;
  pragmacc_int row;
  at->box.part = 0;
  for (row = 0; row < count; row += set) {
    at->box.first[side - 1] = first + row;
    at->box.count[side - 1] = pragmacc_min(set, count - row);
    run_piece(plan, at, side, low - row * plan->wave->lag, high - row * plan->wave->lag);
  }
}

/* Rows of the last two loops, from `low` to `high` in the columns of the first of them; each further row is
 * `lag` to the left. A jam runs only where all its rows have inner columns. */
static void run_rows(const wave_plan *plan, wave_cursor *at, pragmacc_int first, pragmacc_int count,
                     pragmacc_int low, pragmacc_int high) {
  const pragmacc_wave *wave = plan->wave;
  pragmacc_int set = wave->interleaved_rows;
  int side = wave->depth - 1;
  for (; set > 1 && !wave->has_diagonals && count >= set;
       first += set, count -= set, low -= set * wave->lag, high -= set * wave->lag) {
    pragmacc_int start = pragmacc_min(pragmacc_max(low, (set - 1) * wave->lag + 1), high);
    pragmacc_int end = pragmacc_max(pragmacc_min(high, wave->trips[side]), start);
    if (first + set > wave->trips[side - 1] || (side > 1 && first == 0)) start = end = high;
    if (low < start) run_sets(plan, at, 1, first, set, low, start);
    at->box.part = PRAGMACC_INTERLEAVED;
    at->box.first[side - 1] = first;
    at->box.count[side - 1] = set;
    run_piece(plan, at, side, start, end);
    if (end < high) run_sets(plan, at, 1, first, set, end, high);
  }
  run_sets(plan, at, wave->has_diagonals ? set : 1, first, count, low, high);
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

static pragmacc_int strip_start(const wave_plan *plan, pragmacc_int strip) {
  return plan->is_even ? pragmacc_even_start(plan->rows, strip, plan->strips, plan->call.flags)
                       : pragmacc_min(strip * plan->height, plan->rows);
}

/* A strip is done only when those above are, since it may end further left than a later one needs. That is
 * also its turn to hand in its partial results. */
static void run_strip(const wave_plan *plan, wave_cursor *at, pragmacc_int strip) {
  pragmacc_int first = strip_start(plan, strip), count = strip_start(plan, strip + 1) - first;
  pragmacc_int end = (first + count - 1) * plan->skew + plan->wave->trips[1] + 1, column, row;
  pragmacc_int *own = plan->passed ? plan->passed + (strip + 1) * PRAGMACC_COUNTERS_APART : NULL;
  at->first_row = first;
  for (column = first * plan->skew; column < end; column += plan->width) {
    if (own) wait_until(own - PRAGMACC_COUNTERS_APART, column + plan->width);
    run_tile(plan, at, first, count, column);
    if (own) __atomic_store_n(own, column + plan->width, __ATOMIC_RELEASE);
  }
  if (own) wait_until(own - PRAGMACC_COUNTERS_APART, PRAGMACC_SATURATED);
  for (row = 0; plan->wave->reduces && row < count; row++)
    accumulate(plan, plan->launch->result, at->row_partials + row * plan->partial_pitch, first + row == 0);
  if (own) __atomic_store_n(own, PRAGMACC_SATURATED, __ATOMIC_RELEASE);
}

static void open_copies(const wave_plan *plan, wave_cursor *at, pragmacc_int chunk, int thread) {
  const pragmacc_launch *launch = plan->launch;
  if (launch->private_count) at->box.windows = launch->copier->open(launch, &plan->copies, chunk, thread);
}

/* The last row runs alone and in order, and so leaves scalars and scratch as the original loop does. */
static void run_last_row(const wave_plan *plan, wave_cursor *at) {
  const pragmacc_wave *wave = plan->wave;
  pragmacc_int pieces = wave->depth == 3 && wave->has_diagonals ? wave->trips[1] + 1 : 1;
  pragmacc_box *box = &at->box;
  int side, has_result = wave->reduces && plan->rows > 0;
  for (side = 0; side < wave->depth; side++) {
    box->first[side] = side ? 0 : plan->rows;
    box->count[side] = side == 0 || (side == 1 && pieces > 1) ? 1 : wave->trips[side] + 1;
  }
  box->part = 0;
  box->row_state = at->row_states;
  for (; box->first[1] < pieces; box->first[1]++) {
    pragmacc_call_leaf(&plan->call, box, at->partial);
    if (plan->launch->site->partial_size) accumulate(plan, plan->launch->result, at->partial, !has_result++);
  }
}

/* With a strip for each thread, one leaves the next strip for a moment to the thread whose cache other loops
 * have filled with its data. */
static pragmacc_int claim_strip(wave_plan *plan, int thread, int team) {
  pragmacc_int own = plan->call.flags & PRAGMACC_DESCENDS ? team - 1 - thread : thread;
  pragmacc_int end = plan->is_even && own > 0 ? pragmacc_ticks() + POLITE_TICKS : 0;
  while (end && __atomic_load_n(&plan->claimed, __ATOMIC_RELAXED) < own && pragmacc_ticks() < end) continue;
  return __atomic_fetch_add(&plan->claimed, 1, __ATOMIC_RELAXED);
}

/* Strips are claimed in order, so a thread waits only for one that is running. */
static void run_strips(void *state, int thread, int team) {
  wave_plan *plan = state;
  wave_cursor cursor = {{{0}, {0}, 0, 0, 0}, 0};
  pragmacc_int strip;
  cursor.partial = plan->workspaces + thread * plan->workspace_bytes;
  cursor.row_partials = cursor.partial + plan->partial_pitch;
  cursor.row_states = cursor.row_partials + plan->wave->reduces * plan->height * plan->partial_pitch;
  open_copies(plan, &cursor, thread, thread);
  while ((strip = claim_strip(plan, thread, team)) < plan->strips) run_strip(plan, &cursor, strip);
  /* The thread that draws the number after the last strip. */
  if (strip > plan->strips || plan->rows == plan->wave->trips[0]) return;
  if (plan->passed) wait_until(plan->passed + strip * PRAGMACC_COUNTERS_APART, PRAGMACC_SATURATED);
  open_copies(plan, &cursor, plan->copies.chunks - 1, thread);
  run_last_row(plan, &cursor);
}

static void choose_strips(wave_plan *plan, int threads) {
  const pragmacc_wave *wave = plan->wave;
  pragmacc_int set = pragmacc_max(wave->interleaved_rows, 1), columns = wave->trips[1] + 1;
  double per_point = plan->launch->work / (double)wave->trips[0] / (double)columns;
  pragmacc_int shortest =
      wave->depth == 2 ? pragmacc_min(SHORTEST_ROW, (pragmacc_int)(PIECE_WORK / per_point) + 1) : set;
  plan->skew = wave->depth == 2 ? wave->lag : wave->skew;
  plan->width = threads > 1 ? pragmacc_max(columns / threads / TILES_PER_THREAD, shortest) : PRAGMACC_LARGEST;
  if (wave->depth == 3) plan->width = pragmacc_divide_up(plan->width, set) * set;
  plan->height = (pragmacc_int)(TILE_WORK / per_point / (double)pragmacc_min(plan->width, columns)) + 1;
  plan->height = pragmacc_max(pragmacc_min(plan->height, pragmacc_divide_up(plan->rows, threads)), 1);
  if (pragmacc_get_settings()->is_forced) plan->height = 2;
  if (pragmacc_get_settings()->is_forced) plan->width = pragmacc_max(columns / 4, 3);
  if (wave->depth == 2) plan->height = pragmacc_divide_up(plan->height, set) * set;
  plan->height = pragmacc_min(plan->launch->tile > 0 ? plan->launch->tile : plan->height, wave->trips[0]);
  plan->strips = pragmacc_divide_up(plan->rows, plan->height);
  plan->is_even = plan->strips == threads && plan->launch->tile <= 0;
}

/* Returns the threads that worked, or 0 if there is no memory. */
static int run_team(wave_plan *plan, int threads, const pragmacc_context *context) {
  const pragmacc_launch *launch = plan->launch;
  pragmacc_int counters = threads > 1 ? (plan->strips + 1) * PRAGMACC_COUNTERS_APART : 0;
  pragmacc_int row_bytes = plan->wave->reduces * plan->partial_pitch + plan->wave->state_bytes;
  plan->workspace_bytes = ((plan->partial_pitch + plan->height * row_bytes) / 64 + 1) * 64;
  plan->workspaces =
      calloc(1, (size_t)(threads * plan->workspace_bytes) + (size_t)counters * sizeof *plan->passed);
  if (!plan->workspaces) return 0;
  plan->passed = counters ? (pragmacc_int *)(plan->workspaces + threads * plan->workspace_bytes) : NULL;
  if (plan->passed) plan->passed[0] = PRAGMACC_SATURATED;
  if (launch->private_count && !launch->copier->make(launch, threads + 1, threads, &plan->copies)) {
    threads = 0;
  } else {
    threads = pragmacc_run_loose_team(threads, context, run_strips, plan);
    free(plan->copies.windows);
  }
  free(plan->workspaces);
  return threads;
}

int pragmacc_run_wave(pragmacc_launch *launch) {
  pragmacc_site *site = launch->site;
  double start = pragmacc_start_work(launch);
  int threads = pragmacc_launch_threads(site, launch);
  pragmacc_status_log log;
  pragmacc_context context;
  wave_plan plan = {launch, launch->wave};
  pragmacc_open_log(&log, site->flags);
  pragmacc_prepare_call(&plan.call, &log, site, launch->environment);
  plan.rows = plan.wave->trips[0] - (site->partial_size > 0 || launch->private_count > 0);
  plan.partial_pitch = pragmacc_room(site->partial_size);
  choose_strips(&plan, threads);
  if (!pragmacc_get_context(&context)) return pragmacc_fall_back(site, NULL);
  pragmacc_size_stacks(&context, site, launch->stack_bytes);
  threads = run_team(&plan, (int)pragmacc_max(pragmacc_min(threads, plan.strips), 1), &context);
  if (!threads) return pragmacc_fall_back(site, NULL);
  if (log.what) pragmacc_deliver_status(log.last);
  return pragmacc_end_work(launch, start, threads);
}
