/* The bytes that some plain code uses, as expressions that can be computed before it. The code is run once on
 * affine values. What cannot be told that way makes the answer coarser: a whole array, or everything. */
#include "plan/offload/resident/run.h"

enum { MOST_STEPS = 50000 };

/* Expressions. */

static Affine scaled_offset(AffineRun *run, const Type *type, Operator op, Affine amount) {
  int64_t size = type->kind == TYPE_POINTER ? type_pointee(type)->size : 1;
  return affine_multiply(run->arena, amount,
                         affine_constant(run->arena, (op == OP_SUB ? -1 : 1) * (size > 0 ? size : 1)));
}

static Affine calculate(AffineRun *run, Operator op, const Type *type, Affine left, Affine right) {
  if (type->kind == TYPE_POINTER) return affine_add(run->arena, left, scaled_offset(run, type, op, right));
  return affine_apply(run->arena, op, left, right, type);
}

static Affine assign(AffineRun *run, Node *node) {
  Node *target = KID(node, 0);
  Affine address = run_address(run, target);
  Affine value = node->kind == NODE_ASSIGN ? run_node(run, KID(node, 1)) : affine_constant(run->arena, 1);
  Affine before = loaded_value(run, target, address);
  bool is_step = node->op == OP_ADD || node->op == OP_SUB || node->op == OP_MUL;
  if (node->op != OP_NONE)
    value = is_step ? calculate(run, node->op, target->type, before, value) : (Affine){0};
  write_lvalue(run, target, address, value, node);
  return node->is_postfix ? before : is_bit_field(target) ? (Affine){0} : value;
}

/* Afterwards nothing is known of the variables that were assigned since `first`. */
static void forget_since(AffineRun *run, int first) {
  for (int i = first, end = run->done.bindings.count; i < end; i++)
    if (binding_of(run, run->done.bindings.items[i].var) == &run->done.bindings.items[i])
      bind_value(run, run->done.bindings.items[i].var, (Affine){0}, NULL);
}

/* Its uses are claimed whether or not it runs. */
Affine run_branch(AffineRun *run, Node *code) {
  int first = run->done.bindings.count;
  run->branches++;
  run->done.may_skip = true;
  Affine value = run_node(run, code);
  run->branches--;
  forget_since(run, first);
  return value;
}

static Affine choose(AffineRun *run, Node *node) {
  Affine test = run_node(run, KID(node, 0)), then = run_branch(run, KID(node, 1)),
         otherwise = run_branch(run, KID(node, 2));
  Affine value = {.object = then.object == otherwise.object ? then.object : NULL,
                  .is_private = then.is_private && otherwise.is_private};
  if (affine_is_invariant(test) && affine_is_invariant(then) && affine_is_invariant(otherwise))
    value.base = NODE(run->arena, NODE_CONDITIONAL, &type_index, test.base, then.base, otherwise.base);
  return value;
}

/* C leaves their order open, so none may count on what a call in another has changed. */
Affines run_operands(AffineRun *run, const Node *node, int first) {
  Affines values = {0};
  bool had_called = run->done.has_called, has_called = had_called;
  for (int i = first; i < node->kids.count; i++) {
    run->done.has_called = had_called;
    PUSH(run->arena, values, run_node(run, KID(node, i)));
    has_called |= run->done.has_called;
  }
  run->done.has_called = has_called;
  return values;
}

static Affine in_sequence(AffineRun *run, Node *node) {
  Affine left = run_node(run, KID(node, 0));
  if (node->op == OP_COMMA) return run_node(run, KID(node, 1));
  return affine_apply(run->arena, node->op, left, run_branch(run, KID(node, 1)), node->type);
}

static Affine binary(AffineRun *run, Node *node) {
  if (node->op == OP_AND || node->op == OP_OR || node->op == OP_COMMA) return in_sequence(run, node);
  Type *operands = KID(node, 0)->type;
  Affines values = run_operands(run, node, 0);
  Affine left = values.items[0], right = values.items[1];
  if (operator_compares(node->op)) return affine_apply(run->arena, node->op, left, right, operands);
  if (node->op != OP_SUB || operands->kind != TYPE_POINTER || node->type->kind == TYPE_POINTER)
    return calculate(run, node->op, node->type, left, right);
  return affine_apply(run->arena, OP_DIV, affine_apply(run->arena, OP_SUB, left, right, &type_index),
                      scaled_offset(run, operands, OP_ADD, affine_constant(run->arena, 1)), &type_index);
}

