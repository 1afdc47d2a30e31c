/* Induction variable substitution. A pointer or an index that walks along with an inner loop becomes a
 * formula in that loop's counter, so that lanes need not each keep their own, and the loop has one counter.
 */
#include "ir/liveness.h"
#include "plan/normal/normal.h"

enum { MOST_CHANGES = 4 }; /* every use repeats their amounts */

typedef struct {
  const Nest *nest;
  Arena *arena;
  Node *loop;
  Var *counter;
  Node *start;
  bool counts_down;
  Var *var;
  Nodes changes; /* its steps, in the order of the text; each iteration takes them all */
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
  int64_t amount;
  it->start = node_is_for(it->loop) ? start_value(it->loop, &it->counter) : NULL;
  if (!it->start || !test || test->kind != NODE_BINARY || KID(test, 0)->var != it->counter ||
      !is_signed(it->counter->type))
    return false;
  Node *own = FIND(part, steps,
                   node_is_step(part, &step) && step.var == it->counter &&
                       (!step.amount || (node_constant(step.amount, &amount) && amount == 1)));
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

static bool is_steady_step(const Induction *it, Node *change) {
  Step step;
  bool is_in_reach = node_contains(KID(it->loop, LOOP_BODY), change) ||
                     CONTAINS(node_operands(it->arena, KID(it->loop, LOOP_STEP), OP_COMMA), change);
  return is_in_reach && node_is_step(change, &step) && always_reaches(iteration_of(it), change) &&
         (!step.amount || (is_signed(step.amount->type) && is_steady(it, step.amount)));
}

static bool find_changes(Induction *it, Var *var) {
  it->var = var;
  it->changes = (Nodes){0};
  FOR_EACH_OF(node, nodes_under(it->arena, iteration_of(it)))
    if (node_target(node) && node_target(node)->var == var) PUSH(it->arena, it->changes, node);
  bool is_plain_pointer = var->type->kind == TYPE_POINTER && var->type->base->size > 0;
  return it->changes.count <= MOST_CHANGES && var != it->counter && !var_is_in_memory(var) &&
         (is_plain_pointer || is_signed(var->type)) &&
         !CONTAINS(declared_variables(it->arena, it->loop), var) &&
         !node_mentions(KID(it->loop, LOOP_TEST), var) &&
         ALL(change, it->changes, is_steady_step(it, change));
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

/* How far the first `count` changes of an iteration move the variable; NULL for none. */
static Node *distance_of(const Induction *it, int count) {
  Node *sum = NULL;
  Step step;
  for (int i = 0; i < count && node_is_step(it->changes.items[i], &step); i++)
    sum = node_add_term(it->arena, sum, step.op == OP_ADD ? 1 : -1,
                        step.amount ? wide(it->arena, step.amount) : NULL);
  return sum;
}

static Node *distance_after(const Induction *it, Node *iterations) {
  int64_t constant;
  Node *each = distance_of(it, it->changes.count);
  return node_constant(each, &constant) && constant == 1
             ? iterations
             : index_operation(it->arena, OP_MUL, iterations, each);
}

/* In the current iteration, after so many of its changes. */
static Node *value_after(const Induction *it, int changes) {
  Arena *arena = it->arena;
  Type *type = it->var->type;
  bool are_all = changes == it->changes.count;
  Node *distance = distance_after(it, steps_to(it, node_var(arena, it->counter), are_all));
  if (changes > 0 && !are_all) distance = index_operation(arena, OP_ADD, distance, distance_of(it, changes));
  Node *start = node_var(arena, it->var);
  return type->kind == TYPE_POINTER
             ? node_binary(arena, OP_ADD, type, start, distance)
             : node_convert(arena, type, index_operation(arena, OP_ADD, wide(arena, start), distance));
}

static void remove_from_header(const Induction *it) {
  Node *rest = NULL;
  FOR_EACH_OF(part, node_operands(it->arena, KID(it->loop, LOOP_STEP), OP_COMMA))
    if (!CONTAINS(it->changes, part))
      rest = rest ? node_binary(it->arena, OP_COMMA, part->type, rest, part) : part;
  KID(it->loop, LOOP_STEP) = rest;
}

/* Uses before a change in the text come before it in time, or the program's behaviour is undefined. */
static void substitute(const Induction *it) {
  Nodes nodes = nodes_under(it->arena, iteration_of(it)), uses = {0}, values = {0};
  for (int at = 0, done = 0; at < nodes.count; at++) {
    Node *node = nodes.items[at];
    bool is_change = CONTAINS(it->changes, node);
    if (!is_change && !(node->kind == NODE_VAR && node->var == it->var)) continue;
    PUSH(it->arena, uses, node);
    PUSH(it->arena, values, value_after(it, done + (is_change && !node->is_postfix)));
    done += is_change;
    at += node_count(node) - 1;
  }
  remove_from_header(it);
  FOR_EACH(use, uses) replace_node(use, values.items[use_index]);
}

/* All the loop's steps, as one step of the code around it. */
static Node *last_step(const Induction *it) {
  Arena *arena = it->arena;
  const Node *test = KID(it->loop, LOOP_TEST);
  int more = test->op == OP_LE || test->op == OP_GE;
  Node *runs = compare(arena, OP_GT, steps_to(it, KID(test, 1), more), index_constant(arena, 0));
  Node *trips = NODE(arena, NODE_CONDITIONAL, &type_index, runs, steps_to(it, KID(test, 1), more),
                     index_constant(arena, 0));
  return node_assign(arena, OP_ADD, node_var(arena, it->var), distance_after(it, trips));
}

static Var *find_induction(Induction *it) {
  return read_header(it) ? FIND(var, assigned_variables(it->arena, iteration_of(it)), find_changes(it, var))
                         : NULL;
}

/* The pointer of `p < end; p++` or `p != end; p++`, or NULL. */
static Var *counting_pointer(const Nest *nest, const Loop *loop) {
  Arena *arena = nest->unit->arena;
  Node *test = KID(loop->node, LOOP_TEST);
  Step step;
  if (!loop->parent || !loop->bound || !node_is_for(loop->node) || (test->op != OP_LT && test->op != OP_NE))
    return NULL;
  Var *pointer = KID(test, 0)->var;
  if (!pointer || pointer->type->kind != TYPE_POINTER || pointer->type->base->size <= 0 ||
      !CONTAINS(loop->stepped, pointer) || !type_equal(pointer->type, KID(test, 1)->type) ||
      node_has_effects(arena, test) || node_mentions_any(KID(test, 1), changed_variables(arena, loop->node)))
    return NULL;
  int steps = 0, increments = 0;
  FOR_EACH_OF(part, node_operands(arena, KID(loop->node, LOOP_STEP), OP_COMMA)) {
    steps += node_assigns(part, pointer);
    increments += node_is_step(part, &step) && step.var == pointer && step.op == OP_ADD && !step.amount;
  }
  return steps == 1 && increments == 1 ? pointer : NULL;
}

bool has_pointer_loops(const Nest *nest) {
  return verdict_is_fast(nest->verdict) && ANY(loop, nest->loops, counting_pointer(nest, loop));
}

/* With an integer counter, the pointer is one more induction variable. */
bool count_pointer_loops(Nest *copy) {
  Arena *arena = copy->unit->arena;
  for (int i = copy->loops.count - 1; i > 0; i--) {
    Node *loop = copy->loops.items[i]->node, *test = KID(loop, LOOP_TEST), *block = BLOCK(arena);
    if (!counting_pointer(copy, copy->loops.items[i])) continue;
    if (KID(loop, LOOP_INIT)) PUSH(arena, block->kids, KID(loop, LOOP_INIT));
    Var *count = declare_new(arena, block, "count", &type_index,
                             index_operation(arena, OP_SUB, KID(test, 1), KID(test, 0)));
    Node *counted = node_counted_loop(arena, var_new(arena, "pass", &type_index), node_var(arena, count),
                                      KID(loop, LOOP_BODY));
    KID(counted, LOOP_STEP) = node_binary(arena, OP_COMMA, KID(loop, LOOP_STEP)->type,
                                          KID(counted, LOOP_STEP), KID(loop, LOOP_STEP));
    counted->at = loop->at;
    KID(counted, LOOP_TEST)->at = test->at;
    PUSH(arena, block->kids, counted);
    replace_node(loop, block);
  }
  return true;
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
