/* The register tile: it fills the panels as far as it needs them, loads its elements, takes them through the
 * steps, and stores them. A tile at an edge repeats its last row and column, so all that it computes is
 * something that the source computes too. */
#include "plan/cost.h"
#include "plan/dense/dense.h"

static Node *node_of(const TileWriter *writer, Poly *poly) { return index_node(writer->arena, poly); }

static Node *tile_size(const TileWriter *writer, int side) {
  return side == ROWS ? index_constant(writer->arena, writer->tiler->tiling.height)
                      : node_copy(writer->arena, writer->width);
}

static Node *extent(const TileWriter *writer, int side) {
  return node_of(writer,
                 poly_plus(writer->algebra,
                           poly_sub(writer->algebra, writer->tile[side].last, writer->tile[side].first), 1));
}

/* Every operand has a slot of the widest type in each step, so all stay aligned. */
static Node *step_bytes(const TileWriter *writer, int side, int operands) {
  return index_operation(writer->arena, OP_MUL, tile_size(writer, side),
                         index_constant(writer->arena, operands * writer->tiler->bulk.widest));
}

Node *panel_bytes(const TileWriter *writer, int side) {
  Node *bytes = step_bytes(writer, side, writer->tiler->bulk.packed[side].count);
  for (int level = 1; level < writer->tiler->depth.count; level++) {
    Interval range = inner_range(writer, level);
    Node *trips = CALL(writer->arena, INTRINSIC_TRIPS,
                       node_of(writer, poly_sub(writer->algebra, range.last, range.first)),
                       index_constant(writer->arena, 1));
    bytes = CALL(writer->arena, INTRINSIC_PRODUCT, bytes, trips);
  }
  return bytes;
}

static Node *over_steps(const TileWriter *writer, Node *start, Poly *end, Node *body) {
  Symbols steps = writer->tiler->depth;
  for (int level = steps.count - 1; level > 0; level--) {
    Interval range = inner_range(writer, level);
    body = loop_over(writer->arena, steps.items[level]->var, node_of(writer, range.first), OP_LE,
                     node_of(writer, range.last), body);
  }
  return node_copy(writer->arena,
                   loop_over(writer->arena, steps.items[0]->var, start, OP_LT, node_of(writer, end), body));
}

static Node *panel_cell(const TileWriter *writer, int side, Var *cursor, int operand, Node *index) {
  Arena *arena = writer->arena;
  Type *type = writer->tiler->bulk.packed[side].items[operand]->type;
  Node *start =
      node_binary(arena, OP_ADD, cursor->type, node_var(arena, cursor), step_bytes(writer, side, operand));
  return element_of(arena, as_pointer_to(arena, type, start), type, index);
}

static Var *declare_cursor(const TileWriter *writer, int side, Node *step, Node *block) {
  Arena *arena = writer->arena;
  return declare_new(arena, block, "panel", type_pointer_to(arena, &type_char),
                     CALL(arena, INTRINSIC_PANEL_AT, node_intrinsic(arena, INTRINSIC_TILER, 0),
                          int_constant(arena, side), step));
}

static Node *advance_cursor(const TileWriter *writer, int side, Var *cursor) {
  return node_assign(writer->arena, OP_ADD, node_var(writer->arena, cursor),
                     step_bytes(writer, side, writer->tiler->bulk.packed[side].count));
}

/* Runs the body for each row or column of the tile, with its coordinate declared. */
static Node *across(const TileWriter *writer, int side, Var *lane, bool is_whole, Node *body) {
  Arena *arena = writer->arena;
  Node *value =
      index_operation(arena, OP_ADD, node_of(writer, writer->tile[side].first), node_var(arena, lane));
  if (!is_whole) value = CALL(arena, INTRINSIC_MIN, value, node_of(writer, writer->tile[side].last));
  Node *loop =
      counting_loop(arena, lane, tile_size(writer, side), int_constant(arena, 1),
                    BLOCK(arena, node_declare(arena, symbol_of(writer->tiler, side)->var, value), body));
  loop->hint = is_whole && side == COLUMNS ? HINT_REGISTERS : HINT_ROLLED;
  return node_copy(arena, loop);
}

