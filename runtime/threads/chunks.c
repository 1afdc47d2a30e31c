/* Shares numbered chunks among a team. Each member has a range of them, the same in every loop of that
 * length, and goes through it from the front. One that has finished steals the back half of another's. So
 * even work stays on its core, where its pages and cache lines are, and uneven work spreads out. */
#include "threads.h"

enum { INDEX_BITS = 20, LAST_INDEX = (1 << INDEX_BITS) - 1, LOOPS = 1 << 24 };

/* A word holds a loop's number, and the first and the end of the chunks that are left. While it has an
 * earlier number, nothing has been taken, so no thread has to fill in all the ranges. */
typedef struct pragmacc_chunk_range {
  unsigned long word;
  char apart[120];
} chunk_range;

typedef struct {
  pragmacc_chunk_runner *run;
  void *state;
  pragmacc_int chunks;
  chunk_range *ranges; /* NULL if nothing may be stolen */
  unsigned long number;
  int empty_ranges;
} chunk_loop;

static unsigned long range_word(const chunk_loop *loop, pragmacc_int first, pragmacc_int end) {
  return (loop->number << INDEX_BITS | (unsigned long)first) << INDEX_BITS | (unsigned long)end;
}

/* Takes one chunk from the front of the member's range, or half of them from its back. Returns how many. */
static pragmacc_int take_chunks(chunk_loop *loop, int member, int team, int steals, pragmacc_int *taken) {
  unsigned long *shared = &loop->ranges[member].word, word = __atomic_load_n(shared, __ATOMIC_RELAXED);
  for (;;) {
    int is_whole = word >> 2 * INDEX_BITS != loop->number;
    pragmacc_int first =
        is_whole ? loop->chunks * member / team + 1 : (pragmacc_int)(word >> INDEX_BITS & LAST_INDEX);
    pragmacc_int end = is_whole ? loop->chunks * (member + 1) / team : (pragmacc_int)(word & LAST_INDEX);
    pragmacc_int count = steals ? (end - first + 1) / 2 : 1;
    unsigned long left = steals ? range_word(loop, first, end - count) : range_word(loop, first + 1, end);
    if (first == end) return 0;
    if (!__atomic_compare_exchange_n(shared, &word, left, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) continue;
    if (count == end - first) __atomic_add_fetch(&loop->empty_ranges, 1, __ATOMIC_RELAXED);
    *taken = steals ? end - count : first;
    return count;
  }
}

/* Returns the first of the stolen chunks, or -1 once no range has any. The others become its own range. */
static pragmacc_int steal_chunks(chunk_loop *loop, int thread, int team) {
  pragmacc_int first = -1, count = 0;
  int victim = thread;
  while (count == 0 && __atomic_load_n(&loop->empty_ranges, __ATOMIC_RELAXED) < team)
    count = take_chunks(loop, victim = (victim + 1) % team, team, 1, &first);
  if (count > 1) {
    __atomic_store_n(&loop->ranges[thread].word, range_word(loop, first + 1, first + count),
                     __ATOMIC_RELAXED);
    __atomic_sub_fetch(&loop->empty_ranges, 1, __ATOMIC_RELAXED);
  }
  return first;
}

/* No other member takes a range's first chunk. */
static void run_member(void *state, int thread, int team) {
  chunk_loop *loop = state;
  pragmacc_int chunk = loop->chunks * thread / team, end = loop->chunks * (thread + 1) / team;
  if (!loop->ranges) {
    for (; chunk < end; chunk++) loop->run(loop->state, chunk, thread);
    return;
  }
  while (chunk >= 0) {
    loop->run(loop->state, chunk, thread);
    if (!take_chunks(loop, thread, team, 0, &chunk)) chunk = steal_chunks(loop, thread, team);
  }
}

/* Words of a loop so long ago that its number comes again are cleared first. */
static chunk_range *ranges_for(int threads) {
  pragmacc_kept_memory *kept = &pragmacc_kept;
  if (threads > kept->range_count || kept->loops == LOOPS - 1) {
    pragmacc_free_kept(kept->ranges);
    kept->ranges = pragmacc_keep(threads * (pragmacc_int)sizeof *kept->ranges);
    kept->range_count = kept->ranges ? threads : 0;
    kept->loops = 0;
  }
  kept->loops++;
  return kept->ranges;
}

int pragmacc_run_chunks(int threads, const pragmacc_context *context, pragmacc_int chunks, int is_balanced,
                        pragmacc_chunk_runner *run, void *state) {
  chunk_loop loop;
  threads = (int)pragmacc_min(threads, chunks);
  is_balanced = is_balanced && threads > 1 && chunks >= 2L * threads && chunks <= LAST_INDEX;
  loop.run = run;
  loop.state = state;
  loop.chunks = chunks;
  loop.ranges = is_balanced ? ranges_for(threads) : 0;
  loop.number = is_balanced ? (unsigned long)pragmacc_kept.loops : 0;
  loop.empty_ranges = 0;
  return pragmacc_run_loose_team(threads, context, run_member, &loop);
}
