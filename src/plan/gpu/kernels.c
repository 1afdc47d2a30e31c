/* Chooses a nest's kernels: which loops threads share, and along which of them neighbours lie. */
#include "analysis/effects/effects.h"
#include "plan/cost.h"
#include "plan/gpu/gpu.h"
#include "plan/nest/choose.h"
#include "plan/offload/offload.h"

#define EXACT_MATH                                                                                           \
  "sqrt fabs fmin fmax fdim floor ceil trunc round rint nearbyint fma fmod remainder copysign ldexp scalbn"

enum { LARGEST_LOCAL = 1 << 13 };

/* A thread can declare it as its own, which gives it another address. That hides all members of the variable.
 */
static bool can_be_local(const Nest *nest, Arrays group) {
  const Var *var = group.items[0]->var;
  if (ANY(array, group, array->var != var) ||
      ANY(array, nest->arrays,
          array->var == var && array->kind == ARRAY_MEMORY &&
              (!array->is_private || !array->is_discarded || array->needs_copy_in)))
    return false;
  return var && find_capture(nest->captures, var) && var->type->size > 0 &&
         var->type->size <= LARGEST_LOCAL && !observes_addresses(nest);
}

static bool can_be_atomic(const Reduction *reduction) {
  const Type *type = reduction->value.var->type;
  return type->kind == TYPE_INTEGER && (type->size == 4 || type->size == 8) && reduction->op != OP_MUL &&
         reduction->kind != REDUCE_FUNCTION;
}

/* Returns whether no thread needs copies from the runtime. */
static bool classify_privates(const Launch *launch) {
  const Nest *nest = launch->nest;
  Offload *offload = launch->offload;
  FOR_EACH(group, nest->private_groups)
    offload->local_privates |= (unsigned)can_be_local(nest, group) << group_index;
  FOR_EACH(array, launch->sections) {
    unsigned bit = 1U << (nest->private_groups.count + array_index);
    if (can_be_atomic(array->reduction)) offload->atomic_privates |= bit;
    if ((can_be_atomic(array->reduction) && !array_needs_ends(array)) ||
        ANY(log, offload->logs, log.array == array))
      offload->in_place_privates |= bit;
  }
  return (offload->local_privates | offload->atomic_privates | offload->in_place_privates) ==
         (1U << window_count(launch)) - 1;
}

static bool partials_commute(const Nest *nest) {
  FOR_EACH(reduction, nest->reductions) {
    bool is_plain = reduction->kind <= REDUCE_IGNORING_NAN ||
                    (reduction->kind != REDUCE_FUNCTION && type_is_integer(reduction->value.var->type));
    if (!reduction->is_array && (!is_plain || reduction->followers.count > 0)) return false;
  }
  return !ANY(capture, nest->captures, capture->is_set);
}

/* The loop that ends the body, if only declarations that may be repeated come before it. */
static Loop *perfect_inner(const Nest *nest, const Loop *outer) {
  Nodes statements = node_statements(nest->unit->arena, KID(outer->node, LOOP_BODY));
  FOR_EACH(statement, statements) {
    if (statement_index == statements.count - 1) return loop_at(nest, statement);
    FOR_EACH_OF(node, nodes_under(nest->unit->arena, statement))
      if (node->reduction ||
          (node_target(node) && find_capture(nest->captures, node_storage(node_target(node)))))
        return NULL;
    if (statement->kind != NODE_DECLARE || !type_is_scalar(statement->var->type) ||
        !statement_is_repeatable(nest, statement))
      return NULL;
  }
  return NULL;
}

static Loop *last_threaded(const Nest *nest, Schedule schedule) {
  Loops band = schedule_band(nest->unit->arena, schedule);
  return band.count < BOX_SIDES ? LAST(band) : NULL;
}

static bool try_threads(const Nest *nest, Schedule *schedule, Loop *loop) {
  return can_start_anywhere(nest->unit->arena, loop->parent, loop) &&
         try_transform(nest, schedule, (Transform){TRANSFORM_THREADS, loop});
}

