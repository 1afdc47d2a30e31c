/* A kernel's body is the nest's tree, with the loops that threads share confined to a box. */
#include "plan/gpu/gpu.h"
#include "plan/nest/choose.h"

static Loop *streamed_loop(const Lowering *lowering, const GpuKernel *kernel) {
  return kernel->repeat > 1 ? lowering->band.items[kernel->axes[kernel->loops.count - 1]] : NULL;
}

/* Forwarding has made copies of accesses that analysis does not know, so their values cannot be carried. All
 * headers are read before the first loop changes, and inner loops change first. */
static void confine_to_box(Lowering *lowering, GpuKernel *kernel) {
  Arena *arena = lowering->arena;
  bool has_lanes = schedule_find(kernel->schedule, TRANSFORM_STRIP_MINE, NULL);
  VEC(CountedLoop) counted = {0};
  send_terms_to_logs(lowering);
  if (kernel->kind != KERNEL_CHUNKS) share_addresses(lowering, streamed_loop(lowering, kernel));
  FOR_EACH(loop, lowering->nest->loops)
    if (CONTAINS(lowering->band, loop))
      PUSH(arena, counted, restrict_to_box(lowering, loop, INDEX_OF(lowering->band, loop)));
    else if (schedule_find(lowering->schedule, TRANSFORM_STRIP_MINE, loop))
      PUSH(arena, counted, count_iterations(arena, loop));
  track_last_values(lowering->nest);
  if (!lowering->launch->forwards && !has_lanes)
    kernel->carried = carry_neighbours(lowering->nest, LAST(lowering->band));
  for (int i = counted.count - 1; i >= 0; i--) rebuild_loop(lowering, counted.items[i]);
}

/* A thread runs the same iterations of these as a rank does. */
static void match_with_part(const Launch *launch, GpuKernel *kernel) {
  kernel->part = launch->parts.count > 1 ? kernel->part : 0;
  Loops loops = launch->parts.items[kernel->part]->loops;
  kernel->shared = 1;
  while (kernel->kind == KERNEL_POINTS && kernel->shared < loops.count &&
         kernel->shared < kernel->loops.count &&
         loops.items[kernel->shared] == kernel->loops.items[kernel->shared])
    kernel->shared++;
}

static Node *lower_body(Launch *launch, GpuKernel *kernel, bool arrays_are_apart) {
  const Unit *unit = launch->nest->unit;
  Lowering lowering = start_lowering(launch, kernel->schedule);
  for (int i = 0; i < lowering.nest->guards.overlaps.count && arrays_are_apart; i++)
    lowering.nest->guards.overlaps.items[i].may_coincide = false;
  FOR_EACH(statement, kernel->excluded) *COPY_OF(&lowering, statement) = *SEQUENCE(unit->arena);
  if (kernel->kind == KERNEL_WAVE)
    confine_wavefront(&lowering);
  else if (kernel->kind == KERNEL_PANELS)
    lower_register_tile(&lowering, kernel, schedule_find(lowering.schedule, TRANSFORM_PACK, NULL)->loop);
  else
    confine_to_box(&lowering, kernel);
  Node *body = node_copy(unit->arena, lowering.nest->loop);
  redirect_to_views(&lowering, body);
  adapt_to_device(unit, body, launch->environment.sets_errno);
  return body;
}

/* The guards let two arrays be the same one, which keeps their values out of registers. If that matters, the
 * kernel gets a second body for the usual case. */
void lower_gpu_kernel(Launch *launch, GpuKernel *kernel) {
  Arena *arena = launch->nest->unit->arena;
  match_with_part(launch, kernel);
  kernel->body = lower_body(launch, kernel, false);
  int carried = kernel->carried;
  Node *test = LAST(kernel->loops)->has_inner_loop && kernel->kind == KERNEL_POINTS
                   ? test_for_distinct_arrays(launch)
                   : NULL;
  Node *usual =
      test && !node_contains_kind(kernel->body, NODE_LABEL) ? lower_body(launch, kernel, true) : NULL;
  if (kernel->carried > carried)
    kernel->body = NODE(arena, NODE_IF, NULL, test, BLOCK(arena, usual), BLOCK(arena, kernel->body));
  PUSH(arena, launch->offload->kernels, kernel);
}
