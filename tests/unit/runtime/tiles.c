/* Random sweeps over a few grids leave the same values through the queue as they do one after the other. It
 * tries far more of them than the fuzzer has time to compile. */
#include "runtime/tiling/tiling.h"
#include "tests/unit/fixture.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 1500, SIDE = 24, GRIDS = 5, STORED_GRIDS = 3, ACCESSES = 3, MOST_SWEEPS = 10, RANK = 2 };

typedef struct {
  unsigned cells[GRIDS][SIDE][SIDE], sum;
} Memory;

/* In each dimension, iteration x touches slope * x + first. The first access is the write. */
typedef struct {
  int grid, slope[RANK], first[RANK];
} Access;

typedef struct {
  Memory *memory;
  int trips[RANK], loop_of[RANK]; /* both by dimension */
  Access accesses[ACCESSES];
  bool sums;
} Sweep;

static Memory queued, expected;

static unsigned *cell(const Sweep *sweep, int index, const pragmacc_int *loops, const pragmacc_int *shifts) {
  const Access *access = &sweep->accesses[index];
  pragmacc_int at[RANK];
  for (int d = 0; d < RANK; d++) at[d] = access->slope[d] * loops[sweep->loop_of[d]] + access->first[d];
  return pragmacc_own(&sweep->memory->cells[access->grid][at[0]][at[1]], shifts ? shifts[index] : 0);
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

static pragmacc_site plain = {.leaves = {leaf}},
                     summing = {.leaves = {leaf}, .combine = combine, .partial_size = sizeof(unsigned)};

static bool is_rare(int odds) { return odds > 0 && random_below(odds) == 0; }

/* An access mostly moves with the write, a few cells away from it. */
static void place_accesses(Sweep *sweep, int d, int odds) {
  int slope = is_rare(odds) ? 2 : 1, direction = is_rare(odds) ? -1 : 1;
  sweep->trips[d] = is_rare(odds) ? 1 + random_below(3) : (SIDE - 4 - random_below(3)) / slope;
  int travel = slope * (sweep->trips[d] - 1), low = 2 + random_below(SIDE - 4 - travel);
  for (int index = 0; index < ACCESSES; index++) {
    Access *access = &sweep->accesses[index];
    access->slope[d] = (index > 0 && is_rare(4 * odds) ? -slope : slope) * direction;
    access->first[d] = low + (access->slope[d] < 0 ? travel : 0) + (index > 0 ? random_below(5) - 2 : 0);
  }
}

static Sweep any_sweep(int target, int odds) {
  Sweep sweep = {.sums = is_rare(odds)};
  sweep.loop_of[0] = is_rare(odds);
  sweep.loop_of[1] = !sweep.loop_of[0];
  for (int d = 0; d < RANK; d++) place_accesses(&sweep, d, odds);
  sweep.accesses[0].grid = target;
  for (int index = 1; index < ACCESSES; index++)
    sweep.accesses[index].grid = (target + 1 + random_below(GRIDS - 1)) % GRIDS;
  if (random_below(4) == 0) sweep.accesses[1] = sweep.accesses[0];
  return sweep;
}

static void add_access(pragmacc_group *group, const Sweep *sweep, int index, bool is_temporary) {
  const Access *access = &sweep->accesses[index];
  pragmacc_array whole, near;
  pragmacc_describe_bytes(&whole, (pragmacc_int)queued.cells[access->grid], sizeof(unsigned), 0);
  near = whole;
  for (int d = 0; d < RANK; d++) {
    int stride = (int)sizeof(unsigned) * (d ? 1 : SIDE),
        last = access->first[d] + access->slope[d] * (sweep->trips[d] - 1);
    pragmacc_add_dimension(&whole, stride, pragmacc_min(access->first[d], last),
                           pragmacc_max(access->first[d], last));
    pragmacc_add_dimension(&near, stride, access->first[d], access->first[d]);
    near.dimensions[d].loop = sweep->loop_of[d];
    near.dimensions[d].step = access->slope[d];
  }
  bool fills = index == 0 && abs(access->slope[0] * access->slope[1]) == 1;
  int flags = (index == 0 ? PRAGMACC_WRITTEN : 0) | (fills ? PRAGMACC_FILLS : 0);
  pragmacc_add_access(group, &whole, &near, flags | (is_temporary ? PRAGMACC_TEMPORARY : 0), index);
}

static void run_both_ways(pragmacc_group *group, Sweep sweep, bool has_temporaries) {
  pragmacc_box box = {.count = {sweep.trips[sweep.loop_of[0]], sweep.trips[sweep.loop_of[1]]}};
  pragmacc_launch launch = {.environment = &sweep,
                            .environment_size = sizeof sweep,
                            .trips = {box.count[0], 1},
                            .work = 1e6,
                            .points = (double)box.count[1]};
  unsigned sum = 0;
  sweep.memory = &expected;
  leaf(&sweep, &box, &sum);
  if (sweep.sums) finish(&sweep, &sum);
  sweep.memory = &queued;
  cr_assert(pragmacc_start_entry(group, NULL));
  pragmacc_add_sweep(group, (int)group->queue->entries.count, 0, launch.work,
                     (pragmacc_int[]){box.count[0], box.count[1], 1});
  for (int index = 0; index < ACCESSES; index++)
    add_access(group, &sweep, index, has_temporaries && sweep.accesses[index].grid >= STORED_GRIDS);
  launch.site = sweep.sums ? &summing : &plain;
  cr_assert(pragmacc_end_entry(group, &launch, sweep.sums ? finish : NULL));
}

static pragmacc_group new_round(void) {
  ((pragmacc_settings *)pragmacc_get_settings())->is_forced = random_below(4) > 0;
  for (int grid = 0; grid < GRIDS; grid++)
    for (int i = 0; i < SIDE * SIDE; i++) expected.cells[grid][i / SIDE][i % SIDE] = random_below(1 << 20);
  queued = expected;
  return (pragmacc_group){.threads = 1 + random_below(6), .tile = {random_below(6), random_below(9)}};
}

Test(tiles, keep_every_dependence) {
  for (int round = 0; round < ROUNDS; round++) {
    pragmacc_group group = new_round();
    int odds = 5 * random_below(4);
    for (int left = 2 + random_below(MOST_SWEEPS); left > 0; left--)
      run_both_ways(&group, any_sweep(random_below(GRIDS), odds), false);
    pragmacc_close(&group);
    cr_assert(memcmp(&queued, &expected, sizeof queued) == 0, "round %d", round);
  }
}

Test(tiles, with_temporaries_in_buffers_store_the_same) {
  int buffered = 0;
  for (int round = 0; round < ROUNDS; round++) {
    pragmacc_group group = new_round();
    int odds = 5 * random_below(4);
    for (int left = 1 + random_below(3); left >= 0; left--) {
      int temporary = STORED_GRIDS + random_below(GRIDS - STORED_GRIDS);
      run_both_ways(&group, any_sweep(left == 0 || is_rare(8) ? random_below(STORED_GRIDS) : temporary, odds),
                    true);
    }
    pragmacc_close(&group);
    cr_assert(memcmp(&queued, &expected, STORED_GRIDS * sizeof queued.cells[0]) == 0, "round %d", round);
    cr_assert_eq(queued.sum, expected.sum, "round %d", round);
    buffered += memcmp(&queued, &expected, sizeof queued) != 0;
  }
  cr_assert_gt(buffered, ROUNDS / 4);
}
