/* Steps a kernel through the tiles of a dense nest. From the outside: blocks of rows, whose panels fit the
 * second-level cache; blocks of columns; blocks of the depth; panels of columns, which fit the first-level
 * cache; and the rows of the block, a tile's height at a time. */
#include "loops.h"

enum {
  COLUMN_PANEL_BYTES = 1 << 15,
  CELL_COLUMNS =
      512, /* of a block, if its tiles must keep their cells from one block of the depth to the next */
  LEAST_STEPS = 4,
  LINE = 64
};
enum { ROWS, COLUMNS, DEPTH, BLOCK };

/* The least multiple of `unit` that cuts the count into as few parts as `most` does. */
static pragmacc_int even_part(pragmacc_int count, pragmacc_int most, pragmacc_int unit) {
  pragmacc_int units = pragmacc_divide_up(count, unit);
  return pragmacc_divide_up(units, pragmacc_divide_up(units, pragmacc_max(most / unit, 1))) * unit;
}

static pragmacc_int length_of(const pragmacc_tile_shape *shape, int axis) {
  return pragmacc_max(shape->high[axis] - shape->low[axis] + 1, 1);
}

static void choose_blocks(pragmacc_tiler *tiler) {
  const pragmacc_tile_shape *shape = &tiler->shape;
  pragmacc_int *block = tiler->block, height = shape->size[ROWS], width = shape->size[COLUMNS], tiles;
  int is_tested = pragmacc_get_settings()->is_tested;
  pragmacc_int steps = COLUMN_PANEL_BYTES / (shape->step_bytes[COLUMNS] + 1);
  block[DEPTH] = even_part(length_of(shape, DEPTH), is_tested ? 11 : steps + steps / 2, 1);
  tiles = pragmacc_get_settings()->inner_cache / 2 /
          (pragmacc_product(block[DEPTH], shape->step_bytes[ROWS]) + height * shape->scratch_bytes + 1);
  tiles = tiler->progress ? PRAGMACC_BLOCK_TILES : is_tested ? 2 : pragmacc_min(tiles, PRAGMACC_BLOCK_TILES);
  block[ROWS] = even_part(length_of(shape, ROWS), tiles * height, height);
  tiler->keeps_cells = shape->cell_bytes > 0 && block[DEPTH] < length_of(shape, DEPTH);
  block[COLUMNS] = even_part(length_of(shape, COLUMNS),
                             is_tested            ? 2 * width
                             : tiler->keeps_cells ? CELL_COLUMNS
                                                  : PRAGMACC_LARGEST,
                             width);
}

static pragmacc_int in_lines(pragmacc_int count, pragmacc_int bytes) {
  return pragmacc_divide_up(pragmacc_min(pragmacc_product(count, bytes), PRAGMACC_LARGEST), LINE) * LINE;
}

/* With no memory, each tile goes through the whole depth by itself. */
static void find_memory(pragmacc_tiler *tiler) {
  const pragmacc_tile_shape *shape = &tiler->shape;
  pragmacc_int tiles = tiler->block[ROWS] / shape->size[ROWS];
  pragmacc_int columns = in_lines(tiler->block[DEPTH], shape->step_bytes[COLUMNS]);
  pragmacc_int rows =
      tiles * (tiler->row_panel_bytes = in_lines(tiler->block[DEPTH], shape->step_bytes[ROWS]));
  pragmacc_int scratch = in_lines(tiler->block[ROWS], shape->scratch_bytes);
  pragmacc_int cells =
      in_lines(tiles * tiler->block[COLUMNS] / shape->size[COLUMNS], tiler->keeps_cells * shape->cell_bytes);
  tiler->cells = tiler->own_cells;
  if ((tiler->memory = pragmacc_borrow(columns + rows + scratch + cells))) {
    tiler->row_memory = tiler->memory + columns;
    tiler->scratch = tiler->row_memory + rows;
    tiler->cell_memory = tiler->scratch + scratch;
  } else {
    tiler->block[DEPTH] = PRAGMACC_SATURATED / 4;
    tiler->keeps_cells = tiler->pays = 0;
  }
}

static void await_above(const pragmacc_tiler *tiler, pragmacc_int panels) {
  int attempts = 0;
  while (__atomic_load_n(tiler->progress - PRAGMACC_COUNTERS_APART, __ATOMIC_ACQUIRE) < panels)
    pragmacc_back_off(&attempts);
}

