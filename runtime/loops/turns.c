/* Runs a loop with `ordered` reductions. Threads take blocks of iterations in order, and put the terms of
 * each reduction into a log. A block adds its logs to the totals in its *turn*, which comes when all earlier
 * blocks have ended. So each total gets its terms in the serial loop's order, while the next terms are being
 * computed.
 *
 * Where an inspection shows that blocks mostly update different elements, only an update that an earlier
 * block may share goes into the log. The block is the first to touch any other element, and so updates it at
 * once. */
#include "loops.h"

#include <string.h>

enum {
  SMALLEST_LOG = 2 * PRAGMACC_RUN_BYTES,
  BLOCK_TICKS = 40000,
  BLOCKS_PER_THREAD = 4,
  TESTED_BLOCKS = 23,
  MOST_COPIED_BLOCKS = 64,
  LONG_WAIT_TICKS = 1000000,
  ALONE_PER_WAIT = 16
};

typedef struct {
  pragmacc_kernel_call call;
  const pragmacc_launch *launch;
  const pragmacc_inspection *parts; /* whose parts are the blocks, or NULL */
  pragmacc_int blocks;
  pragmacc_copies copies;
  pragmacc_int stall;       /* ticks; once it is set, the team takes no more blocks */
  pragmacc_int alone_until; /* while one thread works alone, else 0 */
  pragmacc_int claimed __attribute__((__aligned__(64)));
  pragmacc_signal ended __attribute__((__aligned__(64))); /* the number of blocks that have */
} turn_plan;

typedef struct pragmacc_block_turn {
  turn_plan *plan;
  pragmacc_int block;
  char *logs;
  pragmacc_int log_bytes; /* of each */
  pragmacc_int waited;    /* ticks, in all of the thread's blocks */
} block_turn;

static int has_turn(const block_turn *turn) {
  return __atomic_load_n(&turn->plan->ended.value, __ATOMIC_ACQUIRE) == (unsigned)turn->block;
}

static void await_turn(block_turn *turn) {
  PRAGMACC_PARK(ticket, 0);
  pragmacc_int start = pragmacc_ticks();
  unsigned seen;
  while ((seen = __atomic_load_n(&turn->plan->ended.value, __ATOMIC_ACQUIRE)) != (unsigned)turn->block)
    pragmacc_await_change(&turn->plan->ended, seen);
  turn->waited += pragmacc_ticks() - start;
}

static pragmacc_range hull_before(const pragmacc_inspection *inspection, pragmacc_int part, int array) {
  pragmacc_range hull = pragmacc_hulls_of_part(inspection, 0)[array];
  while (--part > 0) pragmacc_join_hull(&hull, pragmacc_hulls_of_part(inspection, part)[array]);
  return hull;
}

static int piece_is_shared(const block_turn *turn, int piece) {
  const pragmacc_inspection *parts = turn->plan->parts;
  const pragmacc_log_row *row;
  PRAGMACC_EACH(row, turn->plan->launch->loop->pcc_logs) {
    pragmacc_range own = pragmacc_hulls_of_piece(parts, turn->block, piece)[row->inspected - 1],
                   earlier = hull_before(parts, turn->block, row->inspected - 1);
    if (own.low < earlier.high && earlier.low < own.high) return 1;
  }
  return 0;
}

pragmacc_int pragmacc_sharing_iterations(const block_turn *turn, pragmacc_int count) {
  int pieces = PRAGMACC_PIECES;
  if (has_turn(turn)) return 0;
  while (turn->plan->parts && pieces > 0 && !piece_is_shared(turn, pieces - 1)) pieces--;
  return pragmacc_part_start(count, pieces, PRAGMACC_PIECES);
}

