#include "ir/nest.h"
#include "ir/walk.h"
#include "suggest/suggester.h"

enum { FEW_OPERATIONS = 24 };

static bool is_users_array(const Array *array) {
  return array->kind == ARRAY_MEMORY && !array->scans && !array->is_only_guarded &&
         array->dimensions.count > 0;
}

/* Each iteration goes over the same elements, as the steps of a simulation or the runs of a benchmark do. */
static bool repeats_itself(const Construct *construct) {
  bool rewrites = false;
  FOR_EACH(array, construct->nest->arrays) {
    if (!is_users_array(array)) continue;
    bool is_copied = array->is_private || array->reduction;
    rewrites |= is_copied;
    FOR_EACH(access, array->accesses)
      if (access_varies_with(access, construct->nest->loops.items[0]) || (access->is_write && !is_copied))
        return false;
  }
  return rewrites;
}

/* As in `list[count++] = i` under a test. */
static bool counts_on(const Nest *nest) {
  Step step;
  return ANY(node, nodes_under(nest->unit->arena, KID(nest->loop, LOOP_BODY)),
             node_is_step(node, &step) && find_capture(nest->captures, step.var) &&
                 find_capture(nest->captures, step.var)->is_read &&
                 !ANY(loop, nest->loops, CONTAINS(loop->stepped, step.var)));
}

bool surely_falls_back(const Construct *construct) {
  const Nest *nest = construct->nest;
  return nest->has_conditional_dependence &&
         (counts_on(nest) ||
          (repeats_itself(construct) && ANY(array, nest->arrays, array->is_private && array->needs_copy_in)));
}

static bool shares_load(Arena *arena, const Access *access, const Access *other) {
  return ANY(index, access->index,
             ANY(symbol, poly_symbols(arena, index),
                 symbol->kind == SYMBOL_LOAD && ANY(own, other->index, poly_depends_on(own, symbol))));
}

/* A loop over a list of cells finds its data by the cell. One over particles or faces has data of its own,
 * and adds to cells that others add to. */
static bool visits_cells(const Nest *nest, const Access *write) {
  Arena *arena = nest->unit->arena;
  bool finds_by_cell = false;
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses) {
      if (!is_users_array(array) || (array->gave_values && type_is_integer(array->element))) continue;
      if (access->is_write && array == write->array && !shares_load(arena, access, write)) return false;
      if (ANY(index, access->index,
              !index->from_data && poly_depends_on(index, nest->loops.items[0]->counter)))
        return false;
      finds_by_cell |= array != write->array && shares_load(arena, access, write);
    }
  return finds_by_cell;
}

static bool is_picked_by_data(const Access *access) { return ANY(index, access->index, index->from_data); }

/* A read of a neighbour in what is written, as in a Gauss-Seidel sweep, or a scatter-add or an insertion into
 * bins. */
const Access *likely_conflict(const Nest *nest) {
  FOR_EACH(array, nest->guards.inspected)
    FOR_EACH(access, array->accesses) {
      if (array->inspection != INSPECT_DISJOINT) continue;
      if (!access->is_write &&
          !ANY(write, array->accesses, write->is_write && have_same_subscripts(access, write)))
        return access;
      if (access->is_write && ANY(read, array->accesses, !read->is_write) && is_picked_by_data(access) &&
          !visits_cells(nest, access) &&
          !ANY(index, access->index, poly_depends_on(index, nest->loops.items[0]->counter)))
        return access;
    }
  return NULL;
}

/* Boxes cut a perfect nest as a whole, so there a short outer loop does no harm. */
static bool starves_threads(const Construct *construct) {
  const Loop *outer = construct->nest->loops.items[0], *inner = only_inner_loop(construct->nest, outer);
  return loop_stays_short(outer) && !(inner && inner->is_independent && !inner->carries_scalar);
}

static bool is_pivot_for(const Access *access, const Access *write, const Loop *loop) {
  return ANY(index, access->index,
             index->depth == 0 && poly_depends_on(write->index.items[index_index], loop->counter));
}

bool may_meet_pivot(const Construct *construct) {
  if (!construct->nest->has_conditional_dependence) return false;
  FOR_EACH(array, construct->nest->arrays)
    FOR_EACH(write, array->accesses)
      if (write->is_write && is_users_array(array))
        FOR_EACH(access, array->accesses)
          if (is_pivot_for(access, write, construct->nest->loops.items[0])) return true;
  return false;
}

/* As the batches of a Monte Carlo sum do, each of which draws a chain of numbers from its own seed. */
static bool sums_samples(const Nest *nest) {
  return nest->reductions.count > 0 &&
         ANY(loop, nest->loops,
             !loop->has_inner_loop && loop->carries_scalar && !loop_stays_short(loop) &&
                 !ANY(node, nodes_under(nest->unit->arena, loop->node), node->reduction)) &&
         node_mentions_any(KID(nest->loop, LOOP_BODY), nest->loops.items[0]->stepped);
}

