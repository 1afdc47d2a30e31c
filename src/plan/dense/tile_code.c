/* The kernel of a tiling. The runtime's tiler steps through blocks and tiles. In each tile the register code
 * takes the steps that it can, and loops from isl run all other instances, in the order that poly checked. */
#include "plan/cost.h"
#include "plan/dense/dense.h"

#define NO_VALUE ((int64_t)1 << 60)

static Poly *new_variable(const TileWriter *writer, const char *name) {
  return poly_symbol(writer->algebra, symbol_named(writer->algebra, name));
}

static void declare(TileWriter *writer, Poly *variable, Node *value, Node *block) {
  writer->has_failed |= !value;
  PUSH(writer->arena, block->kids, node_declare(writer->arena, poly_as_symbol(variable)->var, value));
}

static Node *call_tiler(Arena *arena, Intrinsic function) {
  return CALL(arena, function, node_intrinsic(arena, INTRINSIC_TILER, 0));
}

static Cond *within(Algebra *algebra, Poly *value, Interval interval) {
  return cond_and(algebra, cond_at_most(algebra, interval.first, value),
                  cond_at_most(algebra, value, interval.last));
}

Cond *in_batch(const TileWriter *writer, const Statement *statement) {
  Algebra *algebra = writer->algebra;
  const Tiler *tiler = writer->tiler;
  /* A box of the source's own blocks need not be a range of rows or columns. */
  Cond *when = CONTAINS(tiler->blocks, tiler->tiling.shared) ? in_box(writer, statement) : statement->when;
  for (int i = 0; i < statement->place.count - 2; i++) {
    Poly *gap =
        poly_sub(algebra, statement->place.items[i], poly_symbol(algebra, writer->tiler->place.items[i]));
    when = cond_and(algebra, when, cond_leaf(algebra, COND_ZERO, gap));
  }
  return when;
}

Cond *in_tile(const TileWriter *writer, const Statement *statement) {
  Algebra *algebra = writer->algebra;
  Poly *row = place_of(statement, ROWS);
  if (statement->phase == PHASE_PROLOGUE || statement->phase == PHASE_EPILOGUE)
    return cond_and(algebra, in_batch(writer, statement), within(algebra, row, writer->block));
  return cond_and(algebra,
                  cond_and(algebra, in_batch(writer, statement), within(algebra, row, writer->tile[ROWS])),
                  within(algebra, LAST(statement->place), writer->tile[COLUMNS]));
}

/* Counted from the batch; the depth follows the column. */
static Poly *coordinate_of(const Statement *statement, int axis) {
  bool is_in_tile = statement->phase != PHASE_PROLOGUE && statement->phase != PHASE_EPILOGUE;
  if (axis == statement->place.count)
    return statement->phase == PHASE_DEPTH ? statement->depth.items[0] : NULL;
  return axis < statement->place.count - 1 || is_in_tile ? statement->place.items[axis] : NULL;
}

static int shared_axis(const Tiling *tiling) {
  return tiling->shared == tiling->row      ? tiling->batch.count
         : tiling->shared == tiling->column ? tiling->batch.count + 1
                                            : INDEX_OF(tiling->batch, tiling->shared);
}

Cond *in_box(const TileWriter *writer, const Statement *statement) {
  const Tiler *tiler = writer->tiler;
  Poly *value = tiler->nest->seeks_tiles ? coordinate_of(statement, shared_axis(&tiler->tiling))
                                         : poly_symbol(writer->algebra, tiler->tiling.shared->counter);
  return cond_and(writer->algebra, statement->when, within(writer->algebra, value, writer->box));
}

/* The least coordinate of any statement, or with a sign of -1 the greatest. */
static Node *end_of_axis(TileWriter *writer, int axis, int sign, bool is_in_box) {
  Arena *arena = writer->arena;
  PointsList all = {0};
  FOR_EACH(statement, writer->tiler->tiling.statements) {
    if (!coordinate_of(statement, axis)) continue;
    PUSH(arena, all, (Points){is_in_box ? in_box(writer, statement) : statement->when});
    PUSH(arena, LAST(all).values, poly_scale(writer->algebra, coordinate_of(statement, axis), sign));
  }
  Node *least = least_of(writer->tiler->nest, all, is_in_box ? writer->of_box : &cond_true,
                         index_constant(arena, NO_VALUE));
  writer->has_failed |= !least;
  return node_add_term(arena, NULL, sign, least);
}

