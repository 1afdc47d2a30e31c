/* Saves the arrays that a launch writes in place, and puts their values back if its kernel stops. */
#include "loops.h"

#include <stdlib.h>

enum { SLICE_BYTES = 1 << 16 };

typedef struct {
  pragmacc_int low, high;
  pragmacc_slice_action *treat;
  const void *state;
} sliced_span;

static void run_slice(void *state, pragmacc_int slice, int thread) {
  const sliced_span *span = state;
  pragmacc_int low = span->low + slice * SLICE_BYTES;
  (void)thread;
  span->treat(span->state, low, pragmacc_min(low + SLICE_BYTES, span->high));
}

/* Each thread gets about what its iterations write. */
void pragmacc_in_slices(int threads, pragmacc_int low, pragmacc_int high, pragmacc_slice_action *treat,
                        const void *state) {
  sliced_span span = {low, high, treat, state};
  pragmacc_context context;
  if (high - low > SLICE_BYTES && pragmacc_get_context(&context))
    pragmacc_run_chunks(threads, &context, pragmacc_divide_up(high - low, SLICE_BYTES), 0, run_slice, &span);
  else
    treat(state, low, high);
}

typedef struct {
  char *copy;         /* of the span */
  pragmacc_int bytes; /* so far */
  int must_probe, threads;
} undo_cursor;

static int count_span(void *state, pragmacc_int low, pragmacc_int high) {
  undo_cursor *cursor = state;
  cursor->bytes += high - low;
  return !cursor->must_probe || pragmacc_is_readable(low, high);
}

static void save_slice(const void *shift, pragmacc_int low, pragmacc_int high) {
  pragmacc_copy_unwatched(low, high, *(const pragmacc_int *)shift);
}

static int save_span(void *state, pragmacc_int low, pragmacc_int high) {
  undo_cursor *cursor = state;
  pragmacc_int shift = (pragmacc_int)cursor->copy - low;
  pragmacc_in_slices(cursor->threads, low, high, save_slice, &shift);
  cursor->copy += high - low;
  return 1;
}

static int put_back_span(void *state, pragmacc_int low, pragmacc_int high) {
  undo_cursor *cursor = state;
  pragmacc_restore_changes(low, high, cursor->copy);
  cursor->copy += high - low;
  return 1;
}

static int meets_another(const pragmacc_stop *stop, const pragmacc_array *array) {
  const pragmacc_array *other;
  for (other = stop->arrays; other < stop->arrays + stop->loop->guarded; other++)
    if (other != array && other->low < array->high && array->low < other->high) return 1;
  return 0;
}

/* An output needs no copy if the original loop will write all of it again. */
static int is_saved(const pragmacc_saved *saved, const pragmacc_undo_row *row) {
  const pragmacc_stop *stop = saved->stop;
  int spares_outputs = stop->kind == PRAGMACC_STOP_IS_LOST_UPDATE || saved->is_in_order;
  if (row->undo == PRAGMACC_UNDO_BY_NOT_MERGING || row->undo == PRAGMACC_UNDO_DEFERRED) return 0;
  return !row->is_only_output || !spares_outputs || meets_another(stop, &stop->arrays[row->array]);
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
static int owns_spans(const pragmacc_array *array) {
  return ((array->flags & PRAGMACC_FILLED) && !has_gaps(array)) || pragmacc_is_alone();
}

static int can_undo(const pragmacc_stop *stop, const pragmacc_undo_row *row) {
  return row->undo == PRAGMACC_UNDO_SPANS &&
         (stop->kind == PRAGMACC_STOP_ENDS_PROGRAM || owns_spans(&stop->arrays[row->array]));
}

int pragmacc_measure_undo(pragmacc_saved *saved) {
  const pragmacc_undo_row *row;
  PRAGMACC_EACH(row, saved->stop->loop->pcc_undos) {
    const pragmacc_array *array = &saved->stop->arrays[row->array];
    undo_cursor cursor = {0};
    cursor.must_probe = array->flags & PRAGMACC_UNSURE;
    if (!is_saved(saved, row)) continue;
    if (!can_undo(saved->stop, row) || !pragmacc_visit_spans(array, count_span, &cursor)) return 0;
    saved->bytes += cursor.bytes;
  }
  return pragmacc_measure_deferrals(saved);
}

/* The room holds its size, the saved spans, and the deferred rows. */
static void visit_saved(const pragmacc_saved *saved, pragmacc_visitor *visit) {
  const pragmacc_undo_row *row;
  undo_cursor cursor = {0};
  cursor.copy = (char *)(saved->room + 1);
  cursor.threads = saved->threads;
  PRAGMACC_EACH(row, saved->stop->loop->pcc_undos) {
    if (is_saved(saved, row)) pragmacc_visit_spans(&saved->stop->arrays[row->array], visit, &cursor);
  }
}

/* The thread keeps its room for the next launch, since fresh pages cost more than the copy. A launch that the
 * kernel itself starts finds none. One that is too small is not freed yet: an extent that has been probed may
 * reach into it. */
static pragmacc_int *take_room(pragmacc_int bytes) {
  pragmacc_int *room = pragmacc_kept.undo_room;
  if (room && *room >= bytes) {
    pragmacc_kept.undo_room = NULL;
    return room;
  }
  if ((room = pragmacc_keep(bytes + (pragmacc_int)sizeof *room))) *room = bytes;
  return room;
}

int pragmacc_save_for_undo(pragmacc_saved *saved, pragmacc_deferral *deferrals) {
  if (!(saved->room = take_room(saved->bytes + saved->deferred_room))) return 0;
  visit_saved(saved, save_span);
  saved->stop->deferrals = saved->deferred_room > 0 ? deferrals : NULL;
  pragmacc_open_deferrals(saved, (pragmacc_int)(saved->room + 1) + saved->bytes);
  return 1;
}

void pragmacc_finish_undo(pragmacc_saved *saved, int undoes) {
  if (undoes)
    visit_saved(saved, put_back_span);
  else
    pragmacc_commit_deferrals(saved);
  pragmacc_free_kept(pragmacc_kept.undo_room);
  pragmacc_kept.undo_room = *saved->room <= pragmacc_spare_address_space() ? saved->room : NULL;
  if (!pragmacc_kept.undo_room) pragmacc_free_kept(saved->room);
}
