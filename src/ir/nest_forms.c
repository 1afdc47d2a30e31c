#include "ir/nest.h"

#include "ir/liveness.h"
#include "ir/walk.h"

enum { FEW_ITERATIONS = 8 };

Loop *only_inner_loop(const Nest *nest, const Loop *outer) {
  Loop *only = NULL;
  FOR_EACH(loop, nest->loops) {
    if (loop->parent != outer) continue;
    if (only) return NULL;
    only = loop;
  }
  return only;
}

/* A triangle inside a short loop is short too. */
bool loop_stays_short(const Loop *loop) {
  int64_t bound;
  if (!loop->bound) return false;
  if (loop->step > 0 && poly_is_constant(loop->bound, &bound)) return bound / loop->step < FEW_ITERATIONS;
  FOR_EACH_TERM(term, loop->bound) {
    bool is_small = llabs(term->coefficient) < FEW_ITERATIONS;
    if (!is_small || term_degree(term) > 1 || (term->factors[0] && term->factors[0]->kind != SYMBOL_COUNTER))
      return false;
  }
  return loop->parent && loop_stays_short(loop->parent);
}

static int deepest_below(const Nest *nest, const Loop *top, bool counts_short) {
  int deepest = 0;
  FOR_EACH(loop, nest->loops)
    if (loop_encloses(top, loop) && loop->depth > deepest && (counts_short || !loop_stays_short(loop)))
      deepest = loop->depth;
  return deepest;
}

Loop *main_inner_loop(const Nest *nest, const Loop *outer) {
  bool counts_short = deepest_below(nest, outer, false) <= outer->depth;
  int deepest = deepest_below(nest, outer, counts_short);
  Loop *found = NULL;
  FOR_EACH(loop, nest->loops) {
    if (loop->parent != outer || deepest_below(nest, loop, counts_short) < deepest) continue;
    if (found) return NULL;
    found = loop;
  }
  return found;
}

bool loop_has_constant_steps(Arena *arena, const Loop *loop) {
  Nodes parts = node_operands(arena, KID(loop->node, LOOP_STEP), OP_COMMA);
  Step step;
  int64_t amount = 1;
  FOR_EACH(part, parts)
    if (!node_is_step(part, &step) || !CONTAINS(loop->stepped, step.var) ||
        (step.amount && !node_constant(step.amount, &amount)) || amount > INT16_MAX || amount < -INT16_MAX)
      return false;
  return loop->bound && parts.count > 0;
}

bool loop_restarts(Arena *arena, const Loop *loop) {
  Node *init = KID(loop->node, LOOP_INIT);
  Vars set = assigned_variables(arena, init), declared = declared_variables(arena, init);
  FOR_EACH(var, declared) PUSH_UNIQUE(arena, set, var);
  if (!ALL(var, set, CONTAINS(loop->stepped, var))) return false;
  FOR_EACH_OF(node, nodes_under(arena, init))
    if (node->kind == NODE_CALL || (node_target(node) && !node_target(node)->var)) return false;
  return set.count == loop->stepped.count && !node_has_effects(arena, KID(loop->node, LOOP_TEST));
}

bool loop_is_rectangular(const Loop *loop) {
  return !loop || (loop->bound && loop->bound->depth == 0 && loop_is_rectangular(loop->parent));
}

Poly *loop_trips(Algebra *algebra, const Loop *loop) {
  return poly_maximum(algebra, poly_plus(algebra, poly_floor(algebra, loop->bound, loop->step), 1),
                      poly_constant(algebra, 0));
}

Loop *loop_at(const Nest *nest, const Node *node) { return FIND(loop, nest->loops, loop->node == node); }

bool nest_writes_array(const Nest *nest) {
  return ANY(array, nest->arrays,
             array->kind == ARRAY_MEMORY && array->is_written && !array->is_only_guarded &&
                 !array->reduction);
}

bool is_overwritten_blindly(const Array *array) {
  if (array->is_private) return !array->needs_copy_in || array->is_discarded;
  return !array->reduction &&
         ALL(access, array->accesses,
             access->is_write && !access->when->from_data && !ANY(index, access->index, index->from_data));
}

bool is_changed_in_place(const Array *array) {
  const Reduction *reduction = array->reduction;
  return array->kind == ARRAY_MEMORY && array->is_written && !array->is_only_guarded && !array->scans &&
         (!reduction || (reduction->is_array && reduction->is_serial));
}

Nodes nest_stops(const Nest *nest) {
  Nodes stops = {0};
  FOR_EACH_OF(node, nodes_under(nest->unit->arena, nest->loop))
    if (node_is_intrinsic_call(node, INTRINSIC_STOP)) PUSH(nest->unit->arena, stops, node);
  return stops;
}