static Visit visit_of(const TileWriter *writer, const Statement *statement, Cond *when) {
  Node *code = statement->code;
  if (statement->skips_stores) code = as_branches(writer->arena, KID(code, 0), KID(code, 1));
  Visit visit = {{when}, .code = with_addresses(writer, code, statement->place)};
  for (const Loop *loop = statement->loop; loop; loop = loop->parent)
    PUSH(writer->arena, visit.counters, loop->counter);
  return visit;
}

static Node *scanned(TileWriter *writer, Visits visits, Cond *context, int vector_axis) {
  Node *code =
      visits.count > 0 ? scan(writer->tiler->nest, visits, context, vector_axis) : BLOCK(writer->arena);
  writer->has_failed |= !code;
  return code ? code : BLOCK(writer->arena);
}

/* `steps` confines the depth. A time's first axes are the loops around the tile. */
static Node *write_phase(TileWriter *writer, Phase phase, Interval steps) {
  const Tiler *tiler = writer->tiler;
  int outside = tiler->place.count + 2;
  Visits visits = {0};
  FOR_EACH(statement, tiler->tiling.statements) {
    if (statement->phase != phase) continue;
    Cond *when = in_tile(writer, statement);
    if (phase == PHASE_DEPTH)
      when = cond_and(writer->algebra, when, within(writer->algebra, statement->depth.items[0], steps));
    Visit visit = visit_of(writer, statement, when);
    for (int axis = outside; axis < statement->time.count; axis++)
      PUSH(writer->arena, visit.time.values, statement->time.items[axis]);
    PUSH_ALL(writer->arena, visit.time.values, source_time(tiler->nest, statement));
    PUSH(writer->arena, visits, visit);
  }
  bool is_in_tile = phase != PHASE_PROLOGUE && phase != PHASE_EPILOGUE;
  return scanned(writer, visits, is_in_tile ? writer->context : &cond_true, tiler->vector_axis - outside);
}

/* Under `amt dp`, every box finds the nest's very last write. */
static Cond *may_be_last(const TileWriter *writer, const Statement *write) {
  return writer->tiler->nest->seeks_tiles || !write->loop ? write->when : in_box(writer, write);
}

static Visit last_value_visit(const TileWriter *writer, LastValue last) {
  Arena *arena = writer->arena;
  const Tiler *tiler = writer->tiler;
  Statement *write = last.write;
  Visit visit = visit_of(writer, write, last.is_in_cell ? in_tile(writer, write) : write->when);
  visit.code = BLOCK(arena, assign_to(arena, last.capture->var, KID(visit.code, !last.is_in_cell)),
                     assign_to(arena, last.capture->is_set, int_constant(arena, 1)));
  visit.time.values = visit.rank = source_time(tiler->nest, write);
  FOR_EACH(other, tiler->last_values)
    if (other.capture == last.capture)
      PUSH(arena, visit.last_of,
           (Points){may_be_last(writer, other.write), source_time(tiler->nest, other.write)});
  return visit;
}

/* Only one instance runs for each variable, so each write can have code of its own. */
static Node *write_last_values(TileWriter *writer, bool are_in_cells) {
  Node *block = BLOCK(writer->arena);
  FOR_EACH(last, writer->tiler->last_values) {
    Visits visits = {0};
    if (last.is_in_cell != are_in_cells) continue;
    PUSH(writer->arena, visits, last_value_visit(writer, last));
    PUSH(writer->arena, block->kids, scanned(writer, visits, writer->of_box, -1));
  }
  return block;
}

static Node *select_node(Arena *arena, Node *test, Node *then, Node *otherwise) {
  return NODE(arena, NODE_CONDITIONAL, &type_index, test, then, otherwise);
}

