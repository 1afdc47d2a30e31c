#include "ir/offload.h"
#include "ir/walk.h"
#include "plan/nest/lowering.h"

static Var *hoisted_var(Pattern *pattern, InvariantUse use) {
  Arena *arena = pattern->unit->arena;
  FOR_EACH(hoist, pattern->plan.hoisted)
    if (hoist.symbol == use.symbol && type_equal(hoist.var->type, use.node->type)) return hoist.var;
  const char *name =
      use.node->field ? use.node->field->name
                      : format(arena, "%s_value", node_root(use.node) ? node_root(use.node)->name : "fixed");
  Var *var = var_new(arena, name, use.node->type);
  PUSH(arena, pattern->plan.hoisted, (Hoist){var, use.symbol});
  return var;
}

/* A compiler must assume that any store may change g->nx or g->u; the guards know better. Invariant libm
 * calls move to the call site too: there the compiler folds the same ones as in the plain build, and a folded
 * result may differ from the library's in the last bit. */
void hoist_invariants(Pattern *pattern) {
  FOR_EACH(use, pattern->invariant_uses) {
    /* Other ranks need every pointer in the environment, even one that must be probed for. */
    bool is_needed = use.node->type->kind == TYPE_POINTER && directive_wants(pattern->directive, TARGET_MPI);
    if ((use.symbol->cond == &cond_false && !is_needed) || (use.array && use.array->is_private) ||
        use.node->kind == NODE_VAR)
      continue;
    /* A boundary loop reads what the sweep before it writes, so it must read it when its turn comes. */
    if (!pattern->name && use.node->kind == NODE_INDEX && type_is_floating(use.node->type)) continue;
    Location at = use.node->at;
    *use.node = *node_var(pattern->unit->arena, hoisted_var(pattern, use));
    use.node->at = at;
  }
}

Node *invariant_node(Pattern *pattern, Poly *poly) {
  Arena *arena = pattern->unit->arena;
  if (poly_is_constant(poly, &(int64_t){0})) return node_convert(arena, &type_index, poly_node(arena, poly));
  Symbol *symbol = symbol_intern(&pattern->algebra, (Symbol){SYMBOL_PRODUCT, .a = poly});
  return node_var(arena, hoisted_var(pattern, (InvariantUse){node_integer(arena, &type_index, 0), symbol}));
}

/* `window` is the C text of one. */
static Node *shifted(Arena *arena, Node *address, Type *type, const char *window) {
  Node *shift = node_literal(arena, &type_index, format(arena, "%s.shift", window));
  return NODE(arena, NODE_CAST, type, node_call(arena, &type_void, "pragmacc_own", address, shift));
}

static Node *window_address(Arena *arena, const char *window) {
  return node_literal(arena, &type_index, format(arena, "&%s", window));
}

static Node *marked(Arena *arena, Node *lvalue, const char *window) {
  Node *call = node_call(arena, &type_void, "pragmacc_mark", node_address(arena, lvalue),
                         window_address(arena, window));
  PUSH(arena, call->kids, node_integer(arena, &type_index, lvalue->type->size));
  return NODE(arena, NODE_CAST, type_pointer_to(arena, lvalue->type), call);
}

static const char *window_name(Arena *arena, int index) { return format(arena, "pcc_window_%d", index); }

static void redirect(Arena *arena, const Access *access, const char *window) {
  Node *node = access->node;
  if (access->through_pointer) {
    *node = *shifted(arena, node_detach(arena, node), node->type, window);
    return;
  }
  if (node->field && node->field->bit_width >= 0) do
      node = KID(node, 0);
    while (node->field && !node->field->name[0]);
  Node *lvalue = node_detach(arena, node);
  *node = *node_deref(
      arena, access->is_write && access->array->needs_marks
                 ? marked(arena, lvalue, window)
                 : shifted(arena, node_address(arena, lvalue), type_pointer_to(arena, lvalue->type), window));
}

/* Writes go first: a node that is both read and written must be marked. */
static void redirect_group(Arena *arena, Arrays group, const char *window) {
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
  if (op != OP_NONE) return assignment;
  Node *wins = node_binary(arena, reduction->op, &type_int, node_var(arena, value), node_copy(arena, cell));
  if (reduction->kind == REDUCE_UNLESS_HOLDS)
    wins = node_not(arena, node_binary(arena, reduction->op, &type_int, KID(wins, 1), KID(wins, 0)));
  if (reduction->kind == REDUCE_IGNORING_NAN)
    wins = node_join(arena, OP_OR, wins,
                     node_binary(arena, OP_NE, &type_int, node_copy(arena, cell), node_copy(arena, cell)));
  return NODE(arena, NODE_IF, NULL, wins, assignment, NULL);
}

