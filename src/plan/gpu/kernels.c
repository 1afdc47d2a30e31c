/* Chooses a pattern's kernels: which loops threads share, and along which of them neighbours lie. A kernel's
 * body is the pattern's tree with those loops confined to a box. */
#include "analysis/effects/environment.h"
#include "ir/walk.h"
#include "plan/offload/offload.h"

enum { LARGEST_LOCAL = 1 << 13, POINTS_A_THREAD = 4, LIGHT_POINT = 200 };

/* A thread can declare it as its own, which gives it another address. */
static bool can_be_local(const Pattern *pattern, Arrays group) {
  const Var *var = group.items[0]->var;
  FOR_EACH(array, group)
    if (!array->is_discarded || array->needs_copy_in || array->var != var) return false;
  return var && pattern_capture(pattern, var) && var->type->size > 0 && var->type->size <= LARGEST_LOCAL &&
         !observes_addresses(pattern);
}

static bool can_be_atomic(const Reduction *reduction) {
  const Type *type = reduction->value.var->type;
  return type->kind == TYPE_INTEGER && (type->size == 4 || type->size == 8) && reduction->op != OP_MUL &&
         reduction->kind != REDUCE_FUNCTION;
}

/* Returns whether no thread needs copies from the runtime. */
static bool classify_privates(Pattern *pattern) {
  Remote *remote = pattern->remote;
  FOR_EACH(group, pattern->private_groups)
    remote->local_privates |= (unsigned)can_be_local(pattern, group) << group_index;
  FOR_EACH(array, pattern->plan.sections)
    remote->atomic_privates |= (unsigned)can_be_atomic(array->reduction)
                               << (pattern->private_groups.count + array_index);
  return (remote->local_privates | remote->atomic_privates) == (1U << window_count(pattern)) - 1;
}

static bool partials_commute(const Pattern *pattern) {
  FOR_EACH(reduction, pattern->reductions) {
    bool is_plain = reduction->kind <= REDUCE_IGNORING_NAN ||
                    (reduction->kind != REDUCE_FUNCTION && type_is_integer(reduction->value.var->type));
    if (!reduction->is_array && (!is_plain || reduction->followers.count > 0)) return false;
  }
  FOR_EACH(capture, pattern->captures)
    if (capture->is_set) return false;
  return true;
}

/* The loop that ends the body, if only declarations that may be repeated come before it. */
static Loop *perfect_inner(const Pattern *pattern, const Loop *outer) {
  Arena *arena = pattern->unit->arena;
  Nodes statements = node_statements(arena, KID(outer->node, LOOP_BODY));
  FOR_EACH(statement, statements) {
    if (statement_index == statements.count - 1) return loop_at(pattern, statement);
    Nodes all = nodes_under(arena, statement);
    FOR_EACH(node, all)
      if (node->reduction || (node_target(node) && pattern_capture(pattern, node_storage(node_target(node)))))
        return NULL;
    if (statement->kind != NODE_DECLARE || !type_is_scalar(statement->var->type) ||
        !statement_is_repeatable(pattern, statement))
      return NULL;
  }
  return NULL;
}

/* Private arrays are a thread's own here, so a loop that only they tie together is independent. */
static Loops perfect_nest(const Pattern *pattern) {
  Loops loops = {0};
  for (Loop *loop = pattern->loops.items[0]; loop && loops.count < BOX_SIDES;
       loop = perfect_inner(pattern, loop)) {
    Loop alone = *loop;
    alone.is_independent |= loop->owns_scratch;
    if (loops.count > 0 && !can_start_anywhere(pattern->unit->arena, LAST(loops), &alone)) break;
    PUSH(pattern->unit->arena, loops, loop);
  }
  return loops;
}

static bool has_own_subscript(Pattern *pattern, const Access *a, const Access *b, const Loop *loop,
                              int depth) {
  Algebra *algebra = &pattern->algebra;
  FOR_EACH(index, a->index) {
    int64_t slope = 0;
    if (a->index.count != b->index.count || index != b->index.items[index_index] || !poly_is_affine(index))
      continue;
    Poly *rest = poly_substitute(algebra, index, loop->counter, poly_constant(algebra, 0));
    if (poly_is_constant(poly_coefficient(algebra, index, loop->counter), &slope) && slope && rest &&
        rest->depth <= depth)
      return true;
  }
  return false;
}

