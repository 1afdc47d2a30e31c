/* The code of a group: the user's statements with each stage handed to the queue. Nothing is assumed of the
 * code between the stages. Each of its accesses first waits for the loops that touch the same bytes, and a
 * call that cannot be followed waits for all. */
#include "plan/group/grouping.h"
#include "plan/offload/resident/resident.h"

/* After this many iterations a serial loop stops asking for single elements, and takes all data to the host.
 */
enum { SHORT_LOOP = 64 };
enum { DEEPEST_READER = 4 };

typedef struct {
  Grouper *grouper;
  Arena *arena;
  bool is_remote; /* data may be on a GPU or on other ranks */
  Group *group;
  const Function *owner;
  Vars late;
  Vars mortal;   /* in memory, and declared in the blocks around the current statement */
  Node *hoisted; /* declares late variables before the group's first statement; NULL in a clone */
  Table lengths; /* of variable-length arrays, where data may be elsewhere */
  int in_expression;
  int in_annotated;       /* in annotated code that is no stage */
  bool readers_may_queue; /* in this expression, which changes nothing in memory */
  Var *iterations_left;   /* of the short serial loops around the current statement */
} HostCode;

static Node *host_statement(HostCode *host, Node *statement);
static Node *host_value(HostCode *host, Node *node);

static Node *queue_call(HostCode *host, Intrinsic function) {
  return CALL(host->arena, function, node_intrinsic(host->arena, INTRINSIC_QUEUE, 0));
}

static void note_wait(HostCode *host, Location at, const char *reason) {
  FOR_EACH(wait, host->group->waits)
    if (same(wait.reason, reason)) return;
  PUSH(host->arena, host->group->waits, (Wait){at, reason});
}

/* Annotated code may touch resident data, so loops that it calls must not leave any on a device. */
static Node *on_host(HostCode *host, Node *statement) {
  if (!host->is_remote || !node_contains_kind(statement, NODE_CALL)) return statement;
  return BLOCK(host->arena, node_intrinsic(host->arena, INTRINSIC_ON_HOST, 0), statement);
}

static Node *after_flush(HostCode *host, Node *node) {
  Node *flush = queue_call(host, host->in_annotated ? INTRINSIC_RECALL : INTRINSIC_FLUSH);
  if (host->in_annotated && !node->type) node = on_host(host, node);
  if (!host->in_annotated && host->is_remote)
    node = with_host_uses(host->grouper->unit, node, &host->group->followed);
  return node->type ? node_binary(host->arena, OP_COMMA, node->type, flush, node)
                    : BLOCK(host->arena, flush, node);
}

static bool is_in_memory(const HostCode *host, const Var *var) {
  return var_is_in_memory(var) || CONTAINS(host->late, var);
}

/* Its value is `address`. */
static Node *await_bytes(HostCode *host, Node *address, int64_t offset, Node *size, bool is_write) {
  Arena *arena = host->arena;
  Node *call = queue_call(host, INTRINSIC_AWAIT);
  PUSH(arena, call->kids, address);
  PUSH(arena, call->kids, index_constant(arena, offset));
  PUSH(arena, call->kids, size);
  PUSH(arena, call->kids, int_constant(arena, is_write));
  return call;
}

static Node *await_object(HostCode *host, Node *lvalue, bool is_write) {
  Arena *arena = host->arena;
  return await_bytes(host, node_address(arena, lvalue), 0, index_constant(arena, lvalue->type->size),
                     is_write);
}

/* Only what leads to it is read. */
static Node *host_place(HostCode *host, Node *lvalue) {
  if (lvalue->kind == NODE_VAR) return lvalue;
  if (lvalue->kind != NODE_INDEX && lvalue->kind != NODE_MEMBER && lvalue->op < OP_REAL)
    return host_value(host, lvalue);
  Node *copy = node_detach(host->arena, lvalue);
  KID(copy, 0) = (lvalue->kind == NODE_INDEX ? host_value : host_place)(host, KID(lvalue, 0));
  if (lvalue->kind == NODE_INDEX) KID(copy, 1) = host_value(host, KID(lvalue, 1));
  return copy;
}

