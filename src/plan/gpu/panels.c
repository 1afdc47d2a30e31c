/* Products and their kin: all threads of a block's row read one operand, and those of a column the other.
 * Such reads go through panels in shared memory, which the block fills together, a stretch of the ordered
 * loop at a time. Each thread runs a tile of points, whose loops are jammed into one, and whose results stay
 * in registers. Every element keeps its order of operations. */
#include "plan/gpu/gpu.h"

/* The first three are as in runtime/gpu/program/kernels.h. */
enum { PANEL_THREADS = 16, TILE_POINTS = 4, PANEL_STEPS = 16, MOST_PANELS = 4, LARGEST_TILED_NEST = 400 };

typedef struct {
  Node *read;
  const Array *array;
  Poly *address;
  int axis; /* 0 for x, 1 for y */
} Panel;

typedef VEC(Panel) Panels;

typedef struct {
  Lowering *lowering;
  Arena *arena;
  const GpuKernel *kernel;
  const Loop *ordered;
  Panels panels;
  Var **iterations; /* by a loop's id, for those between the band and the ordered one */
  Var *step;        /* within a stretch */
} Tile;

static const Loop *side_of(const Nest *nest, const GpuKernel *kernel, int axis) {
  return nest->loops.items[kernel->loops.items[kernel->axes[axis]]->id];
}

static bool follows(Algebra *algebra, Poly *address, const Loop *loop) {
  Poly *stride = poly_coefficient(algebra, address, loop->counter);
  return !stride || stride != poly_constant(algebra, 0) || poly_depends_on(address, loop->counter);
}

/* The band's loops, and those around the ordered one, give all its iteration numbers. */
static bool is_linear(const Nest *nest, Poly *address) {
  FOR_EACH(loop, nest->loops) {
    Poly *stride = address ? poly_coefficient(nest->algebra, address, loop->counter) : NULL;
    if (!stride || stride->depth > 0) return false;
    address = poly_substitute(nest->algebra, address, loop->counter, poly_constant(nest->algebra, 0));
  }
  return address && address->depth == 0;
}

/* It comes in every iteration of the band and of the loops around the ordered one, and of no other. */
static bool is_steady_read(const Nest *nest, const GpuKernel *kernel, const Loop *ordered,
                           const Access *access) {
  const Loop *point = nest->loops.items[LAST(kernel->loops)->id];
  return access->node->access == access &&
         access->loop == (point->depth > ordered->depth ? point : ordered) &&
         loop_encloses(ordered, access->loop) && loop_encloses(point, access->loop) &&
         !view_may_change(nest, access->array) &&
         (access->node->type->kind == TYPE_INTEGER || access->node->type->kind == TYPE_FLOATING) &&
         access_is_unconditional(nest->algebra, access) && loop_is_rectangular(access->loop);
}

static Panels find_panels(const Nest *nest, const GpuKernel *kernel, const Loop *ordered) {
  Algebra *algebra = nest->algebra;
  Panels panels = {0};
  bool has_axis[2] = {false, false};
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses) {
      Poly *address =
          array->kind == ARRAY_MEMORY && !array->scans && is_steady_read(nest, kernel, ordered, access)
              ? address_of(algebra, access->node)
              : NULL;
      if (!is_linear(nest, address) || !follows(algebra, address, ordered) || panels.count == MOST_PANELS)
        continue;
      int axis = follows(algebra, address, side_of(nest, kernel, 1));
      if (axis == follows(algebra, address, side_of(nest, kernel, 0))) continue;
      has_axis[axis] = true;
      PUSH(nest->unit->arena, panels, (Panel){access->node, array, address, axis});
    }
  return has_axis[0] && has_axis[1] ? panels : (Panels){0};
}

