/* Saves the arrays that a launch writes, and puts their values back if its kernel stops. */
#include "loops.h"

#include <stdlib.h>
#include <string.h>

enum { SLICE_BYTES = 1 << 16 };

typedef struct {
  char *copy;         /* of the span */
  pragmacc_int marks; /* of its array, or 0 */
  pragmacc_int bytes; /* so far */
  int must_probe, threads;
  pragmacc_int low, high; /* the span that is being copied */
} undo_cursor;

static int count_span(void *state, pragmacc_int low, pragmacc_int high) {
  undo_cursor *cursor = state;
  cursor->bytes += high - low;
  return !cursor->must_probe || pragmacc_is_readable(low, high);
}

static void save_slice(void *state, pragmacc_int slice, int thread) {
  const undo_cursor *cursor = state;
  pragmacc_int low = cursor->low + slice * SLICE_BYTES, high = pragmacc_min(low + SLICE_BYTES, cursor->high);
  (void)thread;
  pragmacc_copy_unwatched(low, high, (pragmacc_int)cursor->copy - cursor->low);
  if (cursor->marks) memset(PRAGMACC_POINTER(low + cursor->marks), 0, (size_t)(high - low));
}

/* Each thread copies about what it is going to write. */
static int save_in_slices(void *state, pragmacc_int low, pragmacc_int high) {
  undo_cursor *cursor = state;
  pragmacc_int slices = pragmacc_divide_up(high - low, SLICE_BYTES);
  pragmacc_context context;
  cursor->low = low;
  cursor->high = high;
  if (slices > 1) pragmacc_get_context(&context);
  if (slices > 1)
    pragmacc_run_chunks(cursor->threads, &context, slices, 0, save_slice, cursor);
  else
    save_slice(cursor, 0, 0);
  cursor->copy += high - low;
  return 1;
}

static int put_back_span(void *state, pragmacc_int low, pragmacc_int high) {
  undo_cursor *cursor = state;
  pragmacc_int at;
  if (!cursor->marks) pragmacc_restore_changes(low, high, cursor->copy);
  for (at = low; cursor->marks && at < high; at++)
    if (*PRAGMACC_POINTER(at + cursor->marks))
      pragmacc_restore_changes(at, at + 1, cursor->copy + (at - low));
  cursor->copy += high - low;
  return 1;
}

static int meets_another(const pragmacc_stop *stop, const pragmacc_array *array) {
  const pragmacc_array *other;
  for (other = stop->arrays; other < stop->arrays + stop->loop->guarded; other++)
    if (other != array && other->low < array->high && array->low < other->high) return 1;
  return 0;
}

/* An output needs no copy if nobody sees it, or if the original loop will write all of it again. */
static int is_saved(const pragmacc_saved *saved, const pragmacc_undo_row *row) {
  const pragmacc_stop *stop = saved->stop;
  int spares_outputs = stop->kind == PRAGMACC_STOP_ENDS_UNSEEN ||
                       stop->kind == PRAGMACC_STOP_IS_LOST_UPDATE || saved->is_in_order;
  if (row->undo == PRAGMACC_UNDO_BY_NOT_MERGING) return 0;
  return row->undo == PRAGMACC_UNDO_MARKED || !row->is_only_output || !spares_outputs ||
         meets_another(stop, &stop->arrays[row->array]);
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
  if (row->undo != PRAGMACC_UNDO_SPANS) return row->undo == PRAGMACC_UNDO_MARKED;
  return stop->kind <= PRAGMACC_STOP_ENDS_PROGRAM || owns_spans(&stop->arrays[row->array]);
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
    if (row->undo != PRAGMACC_UNDO_MARKED) continue;
    saved->marked_bytes += cursor.bytes;
    saved->mark_room += array->high - array->low;
  }
  return 1;
}

/* The room holds its size, the copies, and the marks, which have their arrays' layout. */
static void visit_saved(const pragmacc_saved *saved, pragmacc_visitor *visit, int threads) {
  const pragmacc_stop *stop = saved->stop;
  pragmacc_int *marks = stop->marks, free_at = (pragmacc_int)(saved->room + 1) + saved->bytes;
  const pragmacc_undo_row *row;
  undo_cursor cursor = {0};
  cursor.copy = (char *)(saved->room + 1);
  cursor.threads = threads;
  PRAGMACC_EACH(row, stop->loop->pcc_undos) {
    const pragmacc_array *array = &stop->arrays[row->array];
    cursor.marks = *marks++ = row->undo == PRAGMACC_UNDO_MARKED ? free_at - array->low : 0;
    if (cursor.marks) free_at += array->high - array->low;
    if (is_saved(saved, row)) pragmacc_visit_spans(array, visit, &cursor);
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

int pragmacc_save_for_undo(pragmacc_saved *saved, int threads) {
  saved->room = take_room(saved->bytes + saved->mark_room);
  if (saved->room) visit_saved(saved, save_in_slices, threads);
  return saved->room != NULL;
}

void pragmacc_finish_undo(pragmacc_saved *saved, int undoes) {
  if (undoes) visit_saved(saved, put_back_span, 1);
  pragmacc_free_kept(pragmacc_kept.undo_room);
  pragmacc_kept.undo_room = *saved->room <= pragmacc_spare_address_space() ? saved->room : NULL;
  if (!pragmacc_kept.undo_room) pragmacc_free_kept(saved->room);
}