/* The wait goes around the whole object, so that bit-fields and packed members keep their types. */
static Node *host_access(HostCode *host, Node *lvalue, int64_t offset, int64_t size, bool is_write) {
  Arena *arena = host->arena;
  if (lvalue->kind == NODE_MEMBER || lvalue->op >= OP_REAL) {
    const Field *field = lvalue->field;
    bool is_whole = !field || field->bit_width >= 0;
    Node *copy = node_detach(arena, lvalue);
    KID(copy, 0) = host_access(host, KID(lvalue, 0), is_whole ? 0 : offset + field->bit_offset / 8,
                               is_whole ? KID(lvalue, 0)->type->size : size, is_write);
    return copy;
  }
  if (lvalue->kind == NODE_VAR && (!is_in_memory(host, lvalue->var) || lvalue->var->is_const)) return lvalue;
  if (lvalue->kind != NODE_VAR && lvalue->kind != NODE_INDEX) return host_value(host, lvalue);
  if (CONTAINS(host->late, lvalue->var) && !is_write)
    note_wait(host, lvalue->at, format(arena, "the use of '%s', which a loop computes", lvalue->var->name));
  Node *address = node_address(arena, host_place(host, lvalue));
  Node *wait = await_bytes(host, address, offset, index_constant(arena, size), is_write);
  return node_deref(arena, as_pointer_to(arena, lvalue->type, wait));
}

static Clone *find_clone(const Group *group, const Function *function) {
  FOR_EACH(clone, group->clones)
    if (clone->function == function) return clone;
  return NULL;
}

/* Calls are followed `depth` deep. */
static bool changes_no_memory(const HostCode *host, Node *code, int depth) {
  Nodes all = nodes_under(host->arena, code);
  FOR_EACH(node, all) {
    const Node *target = node_target(node);
    if (target && (!target->var || var_is_in_memory(target->var))) return false;
    if (node->kind != NODE_CALL || is_harmless_call(node)) continue;
    const Function *callee = cloneable_callee(host->grouper, node);
    if (!callee || depth == 0 || !changes_no_memory(host, callee->body, depth - 1)) return false;
  }
  return true;
}

static bool only_reads(const HostCode *host, const Function *function) {
  return !node_contains_kind(function->body, NODE_LOOP) && changes_no_memory(host, function->body, 0);
}

/* A copy or a fill needs only its own bytes. Its arguments, which have no effects, are evaluated again. */
static Node *host_bytes(HostCode *host, Node *call) {
  Arena *arena = host->arena;
  Node *code = node_detach(arena, call);
  for (int i = 1; i < call->kids.count; i++) KID(code, i) = host_value(host, KID(call, i));
  Node *waited = code;
  for (int i = call_copies_bytes(call) ? 2 : 1; i > 0; i--) {
    Node *wait = await_bytes(host, KID(code, i), 0, node_convert(arena, &type_index, KID(code, 3)), i == 1);
    waited = node_binary(arena, OP_COMMA, call->type, wait, waited);
  }
  return waited;
}

/* Within an expression nothing may be queued, or a wait that has already passed would come too early.
 * A wait for a read stays good, though, while all that is queued only reads. */
static Node *host_call(HostCode *host, Node *call, bool may_queue) {
  Arena *arena = host->arena;
  if (moves_own_bytes(host->grouper->unit, call) && !host->in_annotated) return host_bytes(host, call);
  Clone *clone = cloneable_callee(host->grouper, call) ? find_clone(host->group, node_callee(call)) : NULL;
  may_queue |= host->readers_may_queue;
  if (clone && !(may_queue && !host->in_expression) && !only_reads(host, clone->function)) clone = NULL;
  bool pauses = !clone && !is_harmless_call(call);
  if (pauses) note_wait(host, call->at, describe_call(arena, call));
  if (pauses && !leaves_data_on_device(host->grouper, call)) return after_flush(host, call);
  Node *copy =
      clone ? queue_call(host, INTRINSIC_GENERATED) : NODE(arena, NODE_CALL, call->type, KID(call, 0));
  copy->type = call->type;
  copy->at = call->at;
  for (int i = 1; i < call->kids.count; i++) {
    Node *argument = host_value(host, KID(call, i));
    if (pauses && argument_use(call, i).access != ARGUMENT_UNUSED)
      argument = cast_to(arena, argument->type, await_object(host, node_deref(arena, argument), true));
    PUSH(arena, copy->kids,
         clone ? node_convert(arena, clone->function->parameters.items[i - 1]->type, argument) : argument);
  }
  if (clone) PUSH(arena, clone->calls, copy);
  return pauses ? node_binary(arena, OP_COMMA, call->type, queue_call(host, INTRINSIC_PAUSE), copy) : copy;
}

