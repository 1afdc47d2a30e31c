/* The dependences of a nest whose pragma holds, as relations between iterations. conflicts.c has only asked
 * whether a loop carries any, which is all that most schedules need. */
#include "poly/model.h"

typedef struct Dependences {
  isl_map *excluded; /* over the parameter values that the guards turn away, or NULL */
  Table by_carrier;  /* its counter */
} Dependences;

Dependences *dependences_new(const Checker *checker) {
  isl_set *excluded = isl_set_copy(checker->excluded);
  return NEW(checker->arena, Dependences,
             excluded ? kept_by_solver(checker, isl_map_from_range(isl_set_from_params(excluded))) : NULL);
}

Polys counters_around(Algebra *algebra, const Access *access) {
  Polys counters = {0};
  for (const Loop *loop = access->loop; loop; loop = loop->parent) PUSH(algebra->arena, counters, NULL);
  for (const Loop *loop = access->loop; loop; loop = loop->parent)
    counters.items[loop->depth - 1] = poly_symbol(algebra, loop->counter);
  return counters;
}

static bool is_excluded(const Checker *checker, isl_map *relation) {
  isl_set *values = isl_map_params(isl_map_copy(relation)),
          *excluded = isl_map_params(isl_map_copy(checker->nest->dependences->excluded));
  bool is_within = is_empty(values) || (excluded && is_subset(checker, values, excluded));
  isl_set_free(values);
  isl_set_free(excluded);
  return is_within;
}

isl_set *without_excluded_values(const Checker *checker, isl_set *set) {
  isl_map *excluded = checker->nest->dependences->excluded;
  return excluded ? isl_set_intersect_params(set, isl_set_complement(isl_map_params(isl_map_copy(excluded))))
                  : set;
}

static void add_pair(Checker *checker, Dependence dependence, DependenceList *list) {
  const Access *source = dependence.source, *sink = dependence.sink;
  if (!(source->is_write || sink->is_write) ||
      accesses_share_iteration(checker->algebra, source, sink, dependence.carrier))
    return;
  Model model = {checker};
  model_add_access(&model, source);
  model_add_access(&model, sink);
  model_open(&model);
  model_restart(&model, dependence.carrier->depth - 1);
  isl_set *pairs = conflicting_pairs(&model, source, sink, dependence.carrier, MAY);
  dependence.relation =
      kept_by_solver(checker, model_relation(&model, pairs, counters_around(checker->algebra, source),
                                             counters_around(checker->algebra, sink), SECOND));
  model_close(&model);
  if (!is_excluded(checker, dependence.relation)) PUSH(checker->arena, *list, dependence);
}

/* Of accesses that differ only by their place in the text, the last source and the first sink are the hardest
 * to keep in order. */
static void add_pairs(Checker *checker, const Loop *carrier, const Array *from, const Array *to,
                      DependenceList *list) {
  Accesses sources = last_distinct_accesses(checker, from, carrier),
           sinks = distinct_accesses(checker, to, carrier);
  if (sources.count > 0 && from->kind == ARRAY_LOCAL && is_untestable(carrier, from))
    PUSH(checker->arena, *list, (Dependence){carrier});
  FOR_EACH(source, sources)
    FOR_EACH(sink, sinks) add_pair(checker, (Dependence){carrier, source, sink}, list);
}

/* The points of a wavefront run whole, so one copy of their scratch serves all that a thread runs. */
static bool outlives_iteration(const Nest *nest, const Array *array, const Loop *carrier) {
  return array->is_written && !array->scans && !array->is_only_guarded &&
         !((array->is_private || array->kind == ARRAY_LOCAL) && CONTAINS(nest->wavefront, carrier)) &&
         (array->kind == ARRAY_MEMORY ||
          (array->kind == ARRAY_LOCAL && array->declared_depth < carrier->depth));
}

/* A guard may let two arrays be one, with the same subscripts for the same elements. */
static DependenceList find_dependences(const Nest *nest, const Loop *carrier) {
  Checker checker = checker_of(nest);
  DependenceList list = {0};
  bool is_claimed = CONTAINS(nest->wavefront, carrier); /* the verdict has answered for its unknown calls */
  if (!is_claimed && is_untestable(carrier, NULL)) PUSH(checker.arena, list, (Dependence){carrier});
  FOR_EACH(array, nest->arrays)
    if (outlives_iteration(nest, array, carrier)) add_pairs(&checker, carrier, array, array, &list);
  FOR_EACH(overlap, nest->guards.overlaps) {
    if (!overlap.may_coincide) continue;
    add_pairs(&checker, carrier, overlap.written, overlap.other, &list);
    add_pairs(&checker, carrier, overlap.other, overlap.written, &list);
  }
  checker_release(&checker);
  return list;
}

DependenceList carried_dependences(const Nest *nest, const Loop *carrier) {
  if (carrier->is_independent) return (DependenceList){0};
  Table *known = &nest->dependences->by_carrier;
  DependenceList *list = table_find_pointer(known, carrier->counter);
  if (list) return *list;
  list = NEW(nest->unit->arena, DependenceList, 0);
  *list = find_dependences(nest, carrier);
  table_put_pointer(nest->unit->arena, known, carrier->counter, list);
  return *list;
}

/* As distances in the loops that hold both accesses. The values of the parameters are left open. */
const char *dependence_text(Arena *arena, const Dependence *dependence) {
  if (!dependence->relation) return "unknown";
  unsigned depth = (unsigned)common_loop(dependence->source, dependence->sink)->depth;
  isl_map *map = isl_map_copy(dependence->relation);
  isl_ctx_reset_operations(isl_map_get_ctx(map));
  map = isl_map_project_out(map, isl_dim_in, depth, (unsigned)dependence->source->loop->depth - depth);
  map = isl_map_project_out(map, isl_dim_out, depth, (unsigned)dependence->sink->loop->depth - depth);
  isl_set *distances = isl_set_coalesce(isl_set_project_out_all_params(isl_map_deltas(map)));
  char *printed = isl_set_to_str(distances);
  const char *text = format(arena, "%s -> %s at distances %s", access_text(arena, dependence->source),
                            access_text(arena, dependence->sink), printed ? printed : "unknown");
  free(printed);
  isl_set_free(distances);
  return text;
}
