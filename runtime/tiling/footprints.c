/* The arithmetic of footprints. Only addresses count, so it does not matter under what names, offsets or
 * pitches two loops see one array. */
#include "tiling.h"

#include <stdlib.h>
#include <string.h>

static void add_range(pragmacc_range *range, pragmacc_int stride, pragmacc_int low, pragmacc_int high) {
  range->low += stride * (stride < 0 ? high : low);
  range->high += stride * (stride < 0 ? low : high);
}

static const pragmacc_term *term_on(const pragmacc_footprint *footprint, pragmacc_int axis) {
  const pragmacc_term *term;
  PRAGMACC_EACH_TERM(term, footprint)
    if (term->axis == axis) return term;
  return NULL;
}

pragmacc_int pragmacc_step_on(const pragmacc_footprint *footprint, int axis) {
  const pragmacc_term *term = term_on(footprint, axis);
  return term ? term->step : 0;
}

void pragmacc_bound_term(pragmacc_term *term, pragmacc_range iterations) {
  pragmacc_int step = term->step / term->stride, first = step * iterations.low,
               last = step * (iterations.high - 1);
  term->low = term->near_low + pragmacc_min(first, last);
  term->high = term->near_high + pragmacc_max(first, last);
}

void pragmacc_describe_footprint(const pragmacc_launch *launch, const pragmacc_footprint_row *row,
                                 pragmacc_array *whole, pragmacc_array *near) {
  const pragmacc_int *values = launch->values;
  const pragmacc_array_row *array = &launch->loop->pcc_arrays.items[row->array];
  int d;
  pragmacc_describe(whole, array, values);
  pragmacc_describe(near, array, values);
  for (d = 0; d < whole->rank; d++) {
    pragmacc_dimension *dimension = &near->dimensions[d];
    if (!row->near[d].step) continue;
    dimension->low = values[row->near[d].low];
    dimension->high = values[row->near[d].high];
    dimension->step = (int)values[row->near[d].step];
    dimension->loop = row->near[d].loop;
  }
}

/* A subscript with one value only moves the base. One for which no term is left makes the elements larger. */
void pragmacc_make_footprint(pragmacc_footprint *footprint, const pragmacc_array *whole,
                             const pragmacc_array *near) {
  pragmacc_range element = pragmacc_bytes_at(PRAGMACC_POINTER(whole->base + whole->offsets[0]), whole->size);
  int d;
  memset(footprint, 0, sizeof *footprint);
  for (d = 0; d < whole->rank; d++) {
    const pragmacc_dimension *all = &whole->dimensions[d], *own = &near->dimensions[d];
    int follows = own->step != 0 && !term_on(footprint, own->loop);
    if (all->stride == 0 || (all->low == all->high && !follows) || footprint->rank == PRAGMACC_FOOTPRINT_RANK)
      add_range(&element, all->stride, all->low, all->high);
    else if (follows)
      footprint->terms[footprint->rank++] = (pragmacc_term){
          all->stride, all->low, all->high, own->loop, own->step * all->stride, own->low, own->high};
    else
      footprint->terms[footprint->rank++] =
          (pragmacc_term){all->stride, all->low, all->high, PRAGMACC_NO_AXIS};
  }
  footprint->base = element.low;
  footprint->size = element.high - element.low;
}

pragmacc_range pragmacc_hull(const pragmacc_footprint *footprint) {
  pragmacc_range hull = pragmacc_between(footprint->base, footprint->base + footprint->size);
  const pragmacc_term *term;
  PRAGMACC_EACH_TERM(term, footprint) add_range(&hull, term->stride, term->low, term->high);
  return hull;
}

double pragmacc_volume(const pragmacc_footprint *footprint) {
  double bytes = (double)footprint->size;
  const pragmacc_term *term;
  PRAGMACC_EACH_TERM(term, footprint) bytes *= (double)(term->high - term->low + 1);
  return bytes;
}

/* A footprint seen along an axis on which each iteration moves by `step`. Terms with larger strides pick a
 * row, and add a multiple of `*pitch`. */
typedef struct {
  pragmacc_range row;   /* what all iterations touch of a row */
  pragmacc_range first; /* and what iteration 0 may */
} side_view;

