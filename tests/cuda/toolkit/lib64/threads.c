/* Runs a grid, a block at a time. Each thread runs as far as it can before the next one starts, and threads
   and blocks come in a scrambled order, so that code which counts on an order gets wrong values. A thread
   that never waits hands its fiber straight to the next. */
#include <string.h>

#include "standin.h"

typedef struct {
  uint3 index;
  Fiber *fiber;  /* null until it starts */
  unsigned mask; /* the lanes that it waits for */
  int source;    /* the lane that it reads, or NO_LANE in __syncwarp */
  unsigned long long offer, received;
} Thread;

typedef struct {
  unsigned alive, waiting;
} Warp;

/* Visits 0 .. count-1 by a stride that has no factor in common with count. */
typedef struct {
  uint64_t count, stride, at;
} Scramble;

enum { NO_LANE = -1 };

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;
int standin_thread;

static const struct standin_kernel *kernel;
static Fiber host = {.started = true};
static Scramble block_order;
static uint64_t blocks_left;

static Thread threads[MAX_THREADS];
static Warp warps[MAX_THREADS / WARP];
static int thread_order[MAX_THREADS], thread_count;
static int ready[MAX_THREADS], ready_count; /* a stack */
static int alive, at_barrier, votes, vote_result;

static uint64_t common_factor(uint64_t a, uint64_t b) { return b ? common_factor(b, a % b) : a; }

static Scramble scramble(uint64_t count, uint64_t seed) {
  uint64_t stride = count / 8 * 3 + seed % 5 + 2;
  while (common_factor(count, stride) != 1) stride++;
  return (Scramble){count, stride % count, seed % count};
}

static uint64_t advance(Scramble *order) { return order->at = (order->at + order->stride) % order->count; }

static uint3 index_in(dim3 size, uint64_t number) {
  return (uint3){number % size.x, number / size.x % size.y, number / size.x / size.y};
}

static void start_block(void) {
  blocks_left--;
  blockIdx = index_in(gridDim, advance(&block_order));
  alive = ready_count = thread_count;
  memcpy(ready, thread_order, thread_count * sizeof *ready);
  for (int first = 0; first < thread_count; first += WARP)
    warps[first / WARP].alive = thread_count - first >= WARP ? ~0U : (1U << (thread_count - first)) - 1;
  standin_block_started();
}

/* Makes another thread the current one; null when the grid is done. */
static Thread *next_thread(void) {
  if (ready_count == 0) {
    if (alive) standin_fault("deadlock: threads wait at a barrier or shuffle that others never reach");
    if (blocks_left == 0) return NULL;
    start_block();
  }
  standin_thread = ready[--ready_count];
  threadIdx = threads[standin_thread].index;
  return &threads[standin_thread];
}

static void release_block_if_complete(void) {
  if (at_barrier == 0 || at_barrier < alive) return;
  vote_result = votes;
  at_barrier = votes = 0;
  for (int i = 0; i < thread_count; i++)
    if (threads[thread_order[i]].fiber) ready[ready_count++] = thread_order[i];
  standin_block_synced();
}

static void release_lanes_if_complete(int warp, unsigned mask) {
  Thread *lanes = &threads[warp * WARP];
  unsigned group = mask & warps[warp].alive;
  if (group & ~warps[warp].waiting) return;
  for (int lane = 0; lane < WARP; lane++)
    if (group >> lane & 1 && lanes[lane].mask != mask) return;
  warps[warp].waiting &= ~group;
  for (int step = 0; step < WARP; step++) {
    int lane = step * 13 % WARP, source = lanes[lane].source;
    if (!(group >> lane & 1)) continue;
    if (source == NO_LANE)
      standin_warp_synced(warp);
    else
      lanes[lane].received = group >> source & 1 ? lanes[source].offer : GARBAGE * (~0ULL / 0xff);
    ready[ready_count++] = warp * WARP + lane;
  }
}

/* As on a GPU, nobody waits for a thread that has returned. */
static void finish_thread(void) {
  int warp = standin_thread / WARP;
  threads[standin_thread].fiber = NULL;
  alive--;
  warps[warp].alive &= ~(1U << standin_lane());
  for (int lane = 0; lane < WARP && warps[warp].waiting; lane++)
    if (warps[warp].waiting >> lane & 1) release_lanes_if_complete(warp, threads[warp * WARP + lane].mask);
  release_block_if_complete();
}

void standin_run_threads(void) {
  for (;;) {
    threads[standin_thread].fiber = standin_fiber;
    kernel->call(kernel);
    finish_thread();
    const Thread *next = next_thread();
    if (next && !next->fiber) continue;
    standin_retire_fiber(standin_fiber);
    standin_switch(standin_fiber, next ? next->fiber : &host);
  }
}

static void let_others_run(void) {
  const Thread *next = next_thread();
  if (next->fiber != standin_fiber)
    standin_switch(standin_fiber, next->fiber ? next->fiber : standin_take_fiber());
}

void standin_run_grid(const struct standin_kernel *launched) {
  static uint64_t launches;
  uint64_t seed = standin_setting("CUDA_STANDIN_SEED", 0) + launches++;
  kernel = launched;
  blocks_left = (uint64_t)gridDim.x * gridDim.y * gridDim.z;
  block_order = scramble(blocks_left, seed);
  thread_count = (int)(blockDim.x * blockDim.y * blockDim.z);
  Scramble order = scramble(thread_count, seed);
  for (int i = 0; i < thread_count; i++) {
    threads[i].index = index_in(blockDim, i);
    thread_order[i] = (int)advance(&order);
  }
  next_thread();
  standin_switch(&host, standin_take_fiber());
}

int standin_lane(void) { return standin_thread % WARP; }

int standin_sync_block(int vote) {
  if (!standin_in_kernel) standin_fault("host code calls __syncthreads");
  at_barrier++;
  votes += vote != 0;
  release_block_if_complete();
  let_others_run();
  return vote_result;
}

unsigned long long standin_shuffle(unsigned mask, unsigned long long offer, int source_lane) {
  if (!standin_in_kernel) standin_fault("host code calls a warp function");
  if (!(mask >> standin_lane() & 1)) standin_fault("the mask %#x leaves out the lane that passes it", mask);
  Thread *self = &threads[standin_thread];
  self->mask = mask;
  self->offer = offer;
  self->source = source_lane;
  warps[standin_thread / WARP].waiting |= 1U << standin_lane();
  release_lanes_if_complete(standin_thread / WARP, mask);
  let_others_run();
  return self->received;
}

void standin_sync_warp(unsigned mask) { standin_shuffle(mask, 0, NO_LANE); }