bool drives_sweeps(const Nest *nest) {
  return nest->inlined.count > 0 && !sums_samples(nest) &&
         ANY(array, nest->arrays,
             is_users_array(array) && array->is_private && array->var &&
                 array->var->storage == STORAGE_FILE &&
                 ANY(access, array->accesses,
                     access->is_write && access->loop && access->loop->depth > 2 &&
                         access->loop->is_independent && access->loop->parent->is_independent &&
                         !loop_stays_short(access->loop) &&
                         !span_holds((Span){nest->site->begin, nest->site->end.offset},
                                     access->loop->node->at)));
}

bool is_second_choice(Construct *construct) {
  return may_meet_pivot(construct) || (repeats_itself(construct) && !sums_samples(construct->nest)) ||
         starves_threads(construct);
}

bool is_hopeless(const Construct *construct) {
  FOR_EACH(array, construct->nest->arrays)
    if (array->kind == ARRAY_STREAM && !is_stop(array) && !verdict_is_fast(construct->verdict)) return true;
  return construct->nest->loops.count == 0 || construct->verdict->spent_quota;
}

bool is_light(const Construct *construct) {
  return construct->nest->loops.count == 1 && construct->nest->loops.items[0]->operations <= FEW_OPERATIONS &&
         !node_contains_kind(construct->nest->loop, NODE_CALL);
}

static bool clamps_or_wraps(const Symbol *symbol, const void *unused) {
  (void)unused;
  return !symbol->from_data && (symbol->kind == SYMBOL_SELECT || symbol->kind == SYMBOL_REMAINDER);
}

/* a[2*i] and a[2*i + 1] are parts of one point. */
static bool are_neighbours(Algebra *algebra, Poly *a, Poly *b) {
  int64_t gap;
  if (a == b || !a || !b || a->depth == 0 || b->depth == 0) return false;
  if (!poly_is_constant(poly_sub(algebra, a, b), &gap)) return poly_reaches(a, clamps_or_wraps, NULL);
  FOR_EACH_TERM(term, a)
    if (term->factors[0] && term->factors[0]->depth > 0 && gap % term->coefficient == 0 &&
        llabs(gap / term->coefficient) <= NEAR)
      return true;
  return false;
}

static bool has_neighbouring_reads(Algebra *algebra, const Array *array) {
  const Access *first = NULL;
  FOR_EACH(access, array->accesses) {
    if (access->is_write) continue;
    if (!first) first = access;
    FOR_EACH(index, access->index) {
      Poly *other = first->index.items[index_index];
      if (are_neighbours(algebra, index, other) || are_neighbours(algebra, other, index)) return true;
    }
  }
  return false;
}

bool reads_neighbours(Construct *construct) {
  FOR_EACH(loop, construct->nest->loops)
    if (!loop_stays_short(loop) && (!loop->is_independent || loop->carries_scalar)) return false;
  FOR_EACH(array, construct->nest->arrays)
    if (is_users_array(array) && !array->is_private &&
        has_neighbouring_reads(construct->nest->algebra, array))
      return construct->nest->loops.items[0]->is_spatial;
  return false;
}

/* In two dimensions, a value from another column makes it a table of dynamic programming. */
static bool stays_in_columns(Construct *construct, const Array *array) {
  const Loop *levels = construct->nest->loops.items[0];
  FOR_EACH(access, array->accesses) {
    const Access *first = NULL;
    FOR_EACH(earlier, array->accesses)
      if (!first && earlier->loop == access->loop) first = earlier;
    FOR_EACH(index, access->index) {
      int64_t gap;
      if (!first ||
          !poly_is_constant(poly_sub(construct->nest->algebra, index, first->index.items[index_index]), &gap))
        return false;
      if (gap != 0 && !poly_depends_on(index, levels->counter) && access->loop && access->loop->depth < 3)
        return false;
    }
  }
  return true;
}

bool has_levels(Construct *construct) {
  if (!ALL(loop, construct->nest->loops, loop_is_rectangular(loop))) return false;
  FOR_EACH(array, construct->nest->arrays)
    if (is_users_array(array) && array->is_written && !stays_in_columns(construct, array)) return false;
  return true;
}

bool has_irregular_stores(const Nest *nest) {
  return nest->may_stop || ANY(array, nest->arrays,
                               is_users_array(array) && ANY(access, array->accesses,
                                                            access->is_write && is_picked_by_data(access)));
}

bool may_have_wavefront(const Construct *construct) {
  const Loop *inner =
      is_hopeless(construct) ? NULL : main_inner_loop(construct->nest, construct->nest->loops.items[0]);
  return inner && inner->bound && !loop_stays_short(inner) && construct->nest->opaque_calls.count == 0 &&
         !has_irregular_stores(construct->nest);
}

bool is_wide_wavefront(Construct *construct) {
  int long_loops = 0;
  FOR_EACH(loop, construct->nest->wavefront) long_loops += !loop_stays_short(loop);
  return construct_runs_itself(construct) && long_loops >= 2;
}

bool changes_rounding(const Construct *construct) {
  return ANY(reduction, construct->nest->reductions, reduction_depends_on_order(reduction));
}