static bool may_be_one(const Pattern *pattern, const Array *written, const Array *other) {
  FOR_EACH(overlap, pattern->guards.overlaps)
    if (overlap.may_coincide && ((overlap.written == written && overlap.other == other) ||
                                 (overlap.written == other && overlap.other == written)))
      return true;
  return written == other;
}

/* Whether each iteration of `loop` keeps to elements of its own through all iterations of `around`. */
static bool keeps_own_elements(Pattern *pattern, const Loop *loop, const Loop *around) {
  FOR_EACH(array, pattern->arrays)
    FOR_EACH(write, array->accesses) {
      if (!write->is_write || array->kind > ARRAY_LOCAL || !loop_encloses(around, write->loop) ||
          (array->kind == ARRAY_LOCAL && array->declared_depth >= loop->depth))
        continue;
      FOR_EACH(other, pattern->arrays)
        FOR_EACH(access, other->accesses)
          if (may_be_one(pattern, array, other) && loop_encloses(around, access->loop) &&
              !has_own_subscript(pattern, write, access, loop, around->depth - 1))
            return false;
    }
  return true;
}

/* In `for i, for k, for j`, threads may take j too, and each run all of k. */
static void skip_ordered_loop(Pattern *pattern, Loops *loops, Nodes excluded) {
  Arena *arena = pattern->unit->arena;
  Nodes statements = node_statements(arena, KID(LAST(*loops)->node, LOOP_BODY));
  Loop *ordered = NULL;
  FOR_EACH(statement, statements) {
    if (CONTAINS(excluded, statement) || statement_is_repeatable(pattern, statement)) continue;
    if (ordered || !(ordered = loop_at(pattern, statement)) ||
        !statement_leaves_no_scalar(pattern, statement))
      return;
  }
  Loop *inner =
      ordered && ordered->slack && !ordered->carries_scalar ? perfect_inner(pattern, ordered) : NULL;
  if (inner && loops->count < BOX_SIDES && can_start_anywhere(arena, ordered, inner) &&
      loop_restarts(arena, ordered) && loop_restarts(arena, inner) &&
      keeps_own_elements(pattern, inner, ordered))
    PUSH(arena, *loops, inner);
}

static int count_unit_strides(const Pattern *pattern, const Loop *loop) {
  int count = 0;
  FOR_EACH(array, pattern->arrays)
    FOR_EACH(access, array->accesses)
      if (array->kind == ARRAY_MEMORY && !array->is_private && access->index.count > 0 &&
          loop_encloses(loop, access->loop) && poly_depends_on(LAST(access->index), loop->counter))
        count += 1 + access->is_write;
  return count;
}

/* x is the loop along which most accesses are contiguous; the others follow from the inside. */
static void choose_axes(const Pattern *pattern, Kernel *kernel) {
  int depth = kernel->loops.count, best = depth - 1, next = 0;
  for (int i = depth - 2; i >= 0 && kernel->kind == KERNEL_POINTS; i--)
    if (count_unit_strides(pattern, kernel->loops.items[i]) >
        count_unit_strides(pattern, kernel->loops.items[best]))
      best = i;
  kernel->axes[next++] = best;
  for (int i = depth - 1; i >= 0; i--)
    if (i != best) kernel->axes[next++] = i;
  for (; next < BOX_SIDES; next++) kernel->axes[next] = next;
}

static void confine(Pattern *pattern, CountedLoop counted) {
  Arena *arena = pattern->unit->arena;
  Node *node = counted.loop->node, *block = NODE(arena, NODE_BLOCK, NULL, counted.setup);
  Var *left = declare_new(arena, block, "left", &type_index, counted.count);
  PUSH(arena, block->kids, count_down(arena, left, 1, KID(node, LOOP_STEP), KID(node, LOOP_BODY)));
  *node = *block;
}

static void shape_tree(Pattern *pattern, Kernel *kernel, Nodes excluded) {
  Arena *arena = pattern->unit->arena;
  if (kernel->kind == KERNEL_WAVE) {
    confine_wavefront(pattern, confine);
    return;
  }
  VEC(CountedLoop) counted = {0};
  pattern->plan.band = kernel->loops;
  Node *panels = NULL;
  if (kernel->kind == KERNEL_PANELS)
    panels = read_through_panels(pattern, kernel, loop_with_panels(pattern, kernel));
  else
    kernel->carried = carry_neighbours(pattern, kernel);
  FOR_EACH(loop, kernel->loops) PUSH(arena, counted, restrict_to_box(pattern, loop, loop_index));
  FOR_EACH(statement, excluded) *statement = *NODE(arena, NODE_SEQUENCE, NULL);
  track_last_values(pattern);
  FOR_EACH(loop, counted) confine(pattern, loop);
  if (panels) *pattern->loop = *NODE(arena, NODE_BLOCK, NULL, panels, node_detach(arena, pattern->loop));
}