pragmacc_terms pragmacc_open_terms(const block_turn *turn, int log) {
  const turn_plan *plan = turn->plan;
  pragmacc_terms terms = {0};
  terms.at = turn->logs + log * turn->log_bytes;
  /* In its turn a block empties its log while that is still in the cache. */
  terms.limit = terms.at + SMALLEST_LOG - PRAGMACC_RUN_BYTES;
  if (has_turn(turn)) return terms;
  terms.limit = terms.at + turn->log_bytes - PRAGMACC_RUN_BYTES;
  terms.shared_bytes = ~0UL;
  if (plan->parts) {
    pragmacc_range earlier =
        hull_before(plan->parts, turn->block, plan->launch->loop->pcc_logs.items[log].inspected - 1);
    terms.shared = earlier.low;
    terms.shared_bytes = (unsigned long)pragmacc_max(earlier.high - earlier.low, 0);
  }
  return terms;
}

pragmacc_terms pragmacc_add_terms(block_turn *turn, int log, const char *end) {
  const pragmacc_launch *launch = turn->plan->launch;
  const char *start = turn->logs + log * turn->log_bytes;
  if (!has_turn(turn)) await_turn(turn);
  if (start < end) launch->loop->pcc_logs.items[log].replay(launch->environment, launch->result, start, end);
  return pragmacc_open_terms(turn, log);
}

/* The leaf ends in its turn, unless it faults. The first block's partial results become the launch's. */
static void run_block(block_turn *turn, int thread, void *partial) {
  turn_plan *plan = turn->plan;
  const pragmacc_launch *launch = plan->launch;
  pragmacc_box box = {{0}, {0}, 0, 0, PRAGMACC_ALL_PARTS};
  box.first[0] = pragmacc_part_start(launch->trips[0], turn->block, plan->blocks);
  box.count[0] = pragmacc_part_start(launch->trips[0], turn->block + 1, plan->blocks) - box.first[0];
  box.row_state = (char *)turn;
  if (launch->private_count) box.windows = launch->copier->open(launch, &plan->copies, turn->block, thread);
  pragmacc_call_leaf(&plan->call, &box, turn->block ? partial : launch->result);
  if (!has_turn(turn)) await_turn(turn);
  if (turn->block && launch->site->combine && !pragmacc_is_void(launch))
    launch->site->combine(launch->result, partial);
  pragmacc_set_signal(&plan->ended, (unsigned)turn->block + 1);
}

/* On a busy machine a thread loses its processor while it holds a block, and all others wait for it. */
static int should_go_on(block_turn *turn, pragmacc_int start) {
  turn_plan *plan = turn->plan;
  if (plan->alone_until) return pragmacc_ticks() < plan->alone_until;
  if (turn->waited > LONG_WAIT_TICKS && 3 * turn->waited > 2 * (pragmacc_ticks() - start))
    __atomic_store_n(&plan->stall, turn->waited, __ATOMIC_RELAXED);
  return !__atomic_load_n(&plan->stall, __ATOMIC_RELAXED);
}

static void run_blocks(void *state, int thread, int team) {
  turn_plan *plan = state;
  pragmacc_int logs = plan->launch->loop->pcc_logs.count;
  pragmacc_int bytes = pragmacc_get_settings()->is_tested ? 0 : PRAGMACC_MOST_BORROWED / logs / 64 * 64;
  void *partial = __builtin_alloca_with_align((size_t)plan->launch->site->partial_size + 1, 512);
  char *borrowed = bytes > SMALLEST_LOG ? pragmacc_borrow(logs * bytes) : NULL;
  pragmacc_int start = pragmacc_ticks();
  block_turn turn;
  (void)team;
  turn.waited = 0;
  turn.plan = plan;
  turn.log_bytes = borrowed ? bytes : SMALLEST_LOG;
  turn.logs = borrowed ? borrowed : __builtin_alloca_with_align((size_t)(logs * SMALLEST_LOG), 512);
  while (should_go_on(&turn, start) &&
         (turn.block = __atomic_fetch_add(&plan->claimed, 1, __ATOMIC_RELAXED)) < plan->blocks)
    run_block(&turn, thread, partial);
  pragmacc_give_back(borrowed);
}