/* The steps before the bulk and those after it share one copy of their loops. */
static Node *write_depth(TileWriter *writer) {
  Arena *arena = writer->arena;
  Algebra *algebra = writer->algebra;
  Interval depth = writer->tile[DEPTH], steps = {new_variable(writer, "from"), new_variable(writer, "to")};
  Poly *start = new_variable(writer, "start"), *end = new_variable(writer, "end"),
       *beyond = new_variable(writer, "beyond");
  Node *block = BLOCK(arena), *body = BLOCK(arena);
  Var *pass = var_new(arena, "pass", &type_int);
  Run run = find_bulk_steps(writer, start, index_node(arena, beyond));
  declare(writer, beyond, index_node(arena, poly_plus(algebra, depth.last, 1)), block);
  declare(writer, start,
          run.start ? select_node(arena, node_intrinsic(arena, INTRINSIC_HAS_PANELS, 0), run.start,
                                  index_node(arena, beyond))
                    : NULL,
          block);
  declare(writer, end,
          select_node(arena, compare(arena, OP_LT, index_node(arena, start), index_node(arena, beyond)),
                      run.end, index_node(arena, beyond)),
          block);
  declare(writer, steps.first,
          select_node(arena, node_var(arena, pass), index_node(arena, end), index_node(arena, depth.first)),
          body);
  declare(writer, steps.last,
          select_node(arena, node_var(arena, pass), index_node(arena, depth.last),
                      index_node(arena, poly_plus(algebra, start, -1))),
          body);
  PUSH(arena, body->kids,
       if_then(arena, compare(arena, OP_LE, index_node(arena, steps.first), index_node(arena, steps.last)),
               write_phase(writer, PHASE_DEPTH, steps)));
  Node *has_bulk = compare(arena, OP_LT, index_node(arena, start), index_node(arena, end));
  PUSH(arena, body->kids,
       if_then(arena, node_join(arena, OP_AND, node_not(arena, node_var(arena, pass)), has_bulk),
               write_micro_kernel(writer, start, end)));
  PUSH(arena, block->kids, counting_loop(arena, pass, int_constant(arena, 2), int_constant(arena, 1), body));
  LAST(block->kids)->hint = HINT_ROLLED;
  return block;
}

static void declare_interval(TileWriter *writer, Interval interval, int axis, Node *block) {
  declare(writer, interval.first, node_intrinsic(writer->arena, INTRINSIC_TILE_FIRST, axis), block);
  declare(writer, interval.last, node_intrinsic(writer->arena, INTRINSIC_TILE_LAST, axis), block);
}

static Node *while_next(Arena *arena, Intrinsic next, Node *body) {
  return NODE(arena, NODE_LOOP, NULL, NULL, call_tiler(arena, next), NULL, body);
}

static Node *write_blocks(TileWriter *writer) {
  Arena *arena = writer->arena;
  Node *rows = BLOCK(arena), *tile = BLOCK(arena);
  Interval none = {0};
  for (int axis = ROWS; axis <= DEPTH; axis++) declare_interval(writer, writer->tile[axis], axis, tile);
  PUSH(arena, tile->kids,
       if_then(arena, node_intrinsic(arena, INTRINSIC_STARTS_TILE, 0),
               write_phase(writer, PHASE_FIRST, none)));
  PUSH(arena, tile->kids, write_depth(writer));
  PUSH(arena, tile->kids,
       if_then(arena, node_intrinsic(arena, INTRINSIC_ENDS_TILE, 0),
               BLOCK(arena, write_phase(writer, PHASE_LAST, none), write_last_values(writer, true))));
  declare_interval(writer, writer->block, DEPTH + 1, rows);
  PUSH(arena, rows->kids, write_phase(writer, PHASE_PROLOGUE, none));
  PUSH(arena, rows->kids, while_next(arena, INTRINSIC_NEXT_TILE, tile));
  PUSH(arena, rows->kids, write_phase(writer, PHASE_EPILOGUE, none));
  return while_next(arena, INTRINSIC_NEXT_ROWS, rows);
}

static Node *write_batches(TileWriter *writer) {
  Arena *arena = writer->arena;
  Node *code = write_blocks(writer);
  for (int axis = writer->tiler->tiling.batch.count - 1; axis >= 0; axis--)
    code = loop_over(arena, writer->tiler->place.items[axis]->var, end_of_axis(writer, axis, 1, true), OP_LE,
                     end_of_axis(writer, axis, -1, true), code);
  return code;
}

/* Strips that wait for each other must all go through the same columns and steps. */
static Node *open_tiler(TileWriter *writer) {
  Arena *arena = writer->arena;
  const Tiling *tiling = &writer->tiler->tiling;
  Node *call = CALL(arena, INTRINSIC_OPEN_TILER);
  for (int sign = 1; sign >= -1; sign -= 2)
    for (int axis = ROWS; axis <= DEPTH; axis++)
      PUSH(arena, call->kids,
           end_of_axis(writer, tiling->batch.count + axis, sign, axis == ROWS || !tiling->must_wait));
  Node *sizes[] = {index_constant(arena, tiling->height),
                   writer->width,
                   panel_bytes(writer, ROWS),
                   panel_bytes(writer, COLUMNS),
                   index_constant(arena, cell_offset(writer, NULL)),
                   writer->scratch_bytes,
                   int_constant(arena, tiling->must_wait)};
  for (int i = 0; i < COUNT_OF(sizes); i++) PUSH(arena, call->kids, sizes[i]);
  return call;
}

