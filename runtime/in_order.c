/* Data that stay in the caches gain nothing from tiles, and lose when wedges move rows between cores. Their
 * sweeps run one after another in one team, each thread on the same rows every time. */
#include "backlog.h"

#include <stddef.h>

/* Less work than this is left to the first thread. */
enum { SHARED_WORK = 6000, SHARES_PER_THREAD = 2, UNEVEN_SHARES = 8 };

static int is_shared(const pragmacc_sweep *sweep) { return sweep->work >= SHARED_WORK; }

static int loop_to_cut(const pragmacc_entry *entry, const pragmacc_sweep *sweep, int team) {
  int loop, longest = 0;
  for (loop = 0; loop < PRAGMACC_AXES && !entry->block; loop++) {
    if (sweep->loop_trips[loop] >= (pragmacc_int)SHARES_PER_THREAD * team) return loop;
    if (sweep->loop_trips[loop] > sweep->loop_trips[longest]) longest = loop;
  }
  return longest;
}

/* Returns the last sweep that ran: where the outer loop is cut, all parts of an entry run together. */
static const pragmacc_sweep *run_own_share(const pragmacc_backlog *backlog, const pragmacc_sweep *sweep,
                                           int thread, int team) {
  const pragmacc_entry *entry = &backlog->entries.items[sweep->entry];
  const pragmacc_sweep *last = sweep, *end = backlog->sweeps.items + backlog->sweeps.count;
  int loop = loop_to_cut(entry, sweep, team), side;
  pragmacc_int trips = sweep->loop_trips[loop], share;
  pragmacc_int shares =
      (pragmacc_int)team * (team > 1 && (entry->site->flags & PRAGMACC_UNEVEN) ? UNEVEN_SHARES : 1);
  while (loop == 0 && sweep->part == 0 && last + 1 < end && last[1].entry == sweep->entry) last++;
  for (share = thread; share < shares; share += team) {
    pragmacc_box box = {{0}, {0}, 0, 0, 0};
    PRAGMACC_EACH_AXIS(side) box.count[side] = sweep->loop_trips[side];
    box.part = last > sweep ? PRAGMACC_ALL_PARTS : sweep->part;
    box.first[loop] = trips * share / shares;
    box.count[loop] = trips * (share + 1) / shares - box.first[loop];
    if (box.count[loop] > 0 || (share == 0 && trips == 0)) pragmacc_run_box(backlog, sweep, &box);
  }
  return last;
}

static void run_all(void *state, int thread, int team) {
  const pragmacc_backlog *backlog = state;
  const pragmacc_sweep *sweep, *previous = NULL;
  PRAGMACC_EACH(sweep, backlog->sweeps) {
    int sharers = is_shared(sweep) ? team : 1;
    if (team > 1 && previous && (is_shared(previous) || is_shared(sweep))) pragmacc_barrier();
    previous = sweep;
    if (thread < sharers) sweep = run_own_share(backlog, sweep, thread, sharers);
  }
}

int pragmacc_run_in_order(const pragmacc_queue *queue) {
  const pragmacc_sweep *sweep;
  double most_work = 0;
  PRAGMACC_EACH(sweep, queue->backlog->sweeps)
    if (sweep->work > most_work) most_work = sweep->work;
  return pragmacc_run_team(pragmacc_band_threads(queue, most_work), &queue->backlog->context, run_all,
                           queue->backlog);
}