bool nest_is_undoable(const Nest *nest) {
  FOR_EACH(array, nest->arrays)
    if (is_changed_in_place(array) && !CONTAINS(nest->guards.arrays, array)) return false;
  return ALL(call, nest->opaque_calls, call_keeps_to(call, EFFECTS_OF_PURE) || call_is_reentrant(call)) &&
         !nest->unknown_access;
}

bool array_may_change(const Nest *nest, const Array *array) {
  return ANY(overlap, nest->guards.overlaps, overlap.may_coincide && overlap.other == array) ||
         array->is_written;
}

bool statement_is_repeatable(const Nest *nest, Node *statement) {
  if (node_contains_kind(statement, NODE_LOOP)) return false;
  return !ANY(array, nest->arrays,
              array->kind <= ARRAY_LOCAL && !array->is_only_guarded && array_may_change(nest, array) &&
                  ANY(access, array->accesses, node_contains(statement, access->node)));
}

bool access_is_unconditional(Algebra *algebra, const Access *access) {
  Loops loops = {0};
  Cond *always = &cond_true;
  for (Loop *loop = access->loop; loop; loop = loop->parent) PUSH(algebra->arena, loops, loop);
  for (int i = loops.count - 1; i >= 0; i--) {
    if (!loops.items[i]->bound) return false;
    always = cond_and(algebra, always, loops.items[i]->test);
  }
  return access->when == always;
}

bool access_fills_box(Algebra *algebra, const Access *access) {
  Symbols used = {0};
  FOR_EACH(index, access->index) {
    int counters = 0;
    FOR_EACH_TERM(term, index) {
      Symbol *symbol = term->factors[0];
      if (!symbol || symbol->depth == 0) continue;
      if (symbol->kind != SYMBOL_COUNTER || term_degree(term) > 1 || llabs(term->coefficient) != 1 ||
          counters++ || CONTAINS(used, symbol))
        return false;
      PUSH(algebra->arena, used, symbol);
    }
  }
  return loop_is_rectangular(access->loop) && access_is_unconditional(algebra, access) && !access->is_partial;
}

bool array_is_filled(Algebra *algebra, const Array *array) {
  const Access *write = FIND(access, array->accesses, access->is_write && access_fills_box(algebra, access));
  return write && !array->is_loose && !array->has_mixed_sizes && !array->inspection &&
         ALL(access, array->accesses,
             !access->through_pointer && loop_encloses(write->loop, access->loop) &&
                 have_same_subscripts(access, write));
}

bool statement_leaves_no_scalar(const Nest *nest, Node *statement) {
  if (statement->kind == NODE_DECLARE ||
      (statement->kind != NODE_LOOP && node_contains_kind(statement, NODE_CONTINUE)))
    return false;
  Vars own = declared_variables(nest->unit->arena, statement);
  return !ANY(var, assigned_variables(nest->unit->arena, statement),
              !CONTAINS(own, var) && is_read_later(var, statement, nest->loop));
}

bool access_trails(Algebra *algebra, const Access *access, const Access *leader) {
  const Loop *loop = access->loop;
  if (!loop || leader->loop != loop) return false;
  Poly *next = poly_plus(algebra, poly_symbol(algebra, loop->counter), 1);
  FOR_EACH(index, access->index) {
    Poly *rest = poly_substitute(algebra, index, loop->counter, poly_constant(algebra, 0));
    if (!rest || rest->depth >= loop->depth ||
        poly_substitute(algebra, index, loop->counter, next) != leader->index.items[index_index])
      return false;
  }
  return access_varies_with(access, loop);
}

Poly *meeting_iteration(Algebra *algebra, const Loop *loop, const Access *write, const Access *read) {
  FOR_EACH(index, write->index) {
    Poly *fixed = read->index.items[index_index];
    int64_t slope = 0;
    if (poly_depends_on(fixed, loop->counter) ||
        !poly_is_constant(poly_coefficient(algebra, index, loop->counter), &slope) || llabs(slope) != 1)
      continue;
    Poly *gap =
        poly_sub(algebra, fixed, poly_substitute(algebra, index, loop->counter, poly_constant(algebra, 0)));
    return gap && gap->depth == 0 && !gap->from_data ? poly_scale(algebra, gap, slope) : NULL;
  }
  return NULL;
}

