/* Finds a region's horizontal nests, their bounds and their statements. */
#include "analysis/extend/model.h"

Bound bound_of(Node *value) {
  int64_t constant;
  if (node_constant(value, &constant) && constant == (int)constant) return (Bound){NULL, constant};
  if (value->kind == NODE_CAST && type_is_integer(KID(value, 0)->type)) {
    Bound inner = bound_of(KID(value, 0));
    if (type_holds(value->type, KID(value, 0)->type) ||
        (!inner.base && inner.offset >= 0 && inner.offset <= type_maximum(value->type)))
      return inner;
  }
  if (value->kind != NODE_BINARY || value->op > OP_DIV || value->type->is_unsigned) return (Bound){value};
  Bound left = bound_of(KID(value, 0)), right = bound_of(KID(value, 1));
  if (value->op > OP_SUB && (left.base || right.base || right.offset == 0)) return (Bound){value};
  if (value->op > OP_SUB)
    return (Bound){NULL, value->op == OP_MUL ? (int64_t)((uint64_t)left.offset * (uint64_t)right.offset)
                                             : left.offset / right.offset};
  if (right.base && (left.base || value->op == OP_SUB)) return (Bound){value};
  return (Bound){left.base ? left.base : right.base,
                 value->op == OP_ADD ? left.offset + right.offset : left.offset - right.offset};
}

static bool read_range(Arena *arena, Node *loop, Range *range) {
  Node *test = KID(loop, LOOP_TEST);
  Step step;
  int64_t amount = 1;
  if (!KID(loop, LOOP_STEP) || !node_is_step(KID(loop, LOOP_STEP), &step) ||
      step.var->type->kind != TYPE_INTEGER || (step.amount && !node_constant(step.amount, &amount)) ||
      (amount != 1 && amount != -1) || !test || test->kind != NODE_BINARY || !operator_compares(test->op))
    return false;
  int side = node_without_casts(KID(test, 1))->var == step.var,
      direction = (step.op == OP_ADD) == (amount > 0) ? 1 : -1;
  Operator op = (side == 1) == (direction > 0) ? operator_mirrored(test->op) : test->op;
  Node *init = KID(loop, LOOP_INIT), *limit = KID(test, !side);
  Node *start = init ? value_given(node_sole_statement(init), step.var) : NULL;
  if (!start || node_without_casts(KID(test, side))->var != step.var || !type_is_integer(limit->type) ||
      (op != OP_LT && op != OP_LE && op != OP_NE) || node_has_effects(arena, start) ||
      node_has_effects(arena, limit) || node_assigns(KID(loop, LOOP_BODY), step.var))
    return false;
  Bound first = bound_of(start), last = bound_of(limit);
  if (op != OP_LE) last.offset -= direction;
  *range =
      (Range){loop, step.var, direction > 0 ? (Interval){first, last} : (Interval){last, first}, direction};
  return true;
}

static void append_statements(Arena *arena, Node *node, Nodes *list) {
  if (node->kind != NODE_SEQUENCE)
    PUSH(arena, *list, node);
  else
    FOR_EACH(kid, node->kids) append_statements(arena, kid, list);
}

static Nodes body_statements(Arena *arena, const Node *loop) {
  Node *body = node_sole_statement(KID(loop, LOOP_BODY));
  Nodes list = {0};
  if (body->kind == NODE_BLOCK)
    FOR_EACH(kid, body->kids) append_statements(arena, kid, &list);
  else
    append_statements(arena, body, &list);
  return list;
}

/* Each point can compute for itself what a row computes before its inner loop. */
static bool leads_to_inner_loop(Arena *arena, Nodes statements) {
  if (statements.count == 0 || !node_is_for(LAST(statements))) return false;
  for (int i = 0; i < statements.count - 1; i++) {
    Node *node = statements.items[i];
    bool assigns = is_plain_assignment(node);
    const Var *var = node->kind == NODE_DECLARE ? node->var : assigns ? KID(node, 0)->var : NULL;
    if (!var || node_assigns(KID(LAST(statements), LOOP_BODY), var) ||
        node_has_effects(arena, assigns ? KID(node, 1) : node))
      return false;
  }
  return true;
}

