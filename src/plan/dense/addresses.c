/* Gives the leaves of statements their addresses: in the program's arrays, in a row's own scratch, or among
 * the cells of a tile. */
#include "plan/dense/dense.h"

Node *index_node(Arena *arena, Poly *poly) {
  Node *sum = NULL;
  FOR_EACH_TERM(term, poly) {
    Node *product = NULL;
    for (int i = 0; i < term_degree(term); i++) {
      Node *factor = node_var(arena, symbol_var(arena, term->factors[i]));
      product = product ? index_operation(arena, OP_MUL, product, factor) : factor;
    }
    bool is_scaled = product && llabs(term->coefficient) != 1;
    if (is_scaled)
      product = index_operation(arena, OP_MUL, index_constant(arena, term->coefficient), product);
    sum = node_add_term(arena, sum, is_scaled ? 1 : term->coefficient, product);
  }
  return sum ? sum : index_constant(arena, 0);
}

static Node *moved(Arena *arena, Node *address, Node *bytes) {
  Type *type = type_pointer_to(arena, &type_char);
  return node_binary(arena, OP_ADD, type, node_convert(arena, type, address), bytes);
}

/* Leaves out those of one stride, which are returned in `rest`. */
static Poly *byte_offset(Algebra *algebra, Offsets offsets, int level, int64_t stride, Poly **rest) {
  Poly *bytes = *rest = poly_constant(algebra, 0);
  FOR_EACH(offset, offsets) {
    if (offset.level != level) continue;
    if (offset.stride == stride)
      *rest = offset.index;
    else
      bytes = poly_add(algebra, bytes, poly_scale(algebra, offset.index, offset.stride));
  }
  return bytes;
}

static Node *element_at(const TileWriter *writer, Node *start, const Array *array, Offsets offsets,
                        Type *type) {
  Arena *arena = writer->arena;
  Poly *index, *bytes = byte_offset(writer->algebra, offsets, array->level, type->size, &index);
  if (!poly_equals(bytes, 0)) start = moved(arena, start, index_node(arena, bytes));
  return element_of(arena, as_pointer_to(arena, type, start), type, index_node(arena, index));
}

static Node *start_of(const TileWriter *writer, const Array *array, Offsets offsets) {
  Arena *arena = writer->arena;
  const Array *table = array;
  while (table && table->level == array->level) table = table->parent;
  Node *start = table ? element_at(writer, start_of(writer, table, offsets), table, offsets,
                                   type_pointer_to(arena, &type_void))
                      : as_pointer_to(arena, &type_char, node_var(arena, symbol_var(arena, array->root)));
  return array->offset ? moved(arena, start, index_constant(arena, array->offset)) : start;
}

static int window_of(const Nest *nest, const Array *array) {
  FOR_EACH(group, nest->private_groups)
    if (CONTAINS(group, array)) return group_index;
  return -1;
}

/* The last row of a block uses the chunk's own copy of a private array, and so leaves its values there. */
static Node *start_of_scratch(const TileWriter *writer, const Array *array, Poly *row) {
  Arena *arena = writer->arena;
  int window = window_of(writer->tiler->nest, array);
  Node *rows = index_node(arena, poly_sub(writer->algebra, row, writer->block.first));
  Node *own =
      moved(arena, node_intrinsic(arena, INTRINSIC_ROW_SCRATCH, 0),
            index_operation(arena, OP_ADD, index_operation(arena, OP_MUL, rows, writer->scratch_bytes),
                            writer->scratch_starts.items[INDEX_OF(writer->tiler->scratch, array)]));
  if (window < 0) return own;
  Node *is_last = compare(arena, OP_EQ, index_node(arena, row), index_node(arena, writer->block.last));
  Node *shift = index_operation(arena, OP_SUB, cast_to(arena, &type_index, own),
                                node_intrinsic(arena, INTRINSIC_WINDOW_LOW, window));
  return CALL(arena, INTRINSIC_SHIFTED, start_of(writer, array, (Offsets){0}),
              NODE(arena, NODE_CONDITIONAL, &type_index, is_last,
                   node_intrinsic(arena, INTRINSIC_WINDOW_SHIFT, window), shift));
}