static Affine unary(AffineRun *run, Node *node) {
  if (node->op >= OP_REAL) return read_lvalue(run, node);
  Affine operand = run_node(run, KID(node, 0));
  Affine left = affine_constant(run->arena, node->op == OP_COMPLEMENT ? -1 : 0);
  return affine_apply(run->arena, node->op == OP_NOT ? OP_EQ : OP_SUB, left, operand, node->type);
}

/* Whether it can be evaluated ahead as it is written: it reads only variables that still have their values.
 */
static bool can_repeat(const AffineRun *run, Node *expression) {
  FOR_EACH_OF(node, nodes_under(run->arena, expression)) {
    const Var *var = node->var;
    bool calculates = node->kind <= NODE_UNARY || node->kind == NODE_BINARY || node->kind == NODE_CAST ||
                      (node->kind == NODE_CALL && is_library_math(node_callee(node)));
    if (!calculates || !node->type || (node->kind != NODE_FUNCTION && !type_is_scalar(node->type)) ||
        node->type->kind == TYPE_POINTER)
      return false;
    if (var && (binding_of(run, var) || !can_name_variable(run, var) ||
                may_have_changed(run, var, var->type) || (is_exposed(var) && !var->is_const)))
      return false;
  }
  return !run->done.may_skip;
}

/* Floating values are not followed, but a subscript may come from one. */
static Affine convert(AffineRun *run, Node *cast) {
  const Type *from = KID(cast, 0)->type;
  bool repeats = type_is_floating(from) && is_followed_type(cast->type) && can_repeat(run, cast);
  Affine value = run_node(run, KID(cast, 0));
  return repeats ? index_value(run, cast) : affine_convert(run->arena, value, from, cast->type);
}

/* An atomic operation, a vector or `asm`: it may change each operand, and what each points to. */
static void run_unsupported(AffineRun *run, Node *node) {
  FOR_EACH(operand, node->kids) {
    Node *bare = node_without_implicit_casts(operand);
    Affine value = run_node(run, operand);
    if (operand->type->kind == TYPE_POINTER) claim_pointee(run, value, operand->type->base);
    if (node_is_lvalue(bare) && !type_is_array(bare->type))
      write_lvalue(run, bare, run_address(run, bare), (Affine){0}, NULL);
  }
}

/* Statements. */

static void declare(AffineRun *run, Node *node) {
  PUSH_UNIQUE(run->arena, run->declared, node->var);
  if (node->var->storage != STORAGE_AUTOMATIC) return;
  if (node->var->has_cleanup) claim_everything(run, true);
  run_node(run, KID(node, 1));
  Affine value = run_node(run, KID(node, 0));
  bind_value(run, node->var, is_followed_type(node->var->type) ? value : (Affine){0}, NULL);
}

/* A jump may arrive from anywhere in the code, with other values. */
static void run_switch(AffineRun *run, Node *node) {
  run_node(run, KID(node, 0));
  Nodes parts = KID(node, 1)->kind == NODE_BLOCK ? KID(node, 1)->kids : (Nodes){&KID(node, 1), 1, 1};
  FOR_EACH(part, parts)
    if (part->kind != NODE_CASE) run_branch(run, part);
}

/* Loops. A variable that gains a fixed step in each iteration is affine in the loop's counter. */

static void run_iteration(AffineRun *run, Node *loop) {
  Node *body = KID(loop, LOOP_BODY);
  (node_contains_kind(body, NODE_CONTINUE) ? run_branch : run_node)(run, body);
  run_node(run, KID(loop, LOOP_STEP));
}

/* What the variable gains in each iteration. `changes` are the assignments of one. */
static Affine step_of(AffineRun *run, AffineBinding change, Bindings changes) {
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
} SteppedVariable;

typedef VEC(SteppedVariable) Inductions;

/* A trial iteration shows what the loop changes. That stays marked, but its claims are dropped. */
static Inductions find_inductions(AffineRun *run, Node *loop) {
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
         (SteppedVariable){change.var, loaded_value(run, node_var(run->arena, change.var), (Affine){0})});
  FOR_EACH(change, changes) bind_value(run, change.var, (Affine){0}, NULL);
  FOR_EACH(change, changes) inductions.items[change_index].step = step_of(run, change, changes);
  return inductions;
}

/* Runs the test with the variables at an iteration's start, and returns how often it holds. */
static Node *run_test(AffineRun *run, Node *test, Inductions inductions, const Counter *counter) {
  FOR_EACH(each, inductions) {
    Affine value = affine_with_term(run->arena, each.start, counter, each.step);
    bind_value(run, each.var, value.base ? value : (Affine){0}, NULL);
  }
  if (!test) return NULL;
  bool compares = test->kind == NODE_BINARY && operator_compares(test->op);
  Node *subject = compares ? KID(test, 0) : test;
  Affine left = run_node(run, subject),
         right = compares ? run_node(run, KID(test, 1)) : affine_constant(run->arena, 0);
  return affine_trips(run->arena, compares ? test->op : OP_NE, left, right, subject->type, counter);
}

