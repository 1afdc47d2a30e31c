/* Induction variable substitution. A pointer or an index that walks along with an inner loop becomes a
 * formula in that loop's counter, so that lanes need not each keep their own, and the loop has one counter.
 */
#include "ir/liveness.h"
#include "plan/normal/normal.h"

typedef struct {
  const Nest *nest;
  Arena *arena;
  Node *loop;
  Var *counter;
  Node *start;
  bool counts_down;
  Node *change; /* the one expression in the loop that changes the variable */
  Step step;
} Induction;

/* The guards of a fast nest keep its stores away from the variables that it takes by value. */
static bool is_steady_operand(const Induction *it, const Node *node) {
  const Capture *capture = node->var ? find_capture(it->nest->captures, node->var) : NULL;
  if (node->kind == NODE_VAR) return capture ? !capture->by_address : !node->var->address_taken;
  return node->kind == NODE_INTEGER || node->kind == NODE_CAST || node->kind == NODE_CONDITIONAL ||
         (node->kind == NODE_BINARY &&
          (node->op == OP_ADD || node->op == OP_SUB || node->op == OP_MUL || operator_compares(node->op)));
}

static bool is_steady(const Induction *it, Node *value) {
  return !node_mentions_any(value, changed_variables(it->arena, it->loop)) &&
         ALL(node, nodes_under(it->arena, value), type_is_integer(node->type) && is_steady_operand(it, node));
}

static bool is_signed(const Type *type) {
  return type->kind == TYPE_INTEGER && !type->is_unsigned && type->size >= 4;
}

/* for (c = start; c < limit; c++), or the same downwards; more may follow the step. */
static bool read_header(Induction *it) {
  Node *test = KID(it->loop, LOOP_TEST), *body = KID(it->loop, LOOP_BODY);
  Nodes steps = node_operands(it->arena, KID(it->loop, LOOP_STEP), OP_COMMA);
  Step step;
  it->start = node_is_for(it->loop) ? start_value(it->loop, &it->counter) : NULL;
  if (!it->start || !test || test->kind != NODE_BINARY || KID(test, 0)->var != it->counter ||
      !is_signed(it->counter->type))
    return false;
  Node *own = FIND(part, steps, node_is_step(part, &step) && step.var == it->counter && !step.amount);
  it->counts_down = own && step.op == OP_SUB;
  return own &&
         (it->counts_down ? test->op == OP_GT || test->op == OP_GE
                          : test->op == OP_LT || test->op == OP_LE) &&
         !node_assigns(body, it->counter) && is_steady(it, it->start) && is_steady(it, KID(test, 1)) &&
         !find_exit(body) && !node_contains_kind(body, NODE_GOTO);
}

/* Every pass through the code evaluates it once. */
static bool always_reaches(const Node *code, const Node *wanted) {
  bool branches = code->kind == NODE_IF || code->kind == NODE_SWITCH || code->kind == NODE_CONDITIONAL ||
                  code->op == OP_AND || code->op == OP_OR;
  return code == wanted ||
         (code->kind != NODE_LOOP &&
          ANY(kid, code->kids, kid && (!branches || kid_index == 0) && always_reaches(kid, wanted)));
}

static Node *iteration_of(const Induction *it) {
  return BLOCK(it->arena, KID(it->loop, LOOP_BODY), KID(it->loop, LOOP_STEP));
}

static bool find_change(Induction *it, Var *var) {
  Node *iteration = iteration_of(it);
  int changes = 0;
  FOR_EACH_OF(node, nodes_under(it->arena, iteration))
    if (node_target(node) && node_target(node)->var == var && ++changes) it->change = node;
  bool is_plain_pointer = var->type->kind == TYPE_POINTER && var->type->base->size > 0;
  return changes == 1 && var != it->counter && !var_is_in_memory(var) &&
         (is_plain_pointer || is_signed(var->type)) &&
         !CONTAINS(declared_variables(it->arena, it->loop), var) &&
         !node_mentions(KID(it->loop, LOOP_TEST), var) && node_is_step(it->change, &it->step) &&
         always_reaches(iteration, it->change) &&
         (!it->step.amount || (is_signed(it->step.amount->type) && is_steady(it, it->step.amount)));
}

static Node *wide(Arena *arena, const Node *value) {
  return node_convert(arena, &type_index, node_copy(arena, value));
}

