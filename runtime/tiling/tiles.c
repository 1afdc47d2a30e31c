/* Runs a band. Each cut between slabs opens into a wedge, so that a slab needs nothing from its neighbours,
 * and the wedges are filled after a barrier. Within either, the sweeps follow each other block by block. */
#include "tiling.h"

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

void pragmacc_run_box(const pragmacc_queue *queue, const pragmacc_sweep *sweep, pragmacc_box *box) {
  const pragmacc_entry *entry = &queue->entries.items[sweep->entry];
  pragmacc_kernel_call call = {entry->leaf, queue->pool.items + entry->environment, queue->log,
                               entry->site->flags, sweep->entry};
  if (entry->block)
    run_blocks(&call, entry, queue->pool.items + entry->partials, sweep->loop_trips[0], box);
  else if (call.flags & PRAGMACC_ORDERS_ERRNO)
    pragmacc_call_leaf_by_rows(&call, box, sweep->loop_trips);
  else
    pragmacc_call_leaf(&call, box, 0);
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

/* Along each axis, pieces with even numbers are slabs, and those with odd numbers the wedges between them. */
typedef struct {
  int is_wedge[PRAGMACC_AXES];
  pragmacc_range cuts[PRAGMACC_AXES];
} band_piece;

static pragmacc_int cut_at(const pragmacc_band *band, int axis, pragmacc_int slab) {
  pragmacc_int extent = pragmacc_length(band->positions[axis]), slabs = band->slabs[axis];
  if (slab == 0 || slab == slabs) return slab ? PRAGMACC_SATURATED : -PRAGMACC_SATURATED;
  return band->positions[axis].low + extent / slabs * slab + pragmacc_min(slab, extent % slabs);
}

/* Returns its phase: on how many axes it is a wedge. -1 if it is empty. */
static int piece_numbered(const pragmacc_band *band, pragmacc_int number, band_piece *piece) {
  int axis, phase = 0;
  for (axis = PRAGMACC_AXES - 1; axis >= 0; axis--) {
    pragmacc_int count = 2 * band->slabs[axis] - 1, index = number % count;
    number /= count;
    phase += piece->is_wedge[axis] = (int)(index % 2);
    if (piece->is_wedge[axis] && band->width[axis] == 0) return -1;
    piece->cuts[axis].low = cut_at(band, axis, (index + 1) / 2);
    piece->cuts[axis].high = cut_at(band, axis, index / 2 + 1);
  }
  return phase;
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

typedef struct {
  const pragmacc_queue *queue;
  const pragmacc_band *band;
  pragmacc_int pieces, claimed[PRAGMACC_AXES + 1];
  int phases;
} band_run;

/* Each thread starts on the same slab in every band, where its cache may still hold the data. */
static void run_phase(band_run *run, int phase, int thread, int team) {
  pragmacc_int number, seen = 0, own = thread;
  band_piece piece;
  for (number = 0; number < run->pieces; number++) {
    if (piece_numbered(run->band, number, &piece) != phase || seen++ != own) continue;
    run_piece(run->queue, run->band, &piece);
    own = team + __atomic_fetch_add(&run->claimed[phase], 1, __ATOMIC_RELAXED);
  }
}

static void run_phases(void *state, int thread, int team) {
  band_run *run = state;
  int phase;
  for (phase = 0; phase < run->phases; phase++) {
    if (phase > 0 && team > 1) pragmacc_barrier();
    run_phase(run, phase, thread, team);
  }
}

int pragmacc_run_band(const pragmacc_queue *queue, const pragmacc_band *band) {
  band_run run = {.queue = queue, .band = band, .pieces = 1, .phases = 1};
  pragmacc_int slabs = 1;
  int axis;
  PRAGMACC_EACH_AXIS(axis) {
    slabs *= band->slabs[axis];
    run.pieces *= 2 * band->slabs[axis] - 1;
    run.phases += band->slabs[axis] > 1 && band->width[axis] > 0;
  }
  return pragmacc_run_team((int)pragmacc_min(band->threads, slabs), &queue->context, run_phases, &run);
}
