#include "ir/pattern.h"

#include "ir/group.h"
#include "ir/print.h"

static Diagnostic *settle(Pattern *pattern, Outcome outcome, Location at, const char *message) {
  Diagnostic *problem =
      diagnostic_new(pattern->unit->arena, outcome == OUTCOME_REFUSED ? SEVERITY_ERROR : SEVERITY_WARNING,
                     at.file ? at : pattern->directive->at, message);
  if (outcome > pattern->outcome) {
    pattern->outcome = outcome;
    pattern->problem = problem;
  }
  return problem;
}

Diagnostic *pattern_keep(Pattern *pattern, Location at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *reason = vformat(pattern->unit->arena, format, arguments);
  va_end(arguments);
  return settle(pattern, OUTCOME_KEPT, at, reason);
}

Diagnostic *pattern_refuse(Pattern *pattern, Location at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *reason = vformat(pattern->unit->arena, format, arguments);
  va_end(arguments);
  return settle(pattern, OUTCOME_REFUSED, at, reason);
}

void pattern_suggest_clause(const Pattern *pattern, Diagnostic *problem, const char *clause,
                            const char *meaning) {
  Arena *arena = pattern->unit->arena;
  diagnostic_note(arena, problem, pattern->directive->end, "add '%s' %s", clause, meaning)->fix =
      format(arena, " %s", clause);
}

Diagnostic *pattern_doubt(Pattern *pattern, Location at, const char *reason) {
  if (pattern->directive->assumes_independent) return NULL;
  Diagnostic *problem = pattern_keep(pattern, at, "%s", reason);
  pattern_suggest_clause(pattern, problem, "assume(independent)",
                         pattern->directive->kind == DIRECTIVE_RECURSION
                             ? "if you know that the calls are independent"
                             : "if you know that the iterations are independent");
  return problem;
}

bool pattern_is_fast(const Pattern *pattern) { return pattern->outcome < OUTCOME_KEPT; }

bool pattern_runs_itself(const Pattern *pattern) {
  return pattern->loop && pattern_is_fast(pattern) && !pattern->remark;
}

bool pattern_has_call_site(const Pattern *pattern) {
  return pattern->name && !pattern->directive->extends && pattern->fuses.count == 0;
}

Capture *pattern_capture(const Pattern *pattern, const Var *var) {
  FOR_EACH(capture, pattern->captures)
    if (capture->var == var) return capture;
  return NULL;
}

Outcome pattern_overall_outcome(const Pattern *pattern) {
  Outcome worst = pattern->remark ? OUTCOME_PROVEN : pattern->outcome;
  FOR_EACH(nest, pattern->nests) {
    Outcome outcome = pattern_overall_outcome(nest);
    if (outcome > worst) worst = outcome;
  }
  return worst;
}

const char *outcome_name(Outcome outcome) {
  static const char *const names[] = {"proven", "guarded", "kept", "refused"};
  return names[outcome];
}

bool loop_encloses(const Loop *outer, const Loop *inner) {
  while (inner && inner != outer) inner = inner->parent;
  return inner != NULL;
}

bool accesses_share_iteration(Algebra *algebra, const Access *a, const Access *b, const Loop *loop) {
  FOR_EACH(index, a->index) {
    if (index != b->index.items[index_index] || index->depth != loop->depth) continue;
    Poly *rest = poly_substitute(algebra, index, loop->counter, poly_constant(algebra, 0));
    if (rest && rest->depth < loop->depth) return true;
  }
  return false;
}

bool access_varies_with(const Access *access, const Loop *loop) {
  FOR_EACH(index, access->index)
    if (poly_depends_on(index, loop->counter)) return true;
  return false;
}

const char *access_text(Arena *arena, const Access *access) {
  return format(arena, "%s%s", access->through_pointer ? "*" : "", node_text(arena, access->node));
}

bool reduction_depends_on_order(const Reduction *reduction) {
  return reduction->kind == REDUCE_FUNCTION ||
         (reduction->kind == REDUCE_ARITHMETIC && type_is_floating(reduction->value.var->type));
}

static const Var *object_of(const Array *array) {
  const Var *pointer = array->level == 0 && array->root && array->root->node ? array->root->node->var : NULL;
  return array->var ? array->var : pointer && pointer->is_deferred ? pointer : NULL;
}

bool arrays_are_distinct(const Array *a, const Array *b) {
  return object_of(a) && object_of(b) && object_of(a) != object_of(b);
}

bool array_needs_ends(const Array *section) {
  return !section->is_bounded && !(section->var && section->var->type->size > 0);
}

const char *array_title(Arena *arena, const Array *array) {
  if (!array->gave_rows) return array->name;
  return array->level == 0 ? format(arena, "the row pointers of %s", array->name)
                           : format(arena, "the level-%d row pointers of %s", array->level + 1, array->name);
}

Pattern *pattern_new(Unit *unit, const Directive *directive, const char *name) {
  return NEW(unit->arena, Pattern, .unit = unit, .directive = directive, .name = name,
             .algebra = {.arena = unit->arena});
}

bool access_plainly_covers(const Access *write, const Access *read) {
  FOR_EACH(index, write->index)
    if (index != read->index.items[index_index]) return false;
  return write->order < read->order && cond_extends(read->when, write->when) &&
         loop_encloses(write->loop, read->loop);
}

bool pattern_has_partials(const Pattern *pattern) {
  FOR_EACH(reduction, pattern->reductions)
    if (!reduction->is_array) return true;
  FOR_EACH(capture, pattern->captures)
    if (capture->is_set) return true;
  return false;
}

bool capture_passes_value(const Capture *capture) {
  return !capture->by_address && capture->is_read && !capture->is_written;
}

/* A guard may need the address of a variable that pointers can reach. */
bool capture_passes_address(const Capture *capture) {
  return capture->by_address || capture->is_written ||
         (var_is_in_memory(capture->var) && !capture->var->is_const);
}
