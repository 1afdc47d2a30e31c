/* A kernel keeps a second copy of a recurrence, and advances it to whichever iteration asks for its values.
 */
#include "plan/nest/lowering.h"

typedef struct {
  Arena *arena;
  const Recurrence *recurrence;
  Table copies, origins; /* by variable */
} Replay;

static Node *copy_of(Replay *replay, const Var *var) {
  return node_var(replay->arena, table_find_pointer(&replay->copies, var));
}

static void declare_state(Replay *replay, const Var *var, Node *value, Node *block) {
  Arena *arena = replay->arena;
  Var *origin = declare_new(arena, block, format(arena, "first_%s", var->name), var->type, value);
  table_put_pointer(arena, &replay->origins, var, origin);
  table_put_pointer(
      arena, &replay->copies, var,
      declare_new(arena, block, format(arena, "replayed_%s", var->name), var->type, node_var(arena, origin)));
}

static Node *reset(Replay *replay, const Var *var) {
  return node_assign(replay->arena, OP_NONE, copy_of(replay, var),
                     node_var(replay->arena, table_find_pointer(&replay->origins, var)));
}

static Node *one_step(Replay *replay) {
  Arena *arena = replay->arena;
  const Recurrence *recurrence = replay->recurrence;
  Node *block = BLOCK(arena);
  Table renamed = {0};
  Vars declared = declared_variables(arena, recurrence->advance);
  FOR_EACH_OF(var, mentioned_variables(arena, recurrence->advance)) {
    Var *copy = table_find_pointer(&replay->copies, var);
    if (!copy && node_assigns(recurrence->advance, var) && !CONTAINS(declared, var))
      copy = declare_new(arena, block, var->name, var->type, NULL);
    if (copy) table_put_pointer(arena, &renamed, var, copy);
  }
  PUSH(arena, block->kids, node_clone(arena, recurrence->advance, &renamed));
  PUSH(arena, block->kids,
       node_assign(arena, recurrence->counts_down ? OP_SUB : OP_ADD, copy_of(replay, recurrence->counter),
                   node_integer(arena, recurrence->counter->type, 1)));
  return block;
}

static Node *recalled(Replay *replay, Node *counter, const Var *var) {
  Arena *arena = replay->arena;
  const Recurrence *recurrence = replay->recurrence;
  Node *restart = BLOCK(arena, reset(replay, recurrence->counter));
  FOR_EACH(each, recurrence->carried) PUSH(arena, restart->kids, reset(replay, each));
  Node *is_past =
      compare(arena, recurrence->counts_down ? OP_LT : OP_GT, copy_of(replay, recurrence->counter), counter);
  Node *is_behind = compare(arena, OP_NE, copy_of(replay, recurrence->counter), node_copy(arena, counter));
  return NODE(arena, NODE_VALUE_BLOCK, var->type, if_then(arena, is_past, restart),
              NODE(arena, NODE_LOOP, NULL, NULL, is_behind, NULL, one_step(replay)), copy_of(replay, var));
}

void replay_recurrence(Nest *nest) {
  Arena *arena = nest->unit->arena;
  const Recurrence *recurrence = nest->recurrence;
  Replay replay = {arena, recurrence};
  Node *block = BLOCK(arena);
  declare_state(&replay, recurrence->counter,
                node_convert(arena, recurrence->counter->type, node_copy(arena, recurrence->start)), block);
  FOR_EACH(var, recurrence->carried) declare_state(&replay, var, node_var(arena, var), block);
  FOR_EACH_OF(node, nodes_under(arena, nest->loop))
    if (node->op == OP_COMMA && KID(node, 1)->kind == NODE_INTRINSIC &&
        KID(node, 1)->intrinsic == INTRINSIC_RECURRENCE)
      replace_node(node, recalled(&replay, KID(node, 0), recurrence->carried.items[KID(node, 1)->value]));
  PUSH(arena, block->kids, node_detach(arena, nest->loop));
  *nest->loop = *block;
}
