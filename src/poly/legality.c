/* Whether a schedule preserves every dependence. The schedule gives each iteration of an access a time, which
 * is a vector of affine values. A dependence is preserved if its sink's time comes after its source's. No
 * transformation reorders the statements of one iteration, so only dependences that a loop carries can be
 * lost. */
#include "poly/model.h"

typedef struct {
  AxisKind kind;
  const Loop *loop; /* whose own dimension it is, or NULL */
  Poly *source, *sink;
} Axis;

/* The times of a dependence's two ends. */
typedef struct {
  Algebra *algebra;
  const Dependence *dependence;
  VEC(Axis) axes;
} Times;

static bool is_shared_out(Transform transform) {
  return transform.kind == TRANSFORM_THREADS || transform.kind == TRANSFORM_CUT;
}

static bool holds(const Loop *outer, const Loop *inner) {
  while (inner && inner->id != outer->id) inner = inner->parent;
  return inner != NULL;
}

static int position_of_loop(const Times *times, const Loop *loop) {
  FOR_EACH(axis, times->axes)
    if (axis.loop && axis.loop->id == loop->id) return axis_index;
  return -1;
}

static void insert_axis(Times *times, int position, Axis axis) {
  PUSH(times->algebra->arena, times->axes, axis);
  for (int i = times->axes.count - 1; i > position; i--) times->axes.items[i] = times->axes.items[i - 1];
  times->axes.items[position] = axis;
}

static Axis unowned(Axis axis, AxisKind kind) { return (Axis){kind, NULL, axis.source, axis.sink}; }

/* What precedes the loop in the text goes with its first iteration, and what follows it after its last. */
static Poly *column_of(Algebra *algebra, const Access *access, const Loop *loop) {
  if (holds(loop, access->loop)) return poly_symbol(algebra, loop->counter);
  return access->order < loop->order ? poly_constant(algebra, 0) : loop_trips(algebra, loop);
}

static Axis skewed_axis(const Times *times, const Loop *loop, int skew) {
  Algebra *algebra = times->algebra;
  Poly *lead = poly_scale(algebra, poly_symbol(algebra, loop->parent->counter), skew);
  return (Axis){AXIS_BLOCKED, NULL,
                poly_add(algebra, column_of(algebra, times->dependence->source, loop), lead),
                poly_add(algebra, column_of(algebra, times->dependence->sink, loop), lead)};
}

/* -1 before the pivot, 0 at it and 1 after it. */
static Axis side_of_pivot(Algebra *algebra, Transform transform) {
  Poly *distance = poly_sub(algebra, poly_symbol(algebra, transform.loop->counter), transform.pivot),
       *least = poly_constant(algebra, -1);
  Poly *side = poly_scale(
      algebra, poly_maximum(algebra, poly_scale(algebra, poly_maximum(algebra, distance, least), -1), least),
      -1);
  return (Axis){AXIS_ORDERED, NULL, side, side};
}

/* The blocks of the loop keep its place, and the iterations of one block go innermost, side by side. */
static void jam(Times *times, int position, Transform transform) {
  Axis own = times->axes.items[position];
  times->axes.items[position].kind = AXIS_BLOCKED;
  if (transform.lag > 0)
    insert_axis(times, position + 1,
                unowned(skewed_axis(times, transform.other, transform.lag), AXIS_ORDERED));
  insert_axis(times, times->axes.count, unowned(own, AXIS_PARALLEL));
}

static bool interchange(Times *times, int position, const Loop *other) {
  Axis moved = times->axes.items[position];
  int target = position_of_loop(times, other);
  for (int i = position; i < target; i++) times->axes.items[i] = times->axes.items[i + 1];
  if (target >= 0) times->axes.items[target] = moved;
  return target >= 0;
}

/* Ends in different statements now run in the order of the text. Those in one inner loop keep their order,
 * unless that is distributed too. */
static bool distribute(const Times *times, Schedule schedule, const Loop *loop) {
  const Access *source = times->dependence->source, *sink = times->dependence->sink;
  const Loop *inner = common_loop(source, sink);
  while (inner->depth > loop->depth + 1) inner = inner->parent;
  return loop->id != times->dependence->carrier->id || source->order < sink->order ||
         (inner->depth > loop->depth && !schedule_find(schedule, TRANSFORM_DISTRIBUTE, inner));
}

/* Whether it can change the order of two of the carrier's iterations, or of their parts. There is no
 * default, so that the compiler asks for each new kind. */
static bool reorders(Transform transform, const Loop *carrier) {
  switch (transform.kind) {
  case TRANSFORM_THREADS:
  case TRANSFORM_CUT: return holds(carrier, transform.loop);
  case TRANSFORM_TILE: return transform.loop->parent->id == carrier->id;
  case TRANSFORM_DISTRIBUTE:
  case TRANSFORM_INTERCHANGE:
  case TRANSFORM_JAM:
  case TRANSFORM_DIAGONALS:
  case TRANSFORM_CHAINS:
  case TRANSFORM_LANES:
  case TRANSFORM_VECTORISE: return transform.loop->id == carrier->id;
  case TRANSFORM_SKEW:
  case TRANSFORM_SPLIT:
  case TRANSFORM_PIVOT:
  case TRANSFORM_RUNS:
  case TRANSFORM_EXPAND:
  case TRANSFORM_REGISTERS:
  case TRANSFORM_PACK:
  case TRANSFORM_STRIP_MINE: return false;
  }
  return true;
}

