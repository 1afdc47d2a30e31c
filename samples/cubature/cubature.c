/* Adaptive cubature on the unit cube, in two phases, with the Genz-Malik rule of degree 7.
 *
 * Phase one halves regions breadth first until there are enough to keep all threads busy. Phase two refines
 * each of those in a pool of its own, always where the error is largest. The pools are deferred arrays, and
 * `dace fit` makes them as many (the width) or as large (the depth) as memory allows.
 *
 * usage: cubature [corner|gaussian [width|depth]]
 */
#define DACE_DEFER_CAPACITY 1024 /* of the plain build, which keeps the least width and depth */
#include <pragmacc.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_DIMENSIONS = 5, LEAST_WIDTH = 1024, MOST_WIDTH = 16384, LEAST_DEPTH = 256, MOST_DEPTH = 4096 };

typedef struct {
  int is_gaussian, dimensions;
  double tolerance; /* relative */
} Problem;

typedef struct {
  double centre[MOST_DIMENSIONS], half_width[MOST_DIMENSIONS];
} Box;

typedef struct {
  double estimate, error;
} Sum;

/* The regions of phase one. */
static Box box[__dace_defer];
static double estimate[__dace_defer], error[__dace_defer], parent_estimate[__dace_defer];
static int axis[__dace_defer], is_done[__dace_defer];
static size_t box_size[1], estimate_size[1], error_size[1], parent_estimate_size[1];
static size_t axis_size[1], is_done_size[1];

/* A pool for each of them. */
static Box pool_box[__dace_defer][__dace_defer];
static double pool_estimate[__dace_defer][__dace_defer], pool_error[__dace_defer][__dace_defer];
static int pool_axis[__dace_defer][__dace_defer];
static size_t pool_box_size[2], pool_estimate_size[2], pool_error_size[2], pool_axis_size[2];

#define SIZE_EVERYTHING(width, depth)                                                                        \
  {                                                                                                          \
    dace_write_size(box, width);                                                                             \
    dace_write_size(estimate, width);                                                                        \
    dace_write_size(error, width);                                                                           \
    dace_write_size(parent_estimate, width);                                                                 \
    dace_write_size(axis, width);                                                                            \
    dace_write_size(is_done, width);                                                                         \
    dace_write_size(pool_box, width, depth);                                                                 \
    dace_write_size(pool_estimate, width, depth);                                                            \
    dace_write_size(pool_error, width, depth);                                                               \
    dace_write_size(pool_axis, width, depth);                                                                \
  }

/* At the point that lies `offset` half widths from the centre along each axis. */
static double integrand(const Problem *problem, const Box *region, const double *offset) {
  double weighted = 1, squares = 0;
  for (int i = 0; i < problem->dimensions; i++) {
    double x = region->centre[i] + offset[i] * region->half_width[i];
    weighted += (i + 1) * x;
    squares += (x - 0.5) * (x - 0.5);
  }
  return problem->is_gaussian ? exp(-625 * squares) : 1 / (weighted * weighted * weighted * weighted);
}

/* Over the two points at this distance along one axis, or the four along two; `second` is -1 for one. */
static double sum_on_axes(const Problem *problem, const Box *region, double distance, int first, int second) {
  double sum = 0;
  for (int signs = 0; signs < (second < 0 ? 2 : 4); signs++) {
    double offset[MOST_DIMENSIONS];
    for (int i = 0; i < MOST_DIMENSIONS; i++)
      offset[i] = i == first    ? (signs & 1 ? distance : -distance)
                  : i == second ? (signs & 2 ? distance : -distance)
                                : 0;
    sum += integrand(problem, region, offset);
  }
  return sum;
}

static double sum_on_corners(const Problem *problem, const Box *region, double distance) {
  double sum = 0;
  for (int signs = 0; signs < 1 << problem->dimensions; signs++) {
    double offset[MOST_DIMENSIONS];
    for (int i = 0; i < MOST_DIMENSIONS; i++) offset[i] = signs >> i & 1 ? distance : -distance;
    sum += integrand(problem, region, offset);
  }
  return sum;
}