static Node *host_operand(HostCode *host, const Node *parent, Node *operand) {
  if (!operand) return NULL;
  if (parent->kind == NODE_ADDRESS) return host_place(host, operand);
  if (operand == node_target(parent)) return host_access(host, operand, 0, operand->type->size, true);
  return operand->type ? host_value(host, operand) : host_statement(host, operand);
}

static Node *host_value(HostCode *host, Node *node) {
  if (!node) return NULL;
  if (is_lvalue(node) &&
      (type_is_array(node->type) || node->type->kind == TYPE_FUNCTION || node->type->kind == TYPE_VOID))
    return host_place(host, node);
  if (is_lvalue(node)) return host_access(host, node, 0, node->type->size, false);
  if (node->kind == NODE_CALL) return host_call(host, node, false);
  Node *copy = node_detach(host->arena, node);
  host->in_expression += node->kind == NODE_VALUE_BLOCK;
  FOR_EACH(kid, node->kids) KID(copy, kid_index) = host_operand(host, node, kid);
  host->in_expression -= node->kind == NODE_VALUE_BLOCK;
  return copy;
}

/* It hands on its last operand's value and touches no memory. */
static bool only_passes_on(const HostCode *host, const Node *node) {
  if (node->kind == NODE_ASSIGN) return KID(node, 0)->var && !is_in_memory(host, KID(node, 0)->var);
  return node->kind == NODE_CAST && node->kids.count == 1 && !type_is_array(KID(node, 0)->type);
}

static bool touches_no_memory(const HostCode *host, Node *code) {
  Nodes all = nodes_under(host->arena, code);
  FOR_EACH(node, all)
    if (node->kind == NODE_INDEX || node->kind == NODE_VALUE_BLOCK ||
        (node->var && is_in_memory(host, node->var)) || (node->kind == NODE_CALL && !is_harmless_call(node)))
      return false;
  return true;
}

/* Whether the operands' calls hold stages, and data that are on a device could stay there through them. */
static bool has_stages_in_operands(const HostCode *host, const Node *node) {
  int count = 0;
  FOR_EACH(kid, node->kids) count += count_stages(host->grouper, kid);
  return count > 0 && host->is_remote && !host->in_expression;
}

/* The only operand of a calculation that touches memory, or -1. */
static int busy_operand(const HostCode *host, const Node *node) {
  bool calculates = node->kind == NODE_BINARY || (node->kind == NODE_UNARY && node->op < OP_REAL) ||
                    (node->kind == NODE_CALL && is_harmless_call(node));
  int busy = -1;
  FOR_EACH(kid, node->kids) {
    if (!calculates || touches_no_memory(host, kid)) continue;
    if (busy >= 0) return -1;
    busy = kid_index;
  }
  return busy;
}

static bool operands_only_read(const HostCode *host, const Node *node) {
  FOR_EACH(kid, node->kids) {
    Vars assigned = assigned_variables(host->arena, kid);
    if (assigned.count > 0 || !changes_no_memory(host, kid, DEEPEST_READER)) return false;
  }
  return !node_target(node);
}

/* A call may queue loops if nothing in memory is touched around it, or if neither changes any. */
static Node *host_outermost(HostCode *host, Node *node) {
  if (!node) return NULL;
  bool has_stages = has_stages_in_operands(host, node);
  int inner = only_passes_on(host, node) ? node->kids.count - 1 : has_stages ? busy_operand(host, node) : -1;
  if (inner >= 0) {
    Node *copy = node_detach(host->arena, node);
    KID(copy, inner) = host_outermost(host, KID(node, inner));
    return copy;
  }
  host->readers_may_queue = has_stages && operands_only_read(host, node);
  Node *code = node->kind == NODE_CALL ? host_call(host, node, true) : host_value(host, node);
  host->readers_may_queue = false;
  return code;
}

