/* Writes a nest's sweeps as explicit loops, in its place. */
#include "analysis/extend/model.h"
#include "analysis/reduce/reduce.h"
#include "ir/liveness.h"

typedef struct {
  Interval sides[AXES];
  const RegionStatement *of;
} Box;

typedef struct {
  const Scope *scope;
  Arena *arena;
  Plane *nest;
  Node *block;
  VEC(Box) boxes;  /* one for each sweep */
  bool is_guarded; /* the block runs only if the domain has points */
} Expander;

Node *bound_node(Arena *arena, Bound bound, Type *type) {
  if (!bound.base) return node_integer(arena, type, bound.offset);
  Node *base = node_convert(arena, type, node_copy(arena, bound.base));
  if (base->kind == NODE_CAST) base->is_implicit = true;
  return bound.offset == 0
             ? base
             : node_binary(arena, bound.offset < 0 ? OP_SUB : OP_ADD, type, base,
                           node_integer(arena, type, bound.offset < 0 ? -bound.offset : bound.offset));
}

static Bound moved(Bound bound, int64_t offset) { return (Bound){bound.base, bound.offset + offset}; }

static Node *at_most(Arena *arena, Bound a, Bound b) {
  return node_binary(arena, OP_LE, &type_int, bound_node(arena, a, &type_index),
                     bound_node(arena, b, &type_index));
}

static int axis_at(const Plane *nest, int depth) { return nest->is_transposed ? AXES - 1 - depth : depth; }

/* Adds to `so_far`, which may be NULL. The inner bounds are read only if the outer loop would run. */
static Node *has_points(Arena *arena, const Plane *nest, Node *so_far) {
  for (int depth = 0; depth < nest->depth; depth++) {
    Interval interval = nest->ranges[axis_at(nest, depth)].interval;
    if (interval_may_be_empty(interval))
      so_far = node_join(arena, OP_AND, so_far, at_most(arena, interval.low, interval.high));
  }
  return so_far;
}

static Var *new_variable(const Expander *expander, const char *name, Type *type) {
  Var *var = var_new(expander->arena, name, type);
  var->owner = expander->nest->region->construct->site->owner;
  var->at = expander->nest->node->at;
  return var;
}

static Node *declare_index(Expander *expander, const char *name, Node *value) {
  Var *var = new_variable(expander, name, &type_index);
  PUSH(expander->arena, expander->block->kids, node_declare(expander->arena, var, value));
  return node_var(expander->arena, var);
}

/* What an earlier nest uses may have gone out of scope. */
static bool is_known_here(const Expander *expander, const Plane *other) {
  bool is_earlier =
      INDEX_OF(expander->scope->nests, other) < INDEX_OF(expander->scope->nests, expander->nest);
  FOR_EACH_OF(var, declared_variables(expander->arena, is_earlier ? expander->scope->statement : NULL))
    if (bounds_mention(other, var)) return false;
  return bounds_hold_at(expander->scope, other, expander->nest);
}

static bool check_known_here(const Expander *expander, const Plane *other) {
  if (other == expander->nest->domain || is_known_here(expander, other)) return true;
  Diagnostic *error =
      REFUSE(expander->nest, expander->nest->node->at,
             "this nest must be widened for another whose bounds are not known here; set them before both");
  diagnostic_note(expander->arena, error, other->node->at, "the other nest is here");
  return false;
}

static Node *stretch_to(Arena *arena, Bound end, Bound wanted, bool is_low) {
  return NODE(arena, NODE_IF, NULL, is_low ? at_most(arena, wanted, end) : at_most(arena, end, wanted),
              node_assign(arena, OP_NONE, node_copy(arena, end.base), bound_node(arena, wanted, &type_index)),
              NULL);
}

