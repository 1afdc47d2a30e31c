/* Cuts a loop into chunks, runs its leaf on them, and combines their partial results in order. */
#include "loops.h"

#include <stdlib.h>

enum {
  /* Chunks for each thread: where there are private copies, where iterations cost the same, and elsewhere. */
  FEW_CHUNKS = 8,
  EVEN_CHUNKS = 16,
  UNEVEN_CHUNKS = 128,
  CHUNK_TICKS = 5000, /* a shorter one would not hide the cost of taking it */
  EVEN_CHUNK_TICKS = 25000,
  EVEN_CHUNK_ROWS = 16,
  SHORT_BLOCK = 2048, /* a reduction's blocks grow to this, while there are a few of them */
  FEW_BLOCKS = 8,
  SHORT_SUM = 128, /* fewer terms of a single loop are one block, which the kernel adds in order */
  MAX_CHUNKS = 1 << 16,
  MAX_SECTION_CHUNKS = 64,
  SMALL_PARTIALS = 2048,
  LONE_BLOCKS = 16 /* that one thread runs without a schedule */
};

/* What the workers read comes first, in as few cache lines as can be. */
typedef struct {
  pragmacc_kernel_call call;
  pragmacc_int trips[2], chunks;
  pragmacc_int block; /* outer iterations in each chunk; 0 if the chunks are as equal as can be */
  char *partials;     /* for each chunk, its result; where rows are cut, also room for one more */
  pragmacc_int pitch;
  pragmacc_int settled; /* the first chunk so far that has decided a search */
  int cuts_rows, has_copies;
  const pragmacc_launch *launch;
  int threads, is_balanced;
  pragmacc_copies copies;
  pragmacc_status_log log;
  pragmacc_context context;
} __attribute__((__aligned__(64))) schedule;

int pragmacc_launch_threads(const pragmacc_site *site, const pragmacc_launch *launch) {
  if ((site->flags & PRAGMACC_SERIAL) || launch->threads == PRAGMACC_REFERENCE_RUN) return 1;
  if (launch->way <= 0 || launch->threads > 0) return pragmacc_thread_count(launch->work, launch->threads);
  return launch->way == 1 ? 1 : pragmacc_thread_count(launch->work, launch->way);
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
  if (points == 1 && bytes == 0 && block < SHORT_SUM) block = SHORT_SUM;
  while (block < SHORT_BLOCK && 2 * block * FEW_BLOCKS <= total) block *= 2;
  if (points > 1) block = pragmacc_divide_up(block, points);
  if (trips > block * MAX_CHUNKS) block = pragmacc_divide_up(trips, MAX_CHUNKS);
  if (bytes > 0) {
    pragmacc_int widest = pragmacc_divide_up(trips, pragmacc_min(MAX_SECTION_CHUNKS, 2 + total / bytes));
    if (widest > block) block = widest;
  }
  return block;
}

/* More than one lets a thread that finishes early take work from the others. */
static pragmacc_int chunks_per_thread(const schedule *plan) {
  const pragmacc_launch *launch = plan->launch;
  int flags = plan->call.flags, is_uneven = flags & (PRAGMACC_UNEVEN | PRAGMACC_SEARCHES);
  pragmacc_int ticks = (flags & PRAGMACC_SEARCHES ? pragmacc_whole_work(launch->work) / 4
                                                  : pragmacc_expected_ticks(launch)) /
                       plan->threads,
               most = is_uneven ? UNEVEN_CHUNKS : EVEN_CHUNKS;
  if (pragmacc_get_settings()->is_tested) return FEW_CHUNKS;
  if (plan->has_copies) most = is_uneven ? FEW_CHUNKS : 1;
  if (flags & PRAGMACC_COARSE) most = is_uneven ? FEW_CHUNKS / 2 : 1;
  if ((double)launch->merged_bytes * (double)(most * plan->threads) >= launch->work) most = 1;
  if (!is_uneven) most = pragmacc_min(most, plan->trips[0] / plan->threads / EVEN_CHUNK_ROWS);
  return pragmacc_max(pragmacc_min(most, ticks / (is_uneven ? CHUNK_TICKS : EVEN_CHUNK_TICKS)), 1);
}

