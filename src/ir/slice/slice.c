/* Slices a nest until no more variables turn out to be needed, and checks its guesses. */
#include "ir/liveness.h"
#include "ir/slice/slicer.h"

enum { LARGEST_NEST = 6000 }; /* nodes; slicing takes quadratic time */

/* A store that the nest may skip must not pass for one that comes before a read. */
static bool hides_exposed_read(const Guess *guess) {
  return !guess->only_ends && ANY(array, guess->scratch,
                                  ANY(access, array->accesses,
                                      !access->is_write && !node_contains(guess->original, access->node)));
}

/* What a guess stores must not steer the rest of the slice. */
static bool is_harmless(const Slicer *slicer, const Guess *guess) {
  if (!guess->original) return true;
  Vars declared = declared_variables(slicer->arena, guess->code);
  return !hides_exposed_read(guess) && ALL(var, guess->arrays, CONTAINS(declared, var)) &&
         !ANY(var, assigned_variables(slicer->arena, guess->code),
              !CONTAINS(declared, var) && is_read_later(var, guess->code, slicer->slice->loop));
}

const Slice *build_slice(Slicer slicer) {
  for (int known = -1; !slicer.has_failed && known < slicer.needed.count;) {
    known = slicer.needed.count;
    slicer.slice = NEW(slicer.arena, Slice, 0);
    slicer.guesses.count = slicer.sites = 0;
    slicer.has_skipped = slicer.nest->may_stop && slicer.stops.count == 0;
    slicer.slice->loop = sliced_outer_loop(&slicer);
  }
  return !slicer.has_failed && ALL(guess, slicer.guesses, is_harmless(&slicer, guess)) ? slicer.slice : NULL;
}

/* A value that it takes from the environment is one word of the key to its results. */
static bool has_narrow_inputs(const Nest *nest, const Slice *slice) {
  return !ANY(capture, nest->captures,
              !capture->by_address && capture->var->type->size > type_index.size &&
                  node_mentions(slice->loop, capture->var));
}

const Slice *slice_of(const Nest *nest) {
  Slicer slicer = {nest, nest->unit->arena, .may_guess = true};
  map_accesses(&slicer);
  find_soft_variables(&slicer);
  const Slice *slice = build_slice(slicer);
  slicer.may_guess = false;
  if (!slice) slice = build_slice(slicer);
  return slice && has_narrow_inputs(nest, slice) ? slice : NULL;
}

/* An `extend` region has no original loop to fall back on, and a fusion has better ones. */
bool may_slice(const Nest *nest) {
  return !nest->seeks_wavefront && !nest->is_fusion && !nest->directive->extends && !nest->unknown_access &&
         !nest->verdict->is_approximate && node_count(nest->loop) < LARGEST_NEST &&
         ALL(call, nest->opaque_calls, call_keeps_to(call, EFFECTS_OF_PURE) || call_is_reentrant(call));
}

/* The slice counts the nest's iterations, and so does not make the accesses of its test. */
static bool is_used_only_in_body(const Nest *nest, const Array *array) {
  return ALL(access, array->accesses,
             access->loop && !node_contains(KID(nest->loop, LOOP_TEST), access->node));
}

static bool follows_own_loop(const Nest *nest, const Slice *slice) {
  return slice && node_mentions_any(KID(slice->loop, LOOP_BODY), nest->loops.items[0]->stepped);
}

/* If all iterations go over the same elements, as the steps of a time loop do, they surely conflict. */
static bool may_be_disjoint(Nest *nest, Array *array) {
  Inspection *kinds = NEW_ARRAY(nest->unit->arena, Inspection, nest->arrays.count);
  FOR_EACH(other, nest->arrays) {
    kinds[other_index] = other->inspection;
    other->inspection = other == array ? INSPECT_DISJOINT : INSPECT_NOTHING;
  }
  bool may = follows_own_loop(nest, slice_of(nest));
  FOR_EACH(other, nest->arrays) other->inspection = kinds[other_index];
  return may;
}

bool try_inspection(Nest *nest, Array *array, Inspection inspection) {
  if (array->inspection) return array->inspection == inspection || inspection == INSPECT_EXTENT;
  if (array->kind != ARRAY_MEMORY || array->is_only_guarded || array->private_clause ||
      !is_used_only_in_body(nest, array) || !may_slice(nest) ||
      (inspection == INSPECT_DISJOINT && !may_be_disjoint(nest, array)))
    return false;
  array->inspection = inspection;
  PUSH(nest->unit->arena, nest->guards.inspected, array);
  if (slice_of(nest)) return true;
  array->inspection = INSPECT_NOTHING;
  nest->guards.inspected.count--;
  return false;
}
