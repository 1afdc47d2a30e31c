/* Chooses the loops that give a tiling its rows, columns and depth, and the order of the statements in it. */
#include "plan/cost.h"
#include "plan/dense/dense.h"

/* A time is the batch, and then these. What follows the column is the order within a tile. */
enum { AT_ROW, AT_LEVEL, AT_COLUMN, AT_PHASE, AT_STEP, AT_END, AT_INNER_STEPS };

static bool is_worth_a_look(const Nest *nest, const Environment *environment) {
  return may_be_dense(nest) && nest->reductions.count == 0 && nest->opaque_calls.count == 0 &&
         !nest->unknown_access && !nest->is_fusion && nest->temporaries.count == 0 &&
         !nest->unit->environment.reads_flags && !environment->orders_errno && !environment->is_deep &&
         nest->directive->kind != DIRECTIVE_VERTICAL_REGION &&
         !ANY(array, nest->arrays, array->kind == ARRAY_STREAM);
}

static void add_touches(Tiler *tiler, Statement *statement) {
  Nodes leaves = nodes_under(tiler->arena, statement->code);
  Nodes mapped = nodes_under(tiler->arena, statement->is_bulk ? code_in_coordinates(tiler, statement) : NULL);
  statement->touches.count = 0;
  FOR_EACH(leaf, leaves) {
    if (!array_of_leaf(leaf) && !CONTAINS(tiler->cells, leaf->var)) continue;
    ElementUse touch = touch_of(tiler, leaf, statement->place);
    touch.is_write = leaf == target_of(statement);
    touch.is_cached =
        statement->is_bulk && !ANY(held, tiler->bulk.held, node_equal(held, mapped.items[leaf_index]));
    PUSH(tiler->arena, statement->touches, touch);
  }
}

/* Within a step, each statement runs over the columns of a row in turn, unless they are `interleaved`. */
static void set_time(Tiler *tiler, Statement *statement, bool is_interleaved) {
  Arena *arena = tiler->arena;
  Algebra *algebra = tiler->algebra;
  Polys place = statement->place, *time = &statement->time;
  Poly *zero = poly_constant(algebra, 0), *row = place.items[place.count - 2];
  int level = statement->phase == PHASE_PROLOGUE ? -1 : statement->phase == PHASE_EPILOGUE;
  *time = (Polys){0};
  for (int i = 0; i < place.count - 1; i++) PUSH(arena, *time, place.items[i]);
  PUSH(arena, *time, poly_constant(algebra, level));
  PUSH(arena, *time, LAST(place));
  PUSH(arena, *time, poly_constant(algebra, statement->phase));
  for (int i = 0; i < tiler->depth.count; i++) {
    PUSH(arena, *time, !level && i < statement->depth.count ? statement->depth.items[i] : zero);
    if (i == 0) PUSH(arena, *time, poly_constant(algebra, !statement->ends_depth));
  }
  PUSH(arena, *time, row);
  PUSH(arena, *time, poly_constant(algebra, level || is_interleaved ? 0 : statement->order));
  PUSH(arena, *time, LAST(place));
}

static bool has_row_phases(const Tiler *tiler) {
  return ANY(statement, tiler->tiling.statements,
             statement->phase == PHASE_PROLOGUE || statement->phase == PHASE_EPILOGUE);
}

/* Under `amt dp` any coordinate may be shared. If dependences cross them all, strips of rows form a pipeline.
 */
static bool choose_shared_loop(Tiler *tiler, uint64_t crossed) {
  Tiling *tiling = &tiler->tiling;
  int batch = tiling->batch.count;
  tiling->shared = !tiler->nest->seeks_tiles            ? tiler->nest->loops.items[0]
                   : batch > 0 && !(crossed & 1)        ? tiling->batch.items[0]
                   : !(crossed >> (batch + AT_ROW) & 1) ? tiling->row
                   : !(crossed >> (batch + AT_COLUMN) & 1) && !has_row_phases(tiler) ? tiling->column
                                                                                     : NULL;
  tiling->must_wait = !tiling->shared;
  if (tiling->must_wait) tiling->shared = tiling->row;
  if (tiling->shared == tiling->column && has_row_phases(tiler)) return false;
  return !CONTAINS(tiling->depth, tiling->shared) &&
         (!tiling->must_wait || (batch == 0 && !has_row_phases(tiler)));
}

static bool try_order(Tiler *tiler, bool is_interleaved) {
  Statements all = tiler->tiling.statements;
  FOR_EACH(statement, all) set_time(tiler, statement, is_interleaved);
  int batch = tiler->tiling.batch.count, last = all.items[0]->time.count - 1;
  AxisKind *kinds = NEW_ARRAY(tiler->arena, AxisKind, last + 1);
  kinds[batch + AT_ROW] = kinds[batch + AT_COLUMN] = AXIS_BLOCKED;
  OrderCheck check = check_order_of(tiler->nest, all, kinds);
  tiler->vector_axis = check.carries >> last & 1 ? -1 : last;
  return check.is_legal && choose_shared_loop(tiler, check.crosses);
}