static Node *is_whole(const TileWriter *writer, int side) {
  return compare(writer->arena, OP_EQ, extent(writer, side), tile_size(writer, side));
}

static Node *fill_panel(const TileWriter *writer, int side, Poly *start, Poly *end) {
  Arena *arena = writer->arena;
  Node *block = BLOCK(arena), *copies = BLOCK(arena);
  Var *from = declare_new(arena, block, "from", &type_index,
                          CALL(arena, INTRINSIC_FILL_FROM, node_intrinsic(arena, INTRINSIC_TILER, 0),
                               int_constant(arena, side), node_of(writer, start), node_of(writer, end)));
  Var *cursor = declare_cursor(writer, side, node_var(arena, from), block),
      *lane = var_new(arena, "lane", &type_index);
  FOR_EACH(operand, writer->tiler->bulk.packed[side])
    PUSH(arena, copies->kids,
         node_assign(arena, OP_NONE, panel_cell(writer, side, cursor, operand_index, node_var(arena, lane)),
                     with_addresses(writer, operand, own_place(writer))));
  if (side == COLUMNS)
    PUSH(arena, block->kids,
         node_declare(arena, symbol_of(writer->tiler, ROWS)->var, node_of(writer, writer->tile[ROWS].first)));
  Node *step = across(writer, side, lane, false, copies);
  if (side == COLUMNS)
    step = NODE(arena, NODE_IF, NULL, is_whole(writer, side), across(writer, side, lane, true, copies), step);
  PUSH(arena, block->kids,
       over_steps(writer, node_var(arena, from), end,
                  BLOCK(arena, step, advance_cursor(writer, side, cursor))));
  return node_copy(arena, block);
}

/* One value that the tile holds. It passes through memory, so that only constant subscripts reach the arrays
 * that are to become registers. */
typedef struct {
  Node *leaf;
  Var *memory;
  Vars rows;
  bool is_written;
  bool skips_stores; /* it is stored only if it has changed */
} Held;

typedef VEC(Held) HeldList;

static Node *lane_of(Arena *arena, Var *array, Node *index) {
  return element_of(arena, node_var(arena, array), array->type->base, index);
}

static Node *staged(const TileWriter *writer, Held held, Node *row, Var *lane) {
  Arena *arena = writer->arena;
  Node *start = index_operation(arena, OP_MUL, row, tile_size(writer, COLUMNS));
  return lane_of(arena, held.memory, index_operation(arena, OP_ADD, start, node_var(arena, lane)));
}

static Node *move(Arena *arena, bool is_backwards, Node *to, Node *from) {
  return node_assign(arena, OP_NONE, is_backwards ? from : to, is_backwards ? to : from);
}

static Node *condition_node(Arena *arena, Cond *cond) {
  if (cond->left)
    return node_join(arena, OP_AND, condition_node(arena, cond->left), condition_node(arena, cond->right));
  return cond->poly ? compare(arena, OP_GE, index_node(arena, cond->poly), index_constant(arena, 0))
                    : int_constant(arena, cond == &cond_true);
}

/* Whether the current row has this column. */
static Node *is_unmasked(const TileWriter *writer, Poly *column, Poly *step) {
  Node *test = condition_node(writer->arena, writer->tiler->bulk.mask);
  FOR_EACH_OF(node, nodes_under(writer->arena, test))
    if (node->var == symbol_of(writer->tiler, COLUMNS)->var)
      *node = *node_of(writer, column);
    else if (node->var == writer->tiler->depth.items[0]->var)
      *node = *node_of(writer, step);
  return test;
}

static Node *move_element(const TileWriter *writer, Held held, bool stores, Node *own) {
  Arena *arena = writer->arena;
  Node *element = with_addresses(writer, held.leaf, own_place(writer)),
       *copy = move(arena, stores, own, element);
  if (!stores || !held.skips_stores) return copy;
  return if_then(arena,
                 type_is_floating(own->type) ? CALL(arena, INTRINSIC_BITS_DIFFER, own, element)
                                             : compare(arena, OP_NE, own, element),
                 node_copy(arena, copy));
}

