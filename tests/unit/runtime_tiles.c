/* Random sweeps over a few grids leave the same values through the queue as they do one after the other. It
 * tries far more of them than the fuzzer has time to compile. */
#include "fixture.h"
#include "runtime/backlog.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 1500, SIDE = 24, GRIDS = 5, STORED_GRIDS = 3, USES = 3, MOST_SWEEPS = 10, RANK = 2 };

typedef struct {
  unsigned cells[GRIDS][SIDE][SIDE], sum;
} Memory;

/* In each dimension, iteration x touches pace * x + first. The first use is the write. */
typedef struct {
  int grid, pace[RANK], first[RANK];
} Use;

typedef struct {
  Memory *memory;
  int trips[RANK], loop_of[RANK]; /* both by dimension */
  Use uses[USES];
  bool sums;
} Sweep;

static Memory queued, expected;

static unsigned *cell(const Sweep *sweep, int index, const pragmacc_int *loops, const pragmacc_int *shifts) {
  const Use *use = &sweep->uses[index];
  pragmacc_int at[RANK];
  for (int d = 0; d < RANK; d++) at[d] = use->pace[d] * loops[sweep->loop_of[d]] + use->first[d];
  return pragmacc_own(&sweep->memory->cells[use->grid][at[0]][at[1]], shifts ? shifts[index] : 0);
}

static void leaf(const void *environment, const pragmacc_box *box, void *partial) {
  const Sweep *sweep = environment;
  pragmacc_int x[RANK];
  unsigned sum = 0;
  for (x[0] = box->first[0]; x[0] < box->first[0] + box->count[0]; x[0]++)
    for (x[1] = box->first[1]; x[1] < box->first[1] + box->count[1]; x[1]++)
      sum += *cell(sweep, 0, x, box->shifts) =
          31 * *cell(sweep, 1, x, box->shifts) + 17 * *cell(sweep, 2, x, box->shifts) + 1;
  if (sweep->sums) *(unsigned *)partial = sum;
}

static void combine(void *left, const void *right) { *(unsigned *)left += *(const unsigned *)right; }

static void finish(void *environment, const void *partial) {
  Memory *memory = ((Sweep *)environment)->memory;
  memory->sum = 3 * memory->sum + *(const unsigned *)partial;
}

static pragmacc_site plain = {.leaves = {leaf}}, summing = {NULL, {leaf}, combine, sizeof(unsigned)};

static bool is_rare(int odds) { return odds > 0 && random_below(odds) == 0; }

/* A use mostly moves with the write, a few cells away from it. */
static void place_uses(Sweep *sweep, int d, int odds) {
  int pace = is_rare(odds) ? 2 : 1, direction = is_rare(odds) ? -1 : 1;
  sweep->trips[d] = is_rare(odds) ? 1 + random_below(3) : (SIDE - 4 - random_below(3)) / pace;
  int travel = pace * (sweep->trips[d] - 1), low = 2 + random_below(SIDE - 4 - travel);
  for (int index = 0; index < USES; index++) {
    Use *use = &sweep->uses[index];
    use->pace[d] = (index > 0 && is_rare(4 * odds) ? -pace : pace) * direction;
    use->first[d] = low + (use->pace[d] < 0 ? travel : 0) + (index > 0 ? random_below(5) - 2 : 0);
  }
}

static Sweep any_sweep(int target, int odds) {
  Sweep sweep = {.sums = is_rare(odds)};
  sweep.loop_of[0] = is_rare(odds);
  sweep.loop_of[1] = !sweep.loop_of[0];
  for (int d = 0; d < RANK; d++) place_uses(&sweep, d, odds);
  sweep.uses[0].grid = target;
  for (int index = 1; index < USES; index++)
    sweep.uses[index].grid = (target + 1 + random_below(GRIDS - 1)) % GRIDS;
  if (random_below(4) == 0) sweep.uses[1] = sweep.uses[0];
  return sweep;
}