static uint64_t phases_of(Statements all) {
  uint64_t key = 0;
  FOR_EACH(statement, all) key = key * 5 + statement->phase;
  return key;
}

/* Statements beside the depth run before and after it, or else where it ends, or else beside all tiles. */
static bool try_placements(Tiler *tiler) {
  Statements all = tiler->tiling.statements;
  uint64_t first = 0;
  for (int attempt = 0; attempt < 3; attempt++) {
    if (!place_statements(tiler, attempt == 1, attempt == 2) || !find_bulk(tiler)) return false;
    if ((attempt > 0 && phases_of(all) == first) || !scalars_stay_in_cells(tiler)) continue;
    if (attempt == 0) first = phases_of(all);
    FOR_EACH(statement, all) add_touches(tiler, statement);
    bool is_interleaved = drawn_choice(tiler->nest, "statements", 2, 0);
    if (try_order(tiler, is_interleaved) || (all.count > 1 && try_order(tiler, !is_interleaved))) return true;
  }
  return false;
}

/* The innermost loop around all its uses. */
static Loop *scope_of(const Array *array) {
  Loop *scope = array->accesses.items[0]->loop;
  while (scope && !ALL(access, array->accesses, loop_encloses(scope, access->loop))) scope = scope->parent;
  return scope;
}

/* The last row works on the program's own array, so it must write all that the others do. */
static bool row_owns(const Tiler *tiler, const Array *array) {
  const Loop *row = tiler->tiling.row;
  if (!loop_encloses(row, scope_of(array)) || array->level > 0 ||
      ANY(loop, tiler->tiling.batch, loop->depth > row->depth))
    return false;
  if (array->kind == ARRAY_LOCAL)
    return array->declared_depth >= row->depth && array_has_constant_strides(array);
  return (row->depth == 1 || row->owns_scratch) && !array->needs_copy_in && !array->needs_marks &&
         ANY(group, tiler->nest->private_groups, group.count == 1 && group.items[0] == array) &&
         (array->is_discarded || is_left_by_last_point(tiler->algebra, array, row));
}

static bool has_fixed_range(Tiler *tiler, const Loop *loop) {
  Poly *start = poly_substitute(tiler->algebra, position_of_loop(tiler, tiler->hot, loop), loop->counter,
                                poly_constant(tiler->algebra, 0));
  return loop->bound && loop->bound->depth == 0 && start && start->depth == 0;
}

static bool try_loops(Tiler *tiler, Loops spatial, Loop *row, Loop *column) {
  Tiling *tiling = &tiler->tiling;
  tiling->row = row;
  tiling->column = column;
  tiling->batch.count = tiler->place.count = 0;
  FOR_EACH(loop, spatial)
    if (loop != row && loop != column) PUSH(tiler->arena, tiling->batch, loop);
  for (int left = spatial.count; left > 0; left--)
    PUSH(tiler->arena, tiler->place,
         symbol_named(tiler->algebra, left > 2   ? "batch"
                                      : left > 1 ? "row"
                                                 : "column"));
  /* Every batch goes through the tiles of all, and would find most of them empty. */
  if (ANY(loop, tiling->batch, jumps_with(tiler, row, loop) || jumps_with(tiler, column, loop))) return false;
  return fixed_trips(row, INT64_MAX) >= TILE_ROWS && fixed_trips(column, INT64_MAX) > UNROLLED_LOOP &&
         ALL(array, tiler->scratch, row_owns(tiler, array)) && try_placements(tiler);
}

/* The loops whose iterations have different targets. The others around the hot statement are its depth. */
static Loops spatial_loops(Tiler *tiler) {
  const Statement *hot = tiler->hot;
  const Node *target = target_of(hot);
  const Statement *start = target->var ? definition_for(tiler->tiling.statements, hot, target->var) : NULL;
  const Loop *scope = start                                             ? start->loop
                      : CONTAINS(tiler->scratch, array_of_leaf(target)) ? scope_of(target->access->array)
                                                                        : NULL;
  Loops spatial = {0};
  Polys index = {0};
  if (target->access) PUSH_ALL(tiler->arena, index, target->access->index);
  bool *is_spatial = NEW_ARRAY(tiler->arena, bool, tiler->nest->loops.count);
  for (const Loop *loop = hot->loop; loop; loop = loop->parent) {
    Poly *counter = poly_symbol(tiler->algebra, loop->counter);
    Poly *back = poly_sub(tiler->algebra, counter,
                          poly_sub(tiler->algebra, position_of_loop(tiler, hot, loop), counter));
    is_spatial[loop->id] =
        loop_encloses(loop, scope) || ANY(each, index, poly_depends_on(each, loop->counter));
    FOR_EACH(each, index)
      index.items[each_index] = poly_substitute(tiler->algebra, each, loop->counter, back);
  }
  tiler->tiling.depth.count = tiler->depth.count = tiler->blocks.count = 0;
  FOR_EACH(loop, tiler->nest->loops) {
    if (!loop_encloses(loop, hot->loop)) continue;
    if (tiler->scratch.count == 0 && is_block_loop(tiler, loop)) {
      PUSH(tiler->arena, tiler->blocks, loop);
      continue;
    }
    PUSH(tiler->arena, *(is_spatial[loop->id] ? &spatial : &tiler->tiling.depth), loop);
    if (!is_spatial[loop->id]) PUSH(tiler->arena, tiler->depth, symbol_named(tiler->algebra, "step"));
  }
  return spatial;
}

