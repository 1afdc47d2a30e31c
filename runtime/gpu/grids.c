/* The grids and blocks of each kind of kernel. */
#include "gpu.h"

#include <string.h>

enum {
  THREADS = 256,
  WIDEST_ROW = 128, /* of a block with several */
  MOST_THREADS = 1024,
  DEEPEST_BLOCK = 64,
  LONGEST_SIDE = 65535,
  LONGEST_ROW = 1 << 30, /* so that threads can count their points in 32 bits */
  BLOCKS_TO_FILL = 1024,
  SMALLEST_BLOCK = 64,
  WASTED_SHARE = 12, /* of a row, by which its blocks may reach beyond it */
  CACHE_LINE = 128,
  SECTOR = 32,
  MOST_ROUNDS = 64,
  MOST_CHUNKS = 1 << 15,
  THREADS_FOR_CHUNKS = 64,
  SCRATCH_BYTES = 1 << 26, /* for all copies */
  SECTION_BYTES = 1 << 22, /* the same where the host merges them */
  WAVE_TILE = 128,
  TINY_WAVE_TILE = 5
};

/* The next launch of a kernel. */
typedef struct {
  pragmacc_gpu_run *run;
  const pragmacc_kernel *kernel;
  unsigned grid[PRAGMACC_AXES], block[PRAGMACC_AXES];
} call;

static pragmacc_int within(pragmacc_int value, pragmacc_int least, pragmacc_int most) {
  return pragmacc_max(least, pragmacc_min(value, most));
}

static const char *launch(const call *next, pragmacc_launcher *launcher, pragmacc_domain *domain) {
  void *arguments[] = {next->run->environment, next->run->shifts, domain};
  const char *error;
  pragmacc_device();
  error = launcher(next->grid, next->block, arguments, pragmacc_stream());
  next->run->launches += !error;
  return error;
}

const char *pragmacc_launch_line(pragmacc_gpu_run *run, pragmacc_launcher *launcher, pragmacc_domain *domain,
                                 pragmacc_int blocks, pragmacc_int threads) {
  call next = {run, NULL, {(unsigned)blocks, 1, 1}, {(unsigned)threads, 1, 1}};
  return launch(&next, launcher, domain);
}

/* Whether the program may read what the last iteration leaves in this scratch memory. */
static int is_kept(const pragmacc_private *item) { return !item->merge && !(item->flags & PRAGMACC_DISCARD); }

static int keeps_scratch(const pragmacc_offload *offload) {
  int i;
  for (i = 0; i < offload->launch.private_count; i++)
    if (is_kept(&offload->launch.privates[i])) return 1;
  return 0;
}

static pragmacc_int most_chunks(const pragmacc_offload *offload) {
  const pragmacc_kernels *kernels = offload->remote->kernels;
  pragmacc_int chunks = MOST_CHUNKS;
  int i;
  for (i = 0; i < offload->launch.private_count; i++) {
    const pragmacc_private *item = &offload->launch.privates[i];
    if (((kernels->local_privates | kernels->atomic_privates) >> i & 1) ||
        (item->flags & PRAGMACC_IN_PLACE_ON_GPU))
      continue;
    chunks = within((item->merge ? SECTION_BYTES : SCRATCH_BYTES) / (pragmacc_original_of(item).bytes + 1), 1,
                    chunks);
  }
  return chunks;
}

void pragmacc_divide_domain(pragmacc_gpu_run *run) {
  const pragmacc_offload *offload = run->offload;
  pragmacc_domain *domain = &run->domain;
  const pragmacc_int *trips = offload->grids.items[0].trips;
  pragmacc_int inner = pragmacc_max(pragmacc_product(trips[1], trips[2]), 1), for_block;
  int kind = run->kernels->parts[0].kind;
  domain->unit = domain->blocks = 1;
  if (kind == PRAGMACC_CHUNKS) domain->unit = pragmacc_divide_up(trips[0], most_chunks(offload));
  if (kind == PRAGMACC_WAVE) domain->unit = trips[0];
  if (run->kernels->keeps_blocks) domain->unit = pragmacc_ordered_block(&offload->launch);
  if (kind == PRAGMACC_FOLDING) {
    domain->rounds =
        within(pragmacc_product(trips[0], inner) / PRAGMACC_FOLDING_THREADS / BLOCKS_TO_FILL, 1, MOST_ROUNDS);
    for_block = domain->rounds * PRAGMACC_FOLDING_THREADS;
    domain->unit = pragmacc_max(for_block / inner, 1);
    domain->blocks = pragmacc_divide_up(domain->unit * inner, for_block);
  }
  if (kind != PRAGMACC_POINTS && kind != PRAGMACC_PANELS)
    run->slots = pragmacc_divide_up(pragmacc_length(offload->share.spans[0]), domain->unit) * domain->blocks;
}

