/* Rows reached through pointers lie anywhere. For finding distances they get negative addresses at which
 * they lie as in a flat array. That is sound once all rows are known to be apart. */
#include "tiling.h"

#include <stdlib.h>

/* The sizes in the flat space of a row, an inner table and a whole table, as powers of two. */
enum { ROW_BITS = 24, TABLE_BITS = 14, SPACE_BITS = 54, MOST_LEVELS = 3, MOST_TABLES = 64 };

#define POINTER_BYTES ((pragmacc_int)sizeof(void *))

/* How far a byte at this level moves an address in the flat space. */
static pragmacc_int magnification(const pragmacc_array *array, int level) {
  return level == array->levels
             ? 1
             : (1L << (ROW_BITS + TABLE_BITS * (array->levels - 1 - level))) / POINTER_BYTES;
}

static pragmacc_int flat_origin(pragmacc_int table) { return -((table + 1) << (SPACE_BITS + 1)); }

/* A table's record has one dimension for each level, which counts pointers, or bytes at the last level.
 * Returns 0 if the array's span at this level does not fit the flat space. */
static int span_of_level(const pragmacc_array *array, int level, pragmacc_dimension *span) {
  pragmacc_int low = array->offsets[level], high = low, room;
  int d;
  for (d = 0; d < array->rank; d++) {
    const pragmacc_dimension *dimension = &array->dimensions[d];
    if (dimension->level != level) continue;
    if (level < array->levels && dimension->stride != POINTER_BYTES) return 0;
    low += dimension->stride * (dimension->stride < 0 ? dimension->high : dimension->low);
    high += dimension->stride * (dimension->stride < 0 ? dimension->low : dimension->high);
  }
  if (level == array->levels) high += array->size - 1;
  span->stride = level < array->levels ? POINTER_BYTES : 1;
  span->low = low / span->stride;
  span->high = high / span->stride;
  room = (level > 0 ? magnification(array, level - 1) * POINTER_BYTES : 1L << SPACE_BITS) /
         magnification(array, level);
  return low % span->stride == 0 && low > -room / 2 && high < room / 2;
}

static void widen_level(pragmacc_table *table, int level, pragmacc_int low, pragmacc_int high) {
  pragmacc_dimension *span = &table->rows.dimensions[level];
  if (low < span->low || high > span->high) table->is_measured = 0;
  span->low = pragmacc_min(span->low, low);
  span->high = pragmacc_max(span->high, high);
}

static pragmacc_table *table_of(pragmacc_queue *queue, const pragmacc_array *array) {
  pragmacc_table *table;
  int level;
  PRAGMACC_EACH(table, queue->tables)
    if (table->rows.base == array->base && table->rows.levels == array->levels) return table;
  if (queue->tables.count == MOST_TABLES || !PRAGMACC_RESERVE(queue->tables, 1)) return NULL;
  table = &queue->tables.items[queue->tables.count++];
  table->is_measured = table->is_absorbed = 0;
  /* Between the rows of several accesses there may be some that none of them reads. */
  pragmacc_describe_bytes(&table->rows, array->base, 1, PRAGMACC_UNSURE);
  for (level = 0; level <= array->levels; level++) {
    table->rows.offsets[table->rows.levels = level] = 0;
    pragmacc_add_dimension(&table->rows, level < array->levels ? POINTER_BYTES : 1, PRAGMACC_NOWHERE,
                           -PRAGMACC_NOWHERE);
  }
  return table;
}

