/* A loop over a list of cells, such as the wet ones of an ocean, mostly meets them in their own order. Where
 * the list counts up by one, the kernel takes the cell from a counter instead, and so needs no gathers and
 * scatters for it. */
#include "plan/cost.h"
#include "plan/nest/choose.h"
#include "plan/nest/lowering.h"

static bool is_read_along(const Nest *nest, const Loop *loop, const Access *read) {
  Arena *arena = nest->unit->arena;
  int64_t step;
  return read->loop == loop && read->node->kind == NODE_INDEX && type_equal(read->node->type, &type_int) &&
         access_is_unconditional(nest->algebra, read) && access_step(nest->algebra, read, loop, &step) &&
         step == type_int.size && !node_has_effects(arena, read->node) &&
         !ANY(var, changed_variables(arena, KID(loop->node, LOOP_BODY)), node_mentions(read->node, var));
}

/* The load that gives the last subscript of a store; else NULL. */
static const Node *list_of(const Nest *nest, const Loop *loop) {
  FOR_EACH(array, nest->arrays)
    FOR_EACH(write, array->accesses) {
      if (!is_shared_data(array) || !write->is_write || write->loop != loop || write->index.count == 0)
        continue;
      FOR_EACH_OF(symbol, poly_symbols(nest->unit->arena, LAST(write->index))) {
        const Array *list = symbol->kind == SYMBOL_LOAD && symbol->source ? symbol->source : NULL;
        const Array *own = FIND(other, nest->arrays,
                                list && other->scans && other->dimensions.items == list->dimensions.items);
        if (own && own->accesses.count == 1 && is_read_along(nest, loop, own->accesses.items[0]) &&
            poly_equals(poly_coefficient(nest->algebra, LAST(write->index), symbol), 1))
          return own->accesses.items[0]->node;
      }
    }
  return NULL;
}

bool follows_list(const Nest *nest, const Loop *loop) {
  return !loop->has_inner_loop && loop->node->hint == HINT_INDEPENDENT && nest->private_groups.count == 0 &&
         !loop_stays_short(loop) && list_of(nest, loop);
}

void split_at_gaps(Lowering *lowering, CountedLoop counted) {
  Arena *arena = lowering->arena;
  Node *node = counted.loop->node, *block = BLOCK(arena, counted.setup), *run = BLOCK(arena),
       *dense = BLOCK(arena);
  Node *load = node_copy(arena, list_of(lowering->nest, counted.loop));
  Var *left = declare_new(arena, block, "left", &type_index, counted.count);
  Var *length =
      declare_new(arena, run, "length", &type_index,
                  CALL(arena, INTRINSIC_CONSECUTIVE, node_address(arena, load), node_var(arena, left)));
  Var *first = declare_new(arena, dense, "first", &type_int, node_copy(arena, load));
  Var *position = var_new(arena, "position", &type_int);
  Node *copy = node_copy(arena, BLOCK(arena, KID(node, LOOP_BODY), KID(node, LOOP_STEP)));
  FOR_EACH_OF(use, nodes_under(arena, KID(copy, 0)))
    if (node_equal(use, load))
      replace_node(use,
                   node_binary(arena, OP_ADD, &type_int, node_var(arena, first), node_var(arena, position)));
  Node *header = node_detach(arena, node);
  KID(header, LOOP_STEP) = KID(copy, 1);
  PUSH(arena, dense->kids,
       stepped_loop(arena, position, node_convert(arena, &type_int, node_var(arena, length)), header,
                    KID(copy, 0)));
  Node *count = CALL(arena, INTRINSIC_ABS, node_var(arena, length));
  Node *sparse =
      stepped_loop(arena, var_new(arena, "position", &type_index), count, node, KID(node, LOOP_BODY));
  PUSH(arena, run->kids,
       NODE(arena, NODE_IF, NULL, compare(arena, OP_GT, node_var(arena, length), index_constant(arena, 0)),
            dense, sparse));
  PUSH(arena, block->kids, in_pieces(arena, left, node_copy(arena, count), run));
  *node = *block;
}
