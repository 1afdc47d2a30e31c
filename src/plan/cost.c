#include "plan/cost.h"
#include "ir/openmp.h"

#include "ir/construct.h"
#include "ir/walk.h"

int64_t fixed_trips(const Loop *loop, int64_t otherwise) {
  int64_t bound;
  return poly_is_constant(loop->bound, &bound) ? bound / loop->step + 1 : otherwise;
}

int64_t window_points(const Loop *point, const Loop *inner) {
  int64_t points = 1;
  for (; inner != point && points < INT32_MAX; inner = inner->parent)
    points *= fixed_trips(inner, INT64_MAX) <= SHORT_ROW ? fixed_trips(inner, 0) : 0;
  return points;
}

bool is_data(const Array *array) {
  return array->kind == ARRAY_MEMORY && !array->scans && !array->is_only_guarded;
}

bool is_shared_data(const Array *array) { return is_data(array) && !array->is_private; }

/* 1 if the loop steps through neighbouring elements, -1 if it jumps, 0 if it stays. */
static int access_merit(const Nest *nest, const Access *access, const Loop *loop) {
  int merit = 0;
  FOR_EACH(index, access->index) {
    const Dimension *dimension = access->array->dimensions.items[index_index];
    int64_t stride, slope = 1;
    if (!poly_depends_on(index, loop->counter)) continue;
    poly_is_constant(poly_coefficient(nest->algebra, index, loop->counter), &slope);
    if (dimension->level < access->array->level || !poly_is_constant(dimension->stride, &stride) ||
        llabs(slope) > 2 || llabs(stride) > 2 * access->array->element_size)
      return -1;
    merit = 1;
  }
  return merit;
}

int stride_merit(const Nest *nest, const Loop *loop) {
  int merit = 0;
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses)
      if (is_shared_data(array) && !array->gave_rows && access->loop && !access->loop->has_inner_loop)
        merit += access_merit(nest, access, loop ? loop : access->loop) * (access->is_write ? 2 : 1);
  return merit;
}

bool has_only_short_strides(const Nest *nest, const Loop *loop) {
  return ALL(array, nest->arrays,
             !is_shared_data(array) || ALL(access, array->accesses, access_merit(nest, access, loop) >= 0));
}

int count_unit_strides(const Nest *nest, const Loop *loop) {
  int count = 0;
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses)
      if (array->kind == ARRAY_MEMORY && !array->is_private && access->index.count > 0 &&
          loop_encloses(loop, access->loop) && poly_depends_on(LAST(access->index), loop->counter))
        count += 1 + access->is_write;
  return count;
}

bool waits_on_itself(const Nest *nest) {
  bool waits = false;
  FOR_EACH(loop, nest->loops) {
    if (loop->has_inner_loop) continue;
    waits |= loop->carries_floating;
    FOR_EACH(array, nest->arrays)
      FOR_EACH(access, array->accesses)
        waits |= !loop->is_independent && access->loop == loop && access->is_write && array->element &&
                 type_is_floating(array->element);
  }
  return waits;
}

int vector_bits(const Launch *launch, int vector_size) {
  int64_t element = WIDEST_VECTOR / 8;
  FOR_EACH(array, launch->nest->arrays)
    if (array->kind == ARRAY_MEMORY && !array->gave_rows && !array->gave_root && !array->gave_values &&
        !array->is_only_guarded && array->element && array->element->size > 0 &&
        array->element->size < element)
      element = array->element->size;
  int64_t wanted = 8 * vector_size * (element > 8 ? 8 : element);
  return wanted <= NARROWEST_VECTOR                                        ? NARROWEST_VECTOR
         : wanted <= USUAL_VECTOR || !launch->vectors.suits_widest_vectors ? USUAL_VECTOR
                                                                           : WIDEST_VECTOR;
}

/* The points of a stencil or of a deeper nest are many, so the estimate serves, and allows tiles in time. */
static bool has_guessed_call(const Nest *nest) {
  bool may_be_short = nest->loops.count == 1 && nest->directive->kind != DIRECTIVE_STENCIL;
  return nest->opaque_calls.count > 0 || (nest->has_long_call && may_be_short);
}

bool has_guessed_work(const Nest *nest) {
  return has_guessed_call(nest) || ANY(loop, nest->loops, !loop->bound || loop->bound->from_data);
}

int weight_of_point(const Nest *nest) { return has_guessed_call(nest) ? GUESSED_TRIPS : 1; }

/* Where the compiler may fuse products, the original loop has other bits than the kernel. A rewritten file
 * asks its own compiler about that. Nor may timing decide which flags are raised. */
static bool may_run_original(const Launch *launch) {
  const Nest *nest = launch->nest;
  return !nest->has_nested_reduction && !nest->directive->threads && !nest->unit->options.verify &&
         !nest->unit->environment.raises_stray_flags &&
         (!launch->environment.bits_may_vary || nest->unit->environment.may_be_rebuilt);
}

/* A floating sum must give the same bits however small it is. */
int small_work(const Launch *launch) {
  if (launch->is_ordered || !may_run_original(launch)) return 0;
  return launch->is_guessed ? 1 : SMALL_WORK + WORK_PER_GUARDED_ARRAY * launch->nest->guards.arrays.count;
}

/* Inner loops other than the collapsed ones may be of any length. Only a launch fetches data from a device.
 */
