/* The code of a group: the user's statements with each stage handed to the queue. Nothing is assumed of the
 * code between the stages. Each of its accesses first waits for the loops that touch the same bytes, and a
 * call that cannot be followed waits for all. */
#include "ir/walk.h"
#include "plan/group/grouping.h"
#include "plan/offload/resident/resident.h"

/* After this many iterations a serial loop stops asking for single elements, and takes all data home. */
enum { SHORT_LOOP = 64 };
enum { DEEPEST_READER = 4 };

typedef struct {
  Grouper *grouper;
  Arena *arena;
  Group *group;
  const Function *owner;
  Vars late;
  Vars mortal;   /* in memory, and declared in the blocks around the current statement */
  Node *hoisted; /* declares late variables before the group's first statement; NULL in a clone */
  Table lengths; /* of variable-length arrays, where data may be elsewhere */
  int in_expression;
  int in_pattern;         /* in annotated code that is no stage */
  bool readers_may_queue; /* in this expression, which changes nothing in memory */
  Var *iterations_left;   /* of the short serial loops around the current statement */
} Glue;

static Node *glue_statement(Glue *glue, Node *statement);
static Node *glue_value(Glue *glue, Node *node);

static Node *queue_call(Glue *glue, Intrinsic function) {
  return CALL(glue->arena, function, node_intrinsic(glue->arena, INTRINSIC_QUEUE, 0));
}

static void note_wait(Glue *glue, Location at, const char *reason) {
  FOR_EACH(wait, glue->group->waits)
    if (same(wait.reason, reason)) return;
  PUSH(glue->arena, glue->group->waits, (Wait){at, reason});
}

/* Annotated code may touch resident data, so loops that it calls must not leave any away. */
static Node *at_home(Glue *glue, Node *statement) {
  if (!unit_has_remote_target(glue->grouper->unit) || !node_contains_kind(statement, NODE_CALL))
    return statement;
  return NODE(glue->arena, NODE_BLOCK, NULL, node_intrinsic(glue->arena, INTRINSIC_ON_HOST, 0), statement);
}

static Node *after_flush(Glue *glue, Node *node) {
  Node *flush = queue_call(glue, glue->in_pattern ? INTRINSIC_RECALL : INTRINSIC_FLUSH);
  if (glue->in_pattern && !node->type) node = at_home(glue, node);
  if (!glue->in_pattern && unit_has_remote_target(glue->grouper->unit))
    node = with_host_uses(glue->grouper->unit, node, &glue->group->followed);
  return node->type ? node_binary(glue->arena, OP_COMMA, node->type, flush, node)
                    : NODE(glue->arena, NODE_BLOCK, NULL, flush, node);
}

static bool is_in_memory(const Glue *glue, const Var *var) {
  return var_is_in_memory(var) || CONTAINS(glue->late, var);
}

static Node *await_bytes(Glue *glue, Node *lvalue, int64_t offset, int64_t size, bool is_write) {
  Arena *arena = glue->arena;
  Node *call = queue_call(glue, INTRINSIC_AWAIT);
  PUSH(arena, call->kids, node_address(arena, lvalue));
  PUSH(arena, call->kids, node_integer(arena, &type_index, offset));
  PUSH(arena, call->kids, node_integer(arena, &type_index, size));
  PUSH(arena, call->kids, node_integer(arena, &type_int, is_write));
  return call;
}

/* Only what leads to it is read. */
static Node *glue_place(Glue *glue, Node *lvalue) {
  if (lvalue->kind == NODE_VAR) return lvalue;
  if (lvalue->kind != NODE_INDEX && lvalue->kind != NODE_MEMBER && lvalue->op < OP_REAL)
    return glue_value(glue, lvalue);
  Node *copy = node_detach(glue->arena, lvalue);
  KID(copy, 0) = (lvalue->kind == NODE_INDEX ? glue_value : glue_place)(glue, KID(lvalue, 0));
  if (lvalue->kind == NODE_INDEX) KID(copy, 1) = glue_value(glue, KID(lvalue, 1));
  return copy;
}

