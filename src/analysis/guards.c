/* Chooses the run-time checks: which arrays are measured, and which pairs of them must not overlap. */
#include "analysis/effects/effects.h"
#include "analysis/reduce/reduce.h"
#include "ir/quota.h"

static bool is_shared(const Array *array) { return array->kind == ARRAY_MEMORY && !array->scans; }

static int path_length(const Array *array) { return array->parent ? 1 + path_length(array->parent) : 0; }

static const Array *ancestor(const Array *array, int length) {
  for (int steps = path_length(array) - length; steps > 0; steps--) array = array->parent;
  return array;
}

/* Whether, from one root, the two paths lead into different members of one struct. */
static bool paths_diverge(const Array *a, const Array *b) {
  if (a->is_loose || b->is_loose || a->level != b->level) return false;
  for (int length = 1; length <= path_length(a) && length <= path_length(b); length++) {
    const Array *left = ancestor(a, length), *right = ancestor(b, length);
    if (left->field != right->field)
      return left->field && right->field && left->field->record == right->field->record &&
             left->level == a->level;
  }
  return false;
}

static bool same_path(const Array *a, const Array *b) {
  return a->field == b->field &&
         (a->parent && b->parent ? same_path(a->parent, b->parent) : a->parent == b->parent);
}

static bool may_overlap(const Nest *nest, const Array *written, const Array *other) {
  if (written->root == other->root && paths_diverge(written, other)) return false;
  if ((other->var && other->var->is_const) || arrays_are_distinct(written, other)) return false;
  return !nest->directive->assumes_noalias ||
         (written->root == other->root && written->level == 0 && other->level == 0);
}

static bool same_shape(const Array *a, const Array *b) {
  if (a->dimensions.count != b->dimensions.count || a->level != b->level) return false;
  return !ANY(dimension, a->dimensions,
              dimension->level != b->dimensions.items[dimension_index]->level ||
                  dimension->stride != b->dimensions.items[dimension_index]->stride);
}

static bool stay_in_iteration(Nest *nest, const Access *write, const Access *other) {
  for (const Loop *loop = write->loop; loop; loop = loop->parent) {
    bool is_relied_on = loop->depth == 1 || loop->is_independent || loop->owns_scratch;
    if (is_relied_on && loop_encloses(loop, other->loop) &&
        !accesses_share_iteration(nest->algebra, write, other, loop))
      return false;
  }
  return write->loop && other->loop;
}

/* Whether every loop that runs out of order stays independent if the two are one array. The runtime compares
 * the strides, which for variable-length arrays are different symbols. */
static bool may_coincide(Nest *nest, const Array *a, const Array *b) {
  if (nest->seeks_wavefront) return false;
  if (a->dimensions.count != b->dimensions.count || a->level != b->level || a->is_private || b->is_private ||
      a->reduction || b->reduction)
    return false;
  if (paths_diverge(a, b)) return a->level == 0 && same_shape(a, b);
  if (!same_path(a, b) || a->element_size != b->element_size || a->is_reread || b->is_reread || a->is_loose ||
      b->is_loose)
    return false;
  if ((long)a->accesses.count * b->accesses.count > 100000) return false;
  FOR_EACH(first, a->accesses)
    FOR_EACH(second, b->accesses)
      if ((first->is_write || second->is_write) && !stay_in_iteration(nest, first, second)) return false;
  return true;
}

static bool is_measurable(const Array *array) {
  return array->is_bounded || (array->var && array->var->type->size > 0) ||
         (array_section(array) && array->level == 0);
}

static void add_overlap(Nest *nest, Overlap overlap) {
  PUSH_UNIQUE(nest->unit->arena, nest->guards.arrays, overlap.written);
  PUSH_UNIQUE(nest->unit->arena, nest->guards.arrays, overlap.other);
  PUSH(nest->unit->arena, nest->guards.overlaps, overlap);
}

static void ask_for_noalias(Nest *nest, Location at, const char *reason) {
  verdict_ask_for_clause(nest->verdict, at, reason, "assume(noalias)",
                         "if you know that differently named arrays do not overlap");
}

static void guard_pair(Nest *nest, Array *written, Array *other) {
  const Array *open = !is_measurable(written) ? written : !is_measurable(other) ? other : NULL;
  if (!open) {
    bool coincides = written->is_bounded && other->is_bounded && may_coincide(nest, written, other);
    if (written->halves[1] && !coincides && !other->is_written)
      for (int half = 0; half < 2; half++) add_overlap(nest, (Overlap){written->halves[half], other});
    else
      add_overlap(nest, (Overlap){written, other, coincides});
  } else if (!(written->root != other->root && (is_restricted(written) || is_restricted(other))) &&
             !(open->is_private || (open->reduction && open->reduction->is_array))) {
    ask_for_noalias(nest, first_use(open),
                    format(nest->unit->arena,
                           "'%s' may overlap another array, and the part of it that the loop uses "
                           "is not known in advance",
                           open->name));
  }
}

static bool has_fixed_layout(const Array *array) {
  return array->level == 0 && array_has_constant_strides(array);
}

static void keep_unbounded(Nest *nest, const Array *array, const char *reason, const char *clause) {
  Diagnostic *problem = verdict_keep(nest->verdict, first_use(array), reason, array->name);
  if (array->level == 0 && !array_section(array))
    diagnostic_note(nest->unit->arena, problem, nest->directive->at,
                    "name its section in a '%s' clause, as in '%s[0:n]'", clause, array->name);
}

