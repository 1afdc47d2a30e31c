/* Shared memory pays in a product: all threads of a block's row read one operand, and those of a column the
 * other. Such reads go through panels that the block fills together, a stretch of the ordered loop at a time.
 * A stencil's neighbours are left to the cache, which serves them as well. */
#include "ir/walk.h"
#include "plan/offload/offload.h"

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

static bool as_panel(Pattern *pattern, const Kernel *kernel, const Loop *ordered, Panel *panel) {
  Algebra *algebra = &pattern->algebra;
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

static bool is_steady_read(Pattern *pattern, const Access *access) {
  const Node *node = access->node;
  const Array *array = access->array;
  return node->access == access && node->kind == NODE_INDEX && !access->through_pointer &&
         array->level == 0 && !array->is_loose && !array->has_mixed_sizes && !array->parent &&
         !view_may_change(pattern, array) &&
         (node->type->kind == TYPE_INTEGER || node->type->kind == TYPE_FLOATING) &&
         access_is_unconditional(&pattern->algebra, access) && loop_is_rectangular(access->loop) &&
         !node_has_effects(pattern->unit->arena, access->node);
}

/* Each read must come in every iteration of the three loops, and of no other. */
static Panels find_panels(Pattern *pattern, const Kernel *kernel, const Loop *ordered) {
  Panels panels = {0};
  bool has_axis[2] = {false, false};
  FOR_EACH(array, pattern->arrays)
    FOR_EACH(access, array->accesses)
      for (Panel panel = {access}; panel.axis < 2 && panels.count < MOST_PANELS; panel.axis++) {
        if (array->kind != ARRAY_MEMORY || array->scans || !access->loop ||
            access->loop->depth != BOX_SIDES || !loop_encloses(ordered, access->loop) ||
            !loop_encloses(LAST(kernel->loops), access->loop) || !is_steady_read(pattern, access) ||
            !as_panel(pattern, kernel, ordered, &panel))
          continue;
        has_axis[panel.axis] = true;
        PUSH(pattern->unit->arena, panels, panel);
      }
  return has_axis[0] && has_axis[1] ? panels : (Panels){0};
}

Loop *loop_with_panels(Pattern *pattern, const Kernel *kernel) {
  if (kernel->loops.count != 2 || pattern->plan.forwards) return NULL;
  FOR_EACH(loop, pattern->loops)
    if (!CONTAINS(kernel->loops, loop) && find_panels(pattern, kernel, loop).count > 0) return loop;
  return NULL;
}

static Node *code(Arena *arena, Type *type, const char *text) { return node_literal(arena, type, text); }

static Node *fill_panel(Pattern *pattern, const Kernel *kernel, Panel panel, const char *name, Node *left) {
  Arena *arena = pattern->unit->arena;
  Node *call =
      node_call(arena, &type_void, format(arena, "%s.fill", name), invariant_node(pattern, panel.start),
                code(arena, &type_index,
                     format(arena, "pcc_views[%d]", view_of(pattern->remote, panel.access->array))));
  PUSH(arena, call->kids, invariant_node(pattern, panel.across));
  PUSH(arena, call->kids, invariant_node(pattern, panel.along));
  PUSH(arena, call->kids,
       code(arena, &type_index,
            format(arena, "pcc_box.first[%d] - threadIdx.%c", kernel->axes[panel.axis], "xy"[panel.axis])));
  PUSH(arena, call->kids, code(arena, &type_index, "pcc_step"));
  PUSH(arena, call->kids, left);
  return call;
}

Node *read_through_panels(Pattern *pattern, const Kernel *kernel, Loop *ordered) {
  Arena *arena = pattern->unit->arena;
  Panels panels = find_panels(pattern, kernel, ordered);
  Node *declarations = NODE(arena, NODE_SEQUENCE, NULL, code(arena, &type_void, "long pcc_step = -1"));
  Node *refill = NODE(arena, NODE_BLOCK, NULL, code(arena, &type_void, "__syncthreads()"));
  FOR_EACH(panel, panels) {
    const char *name = format(arena, "pcc_panel_%d", panel_index);
    Node *read = panel.access->node;
    PUSH(arena, declarations->kids,
         code(arena, &type_void, format(arena, "__shared__ pragmacc_panel<%s> %s", read->type->name, name)));
    PUSH(arena, refill->kids, fill_panel(pattern, kernel, panel, name, whole_trips(pattern, ordered)));
    *read = *code(arena, read->type, format(arena, "%s.at(threadIdx.%c, pcc_step)", name, "xy"[panel.axis]));
  }
  PUSH(arena, refill->kids, code(arena, &type_void, "__syncthreads()"));
  Node *is_due = code(arena, &type_int, "++pcc_step % PRAGMACC_PANEL_SIDE == 0");
  KID(ordered->node, LOOP_BODY) =
      NODE(arena, NODE_BLOCK, NULL, NODE(arena, NODE_IF, NULL, is_due, refill, NULL),
           KID(ordered->node, LOOP_BODY));
  ordered->node->is_lane_loop = true;
  return declarations;
}
