/* Splits a stage into parts that tiles can cut on more axes than its outer loop. The iterations of that loop
 * are independent, so each statement of its body may run for all of them before the next; so may those of an
 * independent loop inside it. Statements that only compute scalars are repeated in every part. */
#include "plan/nest/choose.h"
#include "plan/nest/lowering.h"

enum { MOST_PARTS = 32 };

typedef struct {
  const Nest *nest;
  Arena *arena;
  Loops loops;    /* from the nest's own to the current one */
  Nodes excluded; /* statements of other parts */
  Parts parts;
  bool is_boundary;  /* it has no pragma, and so is probably the edge of a grid */
  bool keeps_blocks; /* whose fixed size lets the C compiler unroll them into vectors */
} PartFinder;

/* Empty if the body cannot be split. */
static Nodes working_statements(const PartFinder *finder, const Loop *loop) {
  const Nest *nest = finder->nest;
  Nodes statements = node_statements(finder->arena, KID(loop->node, LOOP_BODY)), working = {0};
  FOR_EACH(array, nest->arrays)
    if (array->kind == ARRAY_LOCAL && array->declared_depth <= loop->depth) return (Nodes){0};
  FOR_EACH(statement, statements) {
    if (statement->kind == NODE_LABEL) return (Nodes){0};
    if (statement_is_repeatable(nest, statement)) continue;
    if (!statement_leaves_no_scalar(nest, statement)) return (Nodes){0};
    PUSH(finder->arena, working, statement);
  }
  return working;
}

static bool is_small_block(const Nest *nest, const Loop *outer) {
  return ALL(loop, nest->loops, !loop_encloses(outer, loop) || loop_stays_short(loop));
}

static bool can_cut(const PartFinder *finder, const Node *statement) {
  Loop *inner = loop_at(finder->nest, statement);
  return inner && finder->loops.count < BOX_SIDES &&
         !(finder->keeps_blocks && is_small_block(finder->nest, inner)) &&
         can_start_anywhere(finder->arena, LAST(finder->loops), inner) &&
         try_transform(finder->nest, &(Schedule){0}, (Transform){TRANSFORM_CUT, inner});
}

/* u[0][i] and u[n-1][i] in one loop would tie the two ends of the grid together. */
static bool writes_several_edges(const PartFinder *finder, const Loop *loop) {
  const Nest *nest = finder->nest;
  FOR_EACH(array, nest->arrays)
    FOR_EACH(first, array->accesses)
      FOR_EACH(second, array->accesses) {
        if (!first->is_write || !second->is_write || first->loop != loop || second->loop != loop) continue;
        FOR_EACH(index, first->index) {
          Poly *gap = poly_sub(nest->algebra, index, second->index.items[index_index]);
          int64_t constant;
          if (gap && gap->depth == 0 && (!poly_is_constant(gap, &constant) || constant > NEAR)) return true;
        }
      }
  return finder->is_boundary && loop->depth == nest->loops.count && loop->depth == 1;
}

static void add_part(PartFinder *finder) {
  Part *part = NEW(finder->arena, Part, 0);
  PUSH_ALL(finder->arena, part->loops, finder->loops);
  PUSH_ALL(finder->arena, part->excluded, finder->excluded);
  PUSH(finder->arena, finder->parts, part);
}

static void split_loop(PartFinder *finder, Loop *loop) {
  PUSH(finder->arena, finder->loops, loop);
  Nodes working = working_statements(finder, loop);
  bool pays = working.count > 1 && writes_several_edges(finder, loop);
  FOR_EACH(statement, working) pays |= can_cut(finder, statement);
  if (!pays || finder->parts.count + working.count > MOST_PARTS) {
    add_part(finder);
    working.count = 0;
  }
  FOR_EACH(statement, working) {
    int before = finder->excluded.count;
    FOR_EACH(other, working)
      if (other != statement) PUSH(finder->arena, finder->excluded, other);
    if (can_cut(finder, statement))
      split_loop(finder, loop_at(finder->nest, statement));
    else
      add_part(finder);
    finder->excluded.count = before;
  }
  finder->loops.count--;
}

Parts split_into_parts(const Launch *launch, bool keeps_blocks) {
  PartFinder finder = {launch->nest, launch->nest->unit->arena, .is_boundary = !launch->construct->name,
                       keeps_blocks};
  split_loop(&finder, launch->nest->loops.items[0]);
  return finder.parts;
}

/* Partial results and private copies belong to blocks of the outer loop, so such a loop stays whole. */
Parts choose_parts(const Launch *launch) {
  const Nest *nest = launch->nest;
  bool stays_whole = nest_has_partials(nest) || launch->tiling || schedule_has_lanes(launch->schedule) ||
                     nest->seeks_wavefront || why_irregular(nest) || launch->environment.orders_errno ||
                     window_count(launch) > 0;
  Parts parts = stays_whole ? (Parts){0} : split_into_parts(launch, true);
  bool keeps_band = parts.count > 0;
  FOR_EACH(part, parts) keeps_band &= part->loops.count >= launch->band.count;
  if (keeps_band) return parts;
  PartFinder finder = {nest, nest->unit->arena, launch->band};
  if (nest->seeks_wavefront) finder.loops.count = 1;
  add_part(&finder);
  return finder.parts;
}

Schedule with_part(Arena *arena, Schedule schedule, const Part *part, TransformKind kind) {
  Loops band = schedule_band(arena, schedule);
  FOR_EACH(loop, part->loops) {
    bool is_distributed = ANY(statement, part->excluded, node_contains(loop->node, statement));
    if (is_distributed && !schedule_find(schedule, TRANSFORM_DISTRIBUTE, loop))
      schedule = schedule_with(arena, schedule, (Transform){TRANSFORM_DISTRIBUTE, loop});
    if (!CONTAINS(band, loop) && !schedule_find(schedule, kind, loop))
      schedule = schedule_with(arena, schedule, (Transform){kind, loop});
  }
  return schedule;
}

/* A statement runs unless the box names a part that excludes it. */
void select_parts(Lowering *lowering) {
  Arena *arena = lowering->arena;
  Parts parts = lowering->launch->parts;
  Nodes statements = {0};
  FOR_EACH(part, parts)
    FOR_EACH(statement, part->excluded) PUSH_UNIQUE(arena, statements, statement);
  FOR_EACH(statement, statements) {
    Node *test = NULL, *own = COPY_OF(lowering, statement);
    FOR_EACH(part, parts)
      if (CONTAINS(part->excluded, statement))
        test = node_join(arena, OP_AND, test,
                         compare(arena, OP_NE, box_part(arena), int_constant(arena, part_index)));
    *own = *if_then(arena, test, node_detach(arena, own));
  }
}
