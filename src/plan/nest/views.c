/* Points accesses at where a kernel finds their data: its environment, private copies and buffers. */
#include "ir/offload.h"
#include "plan/nest/lowering.h"

static Var *hoisted_var(Launch *launch, InvariantUse use) {
  Nest *nest = launch->nest;
  Arena *arena = nest->unit->arena;
  FOR_EACH(hoist, launch->hoisted)
    if (hoist.symbol == use.symbol && type_equal(hoist.var->type, use.node->type)) return hoist.var;
  const char *name =
      use.node->field ? use.node->field->name
                      : format(arena, "%s_value", node_root(use.node) ? node_root(use.node)->name : "fixed");
  Var *var = var_new(arena, name, use.node->type);
  PUSH(arena, launch->hoisted, (Hoist){var, use.symbol});
  return var;
}

/* A compiler must assume that any store may change g->nx or g->u; the guards know better. Invariant libm
 * calls move to the call site too: there the compiler folds the same ones as in the plain build, and a folded
 * result may differ from the library's in the last bit. */
void hoist_invariants(Launch *launch) {
  Nest *nest = launch->nest;
  FOR_EACH(use, nest->invariant_uses) {
    /* Other ranks need every pointer in the environment, even one that must be probed for. */
    bool is_needed = use.node->type->kind == TYPE_POINTER && directive_wants(nest->directive, TARGET_MPI);
    if ((use.symbol->cond == &cond_false && !is_needed) ||
        (use.array && (use.array->is_private || use.array->inspection)) || use.node->kind == NODE_VAR)
      continue;
    /* A boundary loop reads what the sweep before it writes, so it must read it when its turn comes. */
    if (!launch->construct->name && use.node->kind == NODE_INDEX && type_is_floating(use.node->type))
      continue;
    replace_node(use.node, node_var(nest->unit->arena, hoisted_var(launch, use)));
  }
}

Node *invariant_node(Launch *launch, Poly *poly) {
  Nest *nest = launch->nest;
  Arena *arena = nest->unit->arena;
  if (poly_is_constant(poly, &(int64_t){0})) return node_convert(arena, &type_index, poly_node(arena, poly));
  Symbol *symbol = symbol_intern(nest->algebra, (Symbol){SYMBOL_PRODUCT, .a = poly});
  return node_var(arena, hoisted_var(launch, (InvariantUse){index_constant(arena, 0), symbol}));
}

/* Other ranks need a pointer to be one in the environment. */
Node *invariant_value(Launch *launch, Symbol *symbol) {
  Arena *arena = launch->nest->unit->arena;
  if (symbol->type->kind != TYPE_POINTER)
    return invariant_node(launch, poly_symbol(launch->nest->algebra, symbol));
  Node *model = as_pointer_to(arena, &type_char, index_constant(arena, 0));
  return node_var(arena, hoisted_var(launch, (InvariantUse){model, symbol}));
}

/* A chunk's copy of private memory. */
typedef struct {
  Node *address, *shift;
} Window;

static Window window_numbered(Arena *arena, int index) {
  return (Window){node_intrinsic(arena, INTRINSIC_WINDOW, index),
                  node_intrinsic(arena, INTRINSIC_WINDOW_SHIFT, index)};
}

static Node *shifted(Arena *arena, Node *address, Type *type, Window window) {
  return cast_to(arena, type, CALL(arena, INTRINSIC_SHIFTED, address, window.shift));
}

static Node *marked(Arena *arena, Node *lvalue, Window window) {
  return as_pointer_to(arena, lvalue->type,
                       CALL(arena, INTRINSIC_MARKED, node_address(arena, lvalue), window.address,
                            index_constant(arena, lvalue->type->size)));
}

Node *addressable_lvalue(Node *lvalue) {
  if (lvalue->field && lvalue->field->bit_width >= 0) do
      lvalue = KID(lvalue, 0);
    while (lvalue->field && !lvalue->field->name[0]);
  return lvalue;
}

static void redirect(Arena *arena, const Access *access, Window window) {
  Node *node = access->node;
  if (access->through_pointer) {
    *node = *shifted(arena, node_detach(arena, node), node->type, window);
    return;
  }
  node = addressable_lvalue(node);
  Node *lvalue = node_detach(arena, node);
  *node = *node_deref(
      arena, access->is_write && access->array->needs_marks
                 ? marked(arena, lvalue, window)
                 : shifted(arena, node_address(arena, lvalue), type_pointer_to(arena, lvalue->type), window));
}

/* Writes go first: a node that is both read and written must be marked. */
static void redirect_group(Arena *arena, Arrays group, Window window) {
  Table done = {0};
  for (int writes = 1; writes >= 0; writes--)
    FOR_EACH(array, group)
      FOR_EACH(access, array->accesses) {
        if (access->is_write != writes || table_find_pointer(&done, access->node)) continue;
        table_put_pointer(arena, &done, access->node, access);
        redirect(arena, access, window);
      }
}

static Node *update(Arena *arena, const Reduction *reduction, Operator op, Node *pointer, Var *value) {
  Node *cell = node_deref(arena, pointer), *assignment = node_assign(arena, op, cell, node_var(arena, value));
  if (reduction->kind == REDUCE_SATURATING) {
    Node *full = cast_to(arena, cell->type, int_constant(arena, -1));
    return if_then(arena, compare(arena, OP_NE, node_copy(arena, cell), full), assignment);
  }
  if (op != OP_NONE) return assignment;
  Node *wins = compare(arena, reduction->op, node_var(arena, value), node_copy(arena, cell));
  if (reduction->kind == REDUCE_UNLESS_HOLDS)
    wins = node_not(arena, compare(arena, reduction->op, KID(wins, 1), KID(wins, 0)));
  if (reduction->kind == REDUCE_IGNORING_NAN)
    wins =
        node_join(arena, OP_OR, wins, compare(arena, OP_NE, node_copy(arena, cell), node_copy(arena, cell)));
  return if_then(arena, wins, assignment);
}

