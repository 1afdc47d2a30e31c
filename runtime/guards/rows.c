/* Guards that walk row tables. Their verdict holds while the tables are unchanged, so it is kept with a copy
 * of them: comparing that is far cheaper than sorting the rows again. */
#include "guards.h"

#include <string.h>

/* The second is about what it takes to measure a row, and to find its place among the others. */
enum { TABLE_SLICE = 1 << 17, OPERATIONS_PER_ROW = 24 };

typedef struct {
  const pragmacc_array *first, *end;
} array_list;

typedef struct {
  char *copy; /* NULL while the bytes are counted */
  pragmacc_int at, bytes;
  pragmacc_int low, high; /* the span that is being compared */
  int is_unsure, differs;
} table_cursor;

static int is_readable_span(void *unused, pragmacc_int low, pragmacc_int high) {
  (void)unused;
  return pragmacc_is_readable(low, high);
}

/* The upper tables come first, so no row is followed that has changed. */
static int visit_tables(array_list arrays, pragmacc_visitor *visit, table_cursor *cursor) {
  const pragmacc_array *array;
  int level;
  for (array = arrays.first; array < arrays.end; array++)
    for (level = 0; level < array->levels && !pragmacc_touches_nothing(array); level++) {
      pragmacc_array table = *array;
      table.size = sizeof(void *);
      table.levels = level;
      while (table.rank > 0 && table.dimensions[table.rank - 1].level > level) table.rank--;
      cursor->is_unsure = array->flags & PRAGMACC_UNSURE;
      if ((cursor->is_unsure && !pragmacc_visit_spans(&table, is_readable_span, NULL)) ||
          !pragmacc_visit_spans(&table, visit, cursor))
        return 0;
    }
  return 1;
}

static int copy_span(void *state, pragmacc_int low, pragmacc_int high) {
  table_cursor *cursor = state;
  if (cursor->copy) pragmacc_copy_unwatched(low, high, (pragmacc_int)cursor->copy + cursor->at - low);
  cursor->at += high - low;
  return 1;
}

/* A sanitizer must not see memcmp read pointers that the original loop may never load. */
static int differs_unwatched(pragmacc_int low, const char *copy, pragmacc_int bytes) {
  char piece[1024];
  pragmacc_int at, size;
  for (at = 0; at < bytes; at += size) {
    size = pragmacc_min(bytes - at, sizeof piece);
    pragmacc_copy_unwatched(low + at, low + at + size, (pragmacc_int)piece - low - at);
    if (memcmp(piece, copy + at, (size_t)size) != 0) return 1;
  }
  return 0;
}

static void compare_slice(void *state, pragmacc_int slice, int thread) {
  table_cursor *cursor = state;
  pragmacc_int start = slice * TABLE_SLICE,
               bytes = pragmacc_min(cursor->high - cursor->low - start, TABLE_SLICE);
  const char *copy = cursor->copy + cursor->at + start;
  (void)thread;
  if (cursor->is_unsure ? differs_unwatched(cursor->low + start, copy, bytes)
                        : memcmp(PRAGMACC_POINTER(cursor->low + start), copy, (size_t)bytes) != 0)
    __atomic_store_n(&cursor->differs, 1, __ATOMIC_RELAXED);
}

static int compare_span(void *state, pragmacc_int low, pragmacc_int high) {
  table_cursor *cursor = state;
  pragmacc_int slices = pragmacc_divide_up(high - low, TABLE_SLICE);
  pragmacc_context context;
  if (cursor->at + high - low > cursor->bytes) return 0;
  pragmacc_claim(PRAGMACC_POINTER(low), high - low, PRAGMACC_HOST_READS);
  cursor->low = low;
  cursor->high = high;
  if (slices > 1) pragmacc_get_context(&context);
  if (slices > 1)
    pragmacc_run_chunks(pragmacc_available_threads(), &context, slices, 0, compare_slice, cursor);
  else
    compare_slice(cursor, 0, 0);
  cursor->at += high - low;
  return !cursor->differs;
}

static int has_same_tables(array_list arrays, const pragmacc_verdict *verdict) {
  table_cursor cursor = {0};
  cursor.copy = verdict->tables;
  cursor.bytes = verdict->table_bytes;
  return verdict->tables && visit_tables(arrays, compare_span, &cursor);
}

/* Pointers that are members of larger structs lie among data that keep changing, so those are not copied. */
static void copy_tables(array_list arrays, pragmacc_verdict *verdict, pragmacc_int rows) {
  table_cursor cursor = {0};
  if (!visit_tables(arrays, copy_span, &cursor)) cursor.at = PRAGMACC_LARGEST;
  if (cursor.at != verdict->table_bytes) {
    pragmacc_free_kept(verdict->tables);
    verdict->tables =
        cursor.at <= 2 * (rows + 64) * (pragmacc_int)sizeof(void *) ? pragmacc_keep(cursor.at) : NULL;
    verdict->table_bytes = verdict->tables ? cursor.at : 0;
  }
  cursor.copy = verdict->tables;
  cursor.at = 0;
  if (cursor.copy) visit_tables(arrays, copy_span, &cursor);
}

static pragmacc_int count_rows(array_list arrays) {
  const pragmacc_array *array;
  pragmacc_int all = 0;
  for (array = arrays.first; array < arrays.end; array++) {
    pragmacc_int rows = array->levels > 0 && !pragmacc_touches_nothing(array);
    int d;
    for (d = 0; rows && d < array->rank && array->dimensions[d].level < array->levels; d++)
      rows = pragmacc_product(rows, array->dimensions[d].high - array->dimensions[d].low + 1);
    all += pragmacc_min(rows, PRAGMACC_LARGEST);
  }
  return all;
}

int pragmacc_guard_rows(pragmacc_launch *launch) {
  pragmacc_verdict *verdict = pragmacc_find_verdict(launch);
  pragmacc_memo *memo = pragmacc_known_memo(&launch->loop->site);
  pragmacc_array *described = PRAGMACC_GUARDED_ARRAYS(launch->loop);
  array_list arrays = {described, described + launch->loop->guarded};
  pragmacc_int rows;
  int failed;
  pragmacc_describe_guarded(launch->loop, launch->values, described);
  if (verdict && has_same_tables(arrays, verdict))
    return pragmacc_pass_or_fall_back(launch, (int)verdict->failed_guard);
  rows = count_rows(arrays);
  if (!pragmacc_is_worth_preparing(launch, rows * OPERATIONS_PER_ROW)) return PRAGMACC_DECLINED;
  failed = pragmacc_failed_guard(launch->loop, launch->values, described);
  if (pragmacc_is_lasting(launch->loop, described, failed) &&
      (verdict || (verdict = pragmacc_add_verdict(launch)))) {
    if (memo && !verdict->tables) memo->is_cold = 1;
    verdict->failed_guard = failed;
    copy_tables(arrays, verdict, rows);
  }
  return pragmacc_pass_or_fall_back(launch, failed);
}