static void add_use(pragmacc_queue *queue, const Sweep *sweep, int index, bool is_temporary) {
  const Use *use = &sweep->uses[index];
  pragmacc_array whole, near;
  pragmacc_describe(&whole, (pragmacc_int)queued.cells[use->grid], 0, sizeof(unsigned), 0);
  near = whole;
  for (int d = 0; d < RANK; d++) {
    int stride = (int)sizeof(unsigned) * (d ? 1 : SIDE),
        last = use->first[d] + use->pace[d] * (sweep->trips[d] - 1);
    pragmacc_add_dimension(&whole, stride);
    pragmacc_touch(&whole, pragmacc_min(use->first[d], last), pragmacc_max(use->first[d], last));
    pragmacc_add_dimension(&near, stride);
    pragmacc_follow_loop(&near, sweep->loop_of[d], use->pace[d]);
    pragmacc_touch(&near, use->first[d], use->first[d]);
  }
  bool fills = index == 0 && abs(use->pace[0] * use->pace[1]) == 1;
  int flags = (index == 0 ? PRAGMACC_WRITTEN : 0) | (fills ? PRAGMACC_FILLS : 0);
  pragmacc_add_use(queue, &whole, &near, flags | (is_temporary ? PRAGMACC_TEMPORARY : 0), index);
}

static void run_both_ways(pragmacc_queue *queue, Sweep sweep, bool has_temporaries) {
  pragmacc_box box = {.count = {sweep.trips[sweep.loop_of[0]], sweep.trips[sweep.loop_of[1]]}};
  pragmacc_launch launch = {&sweep, .trips = {box.count[0], 1}, .work = 1e6, .points = (double)box.count[1]};
  unsigned sum = 0;
  sweep.memory = &expected;
  leaf(&sweep, &box, &sum);
  if (sweep.sums) finish(&sweep, &sum);
  sweep.memory = &queued;
  cr_assert(pragmacc_start_entry(queue, launch.work));
  pragmacc_add_sweep(queue, launch.work, box.count[0], box.count[1], 1);
  for (int index = 0; index < USES; index++)
    add_use(queue, &sweep, index, has_temporaries && sweep.uses[index].grid >= STORED_GRIDS);
  cr_assert(pragmacc_end_entry(queue, sweep.sums ? &summing : &plain, &launch, sizeof sweep,
                               sweep.sums ? finish : NULL));
}

static pragmacc_queue new_round(void) {
  ((pragmacc_settings *)pragmacc_get_settings())->is_forced = random_below(4) > 0;
  for (int grid = 0; grid < GRIDS; grid++)
    for (int i = 0; i < SIDE * SIDE; i++) expected.cells[grid][i / SIDE][i % SIDE] = random_below(1 << 20);
  queued = expected;
  return (pragmacc_queue){.threads = 1 + random_below(6), .tile = {random_below(6), random_below(9)}};
}

Test(tiles, keep_every_dependence) {
  for (int round = 0; round < ROUNDS; round++) {
    pragmacc_queue queue = new_round();
    int odds = 5 * random_below(4);
    for (int left = 2 + random_below(MOST_SWEEPS); left > 0; left--)
      run_both_ways(&queue, any_sweep(random_below(GRIDS), odds), false);
    pragmacc_close(&queue);
    cr_assert(memcmp(&queued, &expected, sizeof queued) == 0, "round %d", round);
  }
}

Test(tiles, with_temporaries_in_buffers_store_the_same) {
  int buffered = 0;
  for (int round = 0; round < ROUNDS; round++) {
    pragmacc_queue queue = new_round();
    int odds = 5 * random_below(4);
    for (int left = 1 + random_below(3); left >= 0; left--) {
      int temporary = STORED_GRIDS + random_below(GRIDS - STORED_GRIDS);
      run_both_ways(&queue, any_sweep(left == 0 || is_rare(8) ? random_below(STORED_GRIDS) : temporary, odds),
                    true);
    }
    pragmacc_close(&queue);
    cr_assert(memcmp(&queued, &expected, STORED_GRIDS * sizeof queued.cells[0]) == 0, "round %d", round);
    cr_assert_eq(queued.sum, expected.sum, "round %d", round);
    buffered += memcmp(&queued, &expected, sizeof queued) != 0;
  }
  cr_assert_gt(buffered, ROUNDS / 4);
}