static bool include_cover(Expander *expander, const Box *box, Cover cover) {
  Arena *arena = expander->arena;
  Node *counts = NULL, *stretches = NODE(arena, NODE_BLOCK, NULL);
  FOR_EACH(nest, expander->scope->nests) {
    bool matters =
        nest->domain == nest && (nest->empty_flag & cover.unless_empty & ~expander->nest->empty_flag);
    if ((matters || nest == cover.domain) && !check_known_here(expander, nest)) return false;
    if (matters) counts = has_points(arena, nest, counts);
  }
  for (int axis = 0; axis < expander->nest->depth; axis++) {
    Interval other = cover.domain->ranges[axis].interval;
    PUSH(arena, stretches->kids,
         stretch_to(arena, box->sides[axis].low, moved(other.low, cover.low[axis]), true));
    PUSH(arena, stretches->kids,
         stretch_to(arena, box->sides[axis].high, moved(other.high, cover.high[axis]), false));
  }
  PUSH(arena, expander->block->kids,
       counts ? NODE(arena, NODE_IF, NULL, counts, stretches, NULL) : stretches);
  return true;
}

static bool add_box(Expander *expander, const RegionStatement *statement) {
  Arena *arena = expander->arena;
  Box box = {.of = statement};
  if (expander->boxes.count > 0 && have_same_extent(LAST(expander->boxes).of, statement)) {
    box = LAST(expander->boxes);
  } else if (!fixed_extent(statement, box.sides)) {
    expander->is_guarded = true;
    for (int axis = 0; axis < expander->nest->depth; axis++) {
      Interval *side = &box.sides[axis];
      side->low = (Bound){declare_index(expander, "first", bound_node(arena, side->low, &type_index))};
      side->high = (Bound){declare_index(expander, "last", bound_node(arena, side->high, &type_index))};
    }
    if (ANY(cover, statement->covers, cover_index > 0 && !include_cover(expander, &box, cover))) return false;
  }
  PUSH(arena, expander->boxes, box);
  return true;
}

static Node *difference(Arena *arena, Bound a, Bound b) {
  if (!b.base) return bound_node(arena, moved(a, -b.offset), &type_index);
  return node_binary(arena, OP_SUB, &type_index, bound_node(arena, a, &type_index),
                     bound_node(arena, b, &type_index));
}

static bool add_plane(Expander *expander, Local *local) {
  Arena *arena = expander->arena;
  const RegionStatement *first = local->users.items[0];
  if (type_is_array(local->var->type) && local->is_declared) {
    REFUSE(expander->nest, first->node->at,
           "under 'extend', give '%s' a fixed size and assign its elements one by one", local->var->name);
    return false;
  }
  Node *count = NULL, *index = NULL;
  for (int depth = 0; depth < expander->nest->depth; depth++) {
    int axis = axis_at(expander->nest, depth);
    Interval side = expander->boxes.items[first->sweep - 1].sides[axis];
    Node *length = difference(arena, moved(side.high, 1), side.low);
    Node *place = difference(arena, (Bound){node_var(arena, expander->nest->ranges[axis].counter)}, side.low);
    if (index && length->kind != NODE_INTEGER) length = declare_index(expander, "width", length);
    count = count ? node_binary(arena, OP_MUL, &type_index, count, node_copy(arena, length)) : length;
    index = index ? node_binary(arena, OP_ADD, &type_index,
                                node_binary(arena, OP_MUL, &type_index, index, length), place)
                  : place;
  }
  Type *element = local->var->type;
  Var *plane = new_variable(expander, local->var->name,
                            NEW(arena, Type, TYPE_VLA, .size = element->size, .alignment = element->alignment,
                                .base = element, .count = count));
  plane->is_on_heap = expander->is_guarded = true;
  PUSH(arena, expander->block->kids, node_declare(arena, plane, NULL));
  KID(LAST(expander->block->kids), 1) = count;
  Node *start = NODE(arena, NODE_CAST, type_pointer_to(arena, element), node_var(arena, plane));
  start->is_implicit = true;
  local->element = NODE(arena, NODE_INDEX, element, start, index, NULL);
  local->element->text = local->var->name;
  return true;
}

