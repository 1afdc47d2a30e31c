/* Loops of any form. Each is run once, for an iteration whose number is a symbol. */
#include "analysis/interpret/interpreter.h"
#include "ir/print.h"

Loop *enter_loop(Interpreter *in, Node *node) {
  Loop *loop = NEW(in->arena, Loop, .node = node, .parent = in->loop, .depth = current_depth(in) + 1,
                   .test = &cond_true, .operations = 1, .order = ++in->order);
  loop->counter = symbol_new(in->algebra, (Symbol){SYMBOL_COUNTER, .depth = loop->depth, .loop = loop});
  if (in->loop) in->loop->has_inner_loop = true;
  loop->id = in->nest->loops.count;
  if (!in->trial) PUSH(in->arena, in->nest->loops, loop);
  in->loop = loop;
  const Binding *before = state_fork(in, &cond_true).bindings;
  FOR_EACH_OF(var, changed_in(in, node)) {
    bool may_be_swapped = loop->parent && var->type->kind == TYPE_POINTER;
    binding_to_change(in, var)->value =
        (Value){.pointer = may_be_swapped ? swapped_pointer(in, node, var, before) : NULL};
  }
  return loop;
}

void execute_body_and_step(Interpreter *in, Node *node) {
  const void *outer_break = in->break_to, *outer_continue = in->continue_to;
  Cond *before = in->state.path;
  int waiting = in->jumps.count;
  if (!node->is_implicit) {
    in->break_to = node;
    in->continue_to = &node->kids;
  }
  execute(in, KID(node, LOOP_BODY));
  arrive_at(in, &node->kids);
  if (in->jumps.count == waiting) in->state.path = before;
  if (KID(node, LOOP_STEP)) evaluate(in, KID(node, LOOP_STEP));
  if (node->form == LOOP_DO) evaluate_truth(in, KID(node, LOOP_TEST));
  in->break_to = outer_break;
  in->continue_to = outer_continue;
}

/* A jump goes to a label or to a case. */
static bool holds_label(const Node *node, const void *label) {
  if (!node) return false;
  if (ANY(kid, node->kids, holds_label(kid, label))) return true;
  return node->kind == NODE_LABEL ? node->label == label : node->kind == NODE_CASE && node == label;
}

static bool can_leave(const Node *loop, const Node *node, bool break_leaves) {
  if (!node) return false;
  if (node->kind == NODE_BREAK) return break_leaves;
  if (node->kind == NODE_GOTO) return !holds_label(loop, node->label);
  return ANY(kid, node->kids,
             can_leave(loop, kid, break_leaves && node->kind != NODE_LOOP && node->kind != NODE_SWITCH));
}

static Poly *at_iteration(Interpreter *in, Poly *poly, Poly *number) {
  return poly_substitute(in->algebra, poly, in->loop->counter, number);
}

/* What the poly loses in each iteration, if nothing but the counter makes it vary in this loop. */
static bool falls_steadily(Interpreter *in, Poly *poly, int64_t *step) {
  Poly *first = at_iteration(in, poly, poly_constant(in->algebra, 0));
  return first && first->depth < in->loop->depth &&
         poly_is_constant(poly_sub(in->algebra, first, at_iteration(in, poly, poly_constant(in->algebra, 1))),
                          step) &&
         poly_is_constant(poly_coefficient(in->algebra, poly, in->loop->counter), &(int64_t){0});
}

typedef struct {
  Interpreter *in;
  Wraps wraps;
  Location at;
} TestReader;

/* `i != n` is `i < n` for a counter that meets its bound. */
static Cond *as_inequality(TestReader *reader, Poly *poly, int64_t step) {
  Interpreter *in = reader->in;
  Algebra *algebra = in->algebra;
  if (step < 0) return as_inequality(reader, poly_scale(algebra, poly, -1), -step);
  Poly *distance = at_iteration(in, poly, poly_constant(algebra, 0));
  Poly *left_over =
      poly_sub(algebra, distance, poly_scale(algebra, poly_floor(algebra, distance, step), step));
  assume(in, in->state.path,
         cond_and(algebra, cond_leaf(algebra, COND_NONNEGATIVE, distance),
                  compare_numbers(in, OP_EQ, left_over, poly_constant(algebra, 0))),
         reader->at, "a counter meets the bound of its '!='");
  return cond_leaf(algebra, COND_NONNEGATIVE, poly_plus(algebra, poly, -1));
}