/* After a NaN, MAX forgets all earlier values. The mark makes the copy's element replace the original's. */
static Node *update_copy(Arena *arena, const Node *node, Var *cell, Var *value, Window window) {
  Node *updated = update(arena, node->reduction, node->op,
                         shifted(arena, node_var(arena, cell), cell->type, window), value);
  if (node->reduction->kind != REDUCE_UNLESS_HOLDS) return updated;
  Node *is_nan = compare(arena, OP_NE, node_var(arena, value), node_var(arena, value));
  return BLOCK(arena, updated,
               if_then(arena, is_nan, marked(arena, node_deref(arena, node_var(arena, cell)), window)));
}

/* The clause's section is not trusted: the runtime gives an element outside it another window, or none. */
static Node *update_stray(Arena *arena, const Node *node, Var *cell, Var *value, Window window) {
  Window stray = {node_intrinsic(arena, INTRINSIC_STRAY, 0), node_intrinsic(arena, INTRINSIC_STRAY_SHIFT, 0)};
  return BLOCK(arena,
               CALL(arena, INTRINSIC_FIND_STRAY, window.address, node_var(arena, cell),
                    index_constant(arena, cell->type->base->size)),
               if_then(arena, stray.address, update_copy(arena, node, cell, value, stray)));
}

static void redirect_accumulation(Arena *arena, Node *node, int index, SectionUpdate *update_inside) {
  Window window = window_numbered(arena, index);
  Var *cell = var_new(arena, "cell", type_pointer_to(arena, node->reduction->value.var->type)),
      *value = var_new(arena, "value", KID(node, 1)->type);
  Node *inside = CALL(arena, INTRINSIC_IS_INSIDE, node_var(arena, cell), window.address);
  Node *outside = update_stray(arena, node, cell, value, window);
  Node *own = update_inside
                  ? update_inside(arena, node, shifted(arena, node_var(arena, cell), cell->type, window),
                                  node_var(arena, value))
                  : update_copy(arena, node, cell, value, window);
  *node = *BLOCK(arena, node_declare(arena, value, KID(node, 1)),
                 node_declare(arena, cell, cast_to(arena, cell->type, node_address(arena, KID(node, 0)))),
                 NODE(arena, NODE_IF, NULL, inside, own, outside));
}

void redirect_section(Lowering *lowering, Node *code, int section, SectionUpdate *update_inside) {
  const Reduction *reduction = COPY_OF(lowering, lowering->launch->sections.items[section]->reduction);
  FOR_EACH_OF(node, nodes_under(lowering->arena, code))
    if (node->kind == NODE_ASSIGN && node->reduction == reduction)
      redirect_accumulation(lowering->arena, node, lowering->nest->private_groups.count + section,
                            update_inside);
}

void redirect_private_memory(Lowering *lowering) {
  FOR_EACH(group, lowering->nest->private_groups)
    redirect_group(lowering->arena, group, window_numbered(lowering->arena, group_index));
  for (int i = 0; i < lowering->launch->sections.count; i++)
    redirect_section(lowering, lowering->nest->loop, i, NULL);
}

static void shift_footprint(Lowering *lowering, const Footprint *footprint, Table *done) {
  Arena *arena = lowering->arena;
  Window buffer = {.shift = node_intrinsic(arena, INTRINSIC_BUFFER_SHIFT, footprint->shift)};
  FOR_EACH(access, footprint->whole->accesses) {
    Node *node = COPY_OF(lowering, access->node), *address = node_address(arena, node_detach(arena, node));
    if (table_find_pointer(done, node)) continue;
    table_put_pointer(arena, done, node, node);
    *node = *node_deref(arena, shifted(arena, address, address->type, buffer));
  }
}

/* A node that is read and written has two footprints, which overlap and so get one shift. */
void redirect_temporaries(Lowering *lowering) {
  Table done = {0};
  FOR_EACH(part, lowering->launch->parts)
    FOR_EACH(footprint, part->footprints)
      if (footprint->shift >= 0) shift_footprint(lowering, footprint, &done);
}

void watch_reads(Lowering *lowering) {
  Arena *arena = lowering->arena;
  Nodes done = {0};
  FOR_EACH(array, lowering->nest->guards.watched)
    FOR_EACH(access, array->accesses) {
      if (CONTAINS(done, access->node)) continue;
      PUSH(arena, done, access->node);
      Node *address = node_address(arena, node_detach(arena, access->node));
      Node *checked = CALL(arena, INTRINSIC_WATCH, int_constant(arena, array_index), address);
      checked->type = address->type;
      *access->node = *node_deref(arena, checked);
    }
}

/* A step such as i++ needs no flag: the iteration has assigned the variable before, unless it reads the value
 * from before the loop. */
void track_last_values(Nest *nest) {
  Arena *arena = nest->unit->arena;
  FOR_EACH_OF(node, nodes_under(arena, nest->loop)) {
    const Capture *capture = node_target(node) ? find_capture(nest->captures, node_target(node)->var) : NULL;
    if (!capture || !capture->is_set || (node->op != OP_NONE && !capture->is_read)) continue;
    Node *raise = assign_to(arena, capture->is_set, int_constant(arena, 1));
    replace_node(node, node_binary(arena, OP_COMMA, node->type, raise, node_detach(arena, node)));
  }
}