/* Threads take the perfectly nested loops from the outside. Private arrays are a thread's own here. */
static Schedule perfect_nest(const Nest *nest) {
  Schedule schedule = outer_loop_alone(nest);
  if (nest->guards.inspected.count > 0) return schedule;
  for (Loop *loop; (loop = last_threaded(nest, schedule)) && (loop = perfect_inner(nest, loop));) {
    if (loop->owns_scratch)
      schedule = schedule_with(nest->unit->arena, schedule, (Transform){TRANSFORM_EXPAND, loop});
    if (!try_threads(nest, &schedule, loop)) break;
  }
  return schedule;
}

/* In `for i, for k, for j`, threads may take j too, and each run all of k. */
static Schedule skip_ordered_loop(const Nest *nest, Schedule schedule, Nodes excluded) {
  Loop *last = last_threaded(nest, schedule), *ordered = NULL;
  Nodes statements = last ? node_statements(nest->unit->arena, KID(last->node, LOOP_BODY)) : (Nodes){0};
  FOR_EACH(statement, statements) {
    if (CONTAINS(excluded, statement) || statement_is_repeatable(nest, statement)) continue;
    if (ordered || !(ordered = loop_at(nest, statement)) || !statement_leaves_no_scalar(nest, statement))
      return schedule;
  }
  Loop *inner = ordered && ordered->bound ? perfect_inner(nest, ordered) : NULL;
  if (inner && loop_restarts(nest->unit->arena, ordered) && loop_restarts(nest->unit->arena, inner))
    try_threads(nest, &schedule, inner);
  return schedule;
}

static bool is_next_along(Algebra *algebra, const Loop *loop, const Access *access, const Access *other) {
  Poly *next = poly_plus(algebra, poly_symbol(algebra, loop->counter), 1);
  return ALL(index, access->index,
             poly_substitute(algebra, index, loop->counter, next) == other->index.items[index_index]);
}

/* Whether neighbouring iterations load some of the same elements. */
static bool shares_loads(const Nest *nest, const Loop *loop) {
  FOR_EACH(array, nest->arrays)
    FOR_EACH(read, array->accesses)
      if (array->kind == ARRAY_MEMORY && !read->is_write && loop_encloses(loop, read->loop) &&
          ANY(other, array->accesses, !other->is_write && is_next_along(nest->algebra, loop, read, other)))
        return true;
  return false;
}

/* x is the loop along which most accesses are contiguous; the others follow from the inside. A
 * thread's points lie along the last, so that had better be one whose iterations share loads. */
static void choose_axes(const Nest *nest, GpuKernel *kernel) {
  int depth = kernel->loops.count, best = depth - 1, next = 0;
  for (int i = depth - 2; i >= 0 && kernel->kind == KERNEL_POINTS; i--)
    if (count_unit_strides(nest, kernel->loops.items[i]) >
        count_unit_strides(nest, kernel->loops.items[best]))
      best = i;
  kernel->axes[next++] = best;
  for (int i = depth - 1; i >= 0; i--)
    if (i != best) kernel->axes[next++] = i;
  for (; next < BOX_SIDES; next++) kernel->axes[next] = next;
  int middle = kernel->axes[1], last = kernel->axes[2];
  if (depth < BOX_SIDES || kernel->repeat == 1 || shares_loads(nest, kernel->loops.items[last]) ||
      !shares_loads(nest, kernel->loops.items[middle]))
    return;
  kernel->axes[1] = last;
  kernel->axes[2] = middle;
}

static void add_kernel(Launch *launch, GpuKernelKind kind, Schedule schedule, Nodes excluded, int part) {
  const Nest *nest = launch->nest;
  bool is_plain = kind == KERNEL_POINTS && launch->offload->logs.count == 0;
  Arena *arena = nest->unit->arena;
  GpuKernel *kernel = NEW(arena, GpuKernel, kind, schedule, schedule_band(arena, schedule), excluded,
                          .repeat = 1, .part = part);
  const Loop *point = LAST(kernel->loops);
  kernel->has_lanes =
      schedule_find(launch->schedule, TRANSFORM_STRIP_MINE, point) && serial_reductions(nest).count == 0;
  if (is_plain && !point->has_inner_loop && point->depth == kernel->loops.count &&
      point->operations < LIGHT_POINT)
    kernel->repeat = POINTS_A_THREAD;
  choose_axes(nest, kernel);
  Loop *depth = is_plain && !launch->forwards && window_count(launch) == 0 && !launch->environment.sets_errno
                    ? loop_with_panels(nest, kernel)
                    : NULL;
  if (depth) {
    GpuKernel *tiles = arena_copy(arena, kernel, sizeof *kernel);
    tiles->kind = KERNEL_PANELS;
    tiles->schedule = schedule_with(arena, schedule, (Transform){TRANSFORM_PACK, depth});
    kernel->kind = KERNEL_RIM;
    lower_gpu_kernel(launch, tiles);
  }
  lower_gpu_kernel(launch, kernel);
}

