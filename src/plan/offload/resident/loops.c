/* The uses of a whole loop. A variable that gains a fixed step in each iteration is affine in its counter. */
#include "plan/offload/resident/run.h"

static void run_iteration(Run *run, Node *loop) {
  Node *body = KID(loop, LOOP_BODY);
  (node_contains_kind(body, NODE_CONTINUE) ? run_branch : run_node)(run, body);
  run_node(run, KID(loop, LOOP_STEP));
}

/* What the variable gains in each iteration. `changes` are the assignments of one. */
static Affine step_of(Run *run, Binding change, Bindings changes) {
  Step step;
  int settings = 0;
  FOR_EACH(other, changes) settings += other.var == change.var;
  if (settings > 1 || !change.by || change.branches != run->branches || !node_is_step(change.by, &step) ||
      change.var->type->size < type_int.size || (step.amount && node_has_effects(run->arena, step.amount)))
    return (Affine){0};
  Progress before = run->done;
  Affine amount = step.amount ? run_node(run, step.amount) : affine_constant(run->arena, 1);
  run->done = before;
  return scaled_offset(run, change.var->type, step.op, amount);
}

typedef struct {
  Var *var;
  Affine start, step;
} Induction;

typedef VEC(Induction) Inductions;

/* A trial iteration shows what the loop changes. That stays marked, but its claims are dropped. */
static Inductions find_inductions(Run *run, Node *loop) {
  Progress before = run->done;
  Inductions inductions = {0};
  run_node(run, KID(loop, LOOP_TEST));
  run_iteration(run, loop);
  Bindings changes = {0};
  FOR_EACH(binding, run->done.bindings)
    if (binding_index >= before.bindings.count) PUSH(run->arena, changes, binding);
  run->done.claims.count = before.claims.count;
  run->done.bindings.count = before.bindings.count;
  FOR_EACH(change, changes)
    PUSH(run->arena, inductions,
         (Induction){change.var, loaded_value(run, node_var(run->arena, change.var), (Affine){0})});
  FOR_EACH(change, changes) bind_value(run, change.var, (Affine){0}, NULL);
  FOR_EACH(change, changes) inductions.items[change_index].step = step_of(run, change, changes);
  return inductions;
}

/* Runs the test with the variables at an iteration's start, and returns how often it holds. */
static Node *run_test(Run *run, Node *test, Inductions inductions, const Counter *counter) {
  Arena *arena = run->arena;
  FOR_EACH(each, inductions) {
    Affine value = affine_with_term(arena, each.start, counter, each.step);
    bind_value(run, each.var, value.base ? value : (Affine){0}, NULL);
  }
  if (!test) return NULL;
  bool compares = test->kind == NODE_BINARY && operator_compares(test->op);
  Node *subject = compares ? KID(test, 0) : test;
  Affine left = run_node(run, subject),
         right = compares ? run_node(run, KID(test, 1)) : affine_constant(arena, 0);
  return affine_trips(arena, compares ? test->op : OP_NE, left, right, subject->type, counter);
}

/* The test runs once more than the body, so it has a counter of its own. */
void run_whole_loop(Run *run, Node *loop) {
  Arena *arena = run->arena;
  Node *test = KID(loop, LOOP_TEST);
  Counter *tests = NEW(arena, Counter, 0), *iterations = NEW(arena, Counter, 0);
  run_node(run, KID(loop, LOOP_INIT));
  int first = run->done.bindings.count;
  run->loops++;
  run->branches++;
  run->done.may_skip = true;
  Inductions inductions = find_inductions(run, loop);
  Progress before = run->done;
  Node *trips = loop->form == LOOP_DO ? NULL : run_test(run, test, inductions, tests);
  if (trips) {
    iterations->count = trips;
    tests->count = CALL(arena, INTRINSIC_ONE_MORE, trips);
    int claims = run->done.claims.count;
    run_test(run, test, inductions, iterations);
    run->done.claims.count = claims;
  } else {
    run->done = before;
    FOR_EACH(each, inductions) bind_value(run, each.var, (Affine){0}, NULL);
    run_branch(run, test);
  }
  run_iteration(run, loop);
  run->branches--;
  run->loops--;
  forget_since(run, first);
}
