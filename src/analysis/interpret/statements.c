/* Statements other than loops. The state of a jump waits, and is merged in where it arrives. */
#include "analysis/interpret/interpreter.h"
#include "ir/quota.h"

static void send(Interpreter *in, const void *destination, Cond *cond) {
  State state = state_fork(in, cond);
  if (state.path != &cond_false) PUSH(in->arena, in->jumps, (Jump){destination, state});
}

static void jump_to(Interpreter *in, const void *destination) {
  send(in, destination, &cond_true);
  in->state.path = &cond_false;
}

/* The latest jump is merged first: it differs from the current path in the fewest conditions. */
void arrive_at(Interpreter *in, const void *destination) {
  int kept = 0;
  for (int i = in->jumps.count - 1; i >= 0; i--)
    if (in->jumps.items[i].destination == destination)
      in->state = state_merge(in, in->jumps.items[i].state, in->state);
  FOR_EACH(jump, in->jumps)
    if (jump.destination != destination) in->jumps.items[kept++] = jump;
  in->jumps.count = kept;
}

static void add_to_stack(Interpreter *in, const Node *declaration) {
  Poly *count =
      KID(declaration, 1) ? evaluate(in, KID(declaration, 1)).number : poly_constant(in->algebra, 1);
  Poly *total = poly_add(in->algebra, in->nest->stack_bytes,
                         poly_scale(in->algebra, count, type_fixed_element(declaration->var->type)->size));
  if (total && total->depth == 0 && !in->trial) in->nest->stack_bytes = total;
}

static Value as_arguments_pitch(Interpreter *in, const Node *declaration, Value own) {
  Value given = evaluate(in, KID(declaration, 2));
  if (!own.number || !given.number || own.number->depth > 0 || given.number->depth > 0 ||
      poly_is_constant(poly_sub(in->algebra, own.number, given.number), &(int64_t){0}))
    return own;
  assume(in, in->state.path, compare_numbers(in, OP_EQ, own.number, given.number), KID(declaration, 0)->at,
         "an array parameter has its argument's shape");
  return given;
}

static void execute_declaration(Interpreter *in, Node *node) {
  Variable *variable = variable_info(in, node->var);
  if (variable->declared_depth < 0) return;
  if (variable->in_memory && !node->var->is_on_heap) add_to_stack(in, node);
  Value value = KID(node, 0) ? evaluate(in, KID(node, 0)) : (Value){.is_unset = true};
  if (node->kids.count > 2) value = as_arguments_pitch(in, node, value);
  if (variable->slot >= 0) {
    if (KID(node, 0)) note_scalar_use(in, node, value, true);
    *binding_to_change(in, node->var) =
        (Binding){value, KID(node, 0) || in->loop ? &cond_true : &cond_false, current_depth(in)};
  } else if (node->var->type->kind == TYPE_RECORD) {
    /* A struct passed by value still leads to the arrays that the original leads to. */
    bool is_copy = value.pointer && value.pointer->array && !value.pointer->is_part &&
                   !may_write(in->nest->loop, node->var);
    variable->copy_of = is_copy ? pointer_copy(in, value.pointer) : NULL;
  }
}

static void execute_if(Interpreter *in, Node *node) {
  int first = in->made.count;
  Cond *cond = evaluate_truth(in, KID(node, 0));
  int tested = in->made.count;
  State otherwise = state_fork(in, cond_not(in->algebra, cond));
  Cond *before = in->state.path;
  int waiting = in->jumps.count;
  in->state = state_fork(in, cond);
  execute(in, KID(node, 1));
  State then = in->state;
  in->state = otherwise;
  if (KID(node, 2)) execute(in, KID(node, 2));
  in->state = state_merge(in, then, in->state);
  mark_updates(in, first, tested);
  if (waiting == 0 && in->jumps.count == 0) in->state.path = before;
}

static void collect_cases(Interpreter *in, Node *node, Nodes *cases) {
  if (!node || node->kind == NODE_SWITCH) return;
  if (node->kind == NODE_CASE) PUSH(in->arena, *cases, node);
  FOR_EACH(kid, node->kids) collect_cases(in, kid, cases);
}

static Cond *case_matches(Interpreter *in, const Node *mark, Poly *value) {
  Poly *low = evaluate(in, KID(mark, 0)).number;
  if (!KID(mark, 1)) return compare_numbers(in, OP_EQ, value, low);
  return cond_and(in->algebra, compare_numbers(in, OP_GE, value, low),
                  compare_numbers(in, OP_LE, value, evaluate(in, KID(mark, 1)).number));
}