/* On the host alone, a call in a test might as well run its loops at once. */
static Node *host_test(HostCode *host, Node *test) {
  return (host->is_remote ? host_outermost : host_value)(host, test);
}

/* Matches `a[i] = f(...)` where f holds stages, and can change nothing that leads to the element. */
static bool stores_call(const HostCode *host, Node *statement) {
  if (statement->kind != NODE_ASSIGN || statement->op != OP_NONE || host->in_expression ||
      !type_is_scalar(statement->type) || count_stages(host->grouper, KID(statement, 1)) == 0)
    return false;
  if (node_without_casts(KID(statement, 1))->kind != NODE_CALL && !host->is_remote) return false;
  Nodes all = nodes_under(host->arena, KID(statement, 0));
  FOR_EACH(node, all)
    if (node_index > 0 &&
        (node->kind == NODE_CALL || node_target(node) ||
         (node->kind <= NODE_MEMBER && node->kind >= NODE_INDEX && type_is_scalar(node->type)) ||
         (node->var && type_is_scalar(node->type) && is_in_memory(host, node->var))))
      return false;
  return true;
}

/* The store then comes after the call, whose loops may queue. */
static Node *host_stored_call(HostCode *host, Node *statement) {
  Arena *arena = host->arena;
  Var *result = var_new(arena, "result", statement->type);
  return BLOCK(arena, node_declare(arena, result, host_outermost(host, KID(statement, 1))),
               host_value(host, node_assign(arena, OP_NONE, KID(statement, 0), node_var(arena, result))));
}

static bool needs_value_at_launch(const Construct *stage, const Capture *capture) {
  FOR_EACH(reduction, stage->nest->reductions) {
    if (reduction->value.target->var == capture->var) return false;
    FOR_EACH(follower, reduction->followers)
      if (follower.target->var == capture->var) return false;
  }
  return capture->is_read;
}

/* The call's arguments initialise the stage's environment. `otherwise` runs if the stage declines. */
static Node *host_launch(HostCode *host, Construct *stage, Node *otherwise) {
  Arena *arena = host->arena;
  Node *call = queue_call(host, INTRINSIC_GENERATED);
  FOR_EACH(capture, stage->nest->captures) {
    Node *use = node_var(arena, capture->var);
    use->at = stage->site->at;
    if (capture_passes_value(capture))
      PUSH(arena, call->kids, host_value(host, use));
    else if (capture->is_written && !capture->by_address)
      PUSH(arena, call->kids, int_constant(arena, 0));
    if (!capture_passes_address(capture)) continue;
    bool must_wait = capture->is_written && needs_value_at_launch(stage, capture);
    PUSH(arena, call->kids, must_wait ? await_object(host, use, false) : untyped_address(arena, use));
  }
  if (call->kids.count == 2) PUSH(arena, call->kids, int_constant(arena, 0));
  Node *comparison = stage->unit->options.verify ? node_intrinsic(arena, INTRINSIC_GENERATED, 0) : NULL;
  Node *launch =
      if_then(arena, node_not(arena, call), comparison ? BLOCK(arena, otherwise, comparison) : otherwise);
  launch->at = stage->directive->at;
  PUSH(arena, host->group->launches, (StageCall){call, stage, comparison, launch});
  return launch;
}

static Node *host_postponed(HostCode *host, Node *statement) {
  Postponed *postponed = postpone(host->arena, statement, host->late);
  Node *call = queue_call(host, INTRINSIC_GENERATED);
  for (int i = 1; i < postponed->call->kids.count; i++)
    PUSH(host->arena, call->kids, host_value(host, KID(postponed->call, i)));
  call->at = statement->at;
  postponed->call = call;
  PUSH(host->arena, host->group->postponed, postponed);
  return call;
}