/* The wait goes around the whole object, so that bit-fields and packed members keep their types. */
static Node *glue_access(Glue *glue, Node *lvalue, int64_t offset, int64_t size, bool is_write) {
  Arena *arena = glue->arena;
  if (lvalue->kind == NODE_MEMBER || lvalue->op >= OP_REAL) {
    const Field *field = lvalue->field;
    bool is_whole = !field || field->bit_width >= 0;
    Node *copy = node_detach(arena, lvalue);
    KID(copy, 0) = glue_access(glue, KID(lvalue, 0), is_whole ? 0 : offset + field->bit_offset / 8,
                               is_whole ? KID(lvalue, 0)->type->size : size, is_write);
    return copy;
  }
  if (lvalue->kind == NODE_VAR && (!is_in_memory(glue, lvalue->var) || lvalue->var->is_const)) return lvalue;
  if (lvalue->kind != NODE_VAR && lvalue->kind != NODE_INDEX) return glue_value(glue, lvalue);
  if (CONTAINS(glue->late, lvalue->var) && !is_write)
    note_wait(glue, lvalue->at, format(arena, "the use of '%s', which a loop computes", lvalue->var->name));
  Node *address = await_bytes(glue, glue_place(glue, lvalue), offset, size, is_write);
  return node_deref(arena, NODE(arena, NODE_CAST, type_pointer_to(arena, lvalue->type), address));
}

static Clone *find_clone(const Group *group, const Function *function) {
  FOR_EACH(clone, group->clones)
    if (clone->function == function) return clone;
  return NULL;
}

/* Calls are followed `depth` deep. */
static bool changes_no_memory(const Glue *glue, Node *code, int depth) {
  Nodes all = nodes_under(glue->arena, code);
  FOR_EACH(node, all) {
    const Node *target = node_target(node);
    if (target && (!target->var || var_is_in_memory(target->var))) return false;
    if (node->kind != NODE_CALL || is_harmless_call(node)) continue;
    const Function *callee = cloneable_callee(glue->grouper, node);
    if (!callee || depth == 0 || !changes_no_memory(glue, callee->body, depth - 1)) return false;
  }
  return true;
}

static bool only_reads(const Glue *glue, const Function *function) {
  return !node_contains_kind(function->body, NODE_LOOP) && changes_no_memory(glue, function->body, 0);
}

/* A copy or a fill needs only its own bytes. Its arguments, which have no effects, are evaluated again. */
static Node *glue_bytes(Glue *glue, Node *call) {
  Arena *arena = glue->arena;
  Node *code = node_detach(arena, call);
  for (int i = 1; i < call->kids.count; i++) KID(code, i) = glue_value(glue, KID(call, i));
  Node *waited = code;
  for (int i = call_copies_bytes(call) ? 2 : 1; i > 0; i--) {
    Node *wait = queue_call(glue, INTRINSIC_AWAIT);
    PUSH(arena, wait->kids, KID(code, i));
    PUSH(arena, wait->kids, node_integer(arena, &type_index, 0));
    PUSH(arena, wait->kids, node_convert(arena, &type_index, KID(code, 3)));
    PUSH(arena, wait->kids, node_integer(arena, &type_int, i == 1));
    waited = node_binary(arena, OP_COMMA, call->type, wait, waited);
  }
  return waited;
}

/* Within an expression nothing may be queued, or a wait that has already passed would come too early.
 * A wait for a read stays good, though, while all that is queued only reads. */
