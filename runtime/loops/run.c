/* Cuts a loop into chunks, runs its leaf on them, and combines their partial results in order. */
#include "loops.h"

#include <stdlib.h>

enum {
  CHUNKS_PER_THREAD = 8, /* where iterations differ in cost, or are too few to divide evenly */
  SHORT_BLOCK = 2048,    /* a reduction's blocks grow to this, while there are a few of them */
  FEW_BLOCKS = 8,
  TINY_BLOCK = 64, /* and to this while there are two */
  MAX_CHUNKS = 1 << 16,
  MAX_SECTION_CHUNKS = 64,
  SMALL_PARTIALS = 2048
};

typedef struct {
  const pragmacc_site *site;
  const pragmacc_launch *launch;
  pragmacc_kernel_call call;
  pragmacc_status_log log;
  pragmacc_context context;
  pragmacc_int chunks, claimed;
  pragmacc_int block; /* outer iterations in each chunk; 0 if the chunks are as equal as can be */
  int threads, cuts_rows, is_dynamic;
  char *partials; /* for each chunk, its result and room for one more */
  pragmacc_copies copies;
} schedule;

int pragmacc_launch_threads(const pragmacc_site *site, const pragmacc_launch *launch) {
  int stays = (site->flags & PRAGMACC_SERIAL) || launch->threads == PRAGMACC_REFERENCE_RUN;
  return stays ? 1 : pragmacc_thread_count(launch->work, launch->threads);
}

/* A block holds about four times the square root of all the points: enough blocks for many threads, and each
 * long enough to hide its set-up. Nothing but the iteration space may enter here, or sums would change. */
pragmacc_int pragmacc_ordered_block(const pragmacc_launch *launch) {
  pragmacc_int trips = launch->trips[0], bytes = launch->reduced_bytes, block;
  pragmacc_int points = launch->points < 1      ? 1
                        : launch->points < 1e15 ? (pragmacc_int)launch->points
                                                : PRAGMACC_LARGEST;
  pragmacc_int total = pragmacc_product(trips, points);
  block = (pragmacc_int)4 << (64 - __builtin_clzl((unsigned long)total)) / 2;
  while (points == 1 && block < TINY_BLOCK && 2 * block < total) block *= 2;
  while (block < SHORT_BLOCK && 2 * block * FEW_BLOCKS <= total) block *= 2;
  if (points > 1) block = pragmacc_divide_up(block, points);
  if (trips > block * MAX_CHUNKS) block = pragmacc_divide_up(trips, MAX_CHUNKS);
  if (bytes > 0) {
    pragmacc_int widest = pragmacc_divide_up(trips, pragmacc_min(MAX_SECTION_CHUNKS, 2 + total / bytes));
    if (widest > block) block = widest;
  }
  return block;
}

static void choose_chunks(schedule *plan, int is_forced) {
  const pragmacc_launch *launch = plan->launch;
  pragmacc_int wanted = (pragmacc_int)plan->threads * CHUNKS_PER_THREAD;
  plan->is_dynamic = (plan->site->flags & PRAGMACC_UNEVEN) != 0;
  plan->block = 0;
  plan->cuts_rows = 0;
  plan->chunks = 1;
  if (plan->site->flags & PRAGMACC_ORDERED) {
    plan->block = pragmacc_ordered_block(launch);
  } else if (launch->tile > 0 && launch->private_count == 0) {
    plan->block = launch->trips[0] / launch->tile < MAX_CHUNKS
                      ? launch->tile
                      : pragmacc_divide_up(launch->trips[0], MAX_CHUNKS);
  } else if (plan->threads > 1) {
    int is_fine =
        is_forced || (plan->is_dynamic && (double)launch->merged_bytes * (double)wanted < launch->work);
    plan->cuts_rows = launch->trips[1] > 1 && launch->trips[0] < wanted &&
                      (is_forced || launch->trips[0] % plan->threads != 0);
    plan->chunks = pragmacc_min(is_fine ? wanted : plan->threads,
                                launch->trips[0] * (plan->cuts_rows ? launch->trips[1] : 1));
  }
  if (plan->block)
    plan->chunks = launch->trips[0] <= plan->block ? 1 : pragmacc_divide_up(launch->trips[0], plan->block);
  plan->threads = (int)pragmacc_min(plan->threads, plan->chunks);
}

