/* The control flow of a slice. A test on floating data would make an inspection stale at every step, and one
 * on what the nest writes cannot be made in advance. So the slice may *guess*: it leaves such a test out and
 * takes both branches, which only adds accesses. */
#include "ir/slice/slicer.h"

enum { LARGEST_LOCAL = 4096 }; /* bytes */

static Node *sliced_block(Slicer *slicer, Node *code) {
  Node *block = NODE(slicer->arena, NODE_BLOCK, NULL);
  if (code) add_effects(slicer, code, block);
  return block;
}

/* It collects stores until it gets its code. */
static Guess *open_guess(Slicer *slicer, const Node *original) {
  PUSH(slicer->arena, slicer->guesses, NEW(slicer->arena, Guess, .original = original));
  return LAST(slicer->guesses);
}

static void add_guess(Slicer *slicer, Node *code, Node *block) {
  if (!matters(slicer, code)) return;
  Guess *guess = open_guess(slicer, code);
  slicer->open_guesses++, slicer->open_in_loop++;
  guess->code = sliced_block(slicer, code);
  slicer->open_guesses--, slicer->open_in_loop--;
  PUSH(slicer->arena, block->kids, guess->code);
}

static void add_branch(Slicer *slicer, Node *test, Node *then, Node *otherwise, Node *block) {
  Arena *arena = slicer->arena;
  bool is_guessed = slicer->may_guess && is_soft(slicer, test) && !has_jump(arena, then, false) &&
                    !has_jump(arena, otherwise, false);
  if (!matters(slicer, then) && !matters(slicer, otherwise)) {
    add_effects(slicer, test, block);
  } else if (is_guessed && test->op == OP_AND && !otherwise) {
    add_branch(slicer, KID(test, 0), NODE(arena, NODE_IF, NULL, KID(test, 1), then, NULL), NULL, block);
  } else if (is_guessed) {
    add_effects(slicer, test, block);
    add_guess(slicer, then, block);
    add_guess(slicer, otherwise, block);
  } else {
    Node *sliced = sliced_value(slicer, test), *first = sliced_block(slicer, then);
    PUSH(arena, block->kids,
         NODE(arena, NODE_IF, NULL, sliced, first, otherwise ? sliced_block(slicer, otherwise) : NULL));
  }
}

/* Commas keep a header's steps in the form that lowering knows. */
static Node *sliced_steps(Slicer *slicer, Node *steps) {
  Node *block = sliced_block(slicer, steps), *joined = NULL;
  FOR_EACH(part, block->kids) {
    if (!part->type) part = NODE(slicer->arena, NODE_VALUE_BLOCK, &type_void, part);
    joined = joined ? node_binary(slicer->arena, OP_COMMA, &type_void, joined, part) : part;
  }
  return joined;
}

/* If a `continue` is left out of the body, all of that is a guess. */
static Node *sliced_body(Slicer *slicer, Node *loop) {
  Guess *outer = slicer->iteration, *own = open_guess(slicer, NULL);
  int open = slicer->open_in_loop;
  slicer->iteration = own;
  slicer->open_in_loop = 0;
  own->only_ends = loop == slicer->nest->loop;
  own->code = sliced_block(slicer, KID(loop, LOOP_BODY));
  slicer->iteration = outer;
  slicer->open_in_loop = open;
  return own->code;
}

static Node *sliced_loop(Slicer *slicer, Node *node) {
  Arena *arena = slicer->arena;
  const Loop *loop = loop_at(slicer->nest, node);
  Node *init = NODE(arena, NODE_SEQUENCE, NULL), *test = KID(node, LOOP_TEST);
  /* On data that the nest would not have used, it might never end. */
  slicer->has_failed |= is_guessing(slicer) && loop && loop->parent &&
                        (!loop->bound || (slicer->nest->may_stop && loop_may_hang(slicer->nest, loop)));
  if (KID(node, LOOP_INIT)) add_effects(slicer, KID(node, LOOP_INIT), init);
  test = test && (node != slicer->nest->loop || slicer->stops.count > 0) ? sliced_value(slicer, test) : NULL;
  Node *body = sliced_body(slicer, node);
  Node *sliced = NODE(arena, NODE_LOOP, NULL, init->kids.count > 0 ? init : NULL, test,
                      sliced_steps(slicer, KID(node, LOOP_STEP)), body);
  sliced->form = node->form;
  sliced->at = node->at;
  if (loop) table_put_pointer(arena, &slicer->slice->sources, sliced, loop);
  return sliced;
}