int least_share(const Launch *launch) {
  const Sharing *sharing = launch->construct->sharing;
  if (!sharing || unit_has_remote_target(launch->nest->unit) ||
      launch->nest->loops.count > sharing->loops.count)
    return 1;
  return 1 + launch->small_work / (LAST(launch->nest->loops)->operations + 1);
}

static bool is_sum_into_variable(const Nest *nest, const Reduction *reduction) {
  const Capture *capture = find_capture(nest->captures, reduction->value.target->var);
  return reduction->kind == REDUCE_ARITHMETIC && reduction->op == OP_ADD && !reduction->is_array && capture &&
         !capture->by_address;
}

/* A short sum's terms are added in order, and their sum to the variable. If that is zero, the original loop
 * does the very same. */
int short_sum_work(const Launch *launch) {
  const Nest *nest = launch->nest;
  bool are_plain = ALL(reduction, nest->reductions,
                       !reduction_depends_on_order(reduction) || is_sum_into_variable(nest, reduction));
  if (!launch->is_ordered || !are_plain || nest->loops.count > 1 || launch->is_guessed ||
      !may_run_original(launch))
    return 0;
  return SHORT_SUM * nest->loops.items[0]->operations;
}

static bool has_masked_store(const Nest *nest) {
  return ANY(array, nest->arrays,
             is_shared_data(array) && ANY(access, array->accesses,
                                          access->is_write && access->loop && !access->loop->has_inner_loop &&
                                              access->when->from_data && !access->loop->test->from_data));
}

/* The widest vectors pay where arithmetic is the limit, and for masked stores, which AVX2 makes slowly. A
 * streaming loop only splits more cache lines with them, and has longer remainders. A loop with no pragma is
 * at a boundary, and not worth a third copy. */
LeafLevel widest_leaf(const Launch *launch) {
  if (launch->is_serial || !launch->vectors.has_vector_loop) return LEAF_BASELINE;
  int accesses = 0, operations = 0;
  FOR_EACH(array, launch->nest->arrays) accesses += is_data(array) ? array->accesses.count : 0;
  FOR_EACH(loop, launch->nest->loops) operations += loop->operations;
  bool is_dense = launch->tiling || schedule_find(launch->schedule, TRANSFORM_REGISTERS, NULL) ||
                  operations >= DENSE_ARITHMETIC * accesses || has_masked_store(launch->nest);
  return launch->vectors.has_vector_loop && launch->vectors.suits_widest_vectors && is_dense &&
                 launch->construct->name
             ? LEAF_AVX512
             : LEAF_AVX2;
}

/* In a stencil, the only loop that no subscript follows is the same for all accesses. */
static bool has_two_operands(const Nest *nest, const Loop *inner) {
  int long_loops = 0;
  Loops lacking = {0};
  for (Loop *loop = (Loop *)inner; loop; loop = loop->parent) {
    long_loops += fixed_trips(loop, INT64_MAX) >= TILE_ROWS;
    FOR_EACH(array, nest->arrays)
      if (array->kind == ARRAY_MEMORY &&
          ANY(access, array->accesses,
              !access->is_write && access->index.count > 0 && loop_encloses(access->loop, inner) &&
                  !access_varies_with(access, loop)))
        PUSH_UNIQUE(nest->unit->arena, lacking, loop);
  }
  return long_loops >= 3 && lacking.count >= 1 + loop_is_rectangular(inner);
}

bool may_be_dense(const Nest *nest) {
  return node_count(nest->loop) < LARGEST_DENSE_NEST && ANY(loop, nest->loops, has_two_operands(nest, loop));
}
int stride_rank(const Nest *nest, const Loop *loop) {
  int rank = 0;
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses) {
      int own = 0;
      FOR_EACH(index, access->index) {
        int64_t slope = 1;
        if (own || !is_shared_data(array) || array->gave_rows || !poly_depends_on(index, loop->counter))
          continue;
        poly_is_constant(poly_coefficient(nest->algebra, index, loop->counter), &slope);
        own = 16 * (access->index.count - index_index) - __builtin_clzll((uint64_t)llabs(slope) | 1) + 63;
      }
      rank += own * (access->is_write ? 2 : 1);
    }
  return rank;
}

/* A long body gains from a single vector, even with a scalar remainder, as in a product of 5x5 blocks. */
bool fills_few_vectors(const Nest *nest, const Loop *loop) {
  int64_t trips = fixed_trips(loop, 0);
  bool pays = loop->operations >= LONG_BODY ? trips >= 4 : trips >= SHORTEST_VECTOR_LOOP && trips % 4 == 0;
  return !loop->has_inner_loop && trips <= SHORT_ROW && pays &&
         ALL(array, nest->arrays,
             ALL(access, array->accesses, access->loop != loop || access_merit(nest, access, loop) >= 0));
}

int drawn_choice(const Nest *nest, const char *question, int count, int by_cost) {
  const char *seed = getenv("PRAGMACC_SCHEDULE_SEED");
  if (!seed || same(seed, "0")) return by_cost;
  unsigned state = (unsigned)nest->site->at.offset;
  for (const char *at = format(nest->unit->arena, "%s %s", seed, question); *at; at++)
    state = state * 31 + (unsigned char)*at;
  return rand_r(&state) % count;
}