static pragmacc_int chunk_start(const schedule *plan, pragmacc_int total, pragmacc_int chunk) {
  if (plan->block) return pragmacc_min(chunk * plan->block, total);
  return plan->chunks == 1 ? chunk * total
                           : total / plan->chunks * chunk + pragmacc_min(chunk, total % plan->chunks);
}

/* Where rows are cut, a chunk is the end of one row, some whole rows, and the start of another. */
static void run_cut_rows(const schedule *plan, pragmacc_int chunk, pragmacc_box *box, char *partial) {
  pragmacc_int width = plan->launch->trips[1], total = plan->launch->trips[0] * width;
  pragmacc_int at = chunk_start(plan, total, chunk), end = chunk_start(plan, total, chunk + 1);
  char *out = partial;
  for (; at < end; at += box->count[0] * box->count[1], out = partial + plan->site->partial_size) {
    box->first[0] = at / width;
    box->first[1] = at % width;
    box->count[1] = pragmacc_min(width - box->first[1], end - at);
    box->count[0] = box->count[1] == width ? (end - at) / width : 1;
    pragmacc_call_leaf(&plan->call, box, out);
    if (out != partial && plan->site->combine) plan->site->combine(partial, out);
  }
}

static char *partial_of(const schedule *plan, pragmacc_int chunk) {
  return plan->partials + chunk * (plan->site->partial_size << plan->cuts_rows);
}

static void run_chunk(const schedule *plan, pragmacc_int chunk, int thread) {
  const pragmacc_launch *launch = plan->launch;
  pragmacc_box box = {{0}, {0}, 0, 0, PRAGMACC_ALL_PARTS};
  box.windows = launch->private_count ? launch->copier->open(launch, &plan->copies, chunk, thread) : NULL;
  if (plan->cuts_rows) {
    run_cut_rows(plan, chunk, &box, partial_of(plan, chunk));
    return;
  }
  box.first[0] = chunk_start(plan, launch->trips[0], chunk);
  box.count[0] = chunk_start(plan, launch->trips[0], chunk + 1) - box.first[0];
  box.count[1] = launch->trips[1];
  pragmacc_call_leaf(&plan->call, &box, partial_of(plan, chunk));
}

/* Each thread starts on a chunk of its own; uneven ones are then claimed as threads come free. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the atomic addition writes it */
static void run_thread(void *state, int thread, int team) {
  schedule *plan = state;
  pragmacc_int chunk, end = plan->chunks * (thread + 1) / team;
  if (plan->is_dynamic) {
    for (chunk = thread; chunk < plan->chunks;
         chunk = team + __atomic_fetch_add(&plan->claimed, 1, __ATOMIC_RELAXED))
      run_chunk(plan, chunk, thread);
  } else {
    for (chunk = plan->chunks * thread / team; chunk < end; chunk++) run_chunk(plan, chunk, thread);
  }
}

/* Neighbours first, then neighbouring pairs, and so on. */
void pragmacc_combine_all(const pragmacc_site *site, char *partials, pragmacc_int count, pragmacc_int pitch) {
  pragmacc_int gap, left;
  for (gap = 1; gap < count; gap *= 2)
    for (left = 0; left + gap < count; left += 2 * gap)
      site->combine(partials + left * pitch, partials + (left + gap) * pitch);
}