static side_view view_along(const pragmacc_footprint *footprint, const pragmacc_term *moving,
                            pragmacc_int step, pragmacc_int *pitch) {
  const pragmacc_term *term;
  side_view view;
  view.row = pragmacc_between(footprint->base, footprint->base + footprint->size);
  PRAGMACC_EACH_TERM(term, footprint) {
    if (term == moving) continue;
    if (labs(term->stride) > labs(step) && term->low < term->high)
      *pitch = pragmacc_gcd(*pitch, term->stride);
    else
      add_range(&view.row, term->stride, term->low, term->high);
  }
  view.first = view.row;
  if (moving) add_range(&view.row, moving->stride, moving->low, moving->high);
  if (moving) add_range(&view.first, moving->stride, moving->near_low, moving->near_high);
  return view;
}

static pragmacc_int ceiling(pragmacc_int a, pragmacc_int b) { return -pragmacc_floor(-a, b); }

pragmacc_range pragmacc_users(const pragmacc_footprint *footprint, int axis) {
  const pragmacc_term *term = term_on(footprint, axis);
  pragmacc_range all = pragmacc_between(0, footprint->trips[axis]);
  pragmacc_int step = term ? term->step / term->stride : 0, low, high;
  if (step == 0) return all;
  low = term->low - term->near_high;
  high = term->high - term->near_low;
  return pragmacc_common(all, pragmacc_between(ceiling(step < 0 ? -high : low, labs(step)),
                                               pragmacc_floor(step < 0 ? -low : high, labs(step)) + 1));
}

/* Two iterations touch the same byte only if step * (x_earlier - x_later) equals the difference between the
 * other parts of their addresses, which bounds the distance. Returns 0 if no two iterations do. */
static int narrow_distance(const pragmacc_footprint *earlier, const pragmacc_footprint *later, int axis,
                           pragmacc_distance *distance) {
  const pragmacc_term *first = term_on(earlier, axis), *second = term_on(later, axis);
  pragmacc_int step = first ? first->step : second ? second->step : 0, pitch = 0, low, high;
  side_view a, b;
  if (step == 0 || (first && second && second->step != step) || (!first && earlier->trips[axis] > 1) ||
      (!second && later->trips[axis] > 1))
    return 1;
  a = view_along(earlier, first, step, &pitch);
  b = view_along(later, second, step, &pitch);
  low = b.first.low - a.first.high + 1;
  high = b.first.high - 1 - a.first.low;
  if (pitch) {
    pragmacc_int fewest_rows = ceiling(a.row.low - b.row.high + 1, pitch),
                 most_rows = pragmacc_floor(a.row.high - 1 - b.row.low, pitch);
    if (fewest_rows > most_rows) return 0;
    low += fewest_rows * pitch;
    high += most_rows * pitch;
  }
  distance->least[axis] = pragmacc_max(distance->least[axis], ceiling(step < 0 ? -high : low, labs(step)));
  distance->most[axis] =
      pragmacc_min(distance->most[axis], pragmacc_floor(step < 0 ? -low : high, labs(step)));
  return distance->least[axis] <= distance->most[axis];
}

int pragmacc_find_distance(const pragmacc_footprint *earlier, const pragmacc_footprint *later,
                           pragmacc_distance *distance) {
  int axis;
  PRAGMACC_EACH_AXIS(axis) {
    distance->least[axis] = 1 - later->trips[axis];
    distance->most[axis] = earlier->trips[axis] - 1;
    if (!narrow_distance(earlier, later, axis, distance)) return 0;
  }
  return 1;
}

static pragmacc_int steps_with_stride(const pragmacc_footprint *footprint, pragmacc_int stride) {
  const pragmacc_term *term;
  pragmacc_int steps = 0;
  PRAGMACC_EACH_TERM(term, footprint)
    if (labs(term->stride) == stride) steps += term->high - term->low;
  return steps;
}

static pragmacc_int largest_stride_below(const pragmacc_footprint *footprint, pragmacc_int limit) {
  const pragmacc_term *term;
  pragmacc_int largest = 0;
  PRAGMACC_EACH_TERM(term, footprint)
    if (labs(term->stride) < limit) largest = pragmacc_max(largest, labs(term->stride));
  return largest;
}

/* Stride by stride, the inner one's first element and its steps must fit among the outer one's steps. */
int pragmacc_covers(const pragmacc_footprint *outer, const pragmacc_footprint *inner) {
  pragmacc_int gap = pragmacc_hull(inner).low - pragmacc_hull(outer).low, stride = 4 * PRAGMACC_SATURATED;
  if (gap < 0) return 0;
  while ((stride = pragmacc_max(largest_stride_below(outer, stride), largest_stride_below(inner, stride)))) {
    pragmacc_int spare = steps_with_stride(outer, stride) - steps_with_stride(inner, stride);
    if (spare < 0) return 0;
    gap -= stride * pragmacc_min(spare, gap / stride);
  }
  return gap + inner->size <= outer->size;
}
