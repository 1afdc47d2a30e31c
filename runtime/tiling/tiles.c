/* Runs a band. Each cut between slabs opens into a wedge, so that a slab needs nothing from its neighbours,
 * and the wedges are filled afterwards, and then the rim. Within either, the sweeps follow each other block
 * by block. */
#include "tiling.h"

#include <stddef.h>

static void run_blocks(const pragmacc_kernel_call *call, const pragmacc_entry *entry, char *partials,
                       pragmacc_int trips, pragmacc_box *box) {
  pragmacc_int end = box->first[0] + box->count[0], block = box->first[0] / entry->block;
  pragmacc_int end_block = end == trips ? entry->blocks : end / entry->block;
  for (; block < end_block; block++) {
    box->first[0] = block * entry->block;
    box->count[0] = pragmacc_min(entry->block, trips - box->first[0]);
    pragmacc_call_leaf(call, box, partials + block * entry->site->partial_size);
  }
}

static void call_entry(const pragmacc_queue *queue, const pragmacc_sweep *sweep, pragmacc_box *box) {
  pragmacc_entry *entry = &queue->entries.items[sweep->entry];
  pragmacc_int start = pragmacc_get_settings()->profile ? pragmacc_ticks() : 0;
  pragmacc_kernel_call call = {entry->leaf, queue->pool.items + entry->environment, queue->log,
                               entry->site->flags, sweep->entry};
  if (entry->block)
    run_blocks(&call, entry, queue->pool.items + entry->partials, sweep->loop_trips[0], box);
  else if (call.flags & PRAGMACC_ORDERS_ERRNO)
    pragmacc_call_leaf_by_rows(&call, box, sweep->loop_trips);
  else
    pragmacc_call_leaf(&call, box, 0);
  if (start) __atomic_add_fetch(&entry->ticks, pragmacc_ticks() - start, __ATOMIC_RELAXED);
}

void pragmacc_run_box(const pragmacc_queue *queue, const pragmacc_sweep *sweep, pragmacc_box *box) {
  const pragmacc_entry *entry = &queue->entries.items[sweep->entry];
  if (entry->scratch_count > 0) {
    pragmacc_window *windows = __builtin_alloca((size_t)entry->scratch_count * sizeof *windows);
    pragmacc_open_scratch((const pragmacc_scratch *)(queue->pool.items + entry->scratch),
                          (int)entry->scratch_count, box->first[0] + box->count[0] == sweep->loop_trips[0],
                          (pragmacc_int)__builtin_alloca((size_t)entry->scratch_bytes), windows);
    box->windows = windows;
  }
  call_entry(queue, sweep, box);
}

void pragmacc_run_sweep(const pragmacc_queue *queue, const pragmacc_sweep *sweep,
                        const pragmacc_range *ranges, const pragmacc_int *shifts) {
  pragmacc_box box = {.part = sweep->part, .shifts = shifts};
  int axis;
  PRAGMACC_EACH_AXIS(axis) box.count[axis] = sweep->loop_trips[axis];
  PRAGMACC_EACH_AXIS(axis) {
    pragmacc_int low = pragmacc_max(ranges[axis].low, 0),
                 high = pragmacc_min(ranges[axis].high, sweep->trips[axis]);
    int loop = sweep->loops[axis];
    if (low >= high) return;
    if (loop < 0) continue;
    box.first[loop] = (sweep->is_reversed[axis] ? sweep->trips[axis] - high : low) * sweep->scale;
    box.count[loop] = pragmacc_min((high - low) * sweep->scale, sweep->loop_trips[loop] - box.first[loop]);
  }
  pragmacc_run_box(queue, sweep, &box);
}

/* Along each axis, a piece is a slab, or the wedge between two. */
typedef struct {
  int is_wedge[PRAGMACC_AXES];
  pragmacc_range cuts[PRAGMACC_AXES];
} band_piece;

static pragmacc_int cut_at(const pragmacc_band *band, int axis, pragmacc_int slab) {
  pragmacc_int extent = pragmacc_length(band->positions[axis]), slabs = band->slabs[axis];
  if (slab == 0 || slab == slabs) return slab ? PRAGMACC_SATURATED : -PRAGMACC_SATURATED;
  return band->positions[axis].low + extent / slabs * slab + pragmacc_min(slab, extent % slabs);
}

