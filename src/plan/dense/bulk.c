/* The bulk of the work: the statements that a register tile runs, and which of their values it holds, which
 * come from a panel of the rows, and which from a panel of the columns. */
#include "plan/cost.h"
#include "plan/dense/dense.h"

enum { BY_ROW = 1, BY_COLUMN = 2, BY_POINT = BY_ROW | BY_COLUMN, BY_STEP = 4, IS_COMPUTED = 8 };

static unsigned variation(const Tiler *tiler, const Node *node) {
  unsigned found = node->access ? IS_COMPUTED : 0;
  if (CONTAINS(tiler->cells, node->var)) found = BY_POINT;
  if (follows_symbol(tiler->algebra, node, symbol_of(tiler, ROWS)) ||
      CONTAINS(tiler->scratch, array_of_leaf(node)))
    found |= BY_ROW;
  if (follows_symbol(tiler->algebra, node, symbol_of(tiler, COLUMNS))) found |= BY_COLUMN;
  if (ANY(step, tiler->depth, follows_symbol(tiler->algebra, node, step))) found |= BY_STEP;
  FOR_EACH(kid, node->kids) found |= variation(tiler, kid);
  return found;
}

static bool holds_equal(Nodes list, const Node *node) { return ANY(other, list, node_equal(other, node)); }

/* Takes the largest parts that do not follow both coordinates. What the source may skip is not read ahead of
 * time, unless it reads the same anyway. */
static bool divide_operands(Tiler *tiler, Node *node, bool is_sure, bool may_add) {
  unsigned found = variation(tiler, node);
  if (!found) return true;
  bool is_held = (found & BY_POINT) == BY_POINT;
  Nodes *list = is_held ? &tiler->bulk.held : &tiler->bulk.packed[(found & BY_COLUMN) != 0];
  if (is_held && node->kids.count == 0 && (found & BY_STEP)) return false;
  if (holds_equal(*list, node)) return true;
  if (node->kids.count > 0 && (is_held || !is_sure))
    return ALL(kid, node->kids,
               divide_operands(tiler, kid, is_sure && !is_skippable(node, kid_index), may_add));
  if (!is_sure && !node->var && array_of_leaf(node)) return may_add;
  PUSH(tiler->arena, *list, node);
  if (node->type->size > tiler->bulk.widest) tiler->bulk.widest = node->type->size;
  return true;
}

static bool has_reuse(const Tiler *tiler, int side) {
  unsigned wanted = BY_STEP | (side == ROWS ? BY_ROW : BY_COLUMN);
  return ANY(operand, tiler->bulk.packed[side],
             (variation(tiler, operand) & wanted) == wanted && elements_in(tiler->arena, operand).count > 0);
}

/* The two halves of a left-looking factorisation are one statement. */
static void add_twins(Tiler *tiler) {
  FOR_EACH(statement, tiler->tiling.statements)
    if (statement->phase == PHASE_DEPTH && statement->loop->depth == tiler->hot->loop->depth &&
        statement->depth.count == tiler->depth.count && !statement->ends_depth)
      statement->is_bulk |= node_equal(code_in_coordinates(tiler, statement), tiler->bulk.code.items[0]);
}

/* NULL unless it is a conjunction of inequalities, so that a row has no holes. */
static Cond *convex_in_coordinates(const Tiler *tiler, Cond *cond) {
  if (cond->kind == COND_AND) {
    Cond *left = convex_in_coordinates(tiler, cond->left), *right = convex_in_coordinates(tiler, cond->right);
    return left && right ? cond_and(tiler->algebra, left, right) : NULL;
  }
  if (cond->depth == 0) return &cond_true;
  Poly *value = cond->kind == COND_NONNEGATIVE ? in_coordinates(tiler, tiler->hot, cond->poly) : NULL;
  if (!value) return NULL;
  Node leaf = {.access = &(Access){.index = {&value, 1, 1}}};
  bool is_of_point = follows_symbol(tiler->algebra, &leaf, symbol_of(tiler, ROWS)) ||
                     follows_symbol(tiler->algebra, &leaf, symbol_of(tiler, COLUMNS));
  return is_of_point ? cond_leaf(tiler->algebra, COND_NONNEGATIVE, value) : &cond_true;
}

