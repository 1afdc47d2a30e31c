/* A floating-point sum must have the same bits on a GPU as on the processor, so that the runtime may run it
 * on either. If each point gives one term, threads compute the terms and a few of them add those up in the
 * processor's tree. Otherwise one thread runs each block of that tree, as a core would. */
#include "plan/cost.h"
#include "plan/gpu/gpu.h"

/* Of a partial result, since a block has one in shared memory for each of its threads. */
enum { LARGEST_PARTIAL = 128, FLAG_BYTES = 8 };

static bool is_in_tree(const Launch *launch, const Reduction *reduction) {
  return reduction_depends_on_order(reduction) &&
         !ANY(log, launch->offload->logs, log.reduction == reduction);
}

bool has_sums_in_tree(const Launch *launch) {
  return ANY(reduction, launch->nest->reductions, is_in_tree(launch, reduction));
}

/* A point's partial result is then the term itself, and combining it rounds as the loop does. */
static bool gives_plain_term(const Nest *nest, const Reduction *reduction, const Node *site) {
  const Var *total = reduction->value.var;
  return reduction->kind == REDUCE_FUNCTION ||
         !ANY(node, nodes_under(nest->unit->arena, (Node *)site),
              node->kind == NODE_ASSIGN && KID(node, 0)->var == total &&
                  (node->op == OP_DIV ||
                   (type_is_floating(KID(node, 1)->type) && KID(node, 1)->type->size > total->type->size)));
}

static bool has_one_term(const Nest *nest, const Reduction *reduction, const Loop *point) {
  Nodes sites = {0};
  FOR_EACH_OF(node, nodes_under(nest->unit->arena, nest->loop))
    if (node->reduction == reduction) PUSH(nest->unit->arena, sites, node);
  if (reduction->is_array || sites.count != 1) return false;
  return gives_plain_term(nest, reduction, sites.items[0]) &&
         node_contains(KID(point->node, LOOP_BODY), sites.items[0]) &&
         !ANY(loop, nest->loops, loop->depth > point->depth && node_contains(loop->node, sites.items[0]));
}

static int64_t partial_bytes(const Nest *nest) {
  int64_t bytes = 0;
  FOR_EACH(reduction, nest->reductions) {
    bytes += reduction->value.var->type->size + FLAG_BYTES;
    FOR_EACH(follower, reduction->followers) bytes += follower.var->type->size + FLAG_BYTES;
    FOR_EACH(preset, reduction->presets) bytes += preset.var->type->size + FLAG_BYTES;
  }
  FOR_EACH(capture, nest->captures) bytes += capture->is_set ? capture->var->type->size + FLAG_BYTES : 0;
  return bytes;
}

/* The user's own function has no lanes, and cannot be kept in order beside them. */
GpuKernelKind kind_for_sums(const Launch *launch, Loops band) {
  const Nest *nest = launch->nest;
  const Loop *point = LAST(band);
  bool has_lanes = schedule_find(launch->schedule, TRANSFORM_STRIP_MINE, point);
  if (partial_bytes(nest) > LARGEST_PARTIAL ||
      ANY(reduction, nest->reductions,
          is_in_tree(launch, reduction) &&
              (!has_one_term(nest, reduction, point) || (has_lanes && reduction->kind == REDUCE_FUNCTION))))
    return KERNEL_CHUNKS;
  return has_lanes && band.count == 1 && launch->offload->commutes && point->operations < LIGHT_TERM
             ? KERNEL_LANE_THREADS
             : KERNEL_SUMMING;
}

Schedule with_lanes_of_sums(const Launch *launch, Schedule schedule) {
  FOR_EACH(transform, launch->schedule)
    if (transform.kind == TRANSFORM_STRIP_MINE && serial_reductions(launch->nest).count == 0)
      schedule = schedule_with(launch->nest->unit->arena, schedule, transform);
  return schedule;
}