/* Few threads form small blocks, so that all multiprocessors get some. */
static pragmacc_int threads_for_block(const pragmacc_kernel *kernel, const pragmacc_domain *domain) {
  pragmacc_int points =
      pragmacc_product(domain->count[0], pragmacc_product(domain->count[1], domain->count[2]));
  pragmacc_int threads = THREADS;
  while (threads > SMALLEST_BLOCK && points / kernel->repeat < threads * BLOCKS_TO_FILL) threads /= 2;
  return threads;
}

static int wastes_threads(pragmacc_int width, pragmacc_int row) {
  return (pragmacc_divide_up(row, width) * width - row) * WASTED_SHARE > row;
}

static void choose_block(call *next, const pragmacc_domain *domain, const pragmacc_int *wanted) {
  const pragmacc_kernel *kernel = next->kernel;
  pragmacc_int left = wanted && wanted[0] > 0 ? MOST_THREADS : threads_for_block(kernel, domain);
  int side;
  PRAGMACC_EACH_AXIS(side) {
    pragmacc_int size = 1, count = domain->count[kernel->loops[side]];
    while (size < count && size < (side == 0 && kernel->depth > 1 ? WIDEST_ROW : THREADS)) size *= 2;
    while (side == 0 && size > (domain->idle ? PRAGMACC_WARP : SMALLEST_BLOCK) &&
           wastes_threads(size, count + domain->idle))
      size /= 2;
    if (wanted && wanted[0] > 0) size = side < kernel->depth ? wanted[side] : 1;
    next->block[side] = (unsigned)within(size, 1, side == 2 ? pragmacc_min(left, DEEPEST_BLOCK) : left);
    left /= next->block[side];
  }
}

/* How many elements lie between a row's first store and the start of its cache line, or of as large a part of
 * one as all rows agree on. */
static unsigned misalignment(const pragmacc_footprint *stores, const pragmacc_domain *domain, int x) {
  pragmacc_int address = stores->base, line = CACHE_LINE, step = 0;
  const pragmacc_term *term;
  for (term = stores->terms; term < stores->terms + stores->rank; term++) {
    if (term->axis == PRAGMACC_NO_AXIS)
      address += term->stride * term->low;
    else
      address += term->stride * term->near_low + term->step * domain->first[term->axis];
    if (term->axis == x) step += term->step;
    while (term->axis != x && (term->axis == PRAGMACC_NO_AXIS ? term->stride : term->step) % line) line /= 2;
  }
  return step > 0 && line >= SECTOR ? (unsigned)((address & (line - 1)) / step) : 0;
}

/* A warp whose stores straddle lines takes a tenth longer. Short rows cannot spare the threads. */
static unsigned count_idle_threads(const call *next, const pragmacc_domain *domain) {
  const pragmacc_kernel *kernel = next->kernel;
  const pragmacc_offload_region *region;
  int x = kernel->loops[0];
  if (kernel->depth == 1 || x >= kernel->shared ||
      (domain->count[x] < WIDEST_ROW && !pragmacc_get_settings()->is_forced))
    return 0;
  PRAGMACC_EACH(region, next->run->offload->regions)
    if ((region->flags & PRAGMACC_WRITTEN) && region->part == kernel->part && !region->rows.count)
      return misalignment(&region->footprint, domain, x);
  return 0;
}

/* A side that is too long for one grid takes several. */
static const char *launch_points(call *next, pragmacc_domain domain, int side) {
  const char *error = NULL;
  pragmacc_int per_block, end;
  int loop;
  if (side == PRAGMACC_AXES) return launch(next, next->kernel->launch, &domain);
  loop = next->kernel->loops[side];
  per_block = (pragmacc_int)next->block[side] * (side == next->kernel->depth - 1 ? next->kernel->repeat : 1);
  if (next->kernel->kind == PRAGMACC_PANELS) per_block = side < 2 ? PRAGMACC_PANEL_SIDE : 1;
  for (end = domain.first[loop] + domain.count[loop]; domain.first[loop] < end && !error;
       domain.first[loop] += domain.count[loop]) {
    domain.count[loop] =
        pragmacc_min(end - domain.first[loop], side ? per_block * LONGEST_SIDE : LONGEST_ROW);
    next->grid[side] = (unsigned)pragmacc_divide_up(domain.count[loop] + (side ? 0 : domain.idle), per_block);
    error = launch_points(next, domain, side + 1);
  }
  return error;
}