/* Only lists of statements, and loops that every point runs alike, may lie on the way to the ordered loop. */
static bool can_jam(const Nest *nest, const Node *code, const Loop *ordered) {
  const Loop *loop = code->kind == NODE_LOOP ? loop_at(nest, code) : NULL;
  if (loop && (!loop->bound || !loop_is_rectangular(loop) || !loop_restarts(nest->unit->arena, loop)))
    return false;
  if (loop)
    return loop == ordered || (node_contains(KID(code, LOOP_BODY), ordered->node) &&
                               can_jam(nest, KID(code, LOOP_BODY), ordered));
  return is_statement_list(code) &&
         ANY(kid, code->kids, node_contains(kid, ordered->node) && can_jam(nest, kid, ordered));
}

Loop *loop_with_panels(const Nest *nest, const GpuKernel *kernel) {
  if (kernel->loops.count < 2 || node_count(nest->loop) > LARGEST_TILED_NEST ||
      ANY(node, nodes_under(nest->unit->arena, nest->loop),
          node->kind == NODE_CONTINUE || node->kind == NODE_GOTO ||
              (node->kind == NODE_DECLARE && !type_is_scalar(node->var->type))))
    return NULL;
  return FIND(loop, nest->loops,
              !CONTAINS(kernel->loops, loop) &&
                  !ANY(statement, kernel->excluded, node_contains(statement, loop->node)) &&
                  find_panels(nest, kernel, loop).count > 0 && can_jam(nest, nest->loop, loop));
}

static Node *panel_call(Node *call, int panel) {
  KID(call, 0)->value = panel;
  return call;
}

static Node *thread_on(Arena *arena, int axis) {
  return node_intrinsic(arena, axis == 0 ? INTRINSIC_THREAD_X : INTRINSIC_THREAD_Y, 0);
}

/* That of the block's first row or column, at the start of a stretch. */
static Node *blocks_first(const Lowering *lowering, const Loop *loop, const void *state) {
  const Tile *tile = state;
  int side = INDEX_OF(lowering->band, loop);
  if (side < 0) return tile->iterations[loop->id] ? node_var(tile->arena, tile->iterations[loop->id]) : NULL;
  for (int axis = 0; axis < 2; axis++)
    if (tile->kernel->axes[axis] == side)
      return index_operation(tile->arena, OP_SUB, box_first(tile->arena, side), thread_on(tile->arena, axis));
  return box_first(tile->arena, side);
}

static Node *stride_node(const Tile *tile, Panel panel, const Loop *loop) {
  return invariant_node(tile->lowering->launch,
                        poly_coefficient(tile->lowering->nest->algebra, panel.address, loop->counter));
}

static Node *fill_panels(const Tile *tile, Var *steps) {
  Arena *arena = tile->arena;
  Node *refill = BLOCK(arena, CALL(arena, INTRINSIC_BARRIER, ));
  FOR_EACH(panel, tile->panels) {
    Node *start = CALL(arena, INTRINSIC_DEVICE_ADDRESS,
                       address_node(tile->lowering, panel.array, panel.address, blocks_first, tile),
                       node_intrinsic(arena, INTRINSIC_VIEW_SHIFT, panel.array->view));
    PUSH(arena, refill->kids,
         panel_call(CALL(arena, INTRINSIC_FILL_PANEL, start,
                         stride_node(tile, panel, side_of(tile->lowering->nest, tile->kernel, panel.axis)),
                         stride_node(tile, panel, tile->ordered), node_var(arena, steps)),
                    panel_index));
  }
  PUSH(arena, refill->kids, CALL(arena, INTRINSIC_BARRIER, ));
  return refill;
}

/* Returns the panels' declarations. */
static Node *read_from_panels(const Tile *tile) {
  Arena *arena = tile->arena;
  Node *declarations = SEQUENCE(arena);
  FOR_EACH(panel, tile->panels) {
    Type *type = panel.read->type;
    PUSH(arena, declarations->kids,
         CALL(arena, INTRINSIC_DECLARE_PANEL, node_intrinsic(arena, INTRINSIC_PANEL, panel_index),
              cast_to(arena, type, index_constant(arena, 0))));
    *panel.read = *panel_call(
        CALL(arena, INTRINSIC_READ_PANEL, thread_on(arena, panel.axis), node_var(arena, tile->step)),
        panel_index);
    panel.read->type = type;
  }
  return declarations;
}