static void adapt_callees(const Unit *unit, Functions *callees) {
  FOR_EACH(callee, *callees) {
    Function *copy = callees->items[callee_index] = arena_copy(unit->arena, callee, sizeof *callee);
    copy->body = node_copy(unit->arena, BLOCK(unit->arena, callee->prologue, callee->body));
    adapt_to_device(unit, copy->body, false);
  }
}

static void add_kernel_for_each_part(Launch *launch) {
  const Nest *nest = launch->nest;
  Arena *arena = nest->unit->arena;
  Parts parts = split_into_parts(launch, false);
  FOR_EACH(part, parts) {
    Schedule schedule = with_part(arena, (Schedule){0}, part, TRANSFORM_THREADS),
             perfect = perfect_nest(nest);
    if (parts.count == 1 && schedule_band(arena, perfect).count > part->loops.count) schedule = perfect;
    add_kernel(launch, KERNEL_POINTS, skip_ordered_loop(nest, schedule, part->excluded), part->excluded,
               part_index);
  }
}

/* Errors of libm are ordered by the thread's point, so none may arise in code that several threads repeat. */
static bool needs_whole_iterations(const Launch *launch) {
  const Nest *nest = launch->nest;
  return launch->environment.orders_errno &&
         !sets_errno_only_in(nest, LAST(schedule_band(nest->unit->arena, perfect_nest(nest))));
}

static bool has_own_libm(const Launch *launch) {
  Nodes all = nodes_under(launch->nest->unit->arena, launch->nest->loop);
  FOR_EACH(callee, launch->offload->callees)
    PUSH_ALL(launch->nest->unit->arena, all, nodes_under(launch->nest->unit->arena, callee->body));
  return ANY(node, all,
             node->kind == NODE_CALL && is_library_math(node_callee(node)) &&
                 !is_math_function(node_callee(node)->name, EXACT_MATH));
}

static GpuKernelKind choose_kind(Launch *launch, bool needs_copies) {
  const Nest *nest = launch->nest;
  if (nest->seeks_wavefront) return KERNEL_WAVE;
  if (needs_copies || needs_whole_iterations(launch)) return KERNEL_CHUNKS;
  if (launch->offload->keeps_blocks)
    return kind_for_sums(launch, schedule_band(nest->unit->arena, perfect_nest(nest)));
  return nest_has_partials(nest) ? KERNEL_FOLDING : KERNEL_POINTS;
}

static Schedule schedule_of_kind(const Launch *launch, GpuKernelKind kind) {
  const Nest *nest = launch->nest;
  if (kind == KERNEL_WAVE) return wavefront_schedule(nest, &(const Dependence *){0});
  if (kind != KERNEL_CHUNKS) return perfect_nest(nest);
  return launch->offload->keeps_blocks ? with_lanes_of_sums(launch, outer_loop_alone(nest))
                                       : outer_loop_alone(nest);
}

Wait plan_kernels(Launch *launch) {
  const Nest *nest = launch->nest;
  Offload *offload = launch->offload;
  Wait obstacle = find_logs(launch);
  if (obstacle.reason) return obstacle;
  offload->commutes = partials_commute(nest);
  offload->keeps_blocks = has_sums_in_tree(launch);
  offload->has_own_libm = has_own_libm(launch);
  GpuKernelKind kind = choose_kind(launch, !classify_privates(launch));
  Schedule schedule = schedule_of_kind(launch, kind);
  if (offload->logs.count > 0)
    obstacle = count_terms(launch, LAST(schedule_band(nest->unit->arena, schedule)));
  if (obstacle.reason) return obstacle;
  adapt_callees(nest->unit, &offload->callees);
  if (kind == KERNEL_POINTS && window_count(launch) == 0 && !launch->environment.orders_errno &&
      !why_irregular(nest))
    add_kernel_for_each_part(launch);
  else
    add_kernel(launch, kind, schedule, (Nodes){0}, 0);
  return obstacle;
}