/* The first variable of the value that `root` assigns or declares. */
static const Var *changed_operand(Arena *arena, Node *value, Node *root) {
  Nodes operands = nodes_under(arena, value);
  Vars declared = declared_variables(arena, root);
  FOR_EACH(operand, operands)
    if (operand->var && (node_assigns(root, operand->var) || CONTAINS(declared, operand->var)))
      return operand->var;
  return NULL;
}

static bool add_range(Arena *arena, Plane *nest, Node *loop) {
  Range *range = &nest->ranges[nest->depth++];
  if (!read_range(arena, loop, range)) {
    REFUSE(nest, loop->at, "under 'extend', a horizontal loop must count by one from a start to a bound");
    return false;
  }
  const Var *changed = changed_operand(
      arena, NODE(arena, NODE_BLOCK, NULL, range->interval.low.base, range->interval.high.base), nest->node);
  if (changed)
    REFUSE(nest, loop->at, "under 'extend', a nest must be a rectangle, but this bound depends on '%s'",
           changed->name);
  range->is_declared_outside = range->counter->owner != nest->region->construct->site->owner ||
                               node_sole_statement(KID(loop, LOOP_INIT))->kind != NODE_DECLARE;
  return !changed;
}

/* Counters of the same name are the same axis, whichever loop is the outer one. */
static void align_axes(const Scope *scope, Plane *nest) {
  FOR_EACH(earlier, scope->nests) {
    if (earlier->depth < AXES || nest->depth < AXES ||
        !same(earlier->ranges[0].counter->name, nest->ranges[1].counter->name) ||
        !same(earlier->ranges[1].counter->name, nest->ranges[0].counter->name))
      continue;
    Range outer = nest->ranges[0];
    nest->ranges[0] = nest->ranges[1];
    nest->ranges[1] = outer;
    nest->is_transposed = true;
    return;
  }
}

static bool add_nest(Scope *scope, ExtendRegion *region, Node *loop, bool is_conditional) {
  Arena *arena = scope->arena;
  Plane *nest = NEW(arena, Plane, .region = region, .node = loop, .is_conditional = is_conditional);
  if (!add_range(arena, nest, loop)) return false;
  Nodes body = body_statements(arena, loop);
  if (leads_to_inner_loop(arena, body)) {
    Node *inner = body.items[--body.count];
    if (!add_range(arena, nest, inner)) return false;
    PUSH_ALL(arena, body, body_statements(arena, inner));
    KID(loop, LOOP_BODY) = inner;
  }
  if (!find_locals(scope, nest, body)) return false;
  align_axes(scope, nest);
  PUSH(arena, region->nests, nest);
  PUSH(arena, scope->nests, nest);
  FOR_EACH(statement, nest->statements) {
    statement->order = scope->statements.count;
    PUSH(arena, scope->statements, statement);
  }
  return true;
}

static bool collect_nests(Scope *scope, ExtendRegion *region, Node *node, bool is_conditional) {
  if (!node || node->type) return true;
  if (node_is_for(node)) return add_nest(scope, region, node, is_conditional);
  if (node->kind == NODE_LOOP && node_contains_kind(KID(node, LOOP_BODY), NODE_LOOP) &&
      !node_constant(KID(node, LOOP_TEST), &(int64_t){0})) {
    verdict_refuse(region->construct->verdict, node->at,
                   "under 'extend', no loop but the vertical one may repeat a nest");
    return false;
  }
  FOR_EACH(kid, node->kids) {
    if (!collect_nests(scope, region, kid, is_conditional || node->kind != NODE_BLOCK)) return false;
    is_conditional |= node_contains_kind(kid, NODE_CONTINUE) || node_contains_kind(kid, NODE_GOTO);
  }
  return true;
}

static bool counts_in(Arena *arena, const Node *loop, const char *name) {
  return ANY(counter, assigned_variables(arena, KID(loop, LOOP_STEP)), same(counter->name, name));
}