static Cond *read_test_leaf(Cond *leaf, void *argument) {
  TestReader *reader = argument;
  Interpreter *in = reader->in;
  Wraps wraps = {0};
  Poly *poly = without_wraps(in, leaf->poly, &wraps);
  int64_t step = 0, unused;
  bool is_steady = poly_is_affine(poly) && falls_steadily(in, poly, &step) && step != 0;
  FOR_EACH(wrap, wraps) is_steady = is_steady && wrap.exact && falls_steadily(in, wrap.exact, &unused);
  if (!is_steady || leaf->kind == COND_ZERO || (leaf->kind == COND_NONZERO ? poly->from_data : step < 0))
    return leaf;
  PUSH_ALL(in->arena, reader->wraps, wraps);
  return leaf->kind == COND_NONZERO ? as_inequality(reader, poly, step)
                                    : cond_leaf(in->algebra, leaf->kind, poly);
}

/* Conversions in the test are taken not to wrap: at the first test, and at the one after each iteration. */
static Cond *read_test(Interpreter *in, Node *node, Inductions inductions) {
  Algebra *algebra = in->algebra;
  TestReader reader = {.in = in, .at = node->at};
  Cond *test = evaluate_truth(in, node);
  if (test->kind == COND_OR || test->size > MAX_MODEL_SIZE) return test;
  test = affine_condition(in, cond_map(algebra, test, read_test_leaf, &reader));
  Poly *next = poly_plus(algebra, poly_symbol(algebra, in->loop->counter), 1);
  FOR_EACH(wrap, reader.wraps) {
    assume_fits(in, in->state.path, at_iteration(in, wrap.exact, poly_constant(algebra, 0)),
                wrap.symbol->type, node->at);
    if (wrap.exact->depth == in->loop->depth)
      assume_fits(in, cond_and(algebra, in->state.path, test), at_iteration(in, wrap.exact, next),
                  wrap.symbol->type, node->at);
    FOR_EACH(induction, inductions) {
      Value *value = &binding_to_change(in, induction->var)->value;
      value->number = poly_substitute(algebra, value->number, wrap.symbol, wrap.exact);
    }
  }
  return test;
}

/* Whether an iteration that passes the test can only follow others that passed it. */
static bool is_monotone(Interpreter *in, Cond *test) {
  int64_t step;
  if (test->depth < in->loop->depth) return true;
  if (test->kind == COND_AND) return is_monotone(in, test->left) && is_monotone(in, test->right);
  return test->kind == COND_NONNEGATIVE && falls_steadily(in, test->poly, &step) && step >= 0;
}

/* i < n && i < m runs for the lesser of the two. */
static Poly *bound_of(Interpreter *in, Cond *test, int64_t *step) {
  if (test->kind == COND_AND) {
    int64_t other_step = 0;
    Poly *left = bound_of(in, test->left, step), *right = bound_of(in, test->right, &other_step);
    Cond *left_is_less = *step == other_step ? cond_at_most(in->algebra, left, right) : NULL;
    return left_is_less ? poly_select(in->algebra, left_is_less, left, right) : NULL;
  }
  bool counts = test->kind == COND_NONNEGATIVE && falls_steadily(in, test->poly, step) && *step > 0;
  return counts ? at_iteration(in, test->poly, poly_constant(in->algebra, 0)) : NULL;
}

/* Each chunk runs the header's first part again, but that sets a variable for the first iteration only. Those
 * with a closed form have their value in all. */
static void start_own_variables(Interpreter *in, const Loop *loop, Inductions inductions) {
  Vars changed = changed_in(in, loop->node), computed = {0};
  FOR_EACH(induction, inductions) {
    if (!induction->delta) continue;
    PUSH(in->arena, computed, induction->var);
    if (!induction->is_stepped) PUSH(in->arena, in->running, induction);
  }
  FOR_EACH(var, changed) {
    Binding *binding = binding_to_change(in, var);
    Capture *capture = variable_info(in, var)->capture;
    if (capture && CONTAINS(computed, var) && binding->assigned != &cond_true) capture->is_read = true;
    binding->assigned = CONTAINS(computed, var) ? &cond_true : &cond_false;
  }
}

static void start_inductions(Interpreter *in, Loop *loop, Inductions inductions) {
  if (!loop->parent) start_own_variables(in, loop, inductions);
  FOR_EACH(induction, inductions) {
    Binding *binding = binding_to_change(in, induction->var);
    bool is_pointer = induction->var->type->kind == TYPE_POINTER;
    if (induction->delta || is_pointer)
      binding->value = induction_value(in, induction, poly_symbol(in->algebra, loop->counter));
    if (!induction->delta || !induction->is_stepped) continue;
    PUSH(in->arena, loop->stepped, induction->var);
    int64_t step;
    if (!loop->start && !is_pointer && poly_is_constant(induction->delta, &step) &&
        (step == 1 || step == -1)) {
      loop->start = modular(in, induction->start.number, induction->var->type->size);
      loop->direction = (int)step;
    }
  }
}