static Node *glue_call(Glue *glue, Node *call, bool may_queue) {
  Arena *arena = glue->arena;
  if (moves_own_bytes(glue->grouper->unit, call) && !glue->in_pattern) return glue_bytes(glue, call);
  Clone *clone = cloneable_callee(glue->grouper, call) ? find_clone(glue->group, node_callee(call)) : NULL;
  may_queue |= glue->readers_may_queue;
  if (clone && !(may_queue && !glue->in_expression) && !only_reads(glue, clone->function)) clone = NULL;
  bool pauses = !clone && !is_harmless_call(call);
  if (pauses) note_wait(glue, call->at, describe_call(arena, call));
  if (pauses && !leaves_data_away(glue->grouper, call)) return after_flush(glue, call);
  Node *copy =
      clone ? queue_call(glue, INTRINSIC_GENERATED) : NODE(arena, NODE_CALL, call->type, KID(call, 0));
  copy->type = call->type;
  copy->at = call->at;
  for (int i = 1; i < call->kids.count; i++) {
    Node *argument = glue_value(glue, KID(call, i));
    if (pauses && argument_use(call, i).access != ARGUMENT_UNUSED)
      argument =
          NODE(arena, NODE_CAST, argument->type,
               await_bytes(glue, node_deref(arena, argument), 0, type_pointee(argument->type)->size, true));
    PUSH(arena, copy->kids,
         clone ? node_convert(arena, clone->function->parameters.items[i - 1]->type, argument) : argument);
  }
  if (clone) PUSH(arena, clone->calls, copy);
  return pauses ? node_binary(arena, OP_COMMA, call->type, queue_call(glue, INTRINSIC_PAUSE), copy) : copy;
}

static Node *glue_operand(Glue *glue, const Node *parent, Node *operand) {
  if (!operand) return NULL;
  if (parent->kind == NODE_ADDRESS) return glue_place(glue, operand);
  if (operand == node_target(parent)) return glue_access(glue, operand, 0, operand->type->size, true);
  return operand->type ? glue_value(glue, operand) : glue_statement(glue, operand);
}

static Node *glue_value(Glue *glue, Node *node) {
  if (!node) return NULL;
  bool is_lvalue = node->kind == NODE_VAR || node->kind == NODE_INDEX || node->kind == NODE_MEMBER;
  if (is_lvalue &&
      (type_is_array(node->type) || node->type->kind == TYPE_FUNCTION || node->type->kind == TYPE_VOID))
    return glue_place(glue, node);
  if (is_lvalue) return glue_access(glue, node, 0, node->type->size, false);
  if (node->kind == NODE_CALL) return glue_call(glue, node, false);
  Node *copy = node_detach(glue->arena, node);
  glue->in_expression += node->kind == NODE_VALUE_BLOCK;
  FOR_EACH(kid, node->kids) KID(copy, kid_index) = glue_operand(glue, node, kid);
  glue->in_expression -= node->kind == NODE_VALUE_BLOCK;
  return copy;
}

/* It hands on its last operand's value and touches no memory. */
static bool only_passes_on(const Glue *glue, const Node *node) {
  if (node->kind == NODE_ASSIGN) return KID(node, 0)->var && !is_in_memory(glue, KID(node, 0)->var);
  return node->kind == NODE_CAST && node->kids.count == 1 && !type_is_array(KID(node, 0)->type);
}

static bool touches_no_memory(const Glue *glue, Node *code) {
  Nodes all = nodes_under(glue->arena, code);
  FOR_EACH(node, all)
    if (node->kind == NODE_INDEX || node->kind == NODE_VALUE_BLOCK ||
        (node->var && is_in_memory(glue, node->var)) || (node->kind == NODE_CALL && !is_harmless_call(node)))
      return false;
  return true;
}

/* Whether the operands' calls hold stages, and data that are away could stay there through them. */
static bool has_stages_in_operands(const Glue *glue, const Node *node) {
  int count = 0;
  FOR_EACH(kid, node->kids) count += count_stages(glue->grouper, kid);
  return count > 0 && unit_has_remote_target(glue->grouper->unit) && !glue->in_expression;
}