/* The same blocks as run_thread gives one thread, at less cost to a tiny reduction. */
static void run_blocks_alone(const schedule *plan) {
  const pragmacc_launch *launch = plan->launch;
  pragmacc_box box = {{0}, {0}, 0, 0, PRAGMACC_ALL_PARTS};
  char *partial = plan->partials;
  box.count[1] = launch->trips[1];
  for (; box.first[0] < launch->trips[0]; box.first[0] += plan->block, partial += plan->site->partial_size) {
    box.count[0] = pragmacc_min(plan->block, launch->trips[0] - box.first[0]);
    pragmacc_call_leaf(&plan->call, &box, partial);
  }
}

/* Returns 0 if an update was lost. */
static int combine_chunks(schedule *plan) {
  pragmacc_int size = plan->site->partial_size;
  if (size) pragmacc_combine_all(plan->site, plan->partials, plan->chunks, size << plan->cuts_rows);
  if (size) __builtin_memcpy(plan->launch->result, plan->partials, (size_t)size);
  return !plan->launch->private_count || plan->launch->copier->merge(plan->launch, &plan->copies);
}

/* Combining is the program's own arithmetic, and may call its functions. */
static int combine_with_status(schedule *plan) {
  pragmacc_position end = pragmacc_position_beside(0, 1);
  pragmacc_visit visit;
  int is_whole;
  pragmacc_start_visit(&visit, plan->log.what, plan->log.first);
  is_whole = combine_chunks(plan);
  pragmacc_log_status(&plan->log, pragmacc_end_visit(&visit), &end);
  if (is_whole) pragmacc_deliver_status(plan->log.last);
  return is_whole;
}

/* If a loop that speculates has changed the status, only the original loop can tell whether it should. */
static int has_speculated_status(const schedule *plan) {
  int flags = plan->site->flags;
  return (flags & PRAGMACC_SPECULATES) && (flags & PRAGMACC_ALL_STATUS) &&
         pragmacc_log_has_changes(&plan->log);
}

static int run_schedule(schedule *plan) {
  int has_copies = plan->launch->private_count > 0;
  if (has_copies && !plan->launch->copier->make(plan->launch, plan->chunks, plan->threads, &plan->copies))
    return 0;
  plan->claimed = 0;
  if (plan->threads == 1 && plan->block && !has_copies && !plan->context.moves_caller)
    run_blocks_alone(plan);
  else
    plan->threads = pragmacc_run_loose_team(plan->threads, &plan->context, run_thread, plan);
  if (!plan->threads || has_speculated_status(plan)) {
    if (has_copies) free(plan->copies.windows);
    return 0;
  }
  return plan->site->flags & PRAGMACC_ALL_STATUS ? combine_with_status(plan) : combine_chunks(plan);
}

int pragmacc_run(pragmacc_launch *launch) {
  pragmacc_site *site = launch->site;
  char small[SMALL_PARTIALS] __attribute__((aligned(64)));
  const pragmacc_settings *settings = pragmacc_get_settings();
  double start = settings->profile ? pragmacc_now() : 0;
  int has_run;
  pragmacc_int bytes;
  schedule plan;
  if (!pragmacc_get_context(&plan.context)) return pragmacc_fall_back(site, NULL);
  pragmacc_size_stacks(&plan.context, site, launch->stack_bytes);
  if (site->flags & PRAGMACC_ALL_STATUS) pragmacc_open_log(&plan.log, site->flags);
  pragmacc_prepare_call(&plan.call, &plan.log, site, launch->environment);
  plan.site = site;
  plan.launch = launch;
  plan.threads = pragmacc_launch_threads(site, launch);
  choose_chunks(&plan, settings->is_forced);
  bytes = plan.chunks * (site->partial_size << plan.cuts_rows);
  plan.partials = bytes <= SMALL_PARTIALS ? small : malloc((size_t)bytes);
  has_run = plan.partials && run_schedule(&plan);
  if (plan.partials != small) free(plan.partials);
  if (!has_run) return pragmacc_fall_back(site, NULL);
  if (settings->profile && launch->threads != PRAGMACC_REFERENCE_RUN)
    pragmacc_record(site, pragmacc_now() - start, plan.threads, 1, 0);
  return PRAGMACC_RAN;
}