/* A level ends before the next begins, so the vertical loop trades headers with each loop around it. */
static bool hoist_levels(Arena *arena, Construct *region, Node *loop) {
  const Token *named = region->directive->vertical_counter;
  if (!named || counts_in(arena, loop, named->text)) return true;
  Node *inner = node_sole_statement(KID(loop, LOOP_BODY));
  if (!node_is_for(inner)) {
    verdict_refuse(region->verdict, named->at, "'%s' is not the counter of a loop in this perfect nest",
                   named->text);
    return false;
  }
  if (!hoist_levels(arena, region, inner)) return false;
  for (int part = LOOP_INIT; part < LOOP_BODY; part++) {
    Node *outer = KID(loop, part);
    KID(loop, part) = KID(inner, part);
    KID(inner, part) = outer;
  }
  Node *header = NODE(arena, NODE_BLOCK, NULL, KID(loop, LOOP_INIT), KID(loop, LOOP_TEST));
  const Var *changed = changed_operand(arena, header, KID(inner, LOOP_STEP));
  if (changed)
    verdict_refuse(region->verdict, inner->at, "under 'extend', the levels cannot depend on '%s'",
                   changed->name);
  return !changed;
}

bool find_nests(Scope *scope, ExtendRegion *region) {
  Node *site = region->construct->site;
  return hoist_levels(scope->arena, region->construct, site) &&
         collect_nests(scope, region, KID(site, LOOP_BODY), false);
}

static bool is_same_bound(Bound a, Bound b) { return a.offset == b.offset && node_equal(a.base, b.base); }

bool bounds_mention(const Plane *nest, const Var *var) {
  for (int axis = 0; axis < nest->depth; axis++) {
    Interval interval = nest->ranges[axis].interval;
    if (node_mentions(interval.low.base, var) || node_mentions(interval.high.base, var)) return true;
  }
  return false;
}

/* `g->nx = n` may change a bound that starts from `g`, and a store to an element of `g->u` cannot. */
static const Var *changed_by(const Node *target) {
  bool is_members_element = target->kind == NODE_INDEX && node_contains_kind(KID(target, 0), NODE_MEMBER);
  return is_members_element || type_is_floating(target->type) ? NULL : node_root(target);
}

static bool lies_between(Location at, Location a, Location b) {
  return at.file != a.file || at.file != b.file || (at.offset >= a.offset) != (at.offset >= b.offset);
}

bool bounds_hold_at(const Scope *scope, const Plane *nest, const Plane *other) {
  FOR_EACH_OF(node, nodes_under(scope->arena, scope->statement)) {
    const Var *set = node->kind == NODE_DECLARE ? node->var
                     : node_target(node)        ? changed_by(node_target(node))
                                                : NULL;
    Location at = node->kind == NODE_DECLARE ? set->at : node->at;
    if (set && lies_between(at, nest->node->at, other->node->at) && bounds_mention(nest, set)) return false;
  }
  return true;
}

static bool have_same_bounds(const Scope *scope, const Plane *a, const Plane *b) {
  for (int axis = 0; axis < AXES; axis++) {
    Interval first = a->ranges[axis].interval, second = b->ranges[axis].interval;
    if (!is_same_bound(first.low, second.low) || !is_same_bound(first.high, second.high)) return false;
  }
  return a->depth == b->depth && bounds_hold_at(scope, a, b);
}

bool interval_may_be_empty(Interval interval) {
  return !node_equal(interval.low.base, interval.high.base) || interval.low.offset > interval.high.offset;
}

bool find_domains(Scope *scope) {
  int flags = 0;
  FOR_EACH(nest, scope->nests) {
    for (int i = 0; i < nest_index && !nest->domain; i++)
      if (have_same_bounds(scope, scope->nests.items[i], nest)) nest->domain = scope->nests.items[i]->domain;
    if (nest->domain) nest->empty_flag = nest->domain->empty_flag;
    if (nest->domain) continue;
    nest->domain = nest;
    if (flags == MOST_DOMAINS) {
      REFUSE(nest, nest->node->at, "more than %d different domains would widen each other", MOST_DOMAINS);
      return false;
    }
    if (interval_may_be_empty(nest->ranges[0].interval) || interval_may_be_empty(nest->ranges[1].interval))
      nest->empty_flag = (uint64_t)1 << flags++;
  }
  return true;
}
