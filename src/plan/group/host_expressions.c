/* The expressions of a group's code, with a wait before each access and each call that needs one. */
#include "plan/group/host_code.h"

#include "analysis/queries.h"
#include "ir/print.h"

enum { DEEPEST_READER = 4 };

Node *queue_call(HostCode *host, Intrinsic function) {
  return CALL(host->arena, function, node_intrinsic(host->arena, INTRINSIC_QUEUE, 0));
}

void note_wait(HostCode *host, Location at, const char *reason) {
  if (ANY(wait, host->group->waits, same(wait.reason, reason))) return;
  PUSH(host->arena, host->group->waits, (Wait){at, reason});
}

static void note_move(HostCode *host, Location at, const char *what) {
  if (host->is_remote && !ANY(move, host->group->moves, same(move.reason, what)))
    PUSH(host->arena, host->group->moves, (Wait){at, what});
}

/* Annotated code may touch resident data, so loops that it calls must not leave any on a device. */
Node *on_host(HostCode *host, Node *statement) {
  if (!host->is_remote || !node_contains_kind(statement, NODE_CALL)) return statement;
  return BLOCK(host->arena, node_intrinsic(host->arena, INTRINSIC_ON_HOST, 0), statement);
}

Node *after_flush(HostCode *host, Node *node) {
  Node *flush = queue_call(host, host->in_annotated ? INTRINSIC_RECALL : INTRINSIC_FLUSH);
  const Node *call = node->type ? FIND(part, nodes_under(host->arena, node), part->kind == NODE_CALL) : NULL;
  note_move(host, node->at,
            format(host->arena, "all data%s, for %s", host->in_annotated ? "" : " that are not resident",
                   call ? describe_call(host->arena, call) : "a loop that runs as written"));
  if (host->in_annotated && !node->type) node = on_host(host, node);
  if (!host->in_annotated && host->is_remote)
    node = with_host_uses(host->grouper->unit, node, &host->group->followed);
  return node->type ? node_binary(host->arena, OP_COMMA, node->type, flush, node)
                    : BLOCK(host->arena, flush, node);
}

bool is_in_memory(const HostCode *host, const Var *var) {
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

Node *await_object(HostCode *host, Node *lvalue, bool is_write) {
  Arena *arena = host->arena;
  return await_bytes(host, node_address(arena, lvalue), 0, index_constant(arena, lvalue->type->size),
                     is_write);
}

/* An lvalue that is not itself read: only the pointers and subscripts that lead to it are. */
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
  if (lvalue->kind == NODE_INDEX && lvalue->type->kind != TYPE_POINTER)
    note_move(host, lvalue->at,
              format(arena, "the element '%s', which the host %s", node_text(arena, lvalue),
                     is_write ? "writes" : "reads"));
  Node *address = node_address(arena, host_place(host, lvalue));
  Node *wait = await_bytes(host, address, offset, index_constant(arena, size), is_write);
  return node_deref(arena, as_pointer_to(arena, lvalue->type, wait));
}

Clone *find_clone(const Group *group, const Function *function) {
  return FIND(clone, group->clones, clone->function == function);
}

/* Calls are followed `depth` deep. */
static bool changes_no_memory(const HostCode *host, Node *code, int depth) {
  FOR_EACH_OF(node, nodes_under(host->arena, code)) {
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
Node *host_bytes(HostCode *host, Node *call) {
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
  if (pauses && node_callee(call)->body)
    FOR_EACH_OF(var, variables_of_timer(arena, node_callee(call)))
      copy = node_binary(arena, OP_COMMA, call->type, await_object(host, node_var(arena, var), true), copy);
  if (pauses && (call_effects(call) & EFFECT_READS_CLOCK))
    copy = node_binary(arena, OP_COMMA, call->type, CALL(arena, INTRINSIC_BEFORE_CLOCK, ), copy);
  return pauses ? node_binary(arena, OP_COMMA, call->type, queue_call(host, INTRINSIC_PAUSE), copy) : copy;
}

static Node *host_operand(HostCode *host, const Node *parent, Node *operand) {
  if (!operand) return NULL;
  if (parent->kind == NODE_ADDRESS) return host_place(host, operand);
  if (operand == node_target(parent)) return host_access(host, operand, 0, operand->type->size, true);
  return operand->type ? host_value(host, operand) : host_statement(host, operand);
}

static bool touches_no_memory(const HostCode *host, Node *code) {
  return !ANY(node, nodes_under(host->arena, code),
              node->kind == NODE_INDEX || node->kind == NODE_VALUE_BLOCK ||
                  (node->var && is_in_memory(host, node->var)) ||
                  (node->kind == NODE_CALL && !is_harmless_call(node)));
}

static Node *changing_call(const HostCode *host, Node *operand) {
  return FIND(node, nodes_under(host->arena, operand),
              node->kind == NODE_CALL && !changes_no_memory(host, node, DEEPEST_READER) &&
                  (node_passes_pointer(node) || !leaves_data_on_device(host->grouper, node)));
}

/* A plain assignment stores last, so only what leads to its target counts. */
static bool uses_memory_early(const HostCode *host, const Node *parent, Node *operand) {
  if (!is_plain_assignment(parent) || operand != KID(parent, 0)) return !touches_no_memory(host, operand);
  return ANY(node, nodes_under(host->arena, operand),
             node != operand && node->kind != NODE_CAST && node->type && type_is_scalar(node->type) &&
                 !touches_no_memory(host, node));
}

/* As in `count + next(&count)`. The arguments of a call keep their order whatever they hold. */
static bool depends_on_order(const HostCode *host, const Node *node) {
  if (!operands_are_unordered(node) || node->kind == NODE_CALL || node->kind == NODE_INITIALIZER)
    return false;
  return ANY(operand, node->kids,
             changing_call(host, operand) && uses_memory_early(host, node, KID(node, !operand_index)));
}

/* C leaves the order of operands to the compiler, which may choose another once one of them holds a wait. So
 * an expression in which that order may matter stays whole, and waits for all. */
static bool must_stay_whole(const HostCode *host, Node *expression) {
  return expression->type && !type_is_array(expression->type) && changing_call(host, expression) &&
         ANY(node, nodes_under(host->arena, expression), depends_on_order(host, node));
}

Node *host_value(HostCode *host, Node *node) {
  if (!node) return NULL;
  if (must_stay_whole(host, node)) {
    const Node *call = changing_call(host, node);
    note_wait(host, call->at, describe_call(host->arena, call));
    return after_flush(host, node);
  }
  if (node_is_lvalue(node) &&
      (type_is_array(node->type) || node->type->kind == TYPE_FUNCTION || node->type->kind == TYPE_VOID))
    return host_place(host, node);
  if (node_is_lvalue(node)) return host_access(host, node, 0, node->type->size, false);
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
Node *host_outermost(HostCode *host, Node *node) {
  if (!node || must_stay_whole(host, node)) return host_value(host, node);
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