/* Whether constant subscripts already keep different index vectors apart. */
static bool is_plainly_injective(const Array *array) {
  int64_t span = array->element_size;
  for (int i = array->dimensions.count - 1; i >= 0; i--) {
    const Dimension *dimension = array->dimensions.items[i];
    int64_t stride, low = INT64_MAX, high = INT64_MIN;
    if (!poly_is_constant(dimension->stride, &stride) || stride < span) return false;
    if (i == 0) break;
    FOR_EACH(extent, dimension->extents) {
      if (extent.low->kind != NODE_INTEGER || extent.high->kind != NODE_INTEGER) return false;
      low = extent.low->value < low ? extent.low->value : low;
      high = extent.high->value > high ? extent.high->value : high;
    }
    if (!array->is_bounded || low < INT32_MIN || high > INT32_MAX || stride > INT32_MAX) return false;
    if (low <= high) span += (high - low) * stride;
  }
  return true;
}

/* Dependences were tested on index vectors, so two of those must never be one address. */
static void guard_layout(Nest *nest, Array *array) {
  bool rows_matter = array->level > 0 && !nest->directive->assumes_noalias;
  if (array->reduction && array->reduction->is_array) {
    if (!is_measurable(array))
      keep_unbounded(nest, array, "the part of '%s' that it reduces is not known in advance", "reduce");
    PUSH_UNIQUE(nest->unit->arena, nest->guards.arrays, array);
    return;
  }
  if (!array->is_private && !rows_matter &&
      (array->level > 0 ? array->dimensions.count <= array->level + 1 : is_plainly_injective(array)))
    return;
  bool is_whole = array->is_private && is_measurable(array) &&
                  (array->private_clause ? has_fixed_layout(array) : is_plainly_injective(array));
  if (array->is_bounded || is_whole)
    PUSH_UNIQUE(nest->unit->arena, nest->guards.arrays, array);
  else if (array->is_private)
    keep_unbounded(nest, array,
                   "each iteration needs its own '%s', but the part that it uses is not known in advance",
                   "private");
  else
    verdict_doubt(nest->verdict, first_use(array),
                  format(nest->unit->arena,
                         "a subscript of '%s' has no known limits, so it may reach into another row",
                         array->name));
}

/* The call gets the iteration's own copy, and no other function can name the shared one. */
static bool is_lent_privately(const Nest *nest, const Array *array) {
  if (!array->private_clause || array->var->is_external) return false;
  FOR_EACH(function, nest->unit->functions)
    if (function != nest->site->owner && node_mentions(function->body, array->var)) return false;
  return !table_find_name(&nest->unit->names_in_initializers, array->var->name);
}

/* An unknown call keeps the loop anyway. If it can also reach an array that every iteration rewrites, as the
 * step of a time loop does, the iterations are probably dependent, so `assume(independent)` is not offered.
 */
static void check_opaque_call(Nest *nest, const Node *call, const Array *array) {
  bool is_private = array->is_private || array->is_only_guarded || array->reduction;
  bool only_reads = call_keeps_to(call, EFFECTS_OF_PURE);
  if (!array->is_written || !is_shared(array)) return;
  bool is_promised = !array->var && (nest->directive->assumes_noalias || is_restricted(array));
  if (is_promised || !(only_reads || is_private) ||
      !call_may_reach(nest->unit, call, nest->site->owner, array))
    return;
  const char *reason =
      format(nest->unit->arena, "this call may read '%s', which the loop changes", array->name);
  if (is_private && (only_reads || (array->var && !is_lent_privately(nest, array))))
    verdict_keep(nest->verdict, call->at, "%s", reason);
  else if (is_private)
    nest->verdict->resists_assumption |= !array->private_clause && !array->reduction;
  else if (array->var)
    verdict_doubt(nest->verdict, call->at, reason);
  else
    ask_for_noalias(nest, call->at, reason);
}

void analyse_guards(Nest *nest) {
  group_privates(nest);
  FOR_EACH(array, nest->arrays) {
    FOR_EACH(call, nest->opaque_calls) check_opaque_call(nest, call, array);
    if (array->fits && !array->is_bounded)
      verdict_keep(nest->verdict, first_use(array),
                   "an index may wrap around, and its range is not known in advance");
    if (array->level > MAX_DIMENSIONS)
      verdict_keep(nest->verdict, first_use(array), "it follows more than %d pointers in a row",
                   MAX_DIMENSIONS);
    if (array->fits) PUSH(nest->unit->arena, nest->guards.ranges, array);
    if (array->is_probed) guard_speculation(nest, array);
  }
  FOR_EACH(written, nest->arrays) {
    if (!is_shared(written) || !(written->is_written || written->is_private)) continue;
    written->escapes = array_escapes(nest->unit, written);
    guard_layout(nest, written);
    if ((written->needs_element_each || nest->unit->options.verify) && is_measurable(written))
      PUSH_UNIQUE(nest->unit->arena, nest->guards.arrays, written);
    FOR_EACH(other, nest->arrays)
      if (is_shared(other) && other != written && written->is_written &&
          (!other->is_written || other_index > written_index) && !(written->is_only_guarded && other->var) &&
          may_overlap(nest, written, other))
        guard_pair(nest, written, other);
  }
  bool checks = nest->guards.failure || nest->guards.ranges.count > 0 || nest->guards.overlaps.count > 0;
  FOR_EACH(array, nest->guards.arrays)
    checks |= array->is_probed || array->needs_element_each || array->known_part ||
              (array->is_written && (array->level > 0 || !is_plainly_injective(array)));
  if (checks && nest->verdict->outcome == OUTCOME_PROVEN) nest->verdict->outcome = OUTCOME_GUARDED;
}
