/* A row table cannot change while a loop that reads it waits. So what the guards of a waiting loop found by
 * walking its rows holds until the queue drains, and the later steps of a time loop need not walk them again.
 */
#include "backlog.h"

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

int pragmacc_measure_once(const pragmacc_queue *queue, pragmacc_array *array) {
  const pragmacc_known_array *known;
  if (queue && queue->is_waiting)
    PRAGMACC_EACH(known, queue->backlog->known_arrays) {
      if (!are_described_alike(&known->array, array)) continue;
      array->low = known->array.low;
      array->high = known->array.high;
      array->rows_ascend = known->array.rows_ascend;
      return 1;
    }
  return pragmacc_measure(array);
}

int pragmacc_were_apart(const pragmacc_queue *queue, const pragmacc_site *site, const pragmacc_array *arrays,
                        int count) {
  const pragmacc_known_array *known;
  if (queue && queue->is_waiting)
    PRAGMACC_EACH(known, queue->backlog->known_arrays) {
      int alike = 0;
      while (known->site == site && alike < count && are_described_alike(&known[alike].array, &arrays[alike]))
        alike++;
      if (alike == count) return 1;
    }
  return 0;
}

/* What the loop may not touch is not protected by its waiting. */
void pragmacc_remember_arrays(pragmacc_queue *queue, const pragmacc_site *site, const pragmacc_array *arrays,
                              int count) {
  pragmacc_backlog *backlog = queue->backlog;
  int i;
  for (i = 0; i < count; i++)
    if (arrays[i].flags & (PRAGMACC_UNSURE | PRAGMACC_PROBED)) return;
  if (backlog->known_arrays.count >= MOST_KNOWN_ARRAYS || pragmacc_were_apart(queue, site, arrays, count) ||
      !PRAGMACC_RESERVE(backlog->known_arrays, count))
    return;
  for (i = 0; i < count; i++) {
    pragmacc_known_array *known = &backlog->known_arrays.items[backlog->known_arrays.count++];
    known->site = i == 0 ? site : NULL;
    known->array = arrays[i];
  }
}
