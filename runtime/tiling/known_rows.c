/* A row table cannot change while a loop that reads it waits. So what that loop's guards found by walking its
 * rows holds until the queue drains, and the later steps of a time loop need not walk them again. */
#include "tiling.h"

#include <stddef.h>

enum { MOST_KNOWN_ARRAYS = 256 };

static int are_described_alike(const pragmacc_array *a, const pragmacc_array *b) {
  int i;
  if (a->base != b->base || a->size != b->size || a->flags != b->flags || a->rank != b->rank ||
      a->levels != b->levels)
    return 0;
  for (i = 0; i <= a->levels; i++)
    if (a->offsets[i] != b->offsets[i]) return 0;
  for (i = 0; i < a->rank; i++) {
    const pragmacc_dimension *first = &a->dimensions[i], *second = &b->dimensions[i];
    if (first->stride != second->stride || first->low != second->low || first->high != second->high ||
        first->level != second->level)
      return 0;
  }
  return 1;
}

static void recall_measurement(const pragmacc_queue *queue, pragmacc_array *array) {
  const pragmacc_known_array *known;
  PRAGMACC_EACH(known, queue->known_arrays) {
    if (!are_described_alike(&known->array, array)) continue;
    array->low = known->array.low;
    array->high = known->array.high;
    array->rows_ascend = known->array.rows_ascend;
    array->is_measured = 1;
    return;
  }
}

static int were_apart(const pragmacc_queue *queue, const pragmacc_launch *launch) {
  const pragmacc_known_array *known;
  PRAGMACC_EACH(known, queue->known_arrays) {
    int alike = 0;
    while (known->loop == launch->loop && alike < launch->loop->guarded &&
           are_described_alike(&known[alike].array, &launch->arrays[alike]))
      alike++;
    if (alike == launch->loop->guarded) return 1;
  }
  return 0;
}

/* Nothing is remembered if the loop may leave part of an array alone, since that part may change while it
 * waits. */
static void remember_arrays(pragmacc_queue *queue, const pragmacc_launch *launch) {
  int i, count = launch->loop->guarded;
  for (i = 0; i < count; i++)
    if (launch->arrays[i].flags & (PRAGMACC_UNSURE | PRAGMACC_PROBED)) return;
  if (queue->known_arrays.count >= MOST_KNOWN_ARRAYS || were_apart(queue, launch) ||
      !PRAGMACC_RESERVE(queue->known_arrays, count))
    return;
  for (i = 0; i < count; i++) {
    pragmacc_known_array *known = &queue->known_arrays.items[queue->known_arrays.count++];
    known->loop = i == 0 ? launch->loop : NULL;
    known->array = launch->arrays[i];
  }
}

int pragmacc_guard_rows(pragmacc_launch *launch) {
  const pragmacc_queue *queue = pragmacc_is_waiting(launch->group) ? launch->group->queue : NULL;
  int i, outcome;
  launch->arrays = PRAGMACC_GUARDED_ARRAYS(launch->loop);
  pragmacc_describe_guarded(launch->loop, launch->values, launch->arrays);
  for (i = 0; queue && i < launch->loop->guarded; i++)
    if (launch->arrays[i].levels > 0) recall_measurement(queue, &launch->arrays[i]);
  outcome = pragmacc_check_guarded(launch, queue && were_apart(queue, launch));
  if (outcome == PRAGMACC_QUEUED) remember_arrays(launch->group->queue, launch);
  return outcome;
}