/* All uses of the array under `depth`, if they are of one element of the point's own. */
static Nodes uses_of_result(const Tile *tile, const Array *array, const Loop *depth, Nodes shared) {
  const Nest *nest = tile->lowering->nest;
  Nodes uses = {0};
  bool is_stored = false;
  if (ANY(overlap, nest->guards.overlaps,
          overlap.may_coincide && (overlap.written == array || overlap.other == array)))
    return uses;
  FOR_EACH(other, nest->arrays)
    FOR_EACH(access, other->accesses) {
      if (other->root != array->root || other->scans || !loop_encloses(depth, access->loop)) continue;
      if (other != array || !CONTAINS(shared, access->node) ||
          (uses.count > 0 && !node_equal(uses.items[0], access->node)))
        return (Nodes){0};
      is_stored |=
          access->is_write && access_is_unconditional(nest->algebra, access) &&
          loop_is_rectangular(access->loop) &&
          (loop_encloses(access->loop, tile->ordered) || CONTAINS(tile->lowering->band, access->loop));
      PUSH_UNIQUE(tile->arena, uses, access->node);
    }
  return is_stored ? uses : (Nodes){0};
}

/* Nothing is loaded or stored if the loops around the uses have no iterations. */
static void hold_results(const Tile *tile, const Loop *depth, Nodes shared, Node *before, Node *after) {
  Arena *arena = tile->arena;
  Node *runs = NULL;
  for (const Loop *loop = tile->ordered; loop != depth->parent; loop = loop->parent)
    if (!CONTAINS(tile->lowering->band, loop))
      runs = node_join(arena, OP_AND, runs,
                       compare(arena, OP_GT, whole_trips(tile->lowering, loop), index_constant(arena, 0)));
  FOR_EACH(array, tile->lowering->nest->arrays) {
    Nodes uses = array->kind == ARRAY_MEMORY && array->is_written ? uses_of_result(tile, array, depth, shared)
                                                                  : (Nodes){0};
    if (uses.count == 0) continue;
    Node *element = node_copy(arena, uses.items[0]);
    Var *sum = declare_new(arena, before, "sum", element->type, int_constant(arena, 0));
    PUSH(arena, before->kids, if_then(arena, node_copy(arena, runs), assign_to(arena, sum, element)));
    PUSH(arena, after->kids,
         if_then(arena, node_copy(arena, runs),
                 node_assign(arena, OP_NONE, node_copy(arena, element), node_var(arena, sum))));
    FOR_EACH(use, uses) *use = *node_var(arena, sum);
  }
}

/* A copy of one point's code for another of the tile. A thread's points lie a side of threads apart. */
static Node *point_of_tile(const Tile *tile, Node *model, int x, int y, Node *scratch) {
  Arena *arena = tile->arena;
  Table renamed = {0};
  declare_own_scratch(arena, model, &renamed, scratch);
  Node *copy = node_clone(arena, model, &renamed);
  FOR_EACH_OF(node, nodes_under(arena, copy))
    for (int axis = 0; axis < 2; axis++)
      if (node_equal(node, thread_on(arena, axis)) ||
          node_equal(node, box_first(arena, tile->kernel->axes[axis])))
        *node = *index_operation(arena, OP_ADD, node_detach(arena, node),
                                 index_constant(arena, (int64_t)(axis ? y : x) * PANEL_THREADS));
  return copy;
}

static Nodes kids_at(Arena *arena, Nodes copies, int index) {
  Nodes kids = {0};
  FOR_EACH(copy, copies)
    if (KID(copy, index)) PUSH(arena, kids, KID(copy, index));
  return kids;
}