/* The error is the distance to the rule of degree 5 on the same points. Returns the axis to halve: that of
 * the largest fourth difference, weighted by its width so that flat regions stay near cubes. */
static int apply_rule(const Problem *problem, const Box *region, double *value, double *value_error) {
  const double d = problem->dimensions, inner = sqrt(9.0 / 70), outer = sqrt(9.0 / 10);
  const double origin[MOST_DIMENSIONS] = {0}, centre = integrand(problem, region, origin);
  double inners = 0, outers = 0, pairs = 0, volume = 1, roughest = -1;
  int split = 0;
  for (int i = 0; i < problem->dimensions; i++) {
    double near = sum_on_axes(problem, region, inner, i, -1),
           far = sum_on_axes(problem, region, outer, i, -1);
    double roughness = fabs(near - 2 * centre - (far - 2 * centre) / 7) * region->half_width[i];
    if (roughness > roughest) {
      roughest = roughness;
      split = i;
    }
    for (int j = 0; j < i; j++) pairs += sum_on_axes(problem, region, outer, i, j);
    inners += near;
    outers += far;
    volume *= 2 * region->half_width[i];
  }
  double corners = sum_on_corners(problem, region, sqrt(9.0 / 19)) / (1 << problem->dimensions);
  double seventh = ((12824 - 9120 * d + 400 * d * d) * centre + 2940 * inners + (1820 - 400 * d) * outers +
                    200 * pairs + 6859 * corners) /
                   19683;
  double fifth =
      ((1458 - 1900 * d + 100 * d * d) * centre + 735 * inners + (265 - 100 * d) * outers + 50 * pairs) /
      1458;
  *value = volume * seventh;
  *value_error = volume * fabs(seventh - fifth);
  return split;
}

static Box half_of(Box region, int along, int upper) {
  for (int i = 0; i < MOST_DIMENSIONS; i++) {
    if (i != along) continue;
    region.half_width[i] /= 2;
    region.centre[i] += upper ? region.half_width[i] : -region.half_width[i];
  }
  return region;
}

/* Halves stand side by side. Where they miss what their parent saw, both are in doubt. */
static void evaluate_regions(const Problem *problem, int count) {
#pragma amt map name(evaluate)
  for (int r = 0; r < count; r++) axis[r] = apply_rule(problem, &box[r], &estimate[r], &error[r]);
#pragma amt map name(compare)
  for (int pair = 0; pair < count / 2; pair++) {
    double missed = fabs(parent_estimate[pair] - estimate[2 * pair] - estimate[2 * pair + 1]) / 2;
    error[2 * pair] += missed;
    error[2 * pair + 1] += missed;
  }
}

static Sum sum_regions(int count, int only_done) {
  double value = 0, value_error = 0;
#pragma amt reduce(+ : value, value_error) name(sum)
  for (int r = 0; r < count; r++)
    if (is_done[r] || !only_done) {
      value += estimate[r];
      value_error += error[r];
    }
  return (Sum){value, value_error};
}

/* Returns how many are not done. */
static int mark_done(const Problem *problem, int count, double negligible) {
  int open = 0;
#pragma amt reduce(+ : open) name(mark)
  for (int r = 0; r < count; r++) {
    is_done[r] = error[r] <= fmax(problem->tolerance / 4 * fabs(estimate[r]), negligible);
    open += !is_done[r];
  }
  return open;
}

/* Packs the open regions, and then puts the halves of each in its place. */
static void halve_open_regions(int count) {
  int open = 0;
  for (int r = 0; r < count; r++)
    if (!is_done[r]) {
      parent_estimate[open] = estimate[r];
      axis[open] = axis[r];
      box[open++] = box[r];
    }
  for (int r = open - 1; r >= 0; r--) {
    box[2 * r + 1] = half_of(box[r], axis[r], 1);
    box[2 * r] = half_of(box[r], axis[r], 0);
  }
}