/* A variable-length array's life ends, so its copies on a device are of no more use. */
static Node *end_of_array(HostCode *host, Var *var) {
  Arena *arena = host->arena;
  Var *length = table_find_pointer(&host->lengths, var);
  if (!length) return queue_call(host, INTRINSIC_FLUSH);
  Node *size = index_constant(arena, type_fixed_element(var->type)->size);
  Node *bytes = index_operation(arena, OP_MUL, node_var(arena, length), size);
  return BLOCK(arena, queue_call(host, INTRINSIC_PAUSE),
               CALL(arena, INTRINSIC_DISCARD, node_var(arena, var), bytes));
}

/* Nothing that waits may still use a variable when its life ends. */
static void bury(HostCode *host, int first, Node *block) {
  for (int i = first; i < host->mortal.count; i++) {
    Var *var = host->mortal.items[i];
    PUSH(host->arena, block->kids,
         var->type->kind == TYPE_VLA ? end_of_array(host, var)
                                     : await_object(host, node_var(host->arena, var), true));
  }
}

static Node *host_declaration(HostCode *host, Node *declaration) {
  Arena *arena = host->arena;
  Var *var = declaration->var;
  if (var->storage != STORAGE_AUTOMATIC) return declaration;
  if (host->hoisted && CONTAINS(host->late, var)) {
    PUSH(arena, host->hoisted->kids, node_declare(arena, var, NULL));
    return KID(declaration, 0) ? host_statement(host, assign_to(arena, var, KID(declaration, 0)))
                               : SEQUENCE(arena);
  }
  Node *copy = node_detach(arena, declaration);
  KID(copy, 0) = host_outermost(host, KID(declaration, 0));
  KID(copy, 1) = host_value(host, KID(declaration, 1));
  if (is_in_memory(host, var) && !host->in_expression) PUSH(arena, host->mortal, var);
  if (!KID(copy, 1) || !host->is_remote) return copy;
  Var *length = var_new(arena, "length", &type_index);
  Node *measured = node_declare(arena, length, KID(copy, 1));
  table_put_pointer(arena, &host->lengths, var, length);
  KID(copy, 1) = node_var(arena, length);
  return SEQUENCE(arena, measured, copy);
}

static void try_fused_first(HostCode *host, const Node *block, Node *copy) {
  FOR_EACH(fused, host->group->fused) {
    int first = INDEX_OF(block->kids, fused->stage.fuses.items[0]->site);
    if (first < 0 || stands_for_region(fused)) continue;
    Node *separate = node_new(host->arena, NODE_BLOCK, NULL, &KID(copy, first), fused->stage.fuses.count);
    KID(copy, first) = host_launch(host, fused, separate);
    for (int i = 1; i < fused->stage.fuses.count; i++) KID(copy, first + i) = SEQUENCE(host->arena);
  }
}

static Node *host_block(HostCode *host, Node *block) {
  Node *copy = node_detach(host->arena, block);
  int outside = host->mortal.count;
  FOR_EACH(statement, block->kids) KID(copy, statement_index) = host_statement(host, statement);
  if (block->kind == NODE_SEQUENCE) return copy;
  try_fused_first(host, block, copy);
  bury(host, outside, copy);
  host->mortal.count = outside;
  return copy;
}