/* The user's block may need more registers than there are. */
static const char *launch_all_points(call *next, pragmacc_domain *domain) {
  int before = next->run->launches;
  const char *error;
  domain->idle = count_idle_threads(next, domain);
  choose_block(next, domain, next->run->offload->launch.block);
  error = launch_points(next, *domain, 0);
  if (!error || next->run->offload->launch.block[0] <= 0 || next->run->launches > before) return error;
  choose_block(next, domain, NULL);
  return launch_points(next, *domain, 0);
}

static pragmacc_int in_whole_tiles(pragmacc_int count) { return count - count % PRAGMACC_PANEL_SIDE; }

static const char *launch_panels(call *next, pragmacc_domain *domain) {
  const int *loops = next->kernel->loops;
  next->block[0] = next->block[1] = PRAGMACC_PANEL_THREADS;
  next->block[2] = 1;
  domain->count[loops[0]] = in_whole_tiles(domain->count[loops[0]]);
  domain->count[loops[1]] = in_whole_tiles(domain->count[loops[1]]);
  return launch_points(next, *domain, 0);
}

static const char *launch_rim(call *next, const pragmacc_domain *domain) {
  int x = next->kernel->loops[0], y = next->kernel->loops[1];
  pragmacc_domain below = *domain, beside = *domain;
  const char *error;
  beside.count[y] = in_whole_tiles(domain->count[y]);
  beside.first[x] += in_whole_tiles(domain->count[x]);
  beside.count[x] %= PRAGMACC_PANEL_SIDE;
  below.first[y] += beside.count[y];
  below.count[y] %= PRAGMACC_PANEL_SIDE;
  error = launch_all_points(next, &beside);
  return error ? error : launch_all_points(next, &below);
}

/* The last chunk runs alone on the originals, and so leaves them as the serial loop does. */
static const char *launch_last_chunk(call *next, pragmacc_domain *domain, pragmacc_int iterations) {
  const pragmacc_launch *described = &next->run->offload->launch;
  int i;
  domain->first_slot += domain->count[0] / domain->unit;
  domain->first[0] += domain->count[0];
  domain->count[0] = iterations;
  for (i = 0; i < described->private_count; i++) {
    if (!is_kept(&described->privates[i])) continue;
    domain->windows[i].shift = next->run->shifts[i];
    domain->windows[i].pitch = domain->windows[i].copies_in = 0;
  }
  return pragmacc_launch_line(next->run, next->kernel->launch, domain, 1, 1);
}

static const char *launch_chunks(call *next, pragmacc_domain *domain) {
  int ends_apart = keeps_scratch(next->run->offload) &&
                   domain->first[0] + domain->count[0] == next->run->offload->launch.trips[0];
  pragmacc_int last = ends_apart ? (domain->count[0] - 1) % domain->unit + 1 : 0;
  pragmacc_int chunks = pragmacc_divide_up(domain->count[0] -= last, domain->unit);
  const char *error =
      chunks == 0 ? NULL
                  : pragmacc_launch_line(next->run, next->kernel->launch, domain,
                                         pragmacc_divide_up(chunks, THREADS_FOR_CHUNKS), THREADS_FOR_CHUNKS);
  return error || !ends_apart ? error : launch_last_chunk(next, domain, last);
}

static const char *launch_blocks(call *next, pragmacc_domain *domain) {
  pragmacc_int blocks = pragmacc_divide_up(domain->count[0], domain->unit) * domain->blocks;
  pragmacc_int points = pragmacc_product(domain->unit, domain->count[1] * domain->count[2]);
  pragmacc_int threads = PRAGMACC_FOLDING_THREADS;
  if (next->kernel->kind == PRAGMACC_LANE_THREADS) {
    threads = THREADS_FOR_CHUNKS;
    blocks = pragmacc_divide_up(blocks * PRAGMACC_SUM_LANES, threads);
  }
  if (next->kernel->kind == PRAGMACC_SUMMING)
    threads = pragmacc_min(PRAGMACC_SUMMING_THREADS(next->run->kernels->partial_size),
                           (pragmacc_divide_up(points, PRAGMACC_WARP) + 1) * PRAGMACC_WARP);
  return pragmacc_launch_line(next->run, next->kernel->launch, domain, blocks, threads);
}