/* The only operand of a calculation that touches memory, or -1. */
static int busy_operand(const Glue *glue, const Node *node) {
  bool calculates = node->kind == NODE_BINARY || (node->kind == NODE_UNARY && node->op < OP_REAL) ||
                    (node->kind == NODE_CALL && is_harmless_call(node));
  int busy = -1;
  FOR_EACH(kid, node->kids) {
    if (!calculates || touches_no_memory(glue, kid)) continue;
    if (busy >= 0) return -1;
    busy = kid_index;
  }
  return busy;
}

static bool operands_only_read(const Glue *glue, const Node *node) {
  FOR_EACH(kid, node->kids) {
    Vars assigned = assigned_variables(glue->arena, kid);
    if (assigned.count > 0 || !changes_no_memory(glue, kid, DEEPEST_READER)) return false;
  }
  return !node_target(node);
}

/* A call may queue loops if nothing in memory is touched around it, or if neither changes any. */
static Node *glue_outermost(Glue *glue, Node *node) {
  if (!node) return NULL;
  bool has_stages = has_stages_in_operands(glue, node);
  int inner = only_passes_on(glue, node) ? node->kids.count - 1 : has_stages ? busy_operand(glue, node) : -1;
  if (inner >= 0) {
    Node *copy = node_detach(glue->arena, node);
    KID(copy, inner) = glue_outermost(glue, KID(node, inner));
    return copy;
  }
  glue->readers_may_queue = has_stages && operands_only_read(glue, node);
  Node *code = node->kind == NODE_CALL ? glue_call(glue, node, true) : glue_value(glue, node);
  glue->readers_may_queue = false;
  return code;
}

/* On the host alone, a call in a test might as well run its loops at once. */
static Node *glue_test(Glue *glue, Node *test) {
  return (unit_has_remote_target(glue->grouper->unit) ? glue_outermost : glue_value)(glue, test);
}

/* Matches `a[i] = f(...)` where f holds stages, and can change nothing that leads to the element. */
static bool stores_call(const Glue *glue, Node *statement) {
  if (statement->kind != NODE_ASSIGN || statement->op != OP_NONE || glue->in_expression ||
      !type_is_scalar(statement->type) || count_stages(glue->grouper, KID(statement, 1)) == 0)
    return false;
  if (node_without_casts(KID(statement, 1))->kind != NODE_CALL &&
      !unit_has_remote_target(glue->grouper->unit))
    return false;
  Nodes all = nodes_under(glue->arena, KID(statement, 0));
  FOR_EACH(node, all)
    if (node_index > 0 &&
        (node->kind == NODE_CALL || node_target(node) ||
         (node->kind <= NODE_MEMBER && node->kind >= NODE_INDEX && type_is_scalar(node->type)) ||
         (node->var && type_is_scalar(node->type) && is_in_memory(glue, node->var))))
      return false;
  return true;
}

/* The store then comes after the call, whose loops may queue. */
static Node *glue_stored_call(Glue *glue, Node *statement) {
  Arena *arena = glue->arena;
  Var *result = var_new(arena, "result", statement->type);
  return NODE(arena, NODE_BLOCK, NULL, node_declare(arena, result, glue_outermost(glue, KID(statement, 1))),
              glue_value(glue, node_assign(arena, OP_NONE, KID(statement, 0), node_var(arena, result))));
}

static bool needs_value_at_launch(const Construct *stage, const Capture *capture) {
  FOR_EACH(reduction, stage->nest->reductions) {
    if (reduction->value.target->var == capture->var) return false;
    FOR_EACH(follower, reduction->followers)
      if (follower.target->var == capture->var) return false;
  }
  return capture->is_read;
}