/* The columns are the innermost loop that the result's last subscript follows. */
static Loop *column_loop(Tiler *tiler, Loops spatial) {
  const Access *result = target_of(tiler->store)->access;
  Loop *best = LAST(spatial);
  int64_t least = INT64_MAX, step;
  FOR_EACH(loop, spatial) {
    Poly *factor =
        result->index.count > 0 ? poly_coefficient(tiler->algebra, LAST(result->index), loop->counter) : NULL;
    if (!poly_is_constant(factor, &step) || step == 0 || llabs(step) > least) continue;
    least = llabs(step);
    best = loop;
  }
  return spatial.items[drawn_choice(tiler->nest, "columns", spatial.count, INDEX_OF(spatial, best))];
}

static bool try_hot_statement(Tiler *tiler, Statement *hot) {
  tiler->hot = hot;
  tiler->positions = NEW_ARRAY(tiler->arena, Poly *, tiler->nest->loops.count);
  tiler->store = FIND(other, tiler->tiling.statements, other->order >= hot->order && !target_of(other)->var);
  Loops spatial = spatial_loops(tiler), depth = tiler->tiling.depth;
  if (!tiler->store || spatial.count < 2 || depth.count == 0 ||
      !ALL(loop, depth, loop_index == 0 || has_fixed_range(tiler, loop)) ||
      (depth.count == 1 && fixed_trips(depth.items[0], INT64_MAX) <= UNROLLED_LOOP))
    return false;
  Loop *column = column_loop(tiler, spatial);
  for (int i = spatial.count - 1; i >= 0; i--)
    if (spatial.items[i] != column && try_loops(tiler, spatial, spatial.items[i], column)) return true;
  /* Only a row can have scratch of its own. */
  return tiler->scratch.count > 0 && spatial.count == 2 && column == spatial.items[0] &&
         try_loops(tiler, spatial, column, spatial.items[1]);
}

static bool accumulates(const Tiler *tiler, const Statement *statement) {
  return statement->code->op != OP_NONE || ANY(node, nodes_under(tiler->arena, KID(statement->code, 1)),
                                               node_equal(node, target_of(statement)));
}

static const Tiling *try_tiling(const Nest *nest) {
  Tiler *tiler = NEW(nest->unit->arena, Tiler, nest, nest->unit->arena, nest->algebra);
  Statements all = list_statements(nest);
  if (all.count == 0 || !remove_scalars(tiler, all) ||
      tiler->tiling.statements.count > MOST_DENSE_STATEMENTS || tiler->cells.count > MOST_CELLS)
    return NULL;
  FOR_EACH(array, nest->arrays)
    if (!array->scans && (array->kind == ARRAY_LOCAL || (is_data(array) && array->is_private)))
      PUSH(tiler->arena, tiler->scratch, array);
  Statement *hot = NULL;
  int deepest = 0;
  FOR_EACH(statement, tiler->tiling.statements) {
    if (statement->loop->depth > deepest) hot = NULL;
    if (statement->loop->depth > deepest) deepest = statement->loop->depth;
    if (!hot && statement->loop->depth == deepest && accumulates(tiler, statement)) hot = statement;
  }
  return hot && try_hot_statement(tiler, hot) && write_tiles(tiler) ? &tiler->tiling : NULL;
}

/* Two arrays may be allowed to be one because each column keeps to itself. If tiles would then be wrong, its
 * elements depend on each other, which no caller who works in place means. */
const Tiling *find_tiling(Nest *nest, const Environment *environment) {
  if (!is_worth_a_look(nest, environment) || drawn_choice(nest, "tiles", 4, 1) == 0) return NULL;
  const Tiling *tiling = try_tiling(nest);
  if (tiling || !ANY(overlap, nest->guards.overlaps, overlap.may_coincide)) return tiling;
  Nest apart = *nest;
  apart.guards.overlaps = (Overlaps){0};
  FOR_EACH(overlap, nest->guards.overlaps)
    PUSH(nest->unit->arena, apart.guards.overlaps, (Overlap){overlap.written, overlap.other});
  if ((tiling = try_tiling(&apart))) nest->guards = apart.guards;
  return tiling;
}