static Node *move_tile(const TileWriter *writer, HeldList all, bool stores, Poly *start) {
  Arena *arena = writer->arena;
  Var *row = var_new(arena, "line", &type_index), *lane = var_new(arena, "lane", &type_index);
  Node *moves = BLOCK(arena), *zeros = BLOCK(arena), *is_simple = is_whole(writer, COLUMNS);
  FOR_EACH(held, all) {
    Node *own = staged(writer, held, node_var(arena, row), lane);
    if (!stores) PUSH(arena, zeros->kids, node_assign(arena, OP_NONE, own, int_constant(arena, 0)));
    if (!stores || held.is_written) PUSH(arena, moves->kids, move_element(writer, held, stores, own));
  }
  Node *careful = moves;
  if (writer->tiler->bulk.mask) {
    Interval columns = writer->tile[COLUMNS];
    is_simple = node_join(arena, OP_AND, is_simple,
                          node_join(arena, OP_AND, is_unmasked(writer, columns.first, start),
                                    is_unmasked(writer, columns.last, start)));
    careful = NODE(arena, NODE_IF, NULL, is_unmasked(writer, LAST(own_place(writer)), start), moves,
                   stores ? NULL : zeros);
  }
  return across(writer, ROWS, row, false,
                NODE(arena, NODE_IF, NULL, is_simple, across(writer, COLUMNS, lane, true, moves),
                     across(writer, COLUMNS, lane, false, careful)));
}

/* The next tile lies below this one. It takes a row of a table of pointers to know where, so not for those.
 */
static Node *prefetch_next_tile(const TileWriter *writer, HeldList all) {
  Arena *arena = writer->arena;
  Var *line = var_new(arena, "line", &type_index);
  Node *block = BLOCK(arena),
       *below = index_operation(arena, OP_ADD,
                                node_of(writer, poly_plus(writer->algebra, writer->tile[ROWS].last, 1)),
                                node_var(arena, line));
  PUSH(arena, block->kids, node_declare(arena, symbol_of(writer->tiler, ROWS)->var, below));
  FOR_EACH(held, all) {
    const Array *array = array_of_leaf(held.leaf);
    for (int half = 0; array && array->level == 0 && !CONTAINS(writer->tiler->scratch, array) && half <= 2;
         half++) {
      Node *offset =
          index_operation(arena, OP_DIV,
                          index_operation(arena, OP_MUL, index_constant(arena, half),
                                          node_add_term(arena, tile_size(writer, COLUMNS), -1, NULL)),
                          index_constant(arena, 2));
      Node *column = index_operation(arena, OP_ADD, node_of(writer, writer->tile[COLUMNS].first), offset);
      PUSH(arena, block->kids,
           node_copy(arena,
                     BLOCK(arena, node_declare(arena, symbol_of(writer->tiler, COLUMNS)->var, column),
                           CALL(arena, INTRINSIC_PREFETCH,
                                node_address(arena, with_addresses(writer, held.leaf, own_place(writer)))))));
    }
  }
  return node_copy(arena, counting_loop(arena, line, tile_size(writer, ROWS), int_constant(arena, 1), block));
}
static Node *over_lanes(const TileWriter *writer, Var *lane, Node *body) {
  Node *loop =
      counting_loop(writer->arena, lane, tile_size(writer, COLUMNS), int_constant(writer->arena, 1), body);
  loop->hint = HINT_REGISTERS;
  loop->at = writer->tiler->tiling.column->node->at;
  return node_copy(writer->arena, loop);
}