Node *sliced_outer_loop(Slicer *slicer) {
  FOR_EACH(var, slicer->nest->loops.items[0]->stepped) need(slicer, var);
  return sliced_loop(slicer, slicer->nest->loop);
}

static void add_declaration(Slicer *slicer, Node *node, Node *block) {
  const Var *var = node->var;
  if (!CONTAINS(slicer->needed, var)) {
    if (KID(node, 0)) add_effects(slicer, KID(node, 0), block);
    return;
  }
  slicer->has_failed |=
      KID(node, 1) || (var->storage == STORAGE_AUTOMATIC && var->type->size > LARGEST_LOCAL);
  PUSH(slicer->arena, block->kids,
       node_declare(slicer->arena, node->var, KID(node, 0) ? sliced_value(slicer, KID(node, 0)) : NULL));
}

static void add_operands(Slicer *slicer, const Node *node, Node *block) {
  FOR_EACH(kid, node->kids)
    if (kid) add_effects(slicer, kid, block);
}

static void add_assignment(Slicer *slicer, Node *node, Node *block) {
  Var *var = variable_set_by(slicer, node);
  if (var && CONTAINS(slicer->needed, var)) {
    PUSH(slicer->arena, block->kids, sliced_value(slicer, node));
    return;
  }
  slicer->has_failed |=
      ANY(access, accesses_at(&slicer->by_lvalue, KID(node, 0)),
          access->array->kind == ARRAY_LOCAL && CONTAINS(slicer->needed, access->array->var));
  if (node->kind == NODE_ASSIGN) add_effects(slicer, KID(node, 1), block);
  add_effects(slicer, KID(node, 0), block);
}

static void add_continue(Slicer *slicer, const Node *node, Node *block) {
  if (slicer->open_in_loop == 0) {
    PUSH(slicer->arena, block->kids, node_detach(slicer->arena, node));
    return;
  }
  slicer->has_skipped = true;
  slicer->iteration->original = node;
}

static void add_compound(Slicer *slicer, Node *node, Node *block) {
  Node *own = NODE(slicer->arena, NODE_BLOCK, NULL);
  if (node->kind == NODE_LOOP) {
    own = sliced_loop(slicer, node);
  } else if (node->kind == NODE_SWITCH) {
    Node *value = sliced_value(slicer, KID(node, 0));
    own = NODE(slicer->arena, NODE_SWITCH, NULL, value, sliced_block(slicer, KID(node, 1)));
  } else {
    add_operands(slicer, node, own);
  }
  PUSH(slicer->arena, block->kids, own);
}

void add_effects(Slicer *slicer, Node *node, Node *block) {
  if (slicer->has_failed) return;
  switch (node->kind) {
  case NODE_BLOCK:
  case NODE_VALUE_BLOCK:
  case NODE_LOOP:
  case NODE_SWITCH:
    if (matters(slicer, node)) add_compound(slicer, node, block);
    break;
  case NODE_IF:
  case NODE_CONDITIONAL: add_branch(slicer, KID(node, 0), KID(node, 1), KID(node, 2), block); break;
  case NODE_DECLARE: add_declaration(slicer, node, block); break;
  case NODE_ASSIGN:
  case NODE_INCREMENT: add_assignment(slicer, node, block); break;
  case NODE_CALL:
    if (CONTAINS(slicer->stops, node))
      PUSH(slicer->arena, block->kids,
           NODE(slicer->arena, NODE_RETURN, NULL, node_integer(slicer->arena, &type_int, 1)));
    add_notes_of_call(slicer, node, block);
    break;
  case NODE_CONTINUE: add_continue(slicer, node, block); break;
  case NODE_BREAK:
  case NODE_GOTO:
  case NODE_LABEL:
  case NODE_CASE: PUSH(slicer->arena, block->kids, node_detach(slicer->arena, node)); break;
  default:
    if (node->op == OP_AND || node->op == OP_OR)
      add_branch(slicer, KID(node, 0), node->op == OP_AND ? KID(node, 1) : NULL,
                 node->op == OP_OR ? KID(node, 1) : NULL, block);
    else if (!add_notes(slicer, node, block))
      add_operands(slicer, node, block);
  }
}
