/* Shared memory pays in a product: all threads of a block's row read one operand, and those of a column the
 * other. Such reads go through panels that the block fills together, a stretch of the ordered loop at a time.
 * A stencil's neighbours are left to the cache, which serves them as well. */
#include "plan/gpu/gpu.h"

enum { MOST_PANELS = 4 };

/* Its address is start + across * (iteration of a thread's loop) + along * (iteration of the ordered one). */
typedef struct {
  const Access *access;
  int axis; /* 0 for x, 1 for y */
  Poly *start, *across, *along;
} Panel;

typedef VEC(Panel) Panels;

static Poly *address_of(Algebra *algebra, const Access *access) {
  const Array *array = access->array;
  Poly *address = poly_plus(algebra, poly_symbol(algebra, array->root), array->offset);
  FOR_EACH(index, access->index)
    address =
        poly_add(algebra, address, poly_mul(algebra, index, array->dimensions.items[index_index]->stride));
  return address;
}

static bool is_invariant(Poly *poly) { return poly && poly->depth == 0 && !poly->from_data; }

static bool as_panel(const Nest *nest, const GpuKernel *kernel, const Loop *ordered, Panel *panel) {
  Algebra *algebra = nest->algebra;
  const Access *access = panel->access;
  Symbol *side = kernel->loops.items[kernel->axes[panel->axis]]->counter;
  Poly *address = address_of(algebra, access), *zero = poly_constant(algebra, 0);
  if (!address) return false;
  panel->across = poly_coefficient(algebra, address, side);
  panel->along = poly_coefficient(algebra, address, ordered->counter);
  panel->start =
      poly_substitute(algebra, poly_substitute(algebra, address, side, zero), ordered->counter, zero);
  return is_invariant(panel->start) && is_invariant(panel->across) && is_invariant(panel->along) &&
         panel->across != zero && panel->along != zero;
}

static bool is_steady_read(const Nest *nest, const Access *access) {
  const Node *node = access->node;
  const Array *array = access->array;
  return node->access == access && node->kind == NODE_INDEX && !access->through_pointer &&
         array->level == 0 && !array->is_loose && !array->has_mixed_sizes && !array->parent &&
         !view_may_change(nest, array) &&
         (node->type->kind == TYPE_INTEGER || node->type->kind == TYPE_FLOATING) &&
         access_is_unconditional(nest->algebra, access) && loop_is_rectangular(access->loop) &&
         !node_has_effects(nest->unit->arena, access->node);
}

/* Each read must come in every iteration of the three loops, and of no other. */
static Panels find_panels(const Nest *nest, const GpuKernel *kernel, const Loop *ordered) {
  Panels panels = {0};
  bool has_axis[2] = {false, false};
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses)
      for (Panel panel = {access}; panel.axis < 2 && panels.count < MOST_PANELS; panel.axis++) {
        if (array->kind != ARRAY_MEMORY || array->scans || !access->loop ||
            access->loop->depth != BOX_SIDES || !loop_encloses(ordered, access->loop) ||
            !loop_encloses(LAST(kernel->loops), access->loop) || !is_steady_read(nest, access) ||
            !as_panel(nest, kernel, ordered, &panel))
          continue;
        has_axis[panel.axis] = true;
        PUSH(nest->unit->arena, panels, panel);
      }
  return has_axis[0] && has_axis[1] ? panels : (Panels){0};
}

Loop *loop_with_panels(const Nest *nest, const GpuKernel *kernel) {
  if (kernel->loops.count != 2) return NULL;
  return FIND(loop, nest->loops, !CONTAINS(kernel->loops, loop) && find_panels(nest, kernel, loop).count > 0);
}

static Node *panel_call(Node *call, int panel) {
  KID(call, 0)->value = panel;
  return call;
}

static Node *thread_on(Arena *arena, int axis) {
  return node_intrinsic(arena, axis == 0 ? INTRINSIC_THREAD_X : INTRINSIC_THREAD_Y, 0);
}

static Node *fill_panel(Lowering *lowering, const GpuKernel *kernel, Panel panel, Var *step,
                        const Loop *ordered) {
  Arena *arena = lowering->arena;
  Launch *launch = lowering->launch;
  Node *trips = whole_trips(lowering, ordered), *start = invariant_node(launch, panel.start);
  Node *across = invariant_node(launch, panel.across), *along = invariant_node(launch, panel.along);
  Node *first = index_operation(arena, OP_SUB, box_first(arena, kernel->axes[panel.axis]),
                                thread_on(arena, panel.axis));
  return CALL(arena, INTRINSIC_FILL_PANEL, start,
              node_intrinsic(arena, INTRINSIC_VIEW_SHIFT, panel.access->array->view), across, along, first,
              node_var(arena, step), trips);
}

Node *read_through_panels(Lowering *lowering, const GpuKernel *kernel, Loop *ordered) {
  Arena *arena = lowering->arena;
  Panels panels = find_panels(lowering->launch->nest, kernel, ordered);
  Node *declarations = SEQUENCE(arena), *loop = COPY_OF(lowering, ordered->node);
  Var *step = declare_new(arena, declarations, "step", &type_index, index_constant(arena, -1));
  Node *refill = BLOCK(arena, CALL(arena, INTRINSIC_BARRIER, ));
  FOR_EACH(panel, panels) {
    Node *read = COPY_OF(lowering, panel.access->node);
    Type *type = read->type;
    PUSH(arena, declarations->kids,
         CALL(arena, INTRINSIC_DECLARE_PANEL, node_intrinsic(arena, INTRINSIC_PANEL, panel_index),
              cast_to(arena, type, index_constant(arena, 0))));
    PUSH(arena, refill->kids, panel_call(fill_panel(lowering, kernel, panel, step, ordered), panel_index));
    *read = *panel_call(
        CALL(arena, INTRINSIC_READ_PANEL, thread_on(arena, panel.axis), node_var(arena, step)), panel_index);
    read->type = type;
  }
  PUSH(arena, refill->kids, CALL(arena, INTRINSIC_BARRIER, ));
  Node *next = node_assign(arena, OP_ADD, node_var(arena, step), index_constant(arena, 1));
  Node *is_due =
      node_not(arena, index_operation(arena, OP_MOD, next, node_intrinsic(arena, INTRINSIC_PANEL_SIDE, 0)));
  KID(loop, LOOP_BODY) = BLOCK(arena, if_then(arena, is_due, refill), KID(loop, LOOP_BODY));
  loop->is_lane_loop = true;
  return declarations;
}