/* The steps of the counter from its start to `value`, and `more`. */
static Node *steps_to(const Induction *it, const Node *value, int more) {
  Node *ends[] = {wide(it->arena, value), wide(it->arena, it->start)};
  return node_add_term(it->arena,
                       index_operation(it->arena, OP_SUB, ends[it->counts_down], ends[!it->counts_down]),
                       more, NULL);
}

static Node *value_after(const Induction *it, Node *steps) {
  Arena *arena = it->arena;
  Type *type = it->step.var->type;
  Node *distance =
      it->step.amount ? index_operation(arena, OP_MUL, steps, wide(arena, it->step.amount)) : steps;
  Node *start = node_var(arena, it->step.var);
  return type->kind == TYPE_POINTER
             ? node_binary(arena, it->step.op, type, start, distance)
             : node_convert(arena, type, index_operation(arena, it->step.op, wide(arena, start), distance));
}

/* Uses before the change in the text come before it in time, or the program's behaviour is undefined. */
static void substitute(const Induction *it) {
  Arena *arena = it->arena;
  Node *counter = node_var(arena, it->counter);
  Nodes uses = nodes_under(arena, iteration_of(it));
  int position = INDEX_OF(uses, it->change), end = position + node_count(it->change);
  FOR_EACH(use, uses)
    if (use->kind == NODE_VAR && use->var == it->step.var && (use_index < position || use_index >= end))
      replace_node(use, value_after(it, steps_to(it, counter, use_index > position)));
  if (node_contains(KID(it->loop, LOOP_BODY), it->change)) {
    replace_node(it->change, value_after(it, steps_to(it, counter, !it->change->is_postfix)));
    return;
  }
  Node *rest = NULL;
  FOR_EACH_OF(part, node_operands(arena, KID(it->loop, LOOP_STEP), OP_COMMA))
    if (part != it->change) rest = rest ? node_binary(arena, OP_COMMA, part->type, rest, part) : part;
  KID(it->loop, LOOP_STEP) = rest;
}

/* All the loop's steps, as one step of the code around it. */
static Node *last_step(const Induction *it) {
  Arena *arena = it->arena;
  const Node *test = KID(it->loop, LOOP_TEST);
  int more = test->op == OP_LE || test->op == OP_GE;
  Node *runs = compare(arena, OP_GT, steps_to(it, KID(test, 1), more), index_constant(arena, 0));
  Node *trips = NODE(arena, NODE_CONDITIONAL, &type_index, runs, steps_to(it, KID(test, 1), more),
                     index_constant(arena, 0));
  return node_assign(arena, it->step.op, node_var(arena, it->step.var),
                     it->step.amount ? index_operation(arena, OP_MUL, trips, wide(arena, it->step.amount))
                                     : trips);
}

static bool is_in_steps(const Induction *it) {
  return node_contains(KID(it->loop, LOOP_BODY), it->change) ||
         CONTAINS(node_operands(it->arena, KID(it->loop, LOOP_STEP), OP_COMMA), it->change);
}

static Var *find_induction(Induction *it) {
  return read_header(it) ? FIND(var, assigned_variables(it->arena, iteration_of(it)),
                                find_change(it, var) && is_in_steps(it))
                         : NULL;
}

bool has_inductions(const Nest *nest) {
  return verdict_is_fast(nest->verdict) && !nest->unit->signed_overflow_wraps &&
         ANY(loop, nest->loops,
             loop->parent && find_induction(&(Induction){nest, nest->unit->arena, loop->node}));
}

/* Inner loops go first, so that what they leave is an induction of the next. */
bool close_inductions(Nest *copy) {
  Arena *arena = copy->unit->arena;
  for (int i = copy->loops.count - 1; i > 0; i--) {
    Induction it = {copy, arena, copy->loops.items[i]->node};
    for (Var *var; (var = find_induction(&it));) {
      const Capture *capture = find_capture(copy->captures, var);
      Node *rest =
          (capture && capture->is_set) || is_read_later(var, it.loop, copy->loop) ? last_step(&it) : NULL;
      substitute(&it);
      if (!rest) continue;
      Node *loop = node_detach(arena, it.loop);
      *it.loop = *BLOCK(arena, loop, rest);
      it.loop = loop;
    }
  }
  return true;
}