/* `otherwise` runs if the stage declines. */
static Node *glue_launch(Glue *glue, Construct *stage, Node *otherwise) {
  Arena *arena = glue->arena;
  Node *call = queue_call(glue, INTRINSIC_GENERATED);
  FOR_EACH(capture, stage->nest->captures) {
    Node *use = node_var(arena, capture->var);
    use->at = stage->site->at;
    if (capture_passes_value(capture)) PUSH(arena, call->kids, glue_value(glue, use));
    if (!capture_passes_address(capture)) continue;
    bool must_wait = capture->is_written && needs_value_at_launch(stage, capture);
    PUSH(arena, call->kids,
         must_wait ? await_bytes(glue, use, 0, use->type->size, false)
                   : NODE(arena, NODE_CAST, type_pointer_to(arena, &type_void),
                          type_is_array(use->type) ? use : node_address(arena, use)));
  }
  Node *comparison = stage->unit->options.verify ? node_intrinsic(arena, INTRINSIC_GENERATED, 0) : NULL;
  PUSH(arena, glue->group->launches, (StageCall){call, stage, comparison});
  Node *launch = NODE(arena, NODE_IF, NULL, node_not(arena, call),
                      comparison ? NODE(arena, NODE_BLOCK, NULL, otherwise, comparison) : otherwise, NULL);
  launch->at = stage->directive->at;
  return launch;
}

static Node *glue_postponed(Glue *glue, Node *statement) {
  Postponed *postponed = postpone(glue->arena, statement, glue->late);
  Node *call = queue_call(glue, INTRINSIC_GENERATED);
  for (int i = 1; i < postponed->call->kids.count; i++)
    PUSH(glue->arena, call->kids, glue_value(glue, KID(postponed->call, i)));
  call->at = statement->at;
  postponed->call = call;
  PUSH(glue->arena, glue->group->postponed, postponed);
  return call;
}

/* What is elsewhere of it is of no more use. */
static Node *end_of_array(Glue *glue, Var *var) {
  Arena *arena = glue->arena;
  Var *length = table_find_pointer(&glue->lengths, var);
  if (!length) return queue_call(glue, INTRINSIC_FLUSH);
  Node *bytes = node_binary(arena, OP_MUL, &type_index, node_var(arena, length),
                            node_integer(arena, &type_index, type_fixed_element(var->type)->size));
  return NODE(arena, NODE_BLOCK, NULL, queue_call(glue, INTRINSIC_PAUSE),
              CALL(arena, INTRINSIC_DISCARD, node_var(arena, var), bytes));
}

/* Nothing that waits may still use a variable when its life ends. */
static void bury(Glue *glue, int first, Node *block) {
  for (int i = first; i < glue->mortal.count; i++) {
    Var *var = glue->mortal.items[i];
    PUSH(glue->arena, block->kids,
         var->type->kind == TYPE_VLA
             ? end_of_array(glue, var)
             : await_bytes(glue, node_var(glue->arena, var), 0, var->type->size, true));
  }
}

static Node *glue_declaration(Glue *glue, Node *declaration) {
  Arena *arena = glue->arena;
  Var *var = declaration->var;
  if (var->storage != STORAGE_AUTOMATIC) return declaration;
  if (glue->hoisted && CONTAINS(glue->late, var)) {
    PUSH(arena, glue->hoisted->kids, node_declare(arena, var, NULL));
    return KID(declaration, 0)
               ? glue_statement(glue, node_assign(arena, OP_NONE, node_var(arena, var), KID(declaration, 0)))
               : NODE(arena, NODE_SEQUENCE, NULL);
  }
  Node *copy = node_detach(arena, declaration);
  KID(copy, 0) = glue_outermost(glue, KID(declaration, 0));
  KID(copy, 1) = glue_value(glue, KID(declaration, 1));
  if (is_in_memory(glue, var) && !glue->in_expression) PUSH(arena, glue->mortal, var);
  if (!KID(copy, 1) || !unit_has_remote_target(glue->grouper->unit)) return copy;
  Var *length = var_new(arena, "length", &type_index);
  Node *measured = node_declare(arena, length, KID(copy, 1));
  table_put_pointer(arena, &glue->lengths, var, length);
  KID(copy, 1) = node_var(arena, length);
  return NODE(arena, NODE_SEQUENCE, NULL, measured, copy);
}