static void use_plane(const Expander *expander, const Local *local, Node *statement) {
  Arena *arena = expander->arena;
  if (statement->var == local->var) {
    Var *value = new_variable(expander, local->var->name, local->var->type);
    Node *declaration = node_declare(arena, value, KID(statement, 0));
    *statement = *NODE(arena, NODE_BLOCK, NULL, declaration,
                       node_assign(arena, OP_NONE, node_var(arena, local->var), node_var(arena, value)));
  }
  FOR_EACH_OF(node, nodes_under(arena, statement)) {
    Location at = node->at.file ? node->at : statement->at;
    if (node->kind != NODE_VAR || node->var != local->var) continue;
    *node = *node_copy(arena, local->element);
    node->at = at;
  }
}

static Node *is_in_domain(Arena *arena, const Plane *nest) {
  Node *test = NULL;
  for (int axis = 0; axis < nest->depth; axis++) {
    const Range *range = &nest->ranges[axis];
    Bound counter = {node_var(arena, range->counter)};
    test = node_join(arena, OP_AND, test, at_most(arena, range->interval.low, counter));
    test = node_join(arena, OP_AND, test, at_most(arena, counter, range->interval.high));
  }
  return test;
}

static int count_reduced_stores(Arena *arena, const Plane *nest, Node *root) {
  Nodes all = nodes_under(arena, root);
  int count = 0;
  FOR_EACH(node, all) count += node_target(node) && is_reduced(nest, node_target(node));
  return count;
}

/* Returns how many stores now happen only in the domain. */
static int confine_reductions(Arena *arena, const Plane *nest, Node *node) {
  Accumulation found;
  if (!node) return 0;
  if (match_accumulation(arena, node, &found) && is_reduced(nest, found.target)) {
    *node = *NODE(arena, NODE_IF, NULL, is_in_domain(arena, nest), node_detach(arena, node), NULL);
    return count_reduced_stores(arena, nest, node);
  }
  int count = 0;
  FOR_EACH(kid, node->kids)
    if (!node->type &&
        (node->kind == NODE_LOOP ? kid_index == LOOP_BODY : node->kind == NODE_BLOCK || kid_index > 0))
      count += confine_reductions(arena, nest, kid);
  return count;
}

static bool prepare_statement(const Expander *expander, const RegionStatement *statement) {
  const Plane *nest = expander->nest;
  int stores = is_widened(statement) ? count_reduced_stores(expander->arena, nest, statement->probed) : 0;
  if (stores > 0 && confine_reductions(expander->arena, nest, statement->node) != stores) {
    REFUSE(nest, statement->node->at,
           "this statement is widened, so its reduction must be a statement of its own");
    return false;
  }
  FOR_EACH(local, nest->locals)
    if (local->element) use_plane(expander, local, statement->node);
  return true;
}

static bool holds_bound(const Type *type, Bound bound) {
  return !bound.base || type_holds(type, bound.base->type);
}

/* A halo may lie below zero, where an unsigned counter would end the loop. */
static Node *sweep_loop(const Expander *expander, const Range *range, Interval side, Node *has_any,
                        Node *body) {
  Arena *arena = expander->arena;
  Type *type = range->counter->type;
  if (type->is_unsigned || type->size < type_int.size || !holds_bound(type, side.low) ||
      !holds_bound(type, side.high))
    type = &type_index;
  Var *counter = new_variable(expander, range->counter->name, type), *own = counter;
  Node *block = NODE(arena, NODE_BLOCK, NULL);
  if (type != range->counter->type) {
    own = new_variable(expander, counter->name, range->counter->type);
    PUSH(arena, block->kids,
         node_declare(arena, own, node_convert(arena, own->type, node_var(arena, counter))));
  }
  Table renamed = {0};
  table_put_pointer(arena, &renamed, range->counter, own);
  PUSH(arena, block->kids, node_clone(arena, body, &renamed));
  bool rises = range->direction > 0;
  Node *first = bound_node(arena, rises ? side.low : side.high, type);
  Node *end = bound_node(arena, moved(rises ? side.high : side.low, range->direction), type);
  if (has_any) end = NODE(arena, NODE_CONDITIONAL, type, has_any, end, node_copy(arena, first));
  Node *loop = node_detach(arena, range->loop);
  loop->pragmas.count = 0;
  loop->shares_macro = false;
  KID(loop, LOOP_INIT) = NODE(arena, NODE_SEQUENCE, NULL, node_declare(arena, counter, first));
  KID(loop, LOOP_TEST) = node_binary(arena, rises ? OP_LT : OP_GT, &type_int, node_var(arena, counter), end);
  KID(loop, LOOP_STEP) =
      node_assign(arena, rises ? OP_ADD : OP_SUB, node_var(arena, counter), node_integer(arena, type, 1));
  KID(loop, LOOP_BODY) = block;
  return loop;
}