static Node *move_registers(const TileWriter *writer, HeldList all, bool stores) {
  Arena *arena = writer->arena;
  Var *lane = var_new(arena, "lane", &type_index);
  Node *moves = BLOCK(arena);
  FOR_EACH(held, all)
    FOR_EACH(row, held.rows)
      if (!stores || held.is_written)
        PUSH(arena, moves->kids,
             move(arena, stores, lane_of(arena, row, node_var(arena, lane)),
                  staged(writer, held, index_constant(arena, row_index), lane)));
  return over_lanes(writer, lane, moves);
}

typedef struct {
  HeldList held;
  Var *cursors[2], *lane;
  int row;
} Registers;

static Node *in_registers(const TileWriter *writer, const Registers *registers, const Node *node) {
  Arena *arena = writer->arena;
  FOR_EACH(held, registers->held)
    if (node_equal(held.leaf, node))
      return lane_of(arena, held.rows.items[registers->row], node_var(arena, registers->lane));
  for (int side = ROWS; side <= COLUMNS; side++)
    FOR_EACH(operand, writer->tiler->bulk.packed[side])
      if (node_equal(operand, node))
        return panel_cell(writer, side, registers->cursors[side], operand_index,
                          side == ROWS ? index_constant(arena, registers->row)
                                       : node_var(arena, registers->lane));
  Node *copy = node_detach(arena, node);
  FOR_EACH(kid, node->kids) KID(copy, kid_index) = in_registers(writer, registers, kid);
  return copy;
}

/* Row by row, so that only one row's operand needs a register at a time. */
static Node *run_steps(const TileWriter *writer, HeldList held, Poly *start, Poly *end) {
  Arena *arena = writer->arena;
  Node *block = BLOCK(arena), *updates = BLOCK(arena);
  Registers registers = {held, .lane = var_new(arena, "lane", &type_index)};
  for (int side = ROWS; side <= COLUMNS; side++)
    registers.cursors[side] = declare_cursor(writer, side, node_of(writer, start), block);
  for (; registers.row < writer->tiler->tiling.height; registers.row++) {
    Node *row = BLOCK(arena);
    FOR_EACH(code, writer->tiler->bulk.code) PUSH(arena, row->kids, in_registers(writer, &registers, code));
    PUSH(arena, updates->kids, over_lanes(writer, registers.lane, row));
  }
  PUSH(arena, block->kids,
       over_steps(writer, node_of(writer, start), end,
                  BLOCK(arena, updates, advance_cursor(writer, ROWS, registers.cursors[ROWS]),
                        advance_cursor(writer, COLUMNS, registers.cursors[COLUMNS]))));
  return block;
}

static Held declare_held(const TileWriter *writer, Node *leaf, Node *block) {
  Arena *arena = writer->arena;
  int height = writer->tiler->tiling.height;
  Held held = {
      leaf, declare_new(arena, block, "tile", array_of(arena, leaf->type, height * writer->most_lanes), NULL),
      .is_written = ANY(code, writer->tiler->bulk.code, node_equal(KID(code, 0), leaf)),
      .skips_stores = ANY(statement, writer->tiler->tiling.statements,
                          statement->is_bulk && statement->skips_stores &&
                              array_of_leaf(target_of(statement)) == array_of_leaf(leaf))};
  for (int row = 0; row < height; row++)
    PUSH(arena, held.rows,
         declare_new(arena, block, "sum", array_of(arena, leaf->type, writer->most_lanes), NULL));
  return held;
}

Node *write_micro_kernel(TileWriter *writer, Poly *start, Poly *end) {
  Arena *arena = writer->arena;
  Node *block = BLOCK(arena);
  HeldList held = {0};
  FOR_EACH(leaf, writer->tiler->bulk.held) PUSH(arena, held, declare_held(writer, leaf, block));
  Node *parts[] = {fill_panel(writer, ROWS, start, end),  fill_panel(writer, COLUMNS, start, end),
                   move_tile(writer, held, false, start), prefetch_next_tile(writer, held),
                   move_registers(writer, held, false),   run_steps(writer, held, start, end),
                   move_registers(writer, held, true),    move_tile(writer, held, true, start)};
  for (int i = 0; i < COUNT_OF(parts); i++) PUSH(arena, block->kids, parts[i]);
  return block;
}
