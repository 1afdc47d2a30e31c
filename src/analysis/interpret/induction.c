/* Variables to which each iteration adds the same amount: counters, running offsets and walking pointers. */
#include "analysis/interpret/interpreter.h"

static int changes_under(Node *node, const Var *var, bool *only_steps) {
  if (!node) return 0;
  int count = assigned_variable(node) == var;
  if (count && !node_is_step(node, &(Step){0})) *only_steps = false;
  FOR_EACH(kid, node->kids) count += changes_under(kid, var, only_steps);
  return count;
}

static bool header_step(Interpreter *in, const Node *loop, const Var *var, Step *step) {
  return ANY(part, node_operands(in->arena, KID(loop, LOOP_STEP), OP_COMMA),
             node_is_step(part, step) && step->var == var);
}

static bool uses_value(Node *node, const Var *var, bool is_discarded) {
  if (!node) return false;
  Step step;
  if (is_discarded && node_is_step(node, &step) && step.var == var) return node_mentions(step.amount, var);
  FOR_EACH(kid, node->kids)
    if (uses_value(kid, var, discards_kid(node, kid_index, is_discarded))) return true;
  return node->kind == NODE_VAR && node->var == var;
}

/* Whether the nest's own loop uses the value that its body steps, as in `*p++ = x`. A variable that is only
 * added to is an accumulator, which a clause must name. */
static bool is_running_variable(Node *loop, const Var *var) {
  bool is_used = var->type->kind == TYPE_POINTER;
  for (int part = LOOP_TEST; part <= LOOP_BODY; part++)
    is_used |= uses_value(KID(loop, part), var, part != LOOP_TEST);
  return is_used;
}

Value induction_value(Interpreter *in, const Induction *induction, Poly *iterations) {
  Type *type = induction->var->type;
  Poly *added = poly_mul(in->algebra, induction->delta, iterations);
  if (type->kind == TYPE_POINTER)
    return (Value){.pointer =
                       pointer_add(in, induction->start.pointer, type_pointee(type)->size, added, NULL)};
  bool wraps =
      type->is_unsigned || type->size < 4 || induction->wraps || in->nest->unit->signed_overflow_wraps;
  Poly *exact = poly_add(in->algebra, induction->start.number, added);
  return (Value){wraps ? wrap_into(in, exact, type) : exact};
}

static bool is_candidate(Interpreter *in, Node *loop, Induction *induction) {
  Var *var = induction->var;
  if (var->type->kind == TYPE_POINTER ? !induction->start.pointer
                                      : var->type->kind != TYPE_INTEGER || var->type->size > 8)
    return false;
  bool only_steps = true;
  int changes = 0;
  for (int part = LOOP_TEST; part <= LOOP_BODY; part++)
    changes += changes_under(KID(loop, part), var, &only_steps);
  Step step;
  int64_t amount = 1;
  induction->is_stepped = changes == 1 && header_step(in, loop, var, &step) &&
                          !node_mentions_any(step.amount, changed_in(in, loop)) &&
                          !node_has_effects(in->arena, step.amount);
  if (induction->is_stepped && (!step.amount || node_constant(step.amount, &amount))) {
    induction->delta = poly_constant(in->algebra, step.op == OP_SUB ? -amount : amount);
    induction->wraps =
        step.amount && var->type->kind == TYPE_INTEGER && !type_holds(var->type, step.amount->type);
  }
  return only_steps && (induction->is_stepped || in->loop || is_running_variable(loop, var)) &&
         variable_info(in, var)->declared_depth <= current_depth(in);
}

static void measure(Interpreter *in, Induction *induction, Value before, Value after, int depth) {
  Type *type = induction->var->type;
  Poly *delta = type->kind == TYPE_POINTER
                    ? pointer_distance(in, before.pointer, after.pointer, type_pointee(type)->size)
                    : poly_sub(in->algebra, modular(in, after.number, type->size), before.number);
  induction->wraps = type->kind != TYPE_POINTER && after.number != modular(in, after.number, type->size);
  induction->delta = delta && delta->depth < depth ? delta : NULL;
}

/* Runs one iteration from unknown values, and sees what it adds to them. */
static void try_iteration(Interpreter *in, Node *node, Inductions inductions) {
  State entry = state_fork(in, &cond_true);
  Jumps waiting = in->jumps;
  in->jumps = (Jumps){0};
  in->trial++;
  Loop *loop = enter_loop(in, node);
  Value *before = NEW_ARRAY(in->arena, Value, inductions.count);
  FOR_EACH(induction, inductions) {
    Poly *placeholder = unknown_number(in, &type_index);
    before[induction_index] =
        induction->var->type->kind == TYPE_POINTER
            ? (Value){.pointer = pointer_add(in, induction->start.pointer,
                                             type_pointee(induction->var->type)->size, placeholder, NULL)}
            : (Value){placeholder};
    binding_to_change(in, induction->var)->value = before[induction_index];
  }
  if (KID(node, LOOP_TEST) && node->form != LOOP_DO) evaluate_truth(in, KID(node, LOOP_TEST));
  execute_body_and_step(in, node);
  FOR_EACH(induction, inductions)
    if (!induction->delta)
      measure(in, induction, before[induction_index],
              in->state.bindings[variable_info(in, induction->var)->slot].value, loop->depth);
  in->loop = loop->parent;
  in->trial--;
  in->jumps = waiting;
  in->state = entry;
}

Inductions find_inductions(Interpreter *in, Node *loop) {
  Inductions candidates = {0};
  bool needs_trial = false;
  FOR_EACH_OF(var, changed_in(in, loop)) {
    Induction *induction = NEW(in->arena, Induction, .var = var,
                               .start = in->state.bindings[variable_info(in, var)->slot].value);
    if (!is_candidate(in, loop, induction)) continue;
    if (!induction->start.number && var->type->kind != TYPE_POINTER)
      induction->start.number = unknown_number(in, var->type);
    needs_trial |= !induction->delta;
    PUSH(in->arena, candidates, induction);
  }
  if (needs_trial) try_iteration(in, loop, candidates);
  return candidates;
}

/* The launcher computes an amount that is not constant, and loads only what it safely can for it. */
static Node *step_amount(Interpreter *in, const Induction *induction) {
  int64_t constant;
  Node *amount;
  if (poly_is_constant(induction->delta, &constant)) {
    amount = node_integer(in->arena, &type_index, constant);
  } else {
    amount = node_literal(in->arena, &type_index, "step");
    Symbol *symbol = symbol_intern(in->algebra, (Symbol){SYMBOL_PRODUCT, .a = induction->delta});
    PUSH(in->arena, in->nest->invariant_uses, (InvariantUse){amount, symbol, NULL});
  }
  Type *type = induction->var->type;
  return type->kind == TYPE_POINTER ? amount : node_convert(in->arena, type, amount);
}

void step_in_header(Interpreter *in, const Induction *induction) {
  Arena *arena = in->arena;
  Loop *loop = in->nest->loops.items[0];
  Var *var = induction->var, *twin = var_new(arena, var->name, var->type);
  loop_add_init(arena, loop->node, node_declare(arena, twin, node_var(arena, var)));
  loop_add_step(arena, loop->node,
                node_assign(arena, OP_ADD, node_var(arena, twin), step_amount(in, induction)));
  KID(loop->node, LOOP_BODY) =
      NODE(arena, NODE_BLOCK, NULL, node_assign(arena, OP_NONE, node_var(arena, var), node_var(arena, twin)),
           KID(loop->node, LOOP_BODY));
  PUSH(arena, loop->stepped, twin);
}