static void choose_chunks(schedule *plan) {
  const pragmacc_launch *launch = plan->launch;
  pragmacc_int trips = plan->trips[0];
  pragmacc_int each =
      plan->threads > 1 || (plan->call.flags & PRAGMACC_SEARCHES) ? chunks_per_thread(plan) : 1;
  plan->is_balanced = each > 1;
  plan->block = plan->cuts_rows = 0;
  if (plan->call.flags & PRAGMACC_ORDERED) {
    plan->block = pragmacc_ordered_block(launch);
  } else if (launch->tile > 0 && !plan->has_copies) {
    plan->block = trips / launch->tile < MAX_CHUNKS ? launch->tile : pragmacc_divide_up(trips, MAX_CHUNKS);
  } else {
    plan->cuts_rows = plan->threads > 1 && plan->trips[1] > 1 &&
                      trips < (pragmacc_int)plan->threads * FEW_CHUNKS &&
                      (each > 1 || trips % plan->threads != 0);
    plan->chunks = pragmacc_min(each * plan->threads, trips * (plan->cuts_rows ? plan->trips[1] : 1));
  }
  if (plan->block) plan->chunks = trips <= plan->block ? 1 : pragmacc_divide_up(trips, plan->block);
  plan->threads = (int)pragmacc_min(plan->threads, plan->settled = plan->chunks);
  plan->pitch = launch->site->partial_size << plan->cuts_rows;
}

/* Loops in both directions cut between the same rows, since one row that changes cores can cost as much as
 * the rest of a small loop. */
pragmacc_int pragmacc_even_start(pragmacc_int total, pragmacc_int part, pragmacc_int parts, int flags) {
  return total / parts * part + (total % parts * part + (flags & PRAGMACC_DESCENDS ? parts - 1 : 0)) / parts;
}

static pragmacc_int chunk_start(const schedule *plan, pragmacc_int total, pragmacc_int chunk) {
  if (plan->block) return pragmacc_min(chunk * plan->block, total);
  return pragmacc_even_start(total, chunk, plan->chunks, plan->call.flags);
}

/* Where rows are cut, a chunk is the end of one row, some whole rows, and the start of another. */
static void run_cut_rows(const schedule *plan, pragmacc_int chunk, pragmacc_box *box, char *partial) {
  pragmacc_int width = plan->trips[1], total = plan->trips[0] * width;
  pragmacc_int at = chunk_start(plan, total, chunk), end = chunk_start(plan, total, chunk + 1);
  char *out = partial;
  for (; at < end; at += box->count[0] * box->count[1], out = partial + plan->pitch / 2) {
    box->first[0] = plan->launch->first + at / width;
    box->first[1] = at % width;
    box->count[1] = pragmacc_min(width - box->first[1], end - at);
    box->count[0] = box->count[1] == width ? (end - at) / width : 1;
    pragmacc_call_leaf(&plan->call, box, out);
    if (out != partial) plan->launch->site->combine(partial, out);
  }
}

/* A race can only leave a later chunk here, and so skip less. */
static void note_search(schedule *plan, pragmacc_int chunk, const char *partial) {
  int result;
  __builtin_memcpy(&result, partial, sizeof result);
  if (!result == !(plan->call.flags & PRAGMACC_SEEKS_TRUE) &&
      chunk < __atomic_load_n(&plan->settled, __ATOMIC_RELAXED))
    __atomic_store_n(&plan->settled, chunk, __ATOMIC_RELAXED);
}

static void run_chunk(void *state, pragmacc_int place, int thread) {
  schedule *plan = state;
  pragmacc_int chunk =
      (plan->call.flags & PRAGMACC_DESCENDS) && plan->threads > 1 ? plan->chunks - 1 - place : place;
  pragmacc_box box = {{0}, {0}, 0, 0, PRAGMACC_ALL_PARTS};
  char *partial = plan->partials + chunk * plan->pitch;
  if (chunk > __atomic_load_n(&plan->settled, __ATOMIC_RELAXED)) {
    __builtin_memset(partial, 0, (size_t)plan->pitch);
    return;
  }
  if (plan->has_copies) box.windows = plan->launch->copier->open(plan->launch, &plan->copies, chunk, thread);
  if (plan->cuts_rows) {
    run_cut_rows(plan, chunk, &box, partial);
  } else {
    box.first[0] = chunk_start(plan, plan->trips[0], chunk);
    box.count[0] = chunk_start(plan, plan->trips[0], chunk + 1) - box.first[0];
    box.count[1] = plan->trips[1];
    box.first[0] += plan->launch->first;
    pragmacc_call_leaf(&plan->call, &box, partial);
  }
  if (plan->call.flags & PRAGMACC_SEARCHES) note_search(plan, chunk, partial);
}

/* Neighbours first, then neighbouring pairs, and so on. */
void pragmacc_combine_all(const pragmacc_site *site, char *partials, pragmacc_int count, pragmacc_int pitch) {
  pragmacc_int gap, left;
  for (gap = 1; gap < count; gap *= 2)
    for (left = 0; left + gap < count; left += 2 * gap)
      site->combine(partials + left * pitch, partials + (left + gap) * pitch);
}