/* Leaves at most `width` regions, and returns their number; `done` gets those that it has dropped. */
static int phase_one(const Problem *problem, int width, Sum *done) {
  int count = 1;
  for (int i = 0; i < problem->dimensions; i++) box[0].centre[i] = box[0].half_width[i] = 0.5;
  for (;;) {
    evaluate_regions(problem, count);
    double total = done->estimate + sum_regions(count, 0).estimate;
    int open = mark_done(problem, count, problem->tolerance * fabs(total) / (64.0 * width));
    if (open == 0 || 2 * open > width) return count;
    Sum dropped = sum_regions(count, 1);
    done->estimate += dropped.estimate;
    done->error += dropped.error;
    halve_open_regions(count);
    count = 2 * open;
  }
}

static int worst_in_pool(int r, int used) {
  int worst = 0;
  double largest = -1;
  for (int p = 0; p < used; p++)
    if (pool_error[r][p] > largest) {
      largest = pool_error[r][p];
      worst = p;
    }
  return worst;
}

/* The lower half takes the place of the whole, and the upper one the free place. */
static void halve_in_pool(const Problem *problem, int r, int whole, int free_place) {
  Box region = pool_box[r][whole];
  int along = pool_axis[r][whole];
  for (int upper = 0; upper < 2; upper++) {
    int p = upper ? free_place : whole;
    Box half = half_of(region, along, upper);
    double value, value_error;
    pool_axis[r][p] = apply_rule(problem, &half, &value, &value_error);
    pool_box[r][p] = half;
    pool_estimate[r][p] = value;
    pool_error[r][p] = value_error;
  }
}

/* The pools are scratch, so they are never copied back from a GPU. */
static void phase_two(const Problem *problem, int count, int depth, double negligible) {
#pragma amt pipeline temporary(pool_box, pool_estimate, pool_error, pool_axis)                               \
    resident(pool_box, pool_estimate, pool_error, pool_axis)
  {
#pragma amt map name(refine)
    for (int r = 0; r < count; r++) {
      pool_box[r][0] = box[r];
      pool_axis[r][0] = axis[r];
      pool_estimate[r][0] = estimate[r];
      pool_error[r][0] = error[r];
      for (int used = 1; used < depth && !is_done[r]; used++) {
        double value = 0, value_error = 0;
        halve_in_pool(problem, r, worst_in_pool(r, used), used);
        for (int p = 0; p <= used; p++) {
          value += pool_estimate[r][p];
          value_error += pool_error[r][p];
        }
        estimate[r] = value;
        error[r] = value_error;
        is_done[r] = value_error <= fmax(problem->tolerance / 4 * fabs(value), negligible);
      }
    }
  }
}

static int is_one_of(const char *word, const char *first, const char *second) {
  return strcmp(word, first) == 0 || strcmp(word, second) == 0;
}

int main(int argc, char **argv) {
  const char *name = argc > 1 ? argv[1] : "gaussian", *fitted = argc > 2 ? argv[2] : "width";
  if (argc > 3 || !is_one_of(name, "corner", "gaussian") || !is_one_of(fitted, "width", "depth")) {
    fprintf(stderr, "usage: cubature [corner|gaussian [width|depth]]\n");
    return 2;
  }
  const Problem problem = strcmp(name, "corner") == 0 ? (Problem){0, 3, 1e-10} : (Problem){1, 5, 1e-3};
  int width = LEAST_WIDTH, depth = LEAST_DEPTH;
  if (strcmp(fitted, "width") == 0) {
#pragma dace fit(width, pow2) max(MOST_WIDTH)
    SIZE_EVERYTHING(width, depth)
  } else {
#pragma dace fit(depth, step(128)) max(MOST_DEPTH)
    SIZE_EVERYTHING(width, depth)
  }

  Sum done = {0, 0};
  int count = phase_one(&problem, width, &done);
  double rough = done.estimate + sum_regions(count, 0).estimate;
  phase_two(&problem, count, depth, problem.tolerance * fabs(rough) / (4.0 * count));
  Sum refined = sum_regions(count, 0);
  printf("width %d\ndepth %d\nregions %d\n", width, depth, count);
  printf("integral %.14e\nerror %.1e\n", done.estimate + refined.estimate, done.error + refined.error);
  return 0;
}