/* The diagonal of the tile that holds this column of a strip's row. */
static pragmacc_int diagonal_of(const pragmacc_domain *domain, pragmacc_int row, pragmacc_int column) {
  return row / domain->width + (row * domain->skew + column) / domain->width;
}

static const char *launch_wave(call *next, pragmacc_domain *domain) {
  const pragmacc_wave *wave = next->run->offload->launch.wave;
  pragmacc_launcher *last_row = next->run->offload->remote->kernels->last_row;
  pragmacc_int side = pragmacc_get_settings()->is_forced ? TINY_WAVE_TILE : WAVE_TILE, end = 0, strips;
  const char *error = NULL;
  domain->count[0] -= last_row != NULL;
  domain->count[1] = wave->trips[1] + 1;
  domain->count[2] = wave->trips[2] + 1;
  domain->skew = wave->skew;
  domain->width = side;
  for (strips = pragmacc_divide_up(domain->count[0], side); domain->first_strip < strips && !error;) {
    while (end < strips && diagonal_of(domain, end * side, 0) <= domain->diagonal) end++;
    if (end > domain->first_strip)
      error = pragmacc_launch_line(next->run, next->kernel->launch, domain, end - domain->first_strip, side);
    domain->diagonal++;
    while (domain->first_strip < end &&
           diagonal_of(domain, (domain->first_strip + 1) * side - 1, domain->count[1]) < domain->diagonal)
      domain->first_strip++;
  }
  domain->first[0] = domain->count[0];
  domain->count[0] = 1;
  return error || !last_row ? error : pragmacc_launch_line(next->run, last_row, domain, 1, 1);
}

static const char *launch_kernel(pragmacc_gpu_run *run, int number, pragmacc_range span) {
  const pragmacc_offload *offload = run->offload;
  call next = {.run = run, .kernel = &run->kernels->parts[number]};
  pragmacc_domain domain = run->domain;
  int i;
  memcpy(domain.count, offload->grids.items[number].trips, sizeof domain.count);
  for (i = 0; i < (offload->share.part == PRAGMACC_EVERY_PART ? 1 : next.kernel->shared); i++) {
    domain.first[i] = (i ? offload->share.spans[i] : span).low;
    domain.count[i] = pragmacc_length(i ? offload->share.spans[i] : span);
  }
  domain.first_slot = (span.low - offload->share.spans[0].low) / domain.unit * domain.blocks;
  for (i = 0; i < offload->launch.private_count; i++)
    if ((offload->launch.privates[i].flags & PRAGMACC_IN_PLACE_ON_GPU) && !domain.windows[i].spread)
      domain.windows[i].shift = run->shifts[i];
  switch (next.kernel->kind) {
  case PRAGMACC_POINTS: return launch_all_points(&next, &domain);
  case PRAGMACC_CHUNKS: return launch_chunks(&next, &domain);
  case PRAGMACC_PANELS: return launch_panels(&next, &domain);
  case PRAGMACC_RIM: return launch_rim(&next, &domain);
  case PRAGMACC_WAVE: return launch_wave(&next, &domain);
  default: return launch_blocks(&next, &domain);
  }
}

const char *pragmacc_launch_kernels(pragmacc_gpu_run *run, pragmacc_range span) {
  int part = run->offload->share.part, number;
  const char *error = NULL;
  for (number = 0; number < run->offload->grids.count && !error; number++)
    if (part == PRAGMACC_EVERY_PART || part == run->kernels->parts[number].part)
      error = launch_kernel(run, number, span);
  return error;
}

const char *pragmacc_launch_fold(pragmacc_gpu_run *run) {
  pragmacc_domain domain = run->domain;
  if (run->slots < 2 || !run->kernels->fold) return NULL;
  domain.count[0] = run->slots;
  return pragmacc_launch_line(run, run->kernels->fold, &domain, 1, PRAGMACC_FOLDING_THREADS);
}