static void try_fused_first(Glue *glue, const Node *block, Node *copy) {
  FOR_EACH(fused, glue->group->fused) {
    int first = INDEX_OF(block->kids, fused->stage.fuses.items[0]->site);
    if (first < 0 || stands_for_region(fused)) continue;
    Node *separate = node_new(glue->arena, NODE_BLOCK, NULL, &KID(copy, first), fused->stage.fuses.count);
    KID(copy, first) = glue_launch(glue, fused, separate);
    for (int i = 1; i < fused->stage.fuses.count; i++)
      KID(copy, first + i) = NODE(glue->arena, NODE_SEQUENCE, NULL);
  }
}

static Node *glue_block(Glue *glue, Node *block) {
  Node *copy = node_detach(glue->arena, block);
  int outside = glue->mortal.count;
  FOR_EACH(statement, block->kids) KID(copy, statement_index) = glue_statement(glue, statement);
  if (block->kind == NODE_SEQUENCE) return copy;
  try_fused_first(glue, block, copy);
  bury(glue, outside, copy);
  glue->mortal.count = outside;
  return copy;
}

static Node *glue_loop(Glue *glue, Node *loop) {
  Arena *arena = glue->arena;
  Node *copy = node_detach(arena, loop), *block = NODE(arena, NODE_BLOCK, NULL);
  int outside = glue->mortal.count;
  if (KID(loop, LOOP_INIT)) PUSH(arena, block->kids, glue_statement(glue, KID(loop, LOOP_INIT)));
  KID(copy, LOOP_INIT) = NULL;
  KID(copy, LOOP_TEST) = glue_test(glue, KID(loop, LOOP_TEST));
  KID(copy, LOOP_BODY) = glue_statement(glue, KID(loop, LOOP_BODY));
  KID(copy, LOOP_STEP) = glue_value(glue, KID(loop, LOOP_STEP));
  PUSH(arena, block->kids, copy);
  bury(glue, outside, block);
  glue->mortal.count = outside;
  return block;
}

static bool runs_once(const Node *loop) {
  int64_t test;
  return loop->form == LOOP_DO && node_constant(KID(loop, LOOP_TEST), &test) && !test;
}

static bool is_plain_loop(Grouper *grouper, const Node *node) {
  return node->kind == NODE_LOOP && !runs_once(node) && count_stages(grouper, node) == 0;
}

static Construct *stage_at(Grouper *grouper, Node *statement, const Function *owner) {
  Construct *stage = table_find_pointer(&grouper->stages, statement);
  if (stage || count_stages(grouper, statement) > 0 || (statement->kind == NODE_LOOP && runs_once(statement)))
    return stage;
  return unannotated_stage(grouper, statement, owner);
}

static Node *glue_jump(Glue *glue, Node *jump) {
  Node *block = NODE(glue->arena, NODE_BLOCK, NULL), *copy = node_detach(glue->arena, jump);
  bury(glue, 0, block);
  bool may_queue = !glue->hoisted && glue->mortal.count == 0;
  FOR_EACH(kid, jump->kids) KID(copy, kid_index) = (may_queue ? glue_test : glue_value)(glue, kid);
  PUSH(glue->arena, block->kids, copy);
  return block;
}

static bool may_leave_data_away(const Glue *glue, const Node *loop) {
  return unit_has_remote_target(glue->grouper->unit) && !glue->in_pattern && loop->form != LOOP_DO &&
         (glue->iterations_left || !glue->in_expression) && !node_contains_kind(loop, NODE_LABEL) &&
         !node_contains_kind(loop, NODE_CASE);
}

/* A few sources, probes or stations should not bring whole fields home. So the loop starts by asking for each
 * element, and goes on as it is written only if it proves long. */