/* The passes work on the pattern's own nodes, to which its analysis points, so those are put back after. */
static Node *shaped_copy(Pattern *pattern, Kernel *kernel, Nodes excluded) {
  Arena *arena = pattern->unit->arena;
  Nodes all = nodes_under(arena, pattern->loop), saved = {0};
  Loops band = pattern->plan.band;
  FOR_EACH(node, all) PUSH(arena, saved, node_detach(arena, node));
  shape_tree(pattern, kernel, excluded);
  Node *copy = node_copy(arena, pattern->loop);
  FOR_EACH(node, all) *node = *saved.items[node_index];
  pattern->plan.band = band;
  return copy;
}

static void write_kernel(Pattern *pattern, Kernel *kernel, Nodes excluded) {
  kernel->body = shaped_copy(pattern, kernel, excluded);
  redirect_to_views(pattern, kernel->body);
  if (pattern->unit->signed_overflow_wraps) make_overflow_wrap(pattern->unit->arena, kernel->body);
  check_device_calls(pattern, kernel->body);
  adapt_to_device(pattern->unit->arena, kernel->body);
  PUSH(pattern->unit->arena, pattern->remote->kernels, kernel);
}

static void add_kernel(Pattern *pattern, KernelKind kind, Loops loops, Nodes excluded) {
  Arena *arena = pattern->unit->arena;
  Kernel *kernel = NEW(arena, Kernel, kind, loops, .repeat = 1);
  const Loop *point = LAST(loops);
  if (kind == KERNEL_POINTS && !point->has_inner_loop && point->depth == loops.count &&
      point->operations < LIGHT_POINT)
    kernel->repeat = POINTS_A_THREAD;
  choose_axes(pattern, kernel);
  if (kind == KERNEL_POINTS && loop_with_panels(pattern, kernel)) {
    Kernel *tiles = arena_copy(arena, kernel, sizeof *kernel);
    tiles->kind = KERNEL_PANELS;
    kernel->kind = KERNEL_RIM;
    write_kernel(pattern, tiles, excluded);
  }
  write_kernel(pattern, kernel, excluded);
}

static void adapt_callees(Pattern *pattern) {
  Arena *arena = pattern->unit->arena;
  FOR_EACH(callee, pattern->remote->callees) {
    Function *copy = pattern->remote->callees.items[callee_index] = arena_copy(arena, callee, sizeof *callee);
    copy->body = node_copy(arena, NODE(arena, NODE_BLOCK, NULL, callee->prologue, callee->body));
    if (pattern->unit->signed_overflow_wraps) make_overflow_wrap(arena, copy->body);
    adapt_to_device(arena, copy->body);
  }
}

/* Errors of libm are ordered by the thread's point, so none may arise in code that several threads repeat. */
static bool needs_whole_iterations(Pattern *pattern) {
  if (!pattern->plan.environment.orders_errno) return false;
  Loops nest = perfect_nest(pattern);
  return !sets_errno_only_in(pattern, LAST(nest));
}

void plan_kernels(Pattern *pattern) {
  Nodes nothing = {0};
  bool needs_copies = !classify_privates(pattern);
  pattern->remote->commutes = partials_commute(pattern);
  adapt_callees(pattern);
  if (pattern->seeks_wavefront) {
    add_kernel(pattern, KERNEL_WAVE, pattern->wavefront, nothing);
  } else if (needs_copies || needs_whole_iterations(pattern)) {
    add_kernel(pattern, KERNEL_SHARES, (Loops){pattern->loops.items, 1, 1}, nothing);
  } else if (pattern_has_partials(pattern) || window_count(pattern) > 0 ||
             pattern->plan.environment.orders_errno) {
    add_kernel(pattern, pattern_has_partials(pattern) ? KERNEL_FOLDING : KERNEL_POINTS, perfect_nest(pattern),
               nothing);
  } else {
    Parts parts = split_into_parts(pattern);
    Loops nest = perfect_nest(pattern);
    if (parts.count == 1 && nest.count > parts.items[0]->loops.count) parts.items[0]->loops = nest;
    FOR_EACH(part, parts) {
      skip_ordered_loop(pattern, &part->loops, part->excluded);
      add_kernel(pattern, KERNEL_POINTS, part->loops, part->excluded);
    }
  }
}
