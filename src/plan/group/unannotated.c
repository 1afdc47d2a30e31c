/* Boundary loops, single stores and copies between the sweeps of a group become stages too, as if they had
 * `amt map` above them. Where that does not hold, they stay plain code and nothing is reported. */
#include "plan/group/grouping.h"

static Node *byte_of(Arena *arena, const Node *pointer, Var *counter) {
  Type *byte = type_unsigned(1);
  return element_of(arena, as_pointer_to(arena, byte, node_copy(arena, pointer)), byte,
                    node_var(arena, counter));
}

static Node *byte_loop(Arena *arena, Node *call) {
  Var *counter = var_new(arena, "byte", &type_index);
  Node *value = call_copies_bytes(call)
                    ? byte_of(arena, KID(call, 2), counter)
                    : node_convert(arena, type_unsigned(1), node_copy(arena, KID(call, 2)));
  return node_counted_loop(arena, counter, node_convert(arena, &type_index, node_copy(arena, KID(call, 3))),
                           node_assign(arena, OP_NONE, byte_of(arena, KID(call, 1), counter), value));
}

static bool moves_bytes(Arena *arena, Node *call) {
  if (!call_copies_bytes(call) && !call_fills_bytes(call)) return false;
  for (int i = 1; i < call->kids.count; i++)
    if (node_has_effects(arena, KID(call, i))) return false;
  return true;
}

bool moves_own_bytes(const Unit *unit, Node *call) {
  return unit_has_remote_target(unit) && moves_bytes(unit->arena, call);
}

/* Members and pointers are left to the group's own code, since later launches read them. */
static bool stores_element(const Node *statement) {
  const Node *target = node_target(statement);
  if (statement->kind == NODE_BINARY && statement->op == OP_COMMA)
    return ALL(kid, statement->kids, stores_element(kid));
  return target && target->kind == NODE_INDEX && !target->is_implicit && type_is_floating(target->type);
}

static Node *as_loop(Arena *arena, Node *statement) {
  if (statement->kind == NODE_LOOP) return statement->form == LOOP_FOR ? node_copy(arena, statement) : NULL;
  if (moves_bytes(arena, statement)) return byte_loop(arena, statement);
  if (!stores_element(statement)) return NULL;
  return node_counted_loop(arena, var_new(arena, "once", &type_index), index_constant(arena, 1),
                           node_copy(arena, statement));
}

/* It goes wherever the annotated loops' data may be. */
static Target auxiliary_target(const Unit *unit) {
  if (!unit_has_remote_target(unit) || unit->options.target >= TARGET_CUDA) return unit->options.target;
  if (unit->targets >> TARGET_MPI_CUDA & 1) return TARGET_MPI_CUDA;
  return unit->targets >> TARGET_CUDA & 1 ? TARGET_CUDA : TARGET_MPI;
}

static Construct *try_stage(Grouper *grouper, Node *statement, const Function *owner) {
  Directive *directive =
      NEW(grouper->arena, Directive, .kind = DIRECTIVE_MAP, .title = "unannotated", .at = statement->at,
          .end = statement->at, .target = auxiliary_target(grouper->unit),
          .more_targets = grouper->unit->targets & ~(1U << TARGET_SERIAL));
  Construct *stage = construct_new(grouper->unit, directive, NULL);
  statement->owner = (Function *)owner;
  stage->site = statement;
  stage->stage.is_queued = stage->stage.follows_tables = true;
  stage->stage.is_optional = moves_own_bytes(grouper->unit, statement);
  stage->loop = as_loop(grouper->arena, statement);
  if (!stage->loop) return stage;
  analyse_as_parallel(stage);
  if (verdict_is_fast(stage->verdict)) plan_launches(stage);
  return stage;
}

Construct *unannotated_stage(Grouper *grouper, Node *statement, const Function *owner) {
  Construct *stage = table_find_pointer(&grouper->unannotated, statement);
  if (!stage && statement->at.file && (statement->kind == NODE_LOOP || statement->type))
    table_put_pointer(grouper->arena, &grouper->unannotated, statement,
                      stage = try_stage(grouper, statement, owner));
  return stage && stage->launch && stage->launch->can_wait ? stage : NULL;
}
