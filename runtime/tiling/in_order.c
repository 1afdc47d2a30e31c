/* Data that stay in the caches gain nothing from tiles, and lose when wedges move rows between cores. Their
 * sweeps run one after another in one team, each thread on the same rows every time. */
#include "tiling.h"

#include <stddef.h>

/* Less work than this is left to the first thread. */
enum { SHARED_WORK = 6000, CHUNKS_PER_THREAD = 2, UNEVEN_CHUNKS = 8 };

static int is_shared(const pragmacc_sweep *sweep) { return sweep->work >= SHARED_WORK; }

static int loop_to_cut(const pragmacc_entry *entry, const pragmacc_sweep *sweep, int team) {
  int loop, longest = 0;
  for (loop = 0; loop < PRAGMACC_AXES && !entry->block; loop++) {
    if (sweep->loop_trips[loop] >= (pragmacc_int)CHUNKS_PER_THREAD * team) return loop;
    if (sweep->loop_trips[loop] > sweep->loop_trips[longest]) longest = loop;
  }
  return longest;
}

/* Returns the last sweep that ran: where the outer loop is cut, all parts of an entry run together. */
static const pragmacc_sweep *run_own_chunk(const pragmacc_queue *queue, const pragmacc_sweep *sweep,
                                           int thread, int team) {
  const pragmacc_entry *entry = &queue->entries.items[sweep->entry];
  const pragmacc_sweep *last = sweep, *end = queue->sweeps.items + queue->sweeps.count;
  int loop = loop_to_cut(entry, sweep, team), side;
  pragmacc_int trips = sweep->loop_trips[loop], chunk;
  pragmacc_int chunks =
      (pragmacc_int)team * (team > 1 && (entry->site->flags & PRAGMACC_UNEVEN) ? UNEVEN_CHUNKS : 1);
  while (loop == 0 && sweep->part == 0 && last + 1 < end && last[1].entry == sweep->entry) last++;
  for (chunk = thread; chunk < chunks; chunk += team) {
    pragmacc_box box = {.part = last > sweep ? PRAGMACC_ALL_PARTS : sweep->part};
    PRAGMACC_EACH_AXIS(side) box.count[side] = sweep->loop_trips[side];
    box.first[loop] = trips * chunk / chunks;
    box.count[loop] = trips * (chunk + 1) / chunks - box.first[loop];
    if (box.count[loop] > 0 || (chunk == 0 && trips == 0)) pragmacc_run_box(queue, sweep, &box);
  }
  return last;
}

static void run_all(void *state, int thread, int team) {
  const pragmacc_queue *queue = state;
  const pragmacc_sweep *sweep, *previous = NULL;
  PRAGMACC_EACH(sweep, queue->sweeps) {
    int workers = is_shared(sweep) ? team : 1;
    if (team > 1 && previous && (is_shared(previous) || is_shared(sweep))) pragmacc_barrier();
    previous = sweep;
    if (thread < workers) sweep = run_own_chunk(queue, sweep, thread, workers);
  }
}

int pragmacc_run_in_order(const pragmacc_group *group) {
  const pragmacc_sweep *sweep;
  double most_work = 0;
  PRAGMACC_EACH(sweep, group->queue->sweeps)
    if (sweep->work > most_work) most_work = sweep->work;
  return pragmacc_run_team(pragmacc_thread_count(most_work, group->threads), &group->queue->context, run_all,
                           group->queue);
}