/* `wedges` has a bit for each axis on which the pieces are wedges. */
static pragmacc_int count_pieces(const pragmacc_band *band, int wedges) {
  pragmacc_int count = 1;
  int axis;
  PRAGMACC_EACH_AXIS(axis)
    count *= wedges >> axis & 1 ? (band->slabs[axis] - 1) * (band->width[axis] > 0) : band->slabs[axis];
  return count;
}

static band_piece piece_numbered(const pragmacc_band *band, int wedges, pragmacc_int number) {
  band_piece piece;
  int axis;
  for (axis = PRAGMACC_AXES - 1; axis >= 0; axis--) {
    pragmacc_int count = band->slabs[axis] - (piece.is_wedge[axis] = wedges >> axis & 1);
    piece.cuts[axis].low = cut_at(band, axis, number % count + piece.is_wedge[axis]);
    piece.cuts[axis].high = cut_at(band, axis, number % count + 1);
    number /= count;
  }
  return piece;
}

/* In values of x + ahead. */
static pragmacc_range range_in_piece(const band_piece *piece, const pragmacc_sweep *sweep, int axis) {
  pragmacc_range range = piece->cuts[axis];
  *(piece->is_wedge[axis] ? &range.high : &range.low) += sweep->ahead[axis] - sweep->behind[axis];
  return range;
}

static void run_block(const pragmacc_queue *queue, const pragmacc_band *band, const band_piece *piece,
                      const pragmacc_int *corner) {
  const pragmacc_sweep *sweep;
  pragmacc_range ranges[PRAGMACC_AXES];
  int axis;
  for (sweep = band->first; sweep < band->end; sweep++) {
    PRAGMACC_EACH_AXIS(axis) {
      pragmacc_range range = range_in_piece(piece, sweep, axis);
      ranges[axis].low = pragmacc_max(range.low, corner[axis]) - sweep->ahead[axis];
      ranges[axis].high = pragmacc_min(range.high, corner[axis] + band->block[axis]) - sweep->ahead[axis];
      ranges[axis] = pragmacc_common(ranges[axis], sweep->interior[axis]);
    }
    pragmacc_run_sweep(queue, sweep, ranges, 0);
  }
}

static void run_piece(const pragmacc_queue *queue, const pragmacc_band *band, const band_piece *piece) {
  pragmacc_int low[PRAGMACC_AXES], high[PRAGMACC_AXES], corner[PRAGMACC_AXES];
  int axis;
  PRAGMACC_EACH_AXIS(axis) {
    low[axis] = pragmacc_max(piece->cuts[axis].low, band->positions[axis].low);
    high[axis] = pragmacc_min(piece->cuts[axis].high + (piece->is_wedge[axis] ? band->width[axis] : 0),
                              band->positions[axis].high + band->skew[axis]);
  }
  for (corner[2] = low[2]; corner[2] < high[2]; corner[2] += band->block[2])
    for (corner[1] = low[1]; corner[1] < high[1]; corner[1] += band->block[1])
      for (corner[0] = low[0]; corner[0] < high[0]; corner[0] += band->block[0])
        run_block(queue, band, piece, corner);
}

/* The pieces that are wedges on the same number of axes can run together. */
typedef struct {
  const pragmacc_queue *queue;
  const pragmacc_band *band;
  pragmacc_int pieces[1 << PRAGMACC_AXES]; /* by their wedges */
} band_phase;

static void run_numbered_piece(void *state, pragmacc_int number, int thread) {
  const band_phase *phase = state;
  band_piece piece;
  int wedges = 0;
  (void)thread;
  while (number >= phase->pieces[wedges]) number -= phase->pieces[wedges++];
  piece = piece_numbered(phase->band, wedges, number);
  run_piece(phase->queue, phase->band, &piece);
}

int pragmacc_run_band(const pragmacc_queue *queue, const pragmacc_band *band) {
  band_phase phase = {queue, band, {0}};
  const pragmacc_sweep *sweep;
  int threads = 0, number, wedges;
  for (number = 0; number <= PRAGMACC_AXES; number++) {
    pragmacc_int count = 0;
    for (wedges = 0; wedges < 1 << PRAGMACC_AXES; wedges++)
      count += phase.pieces[wedges] =
          __builtin_popcount((unsigned)wedges) == number ? count_pieces(band, wedges) : 0;
    if (count > 0)
      threads = (int)pragmacc_max(
          threads, pragmacc_run_chunks(band->threads, &queue->context, count, 1, run_numbered_piece, &phase));
  }
  for (sweep = band->first; sweep < band->end; sweep++) pragmacc_run_rim(queue, band, sweep);
  return threads;
}
