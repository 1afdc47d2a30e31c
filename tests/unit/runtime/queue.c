/* Drives the queue as generated code does, with sweeps that only note how far each point has come. */
#include "runtime/tiling/tiling.h"
#include "tests/unit/fixture.h"

enum { ROWS = 256, COLUMNS = 1024, STEPS = 6, ELEMENT = 64, GRID_BYTES = ROWS * COLUMNS * ELEMENT };

/* The runtime only compares the addresses of flat arrays, so these need no memory. */
#define GRID(index) PRAGMACC_POINTER((1L << 40) + (index) * (1L << 32))

static unsigned char steps_done[ROWS][COLUMNS];
static int boxes, latest_step, deepest, disorders;
static pragmacc_int largest_box;

/* A point reads its neighbours' last step, and overwrites what they read in that step. */
static int is_ready(pragmacc_int j, pragmacc_int i, int step) {
  return j == 0 || i == 0 || j == ROWS - 1 || i == COLUMNS - 1 || steps_done[j][i] == step ||
         steps_done[j][i] == step + 1;
}

static void leaf(const void *environment, const pragmacc_box *box, void *partial) {
  int step = *(const int *)environment;
  (void)partial;
  boxes++;
  latest_step = (int)pragmacc_max(latest_step, step);
  deepest = (int)pragmacc_max(deepest, latest_step - step + 1);
  largest_box = pragmacc_max(largest_box, box->count[0] * box->count[1]);
  for (pragmacc_int j = box->first[0] + 1; j <= box->first[0] + box->count[0]; j++)
    for (pragmacc_int i = box->first[1] + 1; i <= box->first[1] + box->count[1]; i++)
      disorders += steps_done[j][i]++ != step || !is_ready(j - 1, i, step) || !is_ready(j + 1, i, step) ||
                   !is_ready(j, i - 1, step) || !is_ready(j, i + 1, step);
}

static pragmacc_site site = {.leaves = {leaf}};

static void add_access(pragmacc_group *group, const char *grid, int radius, int flags) {
  const int extents[] = {ROWS, COLUMNS}, strides[] = {COLUMNS * ELEMENT, ELEMENT};
  pragmacc_array whole, near;
  pragmacc_describe_bytes(&whole, (pragmacc_int)grid, ELEMENT, 0);
  near = whole;
  for (int d = 0; d < 2; d++) {
    pragmacc_add_dimension(&whole, strides[d], 1 - radius, extents[d] - 2 + radius);
    pragmacc_add_dimension(&near, strides[d], 1 - radius, 1 + radius);
    near.dimensions[d].loop = d;
    near.dimensions[d].step = 1;
  }
  pragmacc_add_access(group, &whole, &near, flags | PRAGMACC_FLOATS, -1);
}

static void add_step(pragmacc_group *group, int step) {
  pragmacc_launch launch = {.environment = &step,
                            .environment_size = sizeof step,
                            .trips = {ROWS - 2, 1},
                            .work = 10.0 * ROWS * COLUMNS};
  cr_assert(pragmacc_start_entry(group, NULL));
  pragmacc_add_sweep(group, (int)group->queue->entries.count, 0, launch.work,
                     (pragmacc_int[]){ROWS - 2, COLUMNS - 2, 1});
  add_access(group, GRID(step % 2), 1, 0);
  add_access(group, GRID(1 - step % 2), 0, PRAGMACC_WRITTEN);
  launch.site = &site;
  cr_assert(pragmacc_end_entry(group, &launch, NULL));
  pragmacc_end_step(group);
}

static void run_steps(pragmacc_group group) {
  int unfinished = 0;
  for (int step = 0; step < STEPS; step++) add_step(&group, step);
  pragmacc_close(&group);
  for (int j = 1; j < ROWS - 1; j++)
    for (int i = 1; i < COLUMNS - 1; i++) unfinished += steps_done[j][i] != STEPS;
  cr_assert_eq(unfinished, 0);
  cr_assert_eq(disorders, 0);
}

Test(queue, steps_over_a_large_grid_follow_each_other_closely) {
  run_steps((pragmacc_group){.threads = 1});
  cr_assert_geq(deepest, 2);
  cr_assert_leq(largest_box, ROWS * COLUMNS / 4);
}

Test(queue, clauses_set_the_tiles_and_their_depth) {
  run_steps((pragmacc_group){.threads = 1, .time_tile = 3, .tile = {8, 32}});
  cr_assert_eq(deepest, 3);
  cr_assert_eq(largest_box, 8 * 32);
}

Test(queue, a_tile_may_be_far_larger_than_the_grid) {
  run_steps((pragmacc_group){.threads = 1, .tile = {INT64_MAX, INT64_MAX}});
}

Test(queue, only_an_access_that_conflicts_waits) {
  pragmacc_group group = {.threads = 1};
  add_step(&group, 0);
  pragmacc_await(&group, GRID(2), 0, 8, 1);
  pragmacc_await(&group, GRID(0), GRID_BYTES / 2, 8, 0);
  cr_assert_eq(boxes, 0);
  pragmacc_await(&group, GRID(0), GRID_BYTES / 2, 8, 1);
  cr_assert_eq(steps_done[1][1], 1);
  add_step(&group, 1);
  pragmacc_await(&group, GRID(0), GRID_BYTES / 2, 8, 0);
  cr_assert_eq(steps_done[1][1], 2);
  pragmacc_close(&group);
}