static void add_sweep(Expander *expander, int sweep) {
  Arena *arena = expander->arena;
  const Plane *nest = expander->nest;
  RegionStatements members = sweep_members(arena, nest, sweep);
  Node *body = NODE(arena, NODE_BLOCK, NULL);
  FOR_EACH(local, nest->locals)
    if (!local->is_declared && !local->element && local->users.count > 0 &&
        local->users.items[0]->sweep == sweep)
      PUSH(arena, body->kids, node_declare(arena, local->var, NULL));
  FOR_EACH(member, members) PUSH(arena, body->kids, member->node);
  /* With the test in the bound, and no `if` around the loop, tiles can still cut it. */
  bool tests = nest->empty_flag && !expander->is_guarded && is_widened(LAST(members));
  int tested = !interval_may_be_empty(nest->ranges[axis_at(nest, 0)].interval);
  for (int depth = nest->depth - 1; depth >= 0; depth--) {
    int axis = axis_at(nest, depth);
    body = sweep_loop(expander, &nest->ranges[axis], expander->boxes.items[sweep - 1].sides[axis],
                      tests && depth == tested ? has_points(arena, nest, NULL) : NULL, body);
  }
  PUSH(arena, expander->block->kids, body);
}

static Node *set_counter(Arena *arena, Var *counter, Bound value) {
  return node_assign(arena, OP_NONE, node_var(arena, counter),
                     node_convert(arena, counter->type, bound_node(arena, value, &type_index)));
}

/* Counters that are declared outside end as the nest's own loops would leave them. */
static Node *final_counters(Arena *arena, const Plane *nest, int depth) {
  const Range *range = &nest->ranges[axis_at(nest, depth)];
  Interval side = range->interval;
  Node *if_entered =
      depth + 1 < nest->depth ? final_counters(arena, nest, depth + 1) : NODE(arena, NODE_BLOCK, NULL);
  Node *block = NODE(arena, NODE_BLOCK, NULL);
  if (range->is_declared_outside && is_live_after(range->counter, nest->node)) {
    bool rises = range->direction > 0;
    PUSH(arena, block->kids, set_counter(arena, range->counter, rises ? side.low : side.high));
    PUSH(arena, if_entered->kids,
         set_counter(arena, range->counter, moved(rises ? side.high : side.low, range->direction)));
  }
  if (if_entered->kids.count > 0)
    PUSH(arena, block->kids,
         NODE(arena, NODE_IF, NULL, at_most(arena, side.low, side.high), if_entered, NULL));
  return block;
}

bool expand_nest(const Scope *scope, Plane *nest) {
  Arena *arena = scope->arena;
  Expander expander = {scope, arena, nest, NODE(arena, NODE_BLOCK, NULL)};
  FOR_EACH(statement, nest->statements)
    if (statement->sweep > expander.boxes.count && !add_box(&expander, statement)) return false;
  if (ANY(local, nest->locals, needs_plane(local) && !add_plane(&expander, local))) return false;
  if (!ALL(statement, nest->statements, prepare_statement(&expander, statement))) return false;
  for (int sweep = 1; sweep <= expander.boxes.count; sweep++) add_sweep(&expander, sweep);
  Node *sweeps = expander.is_guarded && nest->empty_flag
                     ? NODE(arena, NODE_IF, NULL, has_points(arena, nest, NULL), expander.block, NULL)
                     : expander.block;
  Node *counters = final_counters(arena, nest, 0);
  nest->node->kind = NODE_BLOCK;
  nest->node->kids = (Nodes){0};
  PUSH(arena, nest->node->kids, sweeps);
  if (counters->kids.count > 0) PUSH(arena, nest->node->kids, counters);
  return true;
}
