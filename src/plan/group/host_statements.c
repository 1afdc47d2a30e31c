/* The statements of a group's code: launches, control flow, and the ends of variables' lives. */
#include "plan/group/host_code.h"

/* After this many iterations a serial loop stops asking for single elements, and fetches all its data. */
enum { SHORT_LOOP = 64 };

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
  return !ANY(node, nodes_under(host->arena, KID(statement, 0)),
              node_index > 0 &&
                  (node->kind == NODE_CALL || node_target(node) ||
                   (node->kind <= NODE_MEMBER && node->kind >= NODE_INDEX && type_is_scalar(node->type)) ||
                   (node->var && type_is_scalar(node->type) && is_in_memory(host, node->var))));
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
    if (ANY(follower, reduction->followers, follower.target->var == capture->var)) return false;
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
  Node *ending = node_intrinsic(arena, INTRINSIC_GENERATED, 0);
  Node *launch = if_then(arena, node_not(arena, call), BLOCK(arena, otherwise, ending));
  launch->at = stage->directive->at;
  PUSH(arena, host->group->launches, (StageCall){call, stage, ending, launch});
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

/* No queued loop may still use a variable when its life ends. */
static void end_lifetimes(HostCode *host, int first, Node *block) {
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
  end_lifetimes(host, outside, copy);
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
  end_lifetimes(host, outside, block);
  host->mortal.count = outside;
  return block;
}

static bool is_plain_loop(Grouper *grouper, const Node *node) {
  return node->kind == NODE_LOOP && !node_runs_once(node) && count_stages(grouper, node) == 0;
}

static Construct *stage_at(Grouper *grouper, Node *statement, const Function *owner) {
  Construct *stage = table_find_pointer(&grouper->stages, statement);
  if (stage || count_stages(grouper, statement) > 0 ||
      (statement->kind == NODE_LOOP && node_runs_once(statement)))
    return stage;
  return unannotated_stage(grouper, statement, owner);
}

static Node *host_jump(HostCode *host, Node *jump) {
  Node *block = BLOCK(host->arena), *copy = node_detach(host->arena, jump);
  end_lifetimes(host, 0, block);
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
      (host->in_expression ? !node_runs_once(statement) : is_plain_loop(host->grouper, statement))) {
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

Node *host_statement(HostCode *host, Node *statement) {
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
      code =
          BLOCK(host->arena, queue_call(host, INTRINSIC_START_TEMPORARIES), code,
                CALL(host->arena, INTRINSIC_END_TEMPORARIES, node_intrinsic(host->arena, INTRINSIC_QUEUE, 0),
                     int_constant(host->arena, host->group->is_time_loop && !host->is_remote)));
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
  end_lifetimes(&host, 0, clone->body);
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
