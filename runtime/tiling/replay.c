/* A time loop is described and planned once. A queue that has drained keeps its sweeps and its plan, with a
 * record of the launches that they came from. If the same launches come again, with the same values, they
 * only have to be counted. A few such queues are kept, for steps that drain several times or that swap
 * buffers. */
#include "tiling.h"

#include <stdlib.h>
#include <string.h>

enum { SPARE_QUEUES = 8 };

static pragmacc_queue *spare_queues[SPARE_QUEUES];
static unsigned spare_turn;

static int is_recorded_as(const pragmacc_queue *queue, pragmacc_int index, const pragmacc_launch *launch) {
  const pragmacc_recorded_launch *record = &queue->records.items[index];
  return index < queue->records.count && record->loop == launch->loop && record->site_number != 0 &&
         record->site_number == __atomic_load_n(&launch->loop->site.number, __ATOMIC_RELAXED) &&
         record->entry == queue->entries.count && record->work == launch->work &&
         record->points == launch->points && record->value_count == launch->value_count &&
         memcmp(queue->values.items + record->first_value, launch->values,
                (size_t)launch->value_count * sizeof *launch->values) == 0;
}

static int starts_with(const pragmacc_queue *queue, const pragmacc_launch *launch) {
  return queue && queue->has_plan && launch && is_recorded_as(queue, 0, launch);
}

static void free_queue(pragmacc_queue *queue) {
  if (!queue) return;
  free(queue->entries.items);
  free(queue->sweeps.items);
  free(queue->accesses.items);
  free(queue->results.items);
  free(queue->tables.items);
  free(queue->pool.items);
  free(queue->regions.items);
  free(queue->links.items);
  free(queue->clusters.items);
  free(queue->records.items);
  free(queue->values.items);
  free(queue->plan.items);
  free(queue->buffer_plan);
  free(queue);
}

void pragmacc_return_queue(pragmacc_queue *queue) {
  int i = 0;
  pragmacc_lock();
  while (i < SPARE_QUEUES - 1 && spare_queues[i]) i++;
  queue = __atomic_exchange_n(&spare_queues[i], queue, __ATOMIC_RELAXED);
  pragmacc_unlock();
  free_queue(queue);
}

/* A plan is given up only when there is no room for a new queue, and then each in turn. */
static int best_spare(const pragmacc_launch *launch) {
  int i, unplanned = -1, count = 0;
  for (i = 0; i < SPARE_QUEUES; i++) {
    if (starts_with(spare_queues[i], launch)) return i;
    if (spare_queues[i] && !spare_queues[i]->has_plan) unplanned = i;
    count += spare_queues[i] != NULL;
  }
  return unplanned >= 0 || count < SPARE_QUEUES ? unplanned : (int)(spare_turn++ % SPARE_QUEUES);
}

pragmacc_queue *pragmacc_open_queue(pragmacc_queue *own, const pragmacc_launch *launch) {
  pragmacc_queue *queue = own;
  if (!starts_with(own, launch)) {
    int index;
    if (own) pragmacc_return_queue(own);
    pragmacc_lock();
    index = best_spare(launch);
    queue = index < 0 ? NULL : __atomic_exchange_n(&spare_queues[index], NULL, __ATOMIC_RELAXED);
    pragmacc_unlock();
  }
  if (!queue) return calloc(1, sizeof *queue);
  queue->replayed = 0;
  if (!starts_with(queue, launch)) queue->has_plan = queue->records.count = queue->values.count = 0;
  return queue;
}

/* Planning has changed the sweeps and accesses, so those that were only counted are described again. */
void pragmacc_stop_replay(pragmacc_group *group) {
  pragmacc_queue *queue = group->queue;
  const pragmacc_recorded_launch *record;
  pragmacc_launch launch = {0};
  if (!queue->has_plan) return;
  queue->has_plan = 0;
  queue->sweeps.count = queue->accesses.count = queue->values.count = 0;
  queue->records.count = queue->replayed;
  launch.group = group;
  PRAGMACC_EACH(record, queue->records) {
    launch.loop = record->loop;
    launch.values = queue->values.items + record->first_value;
    launch.work = record->work;
    pragmacc_describe_sweeps(&launch, (int)record->entry);
    queue->values.count = record->first_value + record->value_count;
  }
  queue->draft_must_wait = 0;
}

const pragmacc_recorded_launch *pragmacc_find_record(const pragmacc_launch *launch) {
  const pragmacc_queue *queue = launch->group->queue;
  if (queue->has_plan && is_recorded_as(queue, queue->replayed, launch))
    return &queue->records.items[queue->replayed];
  pragmacc_stop_replay(launch->group);
  return NULL;
}

/* Without memory the record stays short, and the plan is not kept. */
void pragmacc_record_launch(const pragmacc_launch *launch) {
  pragmacc_queue *queue = launch->group->queue;
  pragmacc_recorded_launch *record;
  queue->replayed++;
  if (queue->has_plan || !PRAGMACC_RESERVE(queue->records, 1) ||
      !PRAGMACC_RESERVE(queue->values, launch->value_count))
    return;
  record = &queue->records.items[queue->records.count++];
  *record = (pragmacc_recorded_launch){launch->loop,
                                       __atomic_load_n(&launch->loop->site.number, __ATOMIC_RELAXED),
                                       queue->entries.count - 1,
                                       queue->sweeps.count,
                                       queue->accesses.count,
                                       queue->values.count,
                                       launch->value_count,
                                       launch->work,
                                       launch->points};
  memcpy(queue->values.items + queue->values.count, launch->values,
         (size_t)launch->value_count * sizeof *launch->values);
  queue->values.count += launch->value_count;
}
