/* A kernel stops where its loop would take an error path, or read what it writes. All that the launch has
 * written is then put back, and the original loop runs: it meets the first error, and reports it once.
 *
 * A path after which the program goes on may be the loop's ordinary end, with bounds that reach beyond its
 * arrays. So threads run ahead only within bounds that one thread has already run to their end. */
#include "loops.h"

#include <stdlib.h>
#include <string.h>

enum { SLICE_BYTES = 1 << 16, COMPLETED_LAUNCHES = 1024 };

typedef struct {
  char *copy; /* NULL while the bytes are counted */
  pragmacc_int at;
  int must_probe, threads;
  int is_in_order; /* one thread runs the launch, so the original loop will write all of its outputs again */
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

static int is_saved(const pragmacc_stop *stop, const pragmacc_undo_row *row, const undo_log *log) {
  return !row->is_only_output || !(stop->kind == PRAGMACC_STOP_ENDS_UNSEEN || log->is_in_order) ||
         meets_another(stop->arrays, stop->loop->guarded, &stop->arrays[row->array]);
}

static int visit_undone(const pragmacc_stop *stop, pragmacc_visitor *visit, undo_log *log) {
  const pragmacc_undo_row *row;
  log->at = 0;
  PRAGMACC_EACH(row, stop->loop->pcc_undos) {
    const pragmacc_array *array = &stop->arrays[row->array];
    log->must_probe = (array->flags & PRAGMACC_UNSURE) || log->is_in_order;
    if (is_saved(stop, row, log) && !pragmacc_visit_spans(array, visit, log)) return 0;
  }
  return 1;
}

static int has_gaps(const pragmacc_array *array) {
  const pragmacc_dimension *each;
  pragmacc_int filled = array->size, spanned = array->size;
  for (each = array->dimensions; each < array->dimensions + array->rank; each++) {
    if (each->level != array->levels) continue;
    filled = pragmacc_product(filled, each->high - each->low + 1);
    spanned += pragmacc_product(labs(each->stride), each->high - each->low);
  }
  return filled < spanned;
}

/* Putting back a span with bytes that are not the loop's would also undo what another thread does to them. */
static int can_undo(const pragmacc_stop *stop, const undo_log *log) {
  const pragmacc_undo_row *row;
  if (stop->kind <= PRAGMACC_STOP_ENDS_PROGRAM) return 1;
  PRAGMACC_EACH(row, stop->loop->pcc_undos)
    if (is_saved(stop, row, log) && (!row->is_filled || has_gaps(&stop->arrays[row->array])))
      return pragmacc_is_alone();
  return 1;
}

static unsigned long key_of(const pragmacc_launch *launch) {
  unsigned long key = (unsigned long)launch->site + (unsigned long)launch->trips[0];
  int i;
  for (i = 0; i < launch->value_count; i++) {
    key = (key + (unsigned long)launch->values[i]) * 0x9e3779b97f4a7c15UL;
    key ^= key >> 32;
  }
  return key | 1UL << 63;
}

static int may_run_ahead(const pragmacc_launch *launch) {
  const unsigned long *completed = pragmacc_kept.completed;
  return launch->stop->kind != PRAGMACC_STOP_MAY_BE_END ||
         (completed && completed[key_of(launch) % COMPLETED_LAUNCHES] == key_of(launch));
}

static void note_completion(const pragmacc_launch *launch) {
  pragmacc_memo *memo = pragmacc_known_memo(launch->site);
  if (memo) memo->is_cold = 1;
  if (!pragmacc_kept.completed)
    pragmacc_kept.completed = pragmacc_keep(COMPLETED_LAUNCHES * sizeof(unsigned long));
  if (pragmacc_kept.completed) pragmacc_kept.completed[key_of(launch) % COMPLETED_LAUNCHES] = key_of(launch);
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

/* A rehearsal is always undone. */
static int run_with_copies(pragmacc_launch *launch, int is_in_order) {
  pragmacc_stop *stop = launch->stop;
  pragmacc_status before = pragmacc_get_status(launch->site->flags);
  undo_log log = {.is_in_order = is_in_order};
  pragmacc_int *room;
  int outcome;
  if (!visit_undone(stop, count_span, &log) || !can_undo(stop, &log))
    return pragmacc_fall_back(launch->site, NULL);
  if (!pragmacc_is_worth_preparing(launch, log.at / 4)) return PRAGMACC_DECLINED;
  if (!(room = take_room(log.at))) return pragmacc_fall_back(launch->site, NULL);
  log.copy = (char *)(room + 1);
  log.threads = pragmacc_launch_threads(launch->site, launch);
  visit_undone(stop, save_in_slices, &log);
  outcome = pragmacc_next_phase(launch);
  if (stop->has_stopped || (is_in_order && launch->threads == PRAGMACC_REFERENCE_RUN)) {
    visit_undone(stop, put_back_span, &log);
    pragmacc_reset_status(before, launch->site->flags);
  }
  if (stop->has_stopped) outcome = pragmacc_fall_back(launch->site, NULL);
  if (is_in_order && outcome == PRAGMACC_RAN) note_completion(launch);
  return_room(room);
  return outcome;
}

/* PRAGMACC_FORCE wants threads in every launch, so the run in order is then only a rehearsal. */
static int rehearse(pragmacc_launch launch) {
  void *before = __builtin_alloca((size_t)launch.environment_size);
  int outcome;
  memcpy(before, launch.environment, (size_t)launch.environment_size);
  launch.threads = PRAGMACC_REFERENCE_RUN;
  outcome = run_with_copies(&launch, 1);
  memcpy(launch.environment, before, (size_t)launch.environment_size);
  return outcome;
}

static void describe_arrays(const pragmacc_launch *launch, pragmacc_array *arrays) {
  int i;
  pragmacc_describe_guarded(launch->loop, launch->values, arrays);
  for (i = 0; i < launch->loop->guarded; i++) pragmacc_measure(&arrays[i]);
  launch->stop->loop = launch->loop;
  launch->stop->arrays = arrays;
}

int pragmacc_has_true_bounds(pragmacc_launch launch) {
  pragmacc_array *arrays = PRAGMACC_GUARDED_ARRAYS(launch.loop);
  if (!launch.stop || may_run_ahead(&launch)) return 1;
  describe_arrays(&launch, arrays);
  while (*launch.phase++ != pragmacc_undo_if_stopped) continue;
  return rehearse(launch) == PRAGMACC_RAN;
}

int pragmacc_undo_if_stopped(pragmacc_launch *launch) {
  pragmacc_array *arrays = PRAGMACC_GUARDED_ARRAYS(launch->loop);
  describe_arrays(launch, arrays);
  if (may_run_ahead(launch)) return run_with_copies(launch, 0);
  if (pragmacc_get_settings()->is_forced)
    return rehearse(*launch) == PRAGMACC_RAN ? run_with_copies(launch, 0) : PRAGMACC_DECLINED;
  launch->threads = 1;
  return run_with_copies(launch, 1);
}