int pragmacc_flatten(pragmacc_queue *queue, pragmacc_array *array, int is_written) {
  pragmacc_dimension spans[MOST_LEVELS + 1];
  pragmacc_table *table;
  int level, d;
  for (level = 0; level <= array->levels; level++)
    if (array->levels > MOST_LEVELS || !span_of_level(array, level, &spans[level])) return -1;
  if (!(table = table_of(queue, array))) return -1;
  if (is_written) table->rows.flags |= PRAGMACC_WRITTEN;
  array->base = flat_origin(table - queue->tables.items);
  for (level = 0; level <= array->levels; level++) {
    widen_level(table, level, spans[level].low, spans[level].high);
    array->base += array->offsets[level] * magnification(array, level);
  }
  array->offsets[0] = 0;
  for (d = 0; d < array->rank; d++)
    array->dimensions[d].stride *= magnification(array, array->dimensions[d].level);
  return (int)(table - queue->tables.items);
}

static int measure_table(pragmacc_table *table) {
  return table->is_measured || (table->is_measured = pragmacc_measure(&table->rows));
}

static int hull_meets(const pragmacc_table *table, pragmacc_range range) {
  return table->rows.low < range.high && range.low < table->rows.high;
}

static int misses_range(void *state, pragmacc_int low, pragmacc_int high) {
  return !pragmacc_ranges_meet(*(const pragmacc_range *)state, pragmacc_between(low, high));
}

int pragmacc_table_meets(pragmacc_table *table, pragmacc_range range) {
  return !measure_table(table) ||
         (hull_meets(table, range) && !pragmacc_visit_spans(&table->rows, misses_range, &range));
}

static pragmacc_range bytes_of_span(pragmacc_int start, const pragmacc_dimension *span) {
  return pragmacc_between(start + span->low * span->stride, start + (span->high + 1) * span->stride);
}

pragmacc_range pragmacc_table_entries(const pragmacc_table *table) {
  return bytes_of_span(table->rows.base, &table->rows.dimensions[0]);
}

/* Where a row or a table starts. */
typedef struct {
  pragmacc_int real, flat;
} row_start;

/* `start` comes in as that of a measured table at `level`, and on success is that of what was found. */
static int search_level(const pragmacc_array *rows, int level, int last_level, pragmacc_range wanted,
                        row_start *start) {
  const pragmacc_dimension *span = &rows->dimensions[level];
  const row_start table = *start;
  pragmacc_int i;
  if (table.real == 0) return 0;
  if (level == last_level) return pragmacc_ranges_meet(wanted, bytes_of_span(table.real, span));
  for (i = span->low; i <= span->high; i++) {
    __builtin_memcpy(&start->real, PRAGMACC_POINTER(table.real + i * POINTER_BYTES), sizeof start->real);
    start->flat = table.flat + i * POINTER_BYTES * magnification(rows, level);
    if (search_level(rows, level + 1, last_level, wanted, start)) return 1;
  }
  return 0;
}

/* Finds the first row, or with fewer levels the first inner table, that meets a range. */
static int find_row(const pragmacc_queue *queue, pragmacc_table *table, int levels, pragmacc_range wanted,
                    row_start *start) {
  start->real = table->rows.base;
  start->flat = flat_origin(table - queue->tables.items);
  return measure_table(table) && search_level(&table->rows, 0, levels, wanted, start);
}

static void move_access(pragmacc_queue *queue, pragmacc_access *access, pragmacc_table *table,
                        pragmacc_int by) {
  access->footprint.base += by;
  access->hull.low += by;
  access->hull.high += by;
  access->table = (int)(table - queue->tables.items);
  access->flags &= ~PRAGMACC_TEMPORARY;
  if (access->footprint.is_written) table->rows.flags |= PRAGMACC_WRITTEN;
}

/* A loop over u[0][j][i] starts from u[0], which is one of the inner tables of u. */
static void absorb_table(pragmacc_queue *queue, pragmacc_table *outer, pragmacc_table *inner) {
  int skipped = outer->rows.levels - inner->rows.levels, level;
  pragmacc_int index = inner - queue->tables.items;
  row_start start;
  pragmacc_access *access;
  if (skipped <= 0 || inner->is_absorbed || outer->is_absorbed) return;
  if (!hull_meets(outer, (pragmacc_range){inner->rows.low, inner->rows.high}) ||
      !find_row(queue, outer, skipped, pragmacc_table_entries(inner), &start) ||
      start.real != inner->rows.base ||
      labs(inner->rows.dimensions[0].low) + labs(inner->rows.dimensions[0].high) >= 1L << (TABLE_BITS - 1))
    return;
  for (level = 0; level <= inner->rows.levels; level++)
    widen_level(outer, skipped + level, inner->rows.dimensions[level].low,
                inner->rows.dimensions[level].high);
  PRAGMACC_EACH(access, queue->accesses)
    if (access->table == index) move_access(queue, access, outer, start.flat - flat_origin(index));
  inner->is_absorbed = 1;
}