/* After a NaN, MAX forgets all earlier values. The mark makes the copy's element replace the original's. */
static Node *update_copy(Arena *arena, const Node *node, Var *cell, Var *value, const char *window) {
  Node *updated = update(arena, node->reduction, node->op,
                         shifted(arena, node_var(arena, cell), cell->type, window), value);
  if (node->reduction->kind != REDUCE_UNLESS_HOLDS) return updated;
  Node *is_nan = node_binary(arena, OP_NE, &type_int, node_var(arena, value), node_var(arena, value));
  return NODE(arena, NODE_BLOCK, NULL, updated,
              NODE(arena, NODE_IF, NULL, is_nan,
                   marked(arena, node_deref(arena, node_var(arena, cell)), window), NULL));
}

/* The clause's section is not trusted: the runtime gives an element outside it another window, or none. */
static Node *update_stray(Arena *arena, const Node *node, Var *cell, Var *value, const char *window) {
  Node *stray = node_call(arena, &type_int, "pcc_stray = pragmacc_stray", window_address(arena, window),
                          node_var(arena, cell));
  PUSH(arena, stray->kids, node_integer(arena, &type_index, cell->type->base->size));
  return NODE(arena, NODE_BLOCK, NULL, node_literal(arena, &type_void, "const pragmacc_window *pcc_stray"),
              stray,
              NODE(arena, NODE_IF, NULL, node_literal(arena, &type_int, "pcc_stray"),
                   update_copy(arena, node, cell, value, "pcc_stray[0]"), NULL));
}

void redirect_accumulation(Arena *arena, Node *node, int index, SectionUpdate *update_inside) {
  const char *window = window_name(arena, index);
  Var *cell = var_new(arena, "cell", type_pointer_to(arena, node->reduction->value.var->type)),
      *value = var_new(arena, "value", KID(node, 1)->type);
  Node *inside =
      node_call(arena, &type_int, "pragmacc_is_inside", node_var(arena, cell), window_address(arena, window));
  Node *outside = update_stray(arena, node, cell, value, window);
  Node *own = update_inside
                  ? update_inside(arena, node, shifted(arena, node_var(arena, cell), cell->type, window),
                                  node_var(arena, value))
                  : update_copy(arena, node, cell, value, window);
  *node =
      *NODE(arena, NODE_BLOCK, NULL, node_declare(arena, value, KID(node, 1)),
            node_declare(arena, cell, NODE(arena, NODE_CAST, cell->type, node_address(arena, KID(node, 0)))),
            NODE(arena, NODE_IF, NULL, inside, own, outside));
}

void redirect_private_memory(Pattern *pattern) {
  Arena *arena = pattern->unit->arena;
  FOR_EACH(group, pattern->private_groups) redirect_group(arena, group, window_name(arena, group_index));
  Nodes all = nodes_under(arena, pattern->loop);
  FOR_EACH(array, pattern->plan.sections)
    FOR_EACH(node, all)
      if (node->kind == NODE_ASSIGN && node->reduction == array->reduction)
        redirect_accumulation(arena, node, pattern->private_groups.count + array_index, NULL);
}

static void shift_footprint(Arena *arena, const Footprint *footprint, Table *done) {
  FOR_EACH(access, footprint->whole->accesses) {
    Node *node = access->node, *lvalue = node_detach(arena, node);
    if (table_find_pointer(done, node)) continue;
    table_put_pointer(arena, done, node, node);
    Node *shift = node_literal(arena, &type_index, format(arena, "pcc_shift_%d", footprint->shift));
    *node = *node_deref(
        arena, NODE(arena, NODE_CAST, type_pointer_to(arena, lvalue->type),
                    node_call(arena, &type_void, "pragmacc_own", node_address(arena, lvalue), shift)));
  }
}

/* A node that is read and written has two footprints, which overlap and so get one shift. */
void redirect_temporaries(Pattern *pattern) {
  Table done = {0};
  FOR_EACH(part, pattern->plan.parts)
    FOR_EACH(footprint, part->footprints)
      if (footprint->shift >= 0) shift_footprint(pattern->unit->arena, footprint, &done);
}

/* A step such as i++ needs no flag: the iteration has assigned the variable before, unless it reads the value
 * from before the loop. */
void track_last_values(Pattern *pattern) {
  Arena *arena = pattern->unit->arena;
  Nodes all = nodes_under(arena, pattern->loop);
  FOR_EACH(node, all) {
    const Capture *capture =
        node_target(node) && node_target(node)->var ? pattern_capture(pattern, node_target(node)->var) : NULL;
    if (!capture || !capture->is_set || (node->op != OP_NONE && !capture->is_read)) continue;
    Node *raise =
        node_assign(arena, OP_NONE, node_var(arena, capture->is_set), node_integer(arena, &type_int, 1));
    Location at = node->at;
    *node = *node_binary(arena, OP_COMMA, node->type, raise, node_detach(arena, node));
    node->at = at;
  }
}