/* Returns false if the dependence is lost whatever its distances are. */
static bool apply(Times *times, Schedule schedule, Transform transform) {
  const Dependence *dependence = times->dependence;
  const Loop *loop = transform.loop;
  int position = position_of_loop(times, transform.kind == TRANSFORM_TILE ? loop->parent : loop);
  if (position < 0)
    return !is_shared_out(transform) ||
           !(holds(loop, dependence->source->loop) || holds(loop, dependence->sink->loop));
  switch (transform.kind) {
  case TRANSFORM_THREADS:
  case TRANSFORM_CUT: insert_axis(times, 0, unowned(times->axes.items[position], AXIS_PARALLEL)); return true;
  case TRANSFORM_TILE:
    insert_axis(times, position, skewed_axis(times, loop, schedule_skew(schedule, loop)));
    return true;
  case TRANSFORM_JAM:
  case TRANSFORM_DIAGONALS:
  case TRANSFORM_LANES: jam(times, position, transform); return true;
  case TRANSFORM_PIVOT: insert_axis(times, position, side_of_pivot(times->algebra, transform)); return true;
  case TRANSFORM_VECTORISE: times->axes.items[position].kind = AXIS_PARALLEL; return true;
  case TRANSFORM_INTERCHANGE: return interchange(times, position, transform.other);
  case TRANSFORM_DISTRIBUTE: return distribute(times, schedule, loop);
  default: return !reorders(transform, loop);
  }
}

/* From the iterations of one end to their times. */
static isl_map *time_map(Checker *checker, const Times *times, bool is_sink) {
  Polys counters =
      counters_around(checker->algebra, is_sink ? times->dependence->sink : times->dependence->source);
  Polys values = {0};
  Model model = {checker};
  FOR_EACH(axis, times->axes) PUSH(checker->arena, values, is_sink ? axis.sink : axis.source);
  FOR_EACH(counter, counters) model_add_poly(&model, counter);
  FOR_EACH(value, values) model_add_poly(&model, value);
  model_open(&model);
  isl_map *map = model_relation(&model, model_universe(&model), counters, values, FIRST);
  model_close(&model);
  return map;
}

static bool runs_forwards(Checker *checker, const Times *times) {
  isl_map *sources = time_map(checker, times, false), *sinks = time_map(checker, times, true);
  isl_set *open = isl_map_deltas(
      isl_map_apply_range(isl_map_apply_domain(isl_map_copy(times->dependence->relation), sources), sinks));
  bool is_preserved = true;
  FOR_EACH(axis, times->axes) {
    is_preserved = is_preserved && !has_distance(open, axis_index, -1) &&
                   (axis.kind != AXIS_PARALLEL || !has_distance(open, axis_index, 1));
    if (axis.kind == AXIS_ORDERED) open = isl_set_fix_si(open, isl_dim_set, (unsigned)axis_index, 0);
  }
  isl_set_free(open);
  return is_preserved;
}

static bool is_preserved(Checker *checker, Schedule schedule, const Dependence *dependence) {
  Times times = {checker->algebra, dependence};
  if (!dependence->relation) return false;
  for (const Loop *loop = common_loop(dependence->source, dependence->sink); loop; loop = loop->parent) {
    Poly *counter = poly_symbol(checker->algebra, loop->counter);
    insert_axis(&times, 0, (Axis){AXIS_ORDERED, loop, counter, counter});
  }
  return ALL(transform, schedule, apply(&times, schedule, transform)) && runs_forwards(checker, &times);
}

/* Scalars have no relations. Those of the outermost loop are partial results and inductions, which any range
 * of its iterations can start afresh; the C compiler minds the scalars of a loop that it vectorises; and
 * chains leave the statements that carry one in order. */
static bool loses_scalar(Transform transform, const Loop *carrier) {
  bool keeps_ranges_whole =
      is_shared_out(transform) || transform.kind == TRANSFORM_DISTRIBUTE || transform.kind == TRANSFORM_TILE;
  return carrier->carries_scalar && transform.kind != TRANSFORM_VECTORISE &&
         transform.kind != TRANSFORM_CHAINS && !(carrier->depth == 1 && keeps_ranges_whole);
}

static const Dependence *violation_in(Checker *checker, Schedule schedule, const Loop *carrier) {
  bool is_reordered = false;
  bool is_free = carrier->is_independent ||
                 (carrier->owns_scratch && schedule_find(schedule, TRANSFORM_EXPAND, carrier));
  FOR_EACH(transform, schedule) {
    if (!reorders(transform, carrier)) continue;
    is_reordered = true;
    bool needs_none = transform.loop->id == carrier->id &&
                      (is_shared_out(transform) || (transform.kind == TRANSFORM_VECTORISE &&
                                                    !schedule_find(schedule, TRANSFORM_PIVOT, carrier)));
    if (loses_scalar(transform, carrier) || (needs_none && !is_free))
      return NEW(checker->arena, Dependence, carrier);
  }
  if (!is_reordered || is_free) return NULL;
  DependenceList list = carried_dependences(checker->nest, carrier);
  for (int i = 0; i < list.count; i++)
    if (!is_preserved(checker, schedule, &list.items[i])) return &list.items[i];
  return NULL;
}

const Dependence *violated_dependence(const Nest *nest, Schedule schedule) {
  Checker checker = checker_of(nest);
  const Dependence *violated = NULL;
  FOR_EACH(carrier, nest->loops)
    if (!violated) violated = violation_in(&checker, schedule, carrier);
  checker_release(&checker);
  return violated;
}