typedef struct {
  pragmacc_range hull;
  row_start start;
  int is_found;
} row_answer;

/* Answers are remembered, since every time step asks the same and a search walks the whole table. */
static const row_answer *row_holding(const pragmacc_queue *queue, pragmacc_table *table, pragmacc_range hull,
                                     row_answer *known, int *count) {
  row_answer *answer = known;
  while (answer < known + *count && (answer->hull.low != hull.low || answer->hull.high != hull.high))
    answer++;
  if (answer < known + *count) return answer;
  if (*count == MOST_TABLES)
    answer--;
  else
    ++*count;
  answer->hull = hull;
  answer->is_found = find_row(queue, table, table->rows.levels, hull, &answer->start);
  return answer;
}

/* A loop over u[0][i] starts from u[0], which is one of the rows of u. */
static int absorb_flat_accesses(pragmacc_queue *queue, pragmacc_table *table) {
  pragmacc_dimension row = table->rows.dimensions[table->rows.levels];
  row_answer known[MOST_TABLES];
  int count = 0;
  pragmacc_access *access;
  PRAGMACC_EACH(access, queue->accesses) {
    const row_answer *found;
    if (access->table >= 0 || !hull_meets(table, access->hull)) continue;
    if (!(found = row_holding(queue, table, access->hull, known, &count))->is_found) continue;
    if (access->hull.low < found->start.real + row.low ||
        access->hull.high > found->start.real + row.high + 1)
      return 0;
    move_access(queue, access, table, found->start.flat - found->start.real);
  }
  return 1;
}

static int tables_are_apart(const pragmacc_queue *queue) {
  pragmacc_int count = queue->tables.count;
  pragmacc_array *arrays =
      malloc((size_t)count * (sizeof *arrays + (size_t)count * sizeof(pragmacc_pair_row)));
  pragmacc_pair_row *pairs = (pragmacc_pair_row *)(arrays + count);
  const pragmacc_table *table;
  int live = 0, pair_count = 0, other, are_apart;
  if (!arrays) return 0;
  PRAGMACC_EACH(table, queue->tables) {
    if (table->is_absorbed) continue;
    arrays[live] = table->rows;
    /* A flat access was moved to the first row that holds it, so rows that are only read must differ too. */
    arrays[live].flags |= PRAGMACC_WRITTEN;
    for (other = 0; other < live; other++)
      pairs[pair_count++] = (pragmacc_pair_row){(short)live, (short)other, 0};
    live++;
  }
  are_apart = pragmacc_are_apart(arrays, live, pairs, pair_count);
  free(arrays);
  return are_apart;
}

int pragmacc_separate_tables(pragmacc_queue *queue) {
  pragmacc_table *table, *inner;
  if (queue->tables.count == 0) return 1;
  /* Rows that no access had reached may have been exchanged since a table was measured. */
  PRAGMACC_EACH(table, queue->tables)
    if (!(table->is_measured = pragmacc_measure(&table->rows))) return 0;
  PRAGMACC_EACH(table, queue->tables)
    PRAGMACC_EACH(inner, queue->tables) absorb_table(queue, table, inner);
  PRAGMACC_EACH(table, queue->tables)
    if (!table->is_absorbed && !(measure_table(table) && absorb_flat_accesses(queue, table))) return 0;
  return tables_are_apart(queue);
}