static Node *host_loop(HostCode *host, Node *loop) {
  Arena *arena = host->arena;
  Node *copy = node_detach(arena, loop), *block = BLOCK(arena);
  int outside = host->mortal.count;
  if (KID(loop, LOOP_INIT)) PUSH(arena, block->kids, host_statement(host, KID(loop, LOOP_INIT)));
  KID(copy, LOOP_INIT) = NULL;
  KID(copy, LOOP_TEST) = host_test(host, KID(loop, LOOP_TEST));
  KID(copy, LOOP_BODY) = host_statement(host, KID(loop, LOOP_BODY));
  KID(copy, LOOP_STEP) = host_value(host, KID(loop, LOOP_STEP));
  PUSH(arena, block->kids, copy);
  bury(host, outside, block);
  host->mortal.count = outside;
  return block;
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

static Node *host_jump(HostCode *host, Node *jump) {
  Node *block = BLOCK(host->arena), *copy = node_detach(host->arena, jump);
  bury(host, 0, block);
  bool may_queue = !host->hoisted && host->mortal.count == 0;
  FOR_EACH(kid, jump->kids) KID(copy, kid_index) = (may_queue ? host_test : host_value)(host, kid);
  PUSH(host->arena, block->kids, copy);
  return block;
}

static bool may_leave_data_on_device(const HostCode *host, const Node *loop) {
  return host->is_remote && !host->in_annotated && loop->form != LOOP_DO &&
         (host->iterations_left || !host->in_expression) && !node_contains_kind(loop, NODE_LABEL) &&
         !node_contains_kind(loop, NODE_CASE);
}

/* A few sources, probes or stations should not bring whole fields to the host. So the loop starts by asking
 * for each element, and goes on as it is written only if it proves long. */
static Node *host_serial_loop(HostCode *host, Node *loop) {
  Arena *arena = host->arena;
  Node *block = BLOCK(arena), *rest = node_detach(arena, loop);
  Var *outer = host->iterations_left, *left = outer ? outer : var_new(arena, "iterations_left", &type_int);
  if (!outer) PUSH(arena, block->kids, node_declare(arena, left, int_constant(arena, SHORT_LOOP)));
  host->iterations_left = left;
  host->in_expression++;
  Node *first = host_loop(host, loop), *asking = LAST(first->kids);
  host->in_expression--;
  host->iterations_left = outer;
  Node *fewer = node_assign(arena, OP_SUB, node_var(arena, left), int_constant(arena, 1));
  Node *is_long = compare(arena, OP_LT, fewer, int_constant(arena, 0));
  Node *leave = NODE(arena, NODE_BREAK, NULL), *test = KID(asking, LOOP_TEST);
  KID(rest, LOOP_INIT) = NULL;
  Node *body = BLOCK(arena, if_then(arena, is_long, BLOCK(arena, after_flush(host, rest), leave)));
  if (test) PUSH(arena, body->kids, if_then(arena, node_not(arena, test), leave));
  PUSH(arena, body->kids, BLOCK(arena, KID(asking, LOOP_BODY)));
  asking->form = LOOP_FOR;
  KID(asking, LOOP_TEST) = NULL;
  KID(asking, LOOP_BODY) = body;
  PUSH(arena, block->kids, first);
  return block;
}

static Node *host_by_kind(HostCode *host, Node *statement) {
  if (!host->in_expression && can_postpone(host->arena, statement, host->late))
    return host_postponed(host, statement);
  Construct *stage = host->in_expression ? NULL : stage_at(host->grouper, statement, host->owner);
  if (stage && CONTAINS(host->group->stages, stage))
    return host_launch(host, stage,
                       moves_own_bytes(host->grouper->unit, statement) ? host_bytes(host, statement)
                                                                       : on_host(host, statement));
  if (statement->kind == NODE_LOOP &&
      (host->in_expression ? !runs_once(statement) : is_plain_loop(host->grouper, statement))) {
    note_wait(host, statement->at, "a loop that must run in order");
    return (may_leave_data_on_device(host, statement) ? host_serial_loop : after_flush)(host, statement);
  }
  Node *copy = node_detach(host->arena, statement);
  switch (statement->kind) {
  case NODE_BLOCK:
  case NODE_SEQUENCE: return host_block(host, statement);
  case NODE_DECLARE: return host_declaration(host, statement);
  case NODE_LOOP: return host_loop(host, statement);
  case NODE_IF:
  case NODE_SWITCH:
    FOR_EACH(kid, statement->kids)
      KID(copy, kid_index) = kid_index == 0 ? host_test(host, kid) : host_statement(host, kid);
    return copy;
  case NODE_CASE:
  case NODE_LABEL: return copy;
  case NODE_GOTO:
  case NODE_BREAK:
  case NODE_CONTINUE:
  case NODE_RETURN: return host_jump(host, statement);
  default:
    return stores_call(host, statement) ? host_stored_call(host, statement) : host_outermost(host, statement);
  }
}

static Node *host_statement(HostCode *host, Node *statement) {
  if (!statement) return NULL;
  bool is_annotated = false;
  if (host->is_remote) {
    bool is_whole = is_plain_loop(host->grouper, statement);
    FOR_EACH(construct, host->grouper->constructs)
      is_annotated |= construct->site && runs_as_written(construct) &&
                      (is_whole ? node_contains(statement, construct->site) : construct->site == statement);
  }
  host->in_annotated += is_annotated;
  Node *code = host_by_kind(host, statement);
  if (!host->in_annotated && host->is_remote)
    code = with_pins(host->grouper, statement, code, &host->group->followed);
  host->in_annotated -= is_annotated;
  FOR_EACH(columns, host->group->fused)
    if (columns->site == statement && stands_for_region(columns) && !host->in_expression)
      code = BLOCK(host->arena, host_launch(host, columns, code));
  FOR_EACH(scope, host->group->scopes)
    if (KID(scope->site, 0) == statement)
      code = BLOCK(host->arena, queue_call(host, INTRINSIC_START_TEMPORARIES), code,
                   queue_call(host, INTRINSIC_END_TEMPORARIES));
  return code;
}

static bool holds_statement(const Node *node, int index) {
  if (node->kind == NODE_IF || node->kind == NODE_SWITCH) return index > 0;
  if (node->kind == NODE_LOOP) return index == LOOP_BODY;
  return is_statement_list(node);
}

/* Finds the stages and the clones. */
void survey_group(Grouper *grouper, Group *group, Node *node, const Function *owner, bool is_statement) {
  if (!node) return;
  Construct *stage = is_statement ? stage_at(grouper, node, owner) : NULL;
  if (stage) PUSH_UNIQUE(grouper->arena, group->stages, stage);
  if (stage || is_plain_loop(grouper, node) || node->kind == NODE_VALUE_BLOCK) return;
  Function *callee = node->kind == NODE_CALL ? cloneable_callee(grouper, node) : NULL;
  if (callee && !find_clone(group, callee)) {
    PUSH(grouper->arena, group->clones, NEW(grouper->arena, Clone, .function = callee));
    survey_group(grouper, group, callee->body, callee, true);
  }
  FOR_EACH(kid, node->kids) survey_group(grouper, group, kid, owner, holds_statement(node, kid_index));
}

static void write_clone(HostCode host, Clone *clone) {
  const Function *function = host.owner = clone->function;
  host.hoisted = NULL;
  host.mortal = (Vars){0};
  FOR_EACH(parameter, function->parameters)
    if (is_in_memory(&host, parameter)) PUSH(host.arena, host.mortal, parameter);
  clone->body = host_statement(&host, SEQUENCE(host.arena, function->prologue, function->body));
  bury(&host, 0, clone->body);
}

static void count_steps(HostCode *host, Node *block) {
  FOR_EACH(loop, block->kids) {
    if (loop->kind != NODE_LOOP) continue;
    Node *end = queue_call(host, INTRINSIC_END_STEP);
    KID(loop, LOOP_BODY) = BLOCK(host->arena, KID(loop, LOOP_BODY), end);
  }
}

void write_host_code(Grouper *grouper, Construct *construct) {
  Arena *arena = grouper->arena;
  Group *group = construct->group;
  HostCode host = {grouper,
                   arena,
                   unit_has_remote_target(grouper->unit),
                   group,
                   construct->site->owner,
                   .hoisted = BLOCK(arena)};
  Nodes bodies = {0};
  PUSH(arena, bodies, construct->site);
  FOR_EACH(clone, group->clones) PUSH(arena, bodies, clone->function->body);
  host.late = find_late_variables(arena, bodies, group->stages);
  Node *body = host_statement(&host, construct->site);
  if (group->is_time_loop && (construct->directive->time_tile || construct->unit->tuned_sections.count > 0))
    count_steps(&host, KID(body, 0));
  PUSH(arena, host.hoisted->kids, body);
  PUSH(arena, host.hoisted->kids, queue_call(&host, INTRINSIC_CLOSE));
  group->body = host.hoisted;
  FOR_EACH(clone, group->clones) write_clone(host, clone);
}
