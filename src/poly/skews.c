/* Finds how far each row of a nest must trail the one above so that no dependence points left. Rectangles in
 * those skewed columns then depend only on rectangles above them and to their left. */
#include "ir/nests.h"
#include "poly/model.h"

enum { LARGEST_SKEW = 8 };

/* What precedes the inner loop counts as column 0, and what follows it as the column after the last. */
static Poly *column_of(Checker *checker, const Access *access, const Loop *inner) {
  if (loop_encloses(inner, access->loop)) return poly_symbol(checker->algebra, inner->counter);
  return access->order < inner->order ? poly_constant(checker->algebra, 0)
                                      : loop_trips(checker->algebra, inner);
}

static bool points_left(Checker *checker, const Access *earlier, const Access *later, const Loop *inner,
                        int skew) {
  Algebra *algebra = checker->algebra;
  const Loop *outer = inner->parent;
  Poly *lead = poly_scale(algebra, poly_symbol(algebra, outer->counter), skew);
  Poly *from = poly_add(algebra, column_of(checker, earlier, inner), lead),
       *to = poly_add(algebra, column_of(checker, later, inner), lead);
  if (!poly_is_affine(from) || !poly_is_affine(to)) return true;
  Model model = {checker};
  model_add_access(&model, earlier);
  model_add_access(&model, later);
  model_add_poly(&model, from);
  model_add_poly(&model, to);
  model_open(&model);
  model_restart(&model, outer->depth - 1);
  isl_set *pairs =
      isl_set_intersect(meeting_pairs(&model, earlier, later, outer, MAY),
                        isl_aff_gt_set(model_value(&model, from, FIRST), model_value(&model, to, SECOND)));
  if (!is_empty(pairs)) pairs = model_define(&model, model_define(&model, pairs, SECOND, MAY), FIRST, MAY);
  bool points = !is_empty(pairs);
  isl_set_free(pairs);
  model_close(&model);
  return points;
}

/* Returns -1, and the pair in `blame`, if no skew will do. */
static int least_skew(Checker *checker, const Loop *inner, const Access **blame) {
  int skew = 0;
  FOR_EACH(array, checker->pattern->arrays) {
    if (array->kind != ARRAY_MEMORY || array->scans || !array->is_written || array->is_only_guarded) continue;
    Accesses accesses = distinct_accesses(checker, array, inner->parent);
    FOR_EACH(earlier, accesses)
      FOR_EACH(later, accesses) {
        while ((earlier->is_write || later->is_write) && skew <= LARGEST_SKEW &&
               (clock() > checker->deadline || points_left(checker, earlier, later, inner, skew)))
          skew++;
        blame[0] = earlier;
        blame[1] = later;
        if (skew > LARGEST_SKEW) return -1;
      }
  }
  return skew;
}

void find_skews(Checker *checker) {
  Pattern *pattern = checker->pattern;
  const Access *blame[2];
  FOR_EACH(loop, pattern->wavefront) {
    if (loop_index == 0 || (loop->skew = least_skew(checker, loop, blame)) >= 0) continue;
    pattern->wavefront.count = loop_index;
    if (loop_index > 1) return;
    Diagnostic *problem = pattern_keep(pattern, blame[1]->node->at,
                                       "it has no wavefront: '%s' may be an element that an earlier row uses "
                                       "any number of columns to the right",
                                       access_text(checker->arena, blame[1]));
    diagnostic_note(checker->arena, problem, blame[0]->node->at, "that row uses it here, as '%s'",
                    access_text(checker->arena, blame[0]));
  }
}
