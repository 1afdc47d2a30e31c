/* Splits a stage into parts that tiles can cut on more axes than its outer loop. The iterations of that loop
 * are independent, so each statement of its body may run for all of them before the next; so may those of an
 * independent loop inside it. Statements that only compute scalars are repeated in every part. */
#include "ir/walk.h"
#include "plan/nest/lowering.h"

enum { MOST_PARTS = 32 };

typedef struct {
  Pattern *pattern;
  Arena *arena;
  Loops loops;    /* from the pattern's own to the current one */
  Nodes excluded; /* statements of other parts */
  Parts parts;
} Splitter;

/* Empty if the body cannot be split. */
static Nodes working_statements(const Splitter *splitter, const Loop *loop) {
  const Pattern *pattern = splitter->pattern;
  Nodes statements = node_statements(splitter->arena, KID(loop->node, LOOP_BODY)), working = {0};
  FOR_EACH(array, pattern->arrays)
    if (array->kind == ARRAY_LOCAL && array->declared_depth <= loop->depth) return (Nodes){0};
  FOR_EACH(statement, statements) {
    if (statement->kind == NODE_LABEL) return (Nodes){0};
    if (statement_is_repeatable(pattern, statement)) continue;
    if (!statement_leaves_no_scalar(pattern, statement)) return (Nodes){0};
    PUSH(splitter->arena, working, statement);
  }
  return working;
}

static bool can_cut(const Splitter *splitter, const Node *statement) {
  const Loop *inner = loop_at(splitter->pattern, statement);
  return inner && splitter->loops.count < BOX_SIDES &&
         can_start_anywhere(splitter->arena, LAST(splitter->loops), inner);
}

/* u[0][i] and u[n-1][i] in one loop would tie the two ends of the grid together. */
static bool writes_several_edges(const Pattern *pattern, const Loop *loop) {
  FOR_EACH(array, pattern->arrays)
    FOR_EACH(first, array->accesses)
      FOR_EACH(second, array->accesses) {
        if (!first->is_write || !second->is_write || first->loop != loop || second->loop != loop) continue;
        FOR_EACH(index, first->index) {
          Poly *gap = poly_sub((Algebra *)&pattern->algebra, index, second->index.items[index_index]);
          int64_t constant;
          if (gap && gap->depth == 0 && (!poly_is_constant(gap, &constant) || constant > NEAR)) return true;
        }
      }
  return !pattern->name && loop->depth == pattern->loops.count && loop->depth == 1;
}

static void add_part(Splitter *splitter) {
  Part *part = NEW(splitter->arena, Part, 0);
  FOR_EACH(loop, splitter->loops) PUSH(splitter->arena, part->loops, loop);
  FOR_EACH(statement, splitter->excluded) PUSH(splitter->arena, part->excluded, statement);
  PUSH(splitter->arena, splitter->parts, part);
}

static void split_loop(Splitter *splitter, Loop *loop) {
  PUSH(splitter->arena, splitter->loops, loop);
  Nodes working = working_statements(splitter, loop);
  bool pays = working.count > 1 && writes_several_edges(splitter->pattern, loop);
  FOR_EACH(statement, working) pays |= can_cut(splitter, statement);
  if (!pays || splitter->parts.count + working.count > MOST_PARTS) {
    add_part(splitter);
    working.count = 0;
  }
  FOR_EACH(statement, working) {
    int before = splitter->excluded.count;
    FOR_EACH(other, working)
      if (other != statement) PUSH(splitter->arena, splitter->excluded, other);
    if (can_cut(splitter, statement))
      split_loop(splitter, loop_at(splitter->pattern, statement));
    else
      add_part(splitter);
    splitter->excluded.count = before;
  }
  splitter->loops.count--;
}

Parts split_into_parts(Pattern *pattern) {
  Splitter splitter = {pattern, pattern->unit->arena};
  split_loop(&splitter, pattern->loops.items[0]);
  return splitter.parts;
}

/* Partial results and private copies belong to blocks of the outer loop, so such a loop stays whole. */
void choose_parts(Pattern *pattern) {
  Plan *plan = &pattern->plan;
  if (!pattern_has_partials(pattern) && !plan->columns && !pattern->seeks_wavefront &&
      !plan->environment.orders_errno && pattern->private_groups.count + plan->sections.count == 0)
    plan->parts = split_into_parts(pattern);
  bool keeps_band = plan->parts.count > 0;
  FOR_EACH(part, plan->parts) keeps_band &= part->loops.count >= plan->band.count;
  if (keeps_band) return;
  Splitter splitter = {pattern, pattern->unit->arena, plan->band};
  if (pattern->seeks_wavefront) splitter.loops.count = 1;
  add_part(&splitter);
  plan->parts = splitter.parts;
}

/* A statement runs unless the box names a part that excludes it. */
void select_parts(Pattern *pattern) {
  Arena *arena = pattern->unit->arena;
  Nodes statements = {0};
  FOR_EACH(part, pattern->plan.parts)
    FOR_EACH(statement, part->excluded) PUSH_UNIQUE(arena, statements, statement);
  FOR_EACH(statement, statements) {
    Node *test = NULL;
    FOR_EACH(part, pattern->plan.parts)
      if (CONTAINS(part->excluded, statement))
        test = node_join(arena, OP_AND, test,
                         node_binary(arena, OP_NE, &type_int, node_literal(arena, &type_int, "pcc_box.part"),
                                     node_integer(arena, &type_int, part_index)));
    *statement = *NODE(arena, NODE_IF, NULL, test, node_detach(arena, statement), NULL);
  }
}
