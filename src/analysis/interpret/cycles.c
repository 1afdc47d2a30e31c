/* A backward `goto` makes a loop of the statements from its label to itself. The tree keeps the jump; only
 * the interpreter sees the loop. */
#include "analysis/interpret/interpreter.h"
#include "ir/quota.h"

static bool jumps_to(const Node *node, const Label *label) {
  if (!node) return false;
  FOR_EACH(kid, node->kids)
    if (jumps_to(kid, label)) return true;
  return node->kind == NODE_GOTO && node->label == label;
}

int end_of_cycle(const Node *block, int first) {
  int end = first;
  for (int i = first; i <= end; i++)
    for (int j = block->kids.count - 1; j > end && KID(block, i)->kind == NODE_LABEL; j--)
      if (jumps_to(KID(block, j), KID(block, i)->label)) end = j;
  return end;
}

/* for (;;) { statements; goto out; label:; } out:; */
void execute_cycle(Interpreter *in, const Node *block, int first, int last) {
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