/* Each case is tried only if the earlier ones fail, so that their paths merge back into the switch's own. */
static void execute_switch(Interpreter *in, Node *node) {
  Poly *value = evaluate(in, KID(node, 0)).number;
  if (!value) value = unknown_number(in, &type_index);
  Cond *before = in->state.path;
  int waiting = in->jumps.count;
  Nodes cases = {0};
  collect_cases(in, KID(node, 1), &cases);
  const void *fallback = node, *outer_break = in->break_to;
  FOR_EACH(mark, cases) {
    if (!KID(mark, 0)) fallback = mark;
    if (!KID(mark, 0)) continue;
    Cond *matches = case_matches(in, mark, value);
    send(in, mark, matches);
    in->state.path = cond_and(in->algebra, in->state.path, cond_not(in->algebra, matches));
  }
  jump_to(in, fallback);
  in->break_to = node;
  execute(in, KID(node, 1));
  in->break_to = outer_break;
  arrive_at(in, node);
  if (in->jumps.count == waiting && !node_contains_kind(node, NODE_LABEL)) in->state.path = before;
}

static bool jumps_to(const Node *node, const Label *label) {
  if (!node) return false;
  if (ANY(kid, node->kids, jumps_to(kid, label))) return true;
  return node->kind == NODE_GOTO && node->label == label;
}

/* The last of a block's statements that jumps back to the label at `first`, or to one between the two;
 * `first` itself if none does. */
static int end_of_cycle(const Node *block, int first) {
  int end = first;
  for (int i = first; i <= end; i++)
    for (int j = block->kids.count - 1; j > end && KID(block, i)->kind == NODE_LABEL; j--)
      if (jumps_to(KID(block, j), KID(block, i)->label)) end = j;
  return end;
}

/* A backward `goto` makes a loop of the statements from its label to itself. The tree keeps the jump; only
 * the interpreter sees the loop: for (;;) { statements; goto out; label:; } out:; */
static void execute_cycle(Interpreter *in, const Node *block, int first, int last) {
  Arena *arena = in->arena;
  Node *label = KID(block, first), *body = NODE(arena, NODE_SEQUENCE, NULL);
  if (current_depth(in) >= MAX_LOOP_DEPTH) {
    give_up(in, label->at, format(arena, "loops nest more than %d deep", MAX_LOOP_DEPTH));
    return;
  }
  Label *out = NEW(arena, Label, .name = "out");
  for (int i = first + 1; i <= last; i++) PUSH(arena, body->kids, KID(block, i));
  PUSH(arena, body->kids, NEW(arena, Node, .kind = NODE_GOTO, .label = out));
  PUSH(arena, body->kids, label);
  Node *loop = NODE(arena, NODE_LOOP, NULL, NULL, NULL, NULL, body);
  loop->is_implicit = true;
  loop->at = label->at;
  Cond *before = in->state.path;
  int waiting = in->jumps.count;
  execute_loop(in, loop);
  arrive_at(in, out);
  if (in->jumps.count == waiting) in->state.path = before;
}

static Value execute_block(Interpreter *in, Node *block) {
  Cond *before = in->state.path;
  int waiting = in->jumps.count, is_error = is_error_path(block);
  Value value = {0};
  in->error_paths += is_error;
  for (int i = 0; i < block->kids.count && !in->stopped; i++) {
    int last = end_of_cycle(block, i);
    value = execute(in, KID(block, i));
    if (last > i) execute_cycle(in, block, i, last);
    i = last;
  }
  in->error_paths -= is_error;
  if (block->function && in->jumps.count == waiting) in->state.path = before;
  return value;
}

Value execute(Interpreter *in, Node *statement) {
  if (in->stopped) return (Value){0};
  switch (statement->kind) {
  case NODE_BLOCK:
  case NODE_SEQUENCE:
  case NODE_VALUE_BLOCK: return execute_block(in, statement);
  case NODE_DECLARE: execute_declaration(in, statement); break;
  case NODE_IF: execute_if(in, statement); break;
  case NODE_SWITCH: execute_switch(in, statement); break;
  case NODE_LOOP: execute_loop(in, statement); break;
  case NODE_CASE: arrive_at(in, statement); break;
  case NODE_LABEL: arrive_at(in, statement->label); break;
  case NODE_GOTO: jump_to(in, statement->label); break;
  case NODE_BREAK: jump_to(in, in->break_to); break;
  case NODE_CONTINUE: jump_to(in, in->continue_to); break;
  default: return evaluate(in, statement);
  }
  return (Value){0};
}