static Node *in_stretches(const Tile *tile, Var *iteration, Node *body) {
  Arena *arena = tile->arena;
  Node *stretch = BLOCK(arena),
       *left = index_operation(arena, OP_SUB, whole_trips(tile->lowering, tile->ordered),
                               node_var(arena, iteration));
  Var *steps = declare_new(arena, stretch, "steps", &type_int,
                           CALL(arena, INTRINSIC_MIN, left, index_constant(arena, PANEL_STEPS)));
  PUSH(arena, stretch->kids, fill_panels(tile, steps));
  PUSH(arena, stretch->kids,
       counting_loop(arena, tile->step, node_var(arena, steps), int_constant(arena, 1), body));
  return counting_loop(arena, iteration, whole_trips(tile->lowering, tile->ordered),
                       index_constant(arena, PANEL_STEPS), stretch);
}

/* The copies have the model's shape. Their loops on the way to the ordered one become one. */
static Node *jam_copies(const Tile *tile, const Node *model, Nodes copies) {
  Arena *arena = tile->arena;
  Node *block = BLOCK(arena);
  if (model->kind != NODE_LOOP) {
    FOR_EACH(kid, model->kids)
      if (node_contains(kid, tile->ordered->node))
        PUSH(arena, block->kids, jam_copies(tile, kid, kids_at(arena, copies, kid_index)));
      else
        PUSH_ALL(arena, block->kids, kids_at(arena, copies, kid_index));
    block->kind = model->kind;
    return block;
  }
  const Loop *loop = loop_at(tile->lowering->nest, model);
  Node *body = BLOCK(arena);
  Nodes bodies = kids_at(arena, copies, LOOP_BODY);
  if (loop == tile->ordered)
    PUSH_ALL(arena, body->kids, bodies);
  else
    PUSH(arena, body->kids, jam_copies(tile, KID(model, LOOP_BODY), bodies));
  PUSH_ALL(arena, body->kids, kids_at(arena, copies, LOOP_STEP));
  PUSH_ALL(arena, block->kids, kids_at(arena, copies, LOOP_INIT));
  PUSH(arena, block->kids,
       loop == tile->ordered
           ? in_stretches(tile, tile->iterations[loop->id], body)
           : counting_loop(arena, tile->iterations[loop->id], whole_trips(tile->lowering, loop),
                           index_constant(arena, 1), body));
  return block;
}

/* Puts the statements around the loop, which keeps its Loop. */
static void surround(Arena *arena, Loop *loop, Node *before, Node *after) {
  Node *place = loop->node;
  loop->node = node_detach(arena, place);
  *place = *BLOCK(arena, before, loop->node, after);
}

void lower_register_tile(Lowering *lowering, const GpuKernel *kernel, Loop *ordered) {
  Arena *arena = lowering->arena;
  Nest *nest = lowering->nest;
  Tile tile = {lowering,
               arena,
               kernel,
               ordered,
               find_panels(nest, kernel, ordered),
               NEW_ARRAY(arena, Var *, nest->loops.count),
               var_new(arena, "step", &type_int)};
  Loop *depth = ordered;
  for (Loop *loop = ordered; loop; loop = loop->parent)
    if (!CONTAINS(lowering->band, loop))
      tile.iterations[(depth = loop)->id] = var_new(arena, "iteration", &type_index);
  Node *head = read_from_panels(&tile), *before = SEQUENCE(arena), *after = SEQUENCE(arena);
  hold_results(&tile, depth, share_addresses(lowering, NULL), before, after);
  surround(arena, depth, before, after);
  FOR_EACH(loop, lowering->band)
    *loop->node =
        *BLOCK(arena, restrict_to_box(lowering, loop, loop_index).setup, KID(loop->node, LOOP_BODY));
  Nodes copies = {0};
  for (int point = 0; point < TILE_POINTS * TILE_POINTS; point++)
    PUSH(arena, copies, point_of_tile(&tile, nest->loop, point % TILE_POINTS, point / TILE_POINTS, head));
  *nest->loop = *BLOCK(arena, head, jam_copies(&tile, nest->loop, copies));
}