void pragmacc_open_tiler(pragmacc_tiler *tiler, const pragmacc_tile_shape *shape,
                         const pragmacc_int *progress) {
  tiler->shape = *shape;
  tiler->progress = shape->must_wait ? (pragmacc_int *)progress : 0;
  tiler->panels = tiler->is_in_rows = 0;
  tiler->pays =
      pragmacc_get_settings()->is_tested ||
      (2 * length_of(shape, ROWS) > shape->size[ROWS] &&
       2 * length_of(shape, COLUMNS) >= shape->size[COLUMNS] &&
       length_of(shape, DEPTH) * shape->step_bytes[COLUMNS] >= LEAST_STEPS * shape->size[COLUMNS] * 8);
  choose_blocks(tiler);
  find_memory(tiler);
  /* A strip that goes through other blocks than its neighbours runs between them. */
  tiler->is_in_step = tiler->progress && tiler->memory && tiler->block[ROWS] >= length_of(shape, ROWS);
  if (tiler->progress && !tiler->is_in_step) await_above(tiler, PRAGMACC_SATURATED);
}

void pragmacc_close_tiler(pragmacc_tiler *tiler) {
  pragmacc_give_back(tiler->memory);
  if (!tiler->progress) return;
  await_above(tiler, PRAGMACC_SATURATED);
  __atomic_store_n(tiler->progress, PRAGMACC_SATURATED, __ATOMIC_RELEASE);
}

static void set_range(pragmacc_tiler *tiler, int axis, pragmacc_int first, pragmacc_int count,
                      pragmacc_int limit) {
  tiler->first[axis] = first;
  tiler->last[axis] = pragmacc_min(first + count - 1, limit);
}

int pragmacc_next_rows(pragmacc_tiler *tiler) {
  const pragmacc_tile_shape *shape = &tiler->shape;
  set_range(tiler, BLOCK, tiler->is_in_rows ? tiler->last[BLOCK] + 1 : shape->low[ROWS], tiler->block[ROWS],
            shape->high[ROWS]);
  tiler->is_in_tiles = 0;
  return tiler->is_in_rows = tiler->first[BLOCK] <= tiler->last[BLOCK];
}

static void start_tile(pragmacc_tiler *tiler, pragmacc_int number) {
  pragmacc_int height = tiler->shape.size[ROWS];
  set_range(tiler, ROWS, tiler->first[BLOCK] + number * height, height, tiler->last[BLOCK]);
  tiler->tile = number;
  if (tiler->keeps_cells) tiler->cells = tiler->cell_memory + tiler->tiles_so_far++ * tiler->shape.cell_bytes;
}

static void start_panel(pragmacc_tiler *tiler, pragmacc_int column) {
  set_range(tiler, COLUMNS, column, tiler->shape.size[COLUMNS], tiler->last_column);
  tiler->filled[PRAGMACC_BLOCK_TILES].start = PRAGMACC_SATURATED;
  if (tiler->is_in_step) await_above(tiler, ++tiler->panels);
  start_tile(tiler, 0);
}

static void start_depth(pragmacc_tiler *tiler, pragmacc_int step) {
  pragmacc_int tile;
  set_range(tiler, DEPTH, step, tiler->block[DEPTH], tiler->shape.high[DEPTH]);
  tiler->starts_tile = step == tiler->shape.low[DEPTH];
  tiler->ends_tile = tiler->last[DEPTH] == tiler->shape.high[DEPTH];
  for (tile = 0; tile * tiler->shape.size[ROWS] < tiler->block[ROWS]; tile++)
    tiler->filled[tile].start = PRAGMACC_SATURATED;
  tiler->tiles_so_far = 0;
  start_panel(tiler, tiler->first_column);
}

static int start_columns(pragmacc_tiler *tiler, pragmacc_int column) {
  tiler->first_column = column;
  tiler->last_column = pragmacc_min(column + tiler->block[COLUMNS] - 1, tiler->shape.high[COLUMNS]);
  if (column > tiler->last_column) return 0;
  start_depth(tiler, tiler->shape.low[DEPTH]);
  return tiler->is_in_tiles = 1;
}

int pragmacc_next_tile(pragmacc_tiler *tiler) {
  if (!tiler->is_in_tiles) return start_columns(tiler, tiler->shape.low[COLUMNS]);
  if (tiler->last[ROWS] < tiler->last[BLOCK]) {
    start_tile(tiler, tiler->tile + 1);
    return 1;
  }
  if (tiler->is_in_step) __atomic_store_n(tiler->progress, tiler->panels, __ATOMIC_RELEASE);
  if (tiler->last[COLUMNS] < tiler->last_column)
    start_panel(tiler, tiler->last[COLUMNS] + 1);
  else if (!tiler->ends_tile)
    start_depth(tiler, tiler->last[DEPTH] + 1);
  else
    return start_columns(tiler, tiler->last_column + 1);
  return 1;
}

pragmacc_int pragmacc_fill_from(pragmacc_tiler *tiler, int side, pragmacc_int start, pragmacc_int end) {
  pragmacc_filled_steps *filled = &tiler->filled[side == ROWS ? tiler->tile : PRAGMACC_BLOCK_TILES];
  pragmacc_int from;
  if (start < filled->start || start > filled->end) filled->start = filled->end = start;
  from = filled->end;
  filled->end = pragmacc_max(from, end);
  return from;
}
