/* The loops of an inlined helper that returns a value lie inside an expression, where no schedule reaches
 * them. They move in front of its statement. */
#include "analysis/effects/effects.h"
#include "plan/normal/normal.h"

/* All but its value, with `else` in place of early returns. NULL if it holds no loop, or jumps remain. */
static Node *liftable_part(Arena *arena, const Node *helper) {
  if (helper->kind != NODE_VALUE_BLOCK || helper->type->kind == TYPE_VOID ||
      !node_contains_kind(helper, NODE_LOOP))
    return NULL;
  Node *lifted = node_new(arena, NODE_SEQUENCE, NULL, helper->kids.items, helper->kids.count - 1);
  if (lifted->kids.count > 1 && LAST(lifted->kids)->kind == NODE_LABEL) {
    const Label *end = lifted->kids.items[--lifted->kids.count]->label;
    LAST(lifted->kids) = without_jumps(arena, LAST(lifted->kids), end);
  }
  return node_contains_kind(lifted, NODE_GOTO) ? NULL : lifted;
}

/* With no effects beside the statement's own store, the order of its operands does not matter. */
static Node *helper_in(Arena *arena, Node *statement) {
  if (statement->kind != NODE_ASSIGN && statement->kind != NODE_DECLARE) return NULL;
  Node *value = KID(statement, statement->kind == NODE_ASSIGN);
  if (!node_contains_kind(value, NODE_LOOP) || ANY(kid, statement->kids, node_has_effects(arena, kid)))
    return NULL;
  return FIND(part, sure_parts(arena, value), liftable_part(arena, part));
}

static Node *statement_with_helper(const Nest *nest) {
  Arena *arena = nest->unit->arena;
  FOR_EACH(loop, nest->loops) {
    Node *found =
        FIND(statement, node_statements(arena, KID(loop->node, LOOP_BODY)), helper_in(arena, statement));
    if (found) return found;
  }
  return NULL;
}

/* Calls that may set errno keep their order. */
bool has_helper_loops(const Nest *nest) {
  return verdict_is_fast(nest->verdict) && statement_with_helper(nest) &&
         !environment_of(nest->unit, nest->loop, nest->loops).orders_errno;
}

bool lift_helper_loops(Nest *copy) {
  Arena *arena = copy->unit->arena;
  for (Node *statement; (statement = statement_with_helper(copy));) {
    Node *helper = helper_in(arena, statement);
    Node *lifted = liftable_part(arena, helper);
    /* The cast keeps a product from being fused across the end of the helper. */
    *helper = *(type_is_floating(helper->type) ? cast_to(arena, helper->type, LAST(helper->kids))
                                               : LAST(helper->kids));
    PUSH(arena, lifted->kids, node_detach(arena, statement));
    *statement = *(statement->kind == NODE_DECLARE ? lifted : BLOCK(arena, lifted));
  }
  return true;
}