/* The test runs once more than the body, so it has a counter of its own. */
static void run_whole_loop(AffineRun *run, Node *loop) {
  Node *test = KID(loop, LOOP_TEST);
  Counter *tests = NEW(run->arena, Counter, 0), *iterations = NEW(run->arena, Counter, 0);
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
    tests->count = CALL(run->arena, INTRINSIC_ONE_MORE, trips);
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

static bool lacks_header(const Node *loop) {
  return KID(loop, LOOP_TEST) && KID(loop, LOOP_TEST)->kind == NODE_UNSUPPORTED;
}

static Affine run_all(AffineRun *run, Node *node) {
  Affine last = {0};
  FOR_EACH(kid, node->kids) last = run_node(run, kid);
  return last;
}

Affine run_node(AffineRun *run, Node *node) {
  Affine unknown = {0};
  if (!node) return unknown;
  bool is_target = node->kind == NODE_LABEL || node->kind == NODE_CASE;
  if (++run->steps > MOST_STEPS || is_target || (node->kind == NODE_LOOP && lacks_header(node))) {
    claim_everything(run, true);
    return unknown;
  }
  if (node_is_lvalue(node)) return read_lvalue(run, node);
  switch (node->kind) {
  case NODE_INTEGER: return affine_constant(run->arena, node->value);
  case NODE_LITERAL:
  case NODE_INTRINSIC:
  case NODE_FUNCTION: return (Affine){.is_private = true};
  case NODE_UNARY: return unary(run, node);
  case NODE_INCREMENT:
  case NODE_ASSIGN: return assign(run, node);
  case NODE_BINARY: return binary(run, node);
  case NODE_CONDITIONAL:
  case NODE_IF: return choose(run, node);
  case NODE_CAST: return convert(run, node);
  case NODE_ADDRESS: return run_address(run, KID(node, 0));
  case NODE_CALL: return run_call_node(run, node);
  case NODE_COMPOUND: run_all(run, node); return (Affine){.is_private = type_is_array(node->type)};
  case NODE_UNSUPPORTED: run_unsupported(run, node); return unknown;
  case NODE_DECLARE: declare(run, node); return unknown;
  case NODE_SWITCH: run_switch(run, node); return unknown;
  case NODE_LOOP:
    if (node_runs_once(node))
      run_branch(run, KID(node, LOOP_BODY));
    else
      run_whole_loop(run, node);
    return unknown;
  default: return run_all(run, node);
  }
}

static Node *call_for(Arena *arena, Claim claim, bool pins) {
  Node *use = node_intrinsic(arena, claim.is_write ? INTRINSIC_USE_WRITES : INTRINSIC_USE_READS, 0);
  if (pins) use = node_binary(arena, OP_BIT_OR, &type_int, use, node_intrinsic(arena, INTRINSIC_USE_PINS, 0));
  if (!claim.address.base) return CALL(arena, INTRINSIC_HOST_USES_ALL, use);
  Node *call = CALL(arena, INTRINSIC_HOST_USES, use, claim.address.base, claim.size,
                    int_constant(arena, claim.address.rank));
  for (int i = 0; i < claim.address.rank; i++) {
    PUSH(arena, call->kids, claim.address.steps[i]);
    PUSH(arena, call->kids, claim.address.counters[i]->count);
  }
  return node_copy(arena, call);
}

HostUses use_of_everything(Arena *arena) {
  HostUses uses = {.pins = true, .is_coarse = true};
  PUSH(arena, uses.calls, call_for(arena, (Claim){.is_write = true}, true));
  return uses;
}

HostUses find_host_uses(Unit *unit, Node *code, const Function *writer) {
  AffineRun run = {unit, unit->arena, writer};
  run_node(&run, code);
  HostUses uses = {.is_coarse = has_coarse_claim(&run, 0),
                   .callees = run.done.callees,
                   .calls_out = run.done.launches > 0 || run.done.callees.count > 0};
  FOR_EACH(claim, run.done.claims) {
    bool pins = run.done.launches > (claim.is_argument ? 1 : 0), is_new = true;
    Node *call = call_for(run.arena, claim, pins);
    FOR_EACH(earlier, uses.calls) is_new &= !node_equal(earlier, call);
    if (is_new) PUSH(run.arena, uses.calls, call);
    uses.pins |= pins;
  }
  if (run.done.reads_clock) PUSH(run.arena, uses.calls, CALL(run.arena, INTRINSIC_BEFORE_CLOCK, ));
  return uses;
}
