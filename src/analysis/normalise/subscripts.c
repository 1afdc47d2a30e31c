/* An update such as `hist[*p++] += w` finds its element with a side effect. A reduction needs a target that
 * can be named twice, so the effect gets a statement of its own: `{ int at = *p++; hist[at] += w; }`. */
#include "analysis/passes.h"

/* Moves the subscripts and pointers that change state out of the lvalue, into declarations in the block. */
static void hoist_effects(Arena *arena, Node *lvalue, Node *block) {
  FOR_EACH(kid, lvalue->kids) {
    if (!node_changes_state(arena, kid)) continue;
    if (node_is_lvalue(kid) && !type_is_scalar(kid->type)) {
      hoist_effects(arena, kid, block);
    } else if (kid->kind == NODE_CAST && type_is_array(KID(kid, 0)->type)) {
      hoist_effects(arena, KID(kid, 0), block);
    } else if (lvalue->kind == NODE_INDEX) {
      Var *at = var_new(arena, "at", kid->type);
      PUSH(arena, block->kids, node_declare(arena, at, kid));
      LAST(block->kids)->at = kid->at;
      KID(lvalue, kid_index) = node_var(arena, at);
      KID(lvalue, kid_index)->at = kid->at;
    }
  }
}

static void split_update(Arena *arena, Node *update) {
  Node *block = NEW(arena, Node, .kind = NODE_VALUE_BLOCK, .type = &type_void, .at = update->at,
                    .has_open_order = true);
  hoist_effects(arena, KID(update, 0), block);
  if (block->kids.count == 0) return;
  PUSH(arena, block->kids, node_detach(arena, update));
  *update = *block;
}

static void split_updates(Arena *arena, Node *node, bool is_statement) {
  if (!node) return;
  FOR_EACH(kid, node->kids) {
    bool is_header = node->kind == NODE_LOOP && kid_index != LOOP_BODY;
    split_updates(arena, kid, !is_header && discards_kid(node, kid_index, is_statement));
  }
  if (is_statement && node_target(node) && node->op != OP_NONE) split_update(arena, node);
}

void normalise_subscripts(Nest *nest) {
  if (nest->directive->reductions.count > 0 || nest->directive->infers_reductions)
    split_updates(nest->unit->arena, nest->loop, false);
}