/* Returns 0 if an update was lost. */
static int combine_chunks(schedule *plan) {
  const pragmacc_launch *launch = plan->launch;
  if (plan->pitch && !(launch->has_stopped && *launch->has_stopped)) {
    pragmacc_combine_all(launch->site, plan->partials, plan->chunks, plan->pitch);
    __builtin_memcpy(launch->result, plan->partials, (size_t)launch->site->partial_size);
  }
  return !plan->has_copies || launch->copier->merge(launch, &plan->copies);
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
  int flags = plan->call.flags;
  return (flags & PRAGMACC_SPECULATES) && (flags & PRAGMACC_ALL_STATUS) &&
         pragmacc_log_has_changes(&plan->log);
}

static int run_schedule(schedule *plan) {
  const pragmacc_launch *launch = plan->launch;
  if (plan->has_copies && !launch->copier->make(launch, plan->chunks, plan->threads, &plan->copies)) return 0;
  plan->threads =
      pragmacc_run_chunks(plan->threads, &plan->context, plan->chunks, plan->is_balanced, run_chunk, plan);
  if (!plan->threads || has_speculated_status(plan)) {
    if (plan->has_copies) free(plan->copies.windows);
    return 0;
  }
  return plan->call.flags & PRAGMACC_ALL_STATUS ? combine_with_status(plan) : combine_chunks(plan);
}

static __attribute__((__noinline__)) int run_in_chunks(pragmacc_launch *launch) {
  pragmacc_site *site = launch->site;
  char small[SMALL_PARTIALS] __attribute__((aligned(64)));
  double start = pragmacc_start_work(launch);
  int has_run;
  schedule plan;
  if (!pragmacc_get_context(&plan.context)) return pragmacc_fall_back(site, NULL);
  pragmacc_size_stacks(&plan.context, site, launch->stack_bytes);
  if (site->flags & PRAGMACC_ALL_STATUS) pragmacc_open_log(&plan.log, site->flags);
  pragmacc_prepare_launch(&plan.call, &plan.log, launch);
  __builtin_memcpy(plan.trips, launch->trips, sizeof plan.trips);
  plan.launch = launch;
  plan.has_copies = launch->private_count > 0;
  plan.threads = pragmacc_launch_threads(site, launch);
  choose_chunks(&plan);
  plan.partials =
      plan.chunks * plan.pitch <= SMALL_PARTIALS ? small : malloc((size_t)(plan.chunks * plan.pitch));
  has_run = plan.partials && run_schedule(&plan);
  if (plan.partials != small) free(plan.partials);
  return has_run ? pragmacc_end_work(launch, start, plan.threads) : pragmacc_fall_back(site, NULL);
}

static int needs_only_its_leaf(const pragmacc_launch *launch) {
  pragmacc_floating_mode mode;
  return (launch->threads ? launch->threads : launch->way) == 1 &&
         !(launch->site->flags & (PRAGMACC_ALL_STATUS | PRAGMACC_SEARCHES)) && !launch->private_count &&
         !launch->tile && launch->stack_bytes <= PRAGMACC_SMALL_ARRAYS && !pragmacc_get_settings()->profile &&
         pragmacc_get_floating_mode(&mode);
}

static __attribute__((__noinline__)) void run_blocks_alone(const pragmacc_launch *launch, pragmacc_box *box) {
  pragmacc_site *site = launch->site;
  pragmacc_int block = box->count[0], end = launch->first + launch->trips[0], count = 0;
  char partials[SMALL_PARTIALS] __attribute__((aligned(64)));
  for (; box->first[0] < end; box->first[0] += block) {
    box->count[0] = pragmacc_min(block, end - box->first[0]);
    pragmacc_best_leaf(site)(launch->environment, box, partials + count++ * site->partial_size);
  }
  pragmacc_combine_all(site, partials, count, site->partial_size);
  __builtin_memcpy(launch->result, partials, (size_t)site->partial_size);
}

/* Most short launches are one call of the leaf, or a few for a floating sum. */
int pragmacc_run(pragmacc_launch *launch) {
  pragmacc_site *site = launch->site;
  pragmacc_box box = {{0}, {0}, 0, 0, PRAGMACC_ALL_PARTS};
  pragmacc_int trips = launch->trips[0];
  pragmacc_int block = site->flags & PRAGMACC_ORDERED ? pragmacc_ordered_block(launch) : trips;
  int has_room = trips / LONE_BLOCKS < block && site->partial_size <= SMALL_PARTIALS / LONE_BLOCKS;
  if ((trips > block && !has_room) || !needs_only_its_leaf(launch)) return run_in_chunks(launch);
  box.first[0] = launch->first;
  box.count[0] = pragmacc_min(block, trips);
  box.count[1] = launch->trips[1];
  if (trips > block)
    run_blocks_alone(launch, &box);
  else
    pragmacc_best_leaf(site)(launch->environment, &box, launch->result);
  return PRAGMACC_RAN;
}
