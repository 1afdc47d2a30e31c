/* A kernel stops where its loop would take an error path, or read what it writes. All that the launch has
 * written is then put back, and the original loop runs: it meets the first error, and reports it once. */
#include "loops.h"

#include <stddef.h>

enum { SLICE_BYTES = 1 << 16 };

typedef struct {
  char *copy; /* NULL while the bytes are counted */
  pragmacc_int at;
  int must_probe, threads;
  pragmacc_int low, high; /* the span that is being copied */
} undo_log;

static int count_span(void *state, pragmacc_int low, pragmacc_int high) {
  undo_log *log = state;
  log->at += high - low;
  return !log->must_probe || pragmacc_is_readable(low, high);
}

static void save_slice(void *state, pragmacc_int slice, int thread) {
  const undo_log *log = state;
  pragmacc_int low = log->low + slice * SLICE_BYTES;
  (void)thread;
  pragmacc_copy_unwatched(low, pragmacc_min(low + SLICE_BYTES, log->high),
                          (pragmacc_int)log->copy + log->at - log->low);
}

/* Each thread copies about what it is going to write. */
static int save_in_slices(void *state, pragmacc_int low, pragmacc_int high) {
  undo_log *log = state;
  pragmacc_int slices = pragmacc_divide_up(high - low, SLICE_BYTES);
  pragmacc_context context;
  log->low = low;
  log->high = high;
  if (slices > 1) pragmacc_get_context(&context);
  if (slices > 1)
    pragmacc_run_chunks(log->threads, &context, slices, 0, save_slice, log);
  else
    save_slice(log, 0, 0);
  log->at += high - low;
  return 1;
}

static int put_back_span(void *state, pragmacc_int low, pragmacc_int high) {
  undo_log *log = state;
  pragmacc_restore_changes(low, high, log->copy + log->at);
  log->at += high - low;
  return 1;
}

static int meets_another(const pragmacc_array *arrays, int count, const pragmacc_array *array) {
  const pragmacc_array *other;
  for (other = arrays; other < arrays + count; other++)
    if (other != array && other->low < array->high && array->low < other->high) return 1;
  return 0;
}

static int visit_undone(const pragmacc_loop *loop, const pragmacc_array *arrays, pragmacc_visitor *visit,
                        undo_log *log) {
  const pragmacc_undo_row *row;
  log->at = 0;
  PRAGMACC_EACH(row, loop->pcc_undos) {
    const pragmacc_array *array = &arrays[row->array];
    log->must_probe = array->flags & PRAGMACC_UNSURE;
    if ((!row->is_only_output || meets_another(arrays, loop->guarded, array)) &&
        !pragmacc_visit_spans(array, visit, log))
      return 0;
  }
  return 1;
}

pragmacc_gap pragmacc_find_gap(const pragmacc_stop *stop, pragmacc_int address, pragmacc_int size) {
  pragmacc_int low = 0, high = PRAGMACC_LARGEST;
  const pragmacc_undo_row *row;
  pragmacc_gap gap;
  PRAGMACC_EACH(row, stop->loop->pcc_undos) {
    const pragmacc_array *array = &stop->arrays[row->array];
    if (pragmacc_touches_nothing(array)) continue;
    if (array->high <= address)
      low = pragmacc_max(low, array->high);
    else
      high = pragmacc_min(high, array->low);
  }
  gap.first = (unsigned long)low;
  gap.count = address <= high - size ? (unsigned long)(high - size - low + 1) : 0;
  return gap;
}

/* The thread keeps its room for the next launch, since fresh pages cost more than the copy. A launch that the
 * kernel itself starts finds none. */
static pragmacc_int *take_room(pragmacc_int bytes) {
  pragmacc_int *room = pragmacc_kept.undo_room;
  pragmacc_kept.undo_room = NULL;
  if (room && *room >= bytes) return room;
  pragmacc_free_kept(room);
  if ((room = pragmacc_keep(bytes + (pragmacc_int)sizeof *room))) *room = bytes;
  return room;
}

static void return_room(pragmacc_int *room) {
  pragmacc_free_kept(pragmacc_kept.undo_room);
  pragmacc_kept.undo_room = *room <= pragmacc_spare_address_space() ? room : NULL;
  if (!pragmacc_kept.undo_room) pragmacc_free_kept(room);
}

int pragmacc_undo_if_stopped(pragmacc_launch *launch) {
  const pragmacc_loop *loop = launch->loop;
  pragmacc_array *arrays = PRAGMACC_GUARDED_ARRAYS(loop);
  pragmacc_status before = pragmacc_get_status(loop->site.flags);
  undo_log log = {0};
  pragmacc_int *room;
  int i, outcome;
  pragmacc_describe_guarded(loop, launch->values, arrays);
  for (i = 0; i < loop->guarded; i++) pragmacc_measure(&arrays[i]);
  if (!visit_undone(loop, arrays, count_span, &log)) return pragmacc_fall_back(launch->site, NULL);
  if (!pragmacc_is_worth_preparing(launch, log.at / 4)) return PRAGMACC_DECLINED;
  if (!(room = take_room(log.at))) return pragmacc_fall_back(launch->site, NULL);
  log.copy = (char *)(room + 1);
  log.threads = pragmacc_launch_threads(launch->site, launch);
  visit_undone(loop, arrays, save_in_slices, &log);
  launch->stop->loop = loop;
  launch->stop->arrays = arrays;
  outcome = pragmacc_next_phase(launch);
  if (launch->stop->has_stopped) {
    visit_undone(loop, arrays, put_back_span, &log);
    pragmacc_reset_status(before, loop->site.flags);
    outcome = pragmacc_fall_back(launch->site, NULL);
  }
  return_room(room);
  return outcome;
}