static Node *glue_serial_loop(Glue *glue, Node *loop) {
  Arena *arena = glue->arena;
  Node *block = NODE(arena, NODE_BLOCK, NULL), *rest = node_detach(arena, loop);
  Var *outer = glue->iterations_left, *left = outer ? outer : var_new(arena, "iterations_left", &type_int);
  if (!outer) PUSH(arena, block->kids, node_declare(arena, left, node_integer(arena, &type_int, SHORT_LOOP)));
  glue->iterations_left = left;
  glue->in_expression++;
  Node *first = glue_loop(glue, loop), *asking = LAST(first->kids);
  glue->in_expression--;
  glue->iterations_left = outer;
  Node *is_long =
      node_binary(arena, OP_LT, &type_int,
                  node_assign(arena, OP_SUB, node_var(arena, left), node_integer(arena, &type_int, 1)),
                  node_integer(arena, &type_int, 0));
  Node *leave = NODE(arena, NODE_BREAK, NULL), *test = KID(asking, LOOP_TEST);
  KID(rest, LOOP_INIT) = NULL;
  Node *body = NODE(arena, NODE_BLOCK, NULL,
                    NODE(arena, NODE_IF, NULL, is_long,
                         NODE(arena, NODE_BLOCK, NULL, after_flush(glue, rest), leave), NULL));
  if (test) PUSH(arena, body->kids, NODE(arena, NODE_IF, NULL, node_not(arena, test), leave, NULL));
  PUSH(arena, body->kids, NODE(arena, NODE_BLOCK, NULL, KID(asking, LOOP_BODY)));
  asking->form = LOOP_FOR;
  KID(asking, LOOP_TEST) = NULL;
  KID(asking, LOOP_BODY) = body;
  PUSH(arena, block->kids, first);
  return block;
}

static Node *glue_by_kind(Glue *glue, Node *statement) {
  if (!glue->in_expression && can_postpone(glue->arena, statement, glue->late))
    return glue_postponed(glue, statement);
  Construct *stage = glue->in_expression ? NULL : stage_at(glue->grouper, statement, glue->owner);
  if (stage && CONTAINS(glue->group->stages, stage))
    return glue_launch(glue, stage,
                       moves_own_bytes(glue->grouper->unit, statement) ? glue_bytes(glue, statement)
                                                                       : at_home(glue, statement));
  if (statement->kind == NODE_LOOP &&
      (glue->in_expression ? !runs_once(statement) : is_plain_loop(glue->grouper, statement))) {
    note_wait(glue, statement->at, "a loop that must run in order");
    return (may_leave_data_away(glue, statement) ? glue_serial_loop : after_flush)(glue, statement);
  }
  Node *copy = node_detach(glue->arena, statement);
  switch (statement->kind) {
  case NODE_BLOCK:
  case NODE_SEQUENCE: return glue_block(glue, statement);
  case NODE_DECLARE: return glue_declaration(glue, statement);
  case NODE_LOOP: return glue_loop(glue, statement);
  case NODE_IF:
  case NODE_SWITCH:
    FOR_EACH(kid, statement->kids)
      KID(copy, kid_index) = kid_index == 0 ? glue_test(glue, kid) : glue_statement(glue, kid);
    return copy;
  case NODE_CASE:
  case NODE_LABEL: return copy;
  case NODE_GOTO:
  case NODE_BREAK:
  case NODE_CONTINUE:
  case NODE_RETURN: return glue_jump(glue, statement);
  default:
    return stores_call(glue, statement) ? glue_stored_call(glue, statement) : glue_outermost(glue, statement);
  }
}

static Node *glue_statement(Glue *glue, Node *statement) {
  if (!statement) return NULL;
  bool is_annotated = false;
  if (unit_has_remote_target(glue->grouper->unit)) {
    bool is_whole = is_plain_loop(glue->grouper, statement);
    FOR_EACH(construct, glue->grouper->constructs)
      is_annotated |= construct->site && runs_as_written(construct) &&
                      (is_whole ? node_contains(statement, construct->site) : construct->site == statement);
  }
  glue->in_pattern += is_annotated;
  Node *code = glue_by_kind(glue, statement);
  if (!glue->in_pattern && unit_has_remote_target(glue->grouper->unit))
    code = with_pins(glue->grouper, statement, code, &glue->group->followed);
  glue->in_pattern -= is_annotated;
  FOR_EACH(columns, glue->group->fused)
    if (columns->site == statement && stands_for_region(columns) && !glue->in_expression)
      code = NODE(glue->arena, NODE_BLOCK, NULL, glue_launch(glue, columns, code));
  FOR_EACH(scope, glue->group->scopes)
    if (KID(scope->site, 0) == statement)
      code = NODE(glue->arena, NODE_BLOCK, NULL, queue_call(glue, INTRINSIC_START_TEMPORARIES), code,
                  queue_call(glue, INTRINSIC_END_TEMPORARIES));
  return code;
}