static void declare_box(TileWriter *writer, Node *block) {
  Arena *arena = writer->arena;
  Tiling *tiling = &writer->tiler->tiling;
  Node *first = box_first(arena, 0);
  if (writer->tiler->nest->seeks_tiles) {
    Node *origin = end_of_axis(writer, shared_axis(tiling), 1, false);
    tiling->last_step = index_operation(arena, OP_SUB, end_of_axis(writer, shared_axis(tiling), -1, false),
                                        node_copy(arena, origin));
    first = index_operation(arena, OP_ADD, origin, first);
  }
  declare(writer, writer->box.first, first, block);
  declare(writer, writer->box.last,
          index_operation(arena, OP_ADD, index_node(arena, poly_plus(writer->algebra, writer->box.first, -1)),
                          box_count(arena, 0)),
          block);
}

static Interval new_interval(const TileWriter *writer, const char *name) {
  return (Interval){new_variable(writer, format(writer->arena, "first_%s", name)),
                    new_variable(writer, format(writer->arena, "last_%s", name))};
}

static TileWriter new_writer(Tiler *tiler) {
  static const char *const names[] = {"row", "column", "step"};
  Arena *arena = tiler->arena;
  TileWriter writer = {tiler, arena, tiler->algebra, .context = &cond_true};
  int64_t size = tiler->bulk.widest < 4 ? 4 : tiler->bulk.widest;
  for (int axis = ROWS; axis <= DEPTH; axis++) {
    writer.tile[axis] = new_interval(&writer, names[axis]);
    if (axis < DEPTH)
      writer.context =
          cond_and(tiler->algebra, writer.context,
                   cond_at_most(tiler->algebra, writer.tile[axis].first, writer.tile[axis].last));
  }
  writer.block = new_interval(&writer, "in_block");
  writer.box = new_interval(&writer, "in_box");
  writer.of_box = cond_at_most(tiler->algebra, writer.box.first, writer.box.last);
  if (!tiler->nest->seeks_tiles)
    writer.of_box = cond_and(tiler->algebra, writer.of_box,
                             cond_leaf(tiler->algebra, COND_NONNEGATIVE, writer.box.first));
  writer.most_lanes = (int)(TILE_VECTORS * WIDEST_VECTOR / 8 / size);
  writer.width =
      index_operation(arena, OP_DIV,
                      index_operation(arena, OP_MUL, node_intrinsic(arena, INTRINSIC_VECTOR_BYTES, 0),
                                      index_constant(arena, TILE_VECTORS)),
                      index_constant(arena, size));
  return writer;
}

/* Its last two statements are the tiles, and the end of the tiler. */
bool write_tiles(Tiler *tiler) {
  Arena *arena = tiler->arena;
  TileWriter writer = new_writer(tiler);
  Node *block = BLOCK(arena);
  measure_scratch(&writer);
  declare_box(&writer, block);
  PUSH(arena, block->kids, open_tiler(&writer));
  PUSH(arena, block->kids, BLOCK(arena, write_batches(&writer), write_last_values(&writer, false)));
  PUSH(arena, block->kids, call_tiler(arena, INTRINSIC_CLOSE_TILER));
  tiler->tiling.code = block;
  return !writer.has_failed;
}

Node *lower_tiling(Launch *launch, Node *plain) {
  Arena *arena = launch->nest->unit->arena;
  Node *code = node_copy(arena, launch->tiling->code), **tiles = &KID(code, code->kids.count - 2);
  FOR_EACH_OF(node, nodes_under(arena, code)) {
    Symbol *symbol = node->kind == NODE_VAR ? node->var->symbol : NULL;
    if (symbol && symbol->depth == 0 && symbol->kind != SYMBOL_UNKNOWN)
      *node = *invariant_value(launch, symbol);
  }
  if (plain)
    *tiles = NODE(arena, NODE_IF, NULL, node_intrinsic(arena, INTRINSIC_TILES_PAY, 0), *tiles, plain);
  return code;
}