/* Tiles on a triangle's diagonal run whole, if what they compute beyond it can neither fail nor be stale. */
static Cond *find_mask(const Tiler *tiler) {
  const Statement *hot = tiler->hot;
  Cond *when = hot->when;
  if (loop_is_rectangular(hot->loop) || tiler->depth.count > 1 || tiler->scratch.count > 0 ||
      ANY(other, tiler->tiling.statements, other->is_bulk && other->loop != hot->loop))
    return NULL;
  FOR_EACH(code, tiler->bulk.code)
    FOR_EACH_OF(node, nodes_under(tiler->arena, code)) {
      bool is_operand = array_of_leaf(node) && !holds_equal(tiler->bulk.held, node);
      bool may_fail = node->kind == NODE_CALL ? node_callee(node) != NULL
                                              : node->kids.count > 0 && !type_is_floating(node->type) &&
                                                    !operator_compares(node->op);
      if (may_fail || (is_operand && array_may_change(tiler->nest, node->access->array))) return NULL;
    }
  for (const Loop *loop = hot->loop; loop; loop = loop->parent)
    when = cond_and(tiler->algebra, when,
                    cond_leaf(tiler->algebra, COND_NONNEGATIVE, poly_symbol(tiler->algebra, loop->counter)));
  return convex_in_coordinates(tiler, when);
}

/* Registers would part two arrays that the guards allow to be one. */
static bool holds_element_twice(const Tiler *tiler) {
  FOR_EACH(code, tiler->bulk.code)
    FOR_EACH(held, tiler->bulk.held) {
      const Array *written = array_of_leaf(KID(code, 0)), *other = array_of_leaf(held);
      if (written && other && written != other &&
          memory_of(tiler->nest, written) == memory_of(tiler->nest, other))
        return true;
    }
  return false;
}

bool find_bulk(Tiler *tiler) {
  Bulk *bulk = &tiler->bulk;
  *bulk = (Bulk){0};
  FOR_EACH(statement, tiler->tiling.statements) {
    statement->is_bulk = statement->loop == tiler->hot->loop && statement->when == tiler->hot->when;
    if (statement->is_bulk) PUSH(tiler->arena, bulk->code, code_in_coordinates(tiler, statement));
  }
  if (!ALL(code, bulk->code, code && (variation(tiler, KID(code, 0)) & (BY_POINT | BY_STEP)) == BY_POINT))
    return false;
  for (int may_add = 1; may_add >= 0; may_add--)
    if (!ALL(code, bulk->code, divide_operands(tiler, code, true, may_add))) return false;
  if (bulk->held.count == 0 || holds_element_twice(tiler)) return false;
  if (bulk->code.count == 1 && tiler->blocks.count == 0) add_twins(tiler);
  bulk->mask = find_mask(tiler);
  tiler->tiling.height = (TILE_ROWS - drawn_choice(tiler->nest, "height", 3, 0)) / bulk->held.count;
  return tiler->tiling.height > 1 && has_reuse(tiler, ROWS) && has_reuse(tiler, COLUMNS);
}

ElementUse touch_of(const Tiler *tiler, const Node *leaf, Polys place) {
  if (leaf->var) return (ElementUse){leaf->var, place};
  ElementUse touch = {memory_of(tiler->nest, leaf->access->array), .array = leaf->access->array};
  for (int i = 0; CONTAINS(tiler->scratch, leaf->access->array) && i < place.count - 1; i++)
    PUSH(tiler->arena, touch.index, place.items[i]);
  PUSH_ALL(tiler->arena, touch.index, leaf->access->index);
  return touch;
}
