/* Decides which loop of each sweep runs along which axis, by the strides of its data. Any choice is correct:
 * a poor one only gives long distances. */
#include "tiling.h"

/* memcpy and memset go byte by byte over what other sweeps see as wider elements. */
static pragmacc_int element_size(const pragmacc_queue *queue, const pragmacc_sweep *sweep,
                                 const pragmacc_access *access) {
  const pragmacc_access *other;
  if (access->footprint.size == 1 && !queue->entries.items[sweep->entry].site->name)
    PRAGMACC_EACH(other, queue->accesses)
      if (other->footprint.size > 1 && pragmacc_ranges_meet(other->hull, access->hull))
        return other->footprint.size;
  return access->footprint.size;
}

/* The loop's stride in elements: that of its first write, else its longest. 0 if no access follows it. */
static double loop_stride(const pragmacc_queue *queue, const pragmacc_sweep *sweep, int loop) {
  const pragmacc_access *access;
  const pragmacc_term *term;
  double stride = 0;
  if (sweep->loop_trips[loop] < 2 || (loop > 0 && queue->entries.items[sweep->entry].block)) return 0;
  PRAGMACC_EACH_ACCESS(access, queue, sweep)
    PRAGMACC_EACH_TERM(term, &access->footprint) {
      double own;
      if (term->axis != loop) continue;
      own = (double)term->step / (double)element_size(queue, sweep, access);
      if (access->footprint.is_written) return own;
      if (own * own > stride * stride) stride = own;
    }
  return stride;
}

typedef struct {
  int count, loops[PRAGMACC_AXES], is_falling[PRAGMACC_AXES];
  double strides[PRAGMACC_AXES]; /* the largest first */
} loop_order;

static loop_order order_loops(const pragmacc_queue *queue, const pragmacc_sweep *sweep) {
  loop_order order = {0};
  int loop, at;
  PRAGMACC_EACH_AXIS(loop) {
    double stride = loop_stride(queue, sweep, loop), length = stride < 0 ? -stride : stride;
    /* An outer loop that follows no array still has work to share. */
    if (stride == 0 && (loop > 0 || sweep->loop_trips[0] < 2)) continue;
    if (stride == 0) length = 1e30;
    for (at = order.count++; at > 0 && order.strides[at - 1] < length; at--) {
      order.strides[at] = order.strides[at - 1];
      order.loops[at] = order.loops[at - 1];
    }
    order.strides[at] = length;
    order.loops[at] = loop;
    order.is_falling[loop] = stride < 0;
  }
  return order;
}

static double stride_ratio(double a, double b) { return a > b ? a / b : b / a; }

static int counts_bytes(const loop_order *order) { return order->count == 1 && order->strides[0] < 1; }

/* How many iterations of the sweep's loop make one step on its axis. A flat loop over a whole grid goes by
 * rows if the other sweeps have a loop over rows, and a loop over bytes goes at least by elements. */
static pragmacc_int collapsed_scale(const pragmacc_queue *queue, const pragmacc_sweep *sweep,
                                    const loop_order *own, const loop_order *model) {
  double scale = model->strides[0] / own->strides[0];
  int is_collapsed = own->count == 1 && (model->count > 1 || counts_bytes(own)) &&
                     !queue->entries.items[sweep->entry].block && scale >= 2 &&
                     2 * scale <= (double)sweep->loop_trips[own->loops[0]];
  return is_collapsed ? (pragmacc_int)scale : 1;
}

static void match_loops(pragmacc_sweep *sweep, const loop_order *own, const loop_order *model) {
  int axis, next = 0, i;
  PRAGMACC_EACH_AXIS(axis) {
    sweep->loops[axis] = -1;
    sweep->trips[axis] = 1;
  }
  for (i = 0; i < own->count; i++, next = axis + 1) {
    double stride = own->strides[i] * (double)sweep->scale;
    for (axis = next; axis + own->count - i < model->count; axis++)
      if (stride_ratio(stride, model->strides[axis]) <= stride_ratio(stride, model->strides[axis + 1])) break;
    sweep->loops[axis] = own->loops[i];
    sweep->trips[axis] = pragmacc_divide_up(sweep->loop_trips[own->loops[i]], sweep->scale);
    sweep->is_reversed[axis] = own->is_falling[own->loops[i]];
  }
}

/* An iteration on the axis stands for `scale` iterations of the loop. A block of a reduction runs whole,
 * where its last iteration would, so an iteration also touches what the block's earlier ones do. */
static void turn_to_axis(pragmacc_term *term, const pragmacc_sweep *sweep, pragmacc_int block) {
  pragmacc_int step = term->step / term->stride, before = block ? block - 1 : 0, after = sweep->scale - 1;
  int axis = PRAGMACC_AXES - 1;
  while (axis != PRAGMACC_NO_AXIS && sweep->loops[axis] != term->axis) axis--;
  term->axis = axis;
  if (axis == PRAGMACC_NO_AXIS) return;
  term->near_low += step * (step > 0 ? -before : after);
  term->near_high += step * (step > 0 ? after : -before);
  term->step *= sweep->scale;
  if (!sweep->is_reversed[axis]) return;
  term->near_low += (sweep->trips[axis] - 1) * step * sweep->scale;
  term->near_high += (sweep->trips[axis] - 1) * step * sweep->scale;
  term->step = -term->step;
}

static void turn_accesses_to_axes(pragmacc_queue *queue, const pragmacc_sweep *sweep) {
  pragmacc_access *access;
  pragmacc_term *term;
  int axis;
  PRAGMACC_EACH_ACCESS(access, queue, sweep) {
    PRAGMACC_EACH_AXIS(axis) access->footprint.trips[axis] = sweep->trips[axis];
    PRAGMACC_EACH_TERM(term, &access->footprint)
      if (term->axis != PRAGMACC_NO_AXIS) turn_to_axis(term, sweep, queue->entries.items[sweep->entry].block);
  }
}

void pragmacc_assign_axes(pragmacc_queue *queue) {
  loop_order model = {0}, own;
  pragmacc_sweep *sweep;
  double work, most_work = 0;
  PRAGMACC_EACH(sweep, queue->sweeps) {
    own = order_loops(queue, sweep);
    work = counts_bytes(&own) ? 0 : sweep->work;
    if (own.count < model.count || (own.count == model.count && work <= most_work)) continue;
    model = own;
    most_work = work;
  }
  queue->axes = model.count > 0 ? model.count : 1;
  PRAGMACC_EACH(sweep, queue->sweeps) {
    own = order_loops(queue, sweep);
    sweep->scale = own.count > 0 ? collapsed_scale(queue, sweep, &own, &model) : 1;
    match_loops(sweep, &own, &model);
    turn_accesses_to_axes(queue, sweep);
  }
}