static Cond *at_first_test(Cond *leaf, void *argument) {
  Interpreter *in = argument;
  return leaf_at_loop_start(in, leaf, in->loop);
}

/* When every way out of an iteration has set the variable, in terms that make sense outside the loop. */
static Cond *assigned_on_exit(Interpreter *in, int slot, int first_jump) {
  Cond *always = in->state.path == &cond_false ? &cond_true : in->state.bindings[slot].assigned;
  for (int i = first_jump; i < in->jumps.count; i++)
    always = cond_and(in->algebra, always, in->jumps.items[i].state.bindings[slot].assigned);
  return always->depth < in->loop->depth ? always : &cond_false;
}

static State state_after(Interpreter *in, Loop *loop, State tested, int first_jump) {
  Cond *is_entered = cond_map(in->algebra, loop->test, at_first_test, in);
  State after = {tested.path, arena_copy(in->arena, tested.bindings, (size_t)in->slots * sizeof(Binding))};
  FOR_EACH_OF(var, changed_in(in, loop->node)) {
    int slot = variable_info(in, var)->slot;
    Binding *binding = &after.bindings[slot];
    Cond *before = binding->assigned->depth < loop->depth ? binding->assigned : &cond_false;
    *binding = (Binding){
        .assigned = cond_or(in->algebra, before,
                            cond_and(in->algebra, is_entered, assigned_on_exit(in, slot, first_jump))),
        .fresh = binding->fresh < loop->depth ? binding->fresh : loop->depth - 1};
  }
  return after;
}

static void leave_loop(Interpreter *in, Loop *loop, const Binding *before, State after, Inductions inductions,
                       int first_jump) {
  Algebra *algebra = in->algebra;
  in->loop = loop->parent;
  in->state = after;
  Poly *trips = loop_trips(algebra, loop);
  if (!in->loop) return;
  FOR_EACH(induction, inductions)
    if (induction->var->type->kind == TYPE_POINTER || trips)
      binding_to_change(in, induction->var)->value = induction_value(in, induction, trips);
  bound_chosen_values(in, loop, before);
  int kept = first_jump;
  for (int i = first_jump; i < in->jumps.count; i++) {
    const void *destination = in->jumps.items[i].destination;
    if (destination == loop->node) continue;
    Cond *taken = unknown_condition(in);
    in->jumps.items[kept++] = (Jump){destination, state_fork(in, taken)};
    in->state.path = cond_and(algebra, in->state.path, cond_not(algebra, taken));
  }
  in->jumps.count = kept;
}

static void check_entry(Interpreter *in, const Node *node) {
  FOR_EACH(jump, in->jumps)
    if (holds_label(node, jump.destination)) give_up(in, node->at, "a 'goto' jumps into this loop");
}

/* Returns whether the test alone says which iterations run. A plan counts an inner loop by its header, which
 * takes a constant stride, so only the nest's own is counted by its last iteration. */
static bool count_loop(Interpreter *in, Loop *loop, Node *test, Inductions inductions) {
  bool stays = !can_leave(loop->node, KID(loop->node, LOOP_BODY), true);
  if (read_strided_test(in, test, inductions)) {
    loop->bound = loop->parent ? NULL : loop->last;
    loop->step = 1;
    return stays;
  }
  loop->test = read_test(in, test, inductions);
  bool is_regular = stays && is_monotone(in, loop->test);
  if (is_regular && !node_has_effects(in->arena, test)) loop->bound = bound_of(in, loop->test, &loop->step);
  int64_t step = 1;
  Poly *bound = bound_of(in, loop->test, &step);
  loop->most = bound ? poly_floor(in->algebra, bound, step) : NULL;
  return is_regular;
}

void execute_loop(Interpreter *in, Node *node) {
  check_entry(in, node);
  if (node_runs_once(node)) {
    execute_body_and_step(in, node);
    arrive_at(in, node);
    return;
  }
  if (KID(node, LOOP_INIT)) execute(in, KID(node, LOOP_INIT));
  Inductions inductions = find_inductions(in, node);
  int first_jump = in->jumps.count;
  const Binding *before = state_fork(in, &cond_true).bindings;
  Loop *loop = enter_loop(in, node);
  start_inductions(in, loop, inductions);
  Node *test = node->form == LOOP_DO ? NULL : KID(node, LOOP_TEST);
  if (test && !in->trial) loop->header = node_text(in->arena, test);
  bool is_regular = test && count_loop(in, loop, test, inductions);
  State tested = state_fork(in, &cond_true);
  in->state = state_fork(in, loop->test);
  if (!is_regular) in->state = state_fork(in, unknown_condition(in));
  execute_body_and_step(in, node);
  leave_loop(in, loop, before, state_after(in, loop, tested, first_jump), inductions, first_jump);
}