bool access_step(Algebra *algebra, const Access *access, const Loop *loop, int64_t *step) {
  *step = 0;
  FOR_EACH(offset, access->offsets) {
    Poly *rest = poly_substitute(algebra, offset.index, loop->counter, poly_constant(algebra, 0));
    int64_t slope;
    if (!rest || rest->depth >= loop->depth ||
        !poly_is_constant(poly_coefficient(algebra, offset.index, loop->counter), &slope) ||
        llabs(slope) > INT16_MAX || offset.stride > INT32_MAX ||
        (slope != 0 && offset.level < access->array->level))
      return false;
    *step += slope * offset.stride;
  }
  return true;
}

static bool walks_memory(const Nest *nest, const Loop *loop) {
  int64_t step;
  return ANY(array, nest->arrays,
             array->kind == ARRAY_MEMORY &&
                 ANY(access, array->accesses,
                     access->loop == loop && access_step(nest->algebra, access, loop, &step) && step != 0));
}

/* A counted loop that walks through memory soon faults, if its bound is wild. */
bool loop_may_hang(const Nest *nest, const Loop *loop) {
  return loop->parent && !loop_ends_for_any_data(loop) && !(loop->bound && walks_memory(nest, loop));
}

static bool follows_counters(Poly *index) {
  FOR_EACH_TERM(term, index)
    if (term->factors[0] && term->factors[0]->depth > 0 &&
        (term->factors[0]->kind != SYMBOL_COUNTER || term->coefficient * term->coefficient != 1))
      return false;
  return true;
}

/* isl knows only bounds of it, so an extent that depends on it may be far too wide. */
static bool is_approximated(const Symbol *symbol, const void *unused) {
  (void)unused;
  bool divides = symbol->kind == SYMBOL_QUOTIENT || symbol->kind == SYMBOL_REMAINDER;
  return symbol->depth > 0 && symbol->kind != SYMBOL_COUNTER && symbol->kind != SYMBOL_SELECT &&
         symbol->kind != SYMBOL_FLOOR && !(divides && poly_is_constant(symbol->b, &(int64_t){0}));
}

bool array_may_be_unreadable(const Array *array) {
  if (array->kind != ARRAY_MEMORY) return false;
  if (array->is_probed) return true;
  int outer_dimensions = 0;
  FOR_EACH(dimension, array->dimensions) outer_dimensions += dimension->level == 0;
  FOR_EACH(access, array->accesses) {
    if (access->when->from_data || cond_reaches(access->when, is_approximated, NULL) ||
        (outer_dimensions == 0 && !array->var))
      return true;
    FOR_EACH(index, access->index)
      if (index->from_data || poly_reaches(index, is_approximated, NULL) ||
          (array->level > 1 &&
           (!follows_counters(index) || (access->loop && access->when->size > 8 * access->loop->depth))))
        return true;
  }
  return false;
}

bool loop_has_own_header(const Nest *nest, const Loop *loop) {
  Arena *arena = nest->unit->arena;
  Node *header = NODE(arena, NODE_BLOCK, NULL, KID(loop->node, LOOP_INIT), KID(loop->node, LOOP_TEST));
  Vars changed = assigned_variables(arena, nest->loop);
  PUSH_ALL(arena, changed, declared_variables(arena, nest->loop));
  return !ANY(var, changed, !CONTAINS(loop->stepped, var) && node_mentions(header, var)) &&
         loop_restarts(arena, loop) && loop->bound->depth == 0 && statement_is_repeatable(nest, header);
}

static bool is_always_written(Algebra *algebra, const Access *write, const Loop *point) {
  for (; point; point = point->parent)
    if (access_varies_with(write, point)) return false;
  return write->is_write && !write->is_partial && access_is_unconditional(algebra, write) &&
         loop_is_rectangular(write->loop) && !ANY(index, write->index, index->from_data);
}

bool is_left_by_last_point(Algebra *algebra, const Array *array, const Loop *point) {
  return ALL(other, array->accesses,
             !other->is_write ||
                 ANY(write, array->accesses,
                     loop_encloses(write->loop, other->loop) && have_same_subscripts(write, other) &&
                         is_always_written(algebra, write, point)));
}

bool last_point_leaves_all(const Nest *nest, const Loop *point) {
  FOR_EACH(array, nest->arrays) {
    const Capture *capture = array->kind == ARRAY_SCALAR ? find_capture(nest->captures, array->var) : NULL;
    bool is_left =
        capture ? capture->is_set != NULL : array->is_private && !array->is_discarded && !array->scans;
    if (is_left && !is_left_by_last_point(nest->algebra, array, point)) return false;
  }
  return true;
}

bool nest_leaves_values(const Nest *nest) {
  return nest_has_partials(nest) || ANY(array, nest->arrays, array->is_private && !array->is_discarded);
}