/* After a stall the caller works alone for a while, and longer after each. Returns the size of the team. */
static int run_all_blocks(turn_plan *plan, int threads, const pragmacc_context *context) {
  int team = pragmacc_run_loose_team(threads, context, run_blocks, plan), is_alone = 0;
  pragmacc_int pause = 0;
  while (team && plan->claimed < plan->blocks) {
    is_alone = !is_alone;
    pause += plan->stall * ALONE_PER_WAIT;
    plan->stall = 0;
    plan->alone_until = is_alone ? pragmacc_ticks() + pause : 0;
    pragmacc_run_loose_team(is_alone ? 1 : threads, context, run_blocks, plan);
  }
  return team;
}

/* Whether no part shares more than a quarter of its hull with those before it. */
static int parts_mostly_differ(const pragmacc_launch *launch) {
  const pragmacc_inspection *inspection = launch->inspection;
  const pragmacc_log_row *row;
  int part;
  PRAGMACC_EACH(row, launch->loop->pcc_logs) {
    if (!row->inspected) return 0;
    for (part = 1; part < inspection->parts; part++) {
      pragmacc_range own = pragmacc_hulls_of_part(inspection, part)[row->inspected - 1],
                     earlier = hull_before(inspection, part, row->inspected - 1);
      pragmacc_int shared = pragmacc_min(own.high, earlier.high) - pragmacc_max(own.low, earlier.low);
      if (shared > 0 && shared > (own.high - own.low) / 4) return 0;
    }
  }
  return inspection->parts > 1;
}

static pragmacc_int count_blocks(const pragmacc_launch *launch, int threads) {
  pragmacc_int blocks = pragmacc_get_settings()->is_tested ? TESTED_BLOCKS
                        : threads == 1                     ? 1
                                       : pragmacc_max(pragmacc_expected_ticks(launch) / BLOCK_TICKS,
                                                      (pragmacc_int)threads * BLOCKS_PER_THREAD);
  if (launch->private_count)
    blocks = pragmacc_min(blocks, launch->merged_bytes ? MOST_COPIED_BLOCKS : 1 << 12);
  return pragmacc_min(pragmacc_min(blocks, 1 << 24), launch->trips[0]);
}

int pragmacc_run_in_turns(pragmacc_launch *launch) {
  pragmacc_site *site = launch->site;
  double start = pragmacc_start_work(launch);
  int threads = pragmacc_launch_threads(site, launch);
  pragmacc_status_log log;
  pragmacc_context context;
  turn_plan plan;
  memset(&plan, 0, sizeof plan);
  plan.launch = launch;
  plan.parts = threads > 1 && !(launch->stop && launch->stop->deferrals) && parts_mostly_differ(launch)
                   ? launch->inspection
                   : NULL;
  plan.blocks = plan.parts ? plan.parts->parts : count_blocks(launch, threads);
  threads = (int)pragmacc_min(threads, plan.blocks);
  if (!pragmacc_get_context(&context) ||
      (launch->private_count && !launch->copier->make(launch, plan.blocks, threads, &plan.copies)))
    return pragmacc_fall_back(site, NULL);
  memset(launch->result, 0, (size_t)site->partial_size);
  pragmacc_open_log(&log, site->flags);
  pragmacc_prepare_launch(&plan.call, &log, launch);
  pragmacc_size_stacks(&context, site, launch->stack_bytes);
  threads = run_all_blocks(&plan, threads, &context);
  if (!threads) __builtin_free(plan.copies.windows);
  if (!threads || (launch->private_count && !launch->copier->merge(launch, &plan.copies)))
    return pragmacc_fall_back(site, NULL);
  if (log.what) pragmacc_deliver_status(log.last);
  return pragmacc_end_work(launch, start, threads);
}