int64_t cell_offset(const TileWriter *writer, const Var *var) {
  int64_t bytes = 0;
  FOR_EACH(cell, writer->tiler->cells) {
    if (cell == var) break;
    bytes += cell->type->size * writer->tiler->tiling.height * writer->most_lanes;
  }
  return bytes;
}

static Node *cell_of(const TileWriter *writer, const Var *var, Polys place) {
  Arena *arena = writer->arena;
  Algebra *algebra = writer->algebra;
  Poly *row = poly_sub(algebra, place.items[place.count - 2], writer->tile[ROWS].first);
  Poly *index = poly_add(algebra, poly_scale(algebra, row, writer->most_lanes),
                         poly_sub(algebra, LAST(place), writer->tile[COLUMNS].first));
  Node *start = moved(arena, node_intrinsic(arena, INTRINSIC_TILE_CELLS, 0),
                      index_constant(arena, cell_offset(writer, var)));
  return element_of(arena, as_pointer_to(arena, var->type, start), var->type, index_node(arena, index));
}

static Node *resolved(const TileWriter *writer, const Node *leaf, Polys place) {
  const Access *access = leaf->access;
  if (!access) return cell_of(writer, leaf->var, place);
  const Array *array = access->array;
  if (!array) return cast_to(writer->arena, leaf->type, index_node(writer->arena, access->index.items[0]));
  Node *start = CONTAINS(writer->tiler->scratch, array)
                    ? start_of_scratch(writer, array, place.items[place.count - 2])
                    : start_of(writer, array, access->offsets);
  return element_at(writer, start, array, access->offsets, leaf->type);
}

Node *with_addresses(const TileWriter *writer, Node *code, Polys place) {
  code = node_copy(writer->arena, code);
  FOR_EACH_OF(leaf, nodes_under(writer->arena, code))
    if (leaf->access || (place.count > 0 && CONTAINS(writer->tiler->cells, leaf->var)))
      *leaf = *resolved(writer, leaf, place);
  return code;
}

/* What the statements use of an array that the nest declares. It starts at 0. */
static Node *bytes_used(TileWriter *writer, const Array *array) {
  Arena *arena = writer->arena;
  PointsList ends = {0};
  FOR_EACH(access, array->accesses) {
    Poly *unused,
        *end = poly_plus(writer->algebra, byte_offset(writer->algebra, access->offsets, 0, 0, &unused),
                         array->element_size);
    writer->has_failed |= !is_affine_in_counters(arena, end);
    PUSH(arena, ends, (Points){access->when});
    PUSH(arena, LAST(ends).values, poly_scale(writer->algebra, end, -1));
  }
  Node *least =
      writer->has_failed ? NULL : least_of(writer->tiler->nest, ends, &cond_true, index_constant(arena, 0));
  writer->has_failed |= !least;
  return least ? node_add_term(arena, NULL, -1, least) : index_constant(arena, 0);
}

void measure_scratch(TileWriter *writer) {
  Arena *arena = writer->arena;
  writer->scratch_bytes = index_constant(arena, 0);
  FOR_EACH(array, writer->tiler->scratch) {
    int window = window_of(writer->tiler->nest, array);
    Node *bytes =
        window < 0 ? bytes_used(writer, array) : node_intrinsic(arena, INTRINSIC_WINDOW_BYTES, window);
    PUSH(arena, writer->scratch_starts, writer->scratch_bytes);
    writer->scratch_bytes =
        index_operation(arena, OP_ADD, writer->scratch_bytes, CALL(arena, INTRINSIC_ROOM, bytes));
  }
}

Polys own_place(const TileWriter *writer) {
  Polys place = {0};
  FOR_EACH(symbol, writer->tiler->place) PUSH(writer->arena, place, poly_symbol(writer->algebra, symbol));
  return place;
}
