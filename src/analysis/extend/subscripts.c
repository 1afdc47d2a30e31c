/* Subscripts that leave a dimension of known extent: before the program runs, and under --verify. */
#include "analysis/extend/extend.h"
#include "analysis/extend/model.h"
#include "ir/print.h"

/* A last member of length 1 is the old way to write a flexible array. */
static Node *known_extent(Arena *arena, const Node *node) {
  if (node->kind != NODE_INDEX || node->is_implicit || node->is_speculative) return NULL;
  const Type *row = KID(node, 0)->kind == NODE_CAST ? KID(KID(node, 0), 0)->type : &type_void;
  return row->kind == TYPE_ARRAY && row->length > 1 ? node_integer(arena, &type_index, row->length)
                                                    : KID(node, 2);
}

static bool leaves(Interval side, int64_t shift, Bound extent, int64_t *index) {
  *index = side.low.offset + shift;
  if (!side.low.base && *index < 0) return true;
  *index = side.high.offset + shift;
  return !side.high.base && !extent.base && *index >= extent.offset;
}

static bool check_subscript(Arena *arena, const RegionStatement *statement, const Node *access,
                            const Node *node) {
  const Plane *nest = statement->nest;
  Node *extent = known_extent(arena, node);
  Bound subscript = extent ? bound_of(KID(node, 1)) : (Bound){0};
  Interval box[AXES];
  fixed_extent(statement, box);
  for (int axis = 0; axis < nest->depth && subscript.base; axis++) {
    int64_t index;
    if (subscript.base->var != nest->ranges[axis].counter ||
        leaves(nest->ranges[axis].interval, subscript.offset, bound_of(extent), &index) ||
        !leaves(box[axis], subscript.offset, bound_of(extent), &index))
      continue;
    Diagnostic *error = REFUSE(nest, access->at, "widening takes '%s' out of its array: '%s' would be %lld",
                               node_text(arena, access), node_text(arena, KID(node, 1)), (long long)index);
    if (statement->cause)
      diagnostic_note(arena, error, statement->cause->access->node->at, "the statement is widened for '%s'",
                      access_text(arena, statement->cause->access));
    diagnostic_note(arena, error, nest->ranges[axis].loop->at,
                    "narrow this loop, or give the array a wider halo");
    return false;
  }
  return true;
}

/* Only what every point evaluates is sure to leave the array. `access` is the element that `node` is in. */
static bool check_certain(Arena *arena, const RegionStatement *statement, const Node *node,
                          const Node *access) {
  if (!node || node->kind == NODE_ADDRESS || node->kind == NODE_LOOP) return true;
  if (!access && node->kind == NODE_INDEX) access = node;
  if (access && !check_subscript(arena, statement, access, node)) return false;
  return !ANY(kid, node->kids,
              (kid_index == 0 || !is_branching(node)) &&
                  !check_certain(arena, statement, kid, kid_index == 0 ? access : NULL));
}

bool check_array_limits(const RegionStatement *statement) {
  return check_certain(statement->nest->region->construct->unit->arena, statement, statement->node, NULL);
}

static void check_below(Arena *arena, Node *node, const char *access, bool is_address) {
  if (!node) return;
  Node *extent = is_address ? NULL : known_extent(arena, node);
  if (!access && node->kind == NODE_INDEX) access = node_text(arena, node);
  FOR_EACH(kid, node->kids)
    check_below(arena, kid, kid_index == 0 ? access : NULL, node->kind == NODE_ADDRESS);
  if (!extent || !node->at.file || node->type->kind == TYPE_VLA) return;
  Position at = position_of(node->at);
  const char *place = format(arena, "%s:%d:%d: error: '%s'", at.name, at.line, at.column, access);
  Node *call = CALL(arena, INTRINSIC_SUBSCRIPT, KID(node, 1), node_copy(arena, extent));
  PUSH(arena, call->kids, node_literal(arena, &type_void, quoted(arena, place)));
  KID(node, 1) = call;
}

void check_subscripts_at_run_time(Arena *arena, Node *code) { check_below(arena, code, NULL, false); }