static bool holds_statement(const Node *node, int index) {
  if (node->kind == NODE_IF || node->kind == NODE_SWITCH) return index > 0;
  if (node->kind == NODE_LOOP) return index == LOOP_BODY;
  return node->kind == NODE_BLOCK || node->kind == NODE_SEQUENCE;
}

/* Finds the stages and the clones. */
static void survey(Glue *glue, Node *node, const Function *owner, bool is_statement) {
  if (!node) return;
  Construct *stage = is_statement ? stage_at(glue->grouper, node, owner) : NULL;
  if (stage) PUSH_UNIQUE(glue->arena, glue->group->stages, stage);
  if (stage || is_plain_loop(glue->grouper, node) || node->kind == NODE_VALUE_BLOCK) return;
  Function *callee = node->kind == NODE_CALL ? cloneable_callee(glue->grouper, node) : NULL;
  if (callee && !find_clone(glue->group, callee)) {
    PUSH(glue->arena, glue->group->clones, NEW(glue->arena, Clone, .function = callee));
    survey(glue, callee->body, callee, true);
  }
  FOR_EACH(kid, node->kids) survey(glue, kid, owner, holds_statement(node, kid_index));
}

static void write_clone(Glue glue, Clone *clone) {
  const Function *function = glue.owner = clone->function;
  glue.hoisted = NULL;
  glue.mortal = (Vars){0};
  FOR_EACH(parameter, function->parameters)
    if (is_in_memory(&glue, parameter)) PUSH(glue.arena, glue.mortal, parameter);
  clone->body =
      glue_statement(&glue, NODE(glue.arena, NODE_SEQUENCE, NULL, function->prologue, function->body));
  bury(&glue, 0, clone->body);
}

static void count_steps(Glue *glue, Node *block) {
  FOR_EACH(loop, block->kids) {
    if (loop->kind != NODE_LOOP) continue;
    Node *end = queue_call(glue, INTRINSIC_END_STEP);
    KID(loop, LOOP_BODY) = NODE(glue->arena, NODE_BLOCK, NULL, KID(loop, LOOP_BODY), end);
  }
}

void survey_group(Grouper *grouper, Construct *construct) {
  survey(&(Glue){grouper, grouper->arena, construct->group}, construct->site, construct->site->owner, true);
}

void write_glue(Grouper *grouper, Construct *construct) {
  Arena *arena = grouper->arena;
  Group *group = construct->group;
  Glue glue = {grouper, arena, group, construct->site->owner, .hoisted = NODE(arena, NODE_BLOCK, NULL)};
  Nodes bodies = {0};
  PUSH(arena, bodies, construct->site);
  FOR_EACH(clone, group->clones) PUSH(arena, bodies, clone->function->body);
  glue.late = find_late_variables(arena, bodies, group->stages);
  Node *body = glue_statement(&glue, construct->site);
  if (group->is_time_loop && (construct->directive->time_tile || construct->unit->tuned_sections.count > 0))
    count_steps(&glue, KID(body, 0));
  PUSH(arena, glue.hoisted->kids, body);
  PUSH(arena, glue.hoisted->kids, queue_call(&glue, INTRINSIC_CLOSE));
  group->body = glue.hoisted;
  FOR_EACH(clone, group->clones) write_clone(glue, clone);
}
