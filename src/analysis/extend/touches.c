/* What each statement reads and writes. The ordinary analysis runs on a probe: one loop around copies of all
 * the scope's regions, so that an array or a size is the same symbol in all of them. */
#include "analysis/extend/model.h"
#include "analysis/reduce/reduce.h"

enum { MOST_ALTERNATIVES = 256 };

bool is_reduced(const Plane *nest, const Node *lvalue) {
  const Construct *construct = nest->region->construct;
  Arena *arena = construct->unit->arena;
  FOR_EACH(clause, construct->directive->reductions) {
    ReducedName name = name_in_clause(construct->unit, construct->site, construct->loop, clause.target.path);
    if (name_matches(arena, name, lvalue, false) || name_matches(arena, name, lvalue, true)) return true;
  }
  return false;
}

/* `copies` gets the probe's node for each of the regions'. */
static Nest *new_probe(const Scope *scope, Table *copies) {
  Arena *arena = scope->arena;
  const Construct *first = scope->regions.items[0]->construct;
  Node *regions = NODE(arena, NODE_BLOCK, NULL);
  FOR_EACH(region, scope->regions) PUSH(arena, regions->kids, region->construct->site);
  Node *body = node_copy(arena, regions);
  Nodes originals = nodes_under(arena, regions), copied = nodes_under(arena, body);
  FOR_EACH(node, originals) table_put_pointer(arena, copies, node, copied.items[node_index]);
  Directive *directive = trial_directive(arena, first->directive);
  directive->assumes_independent = true;
  return nest_new(first->unit, directive, first->site, loop_of_one_iteration(arena, body));
}

static bool find_loops(ExtendRegion *region, const Nest *probe, const Table *copies) {
  region->levels = loop_at(probe, table_find_pointer(copies, region->construct->site));
  const Node *uncounted = region->levels && region->levels->start ? NULL : region->construct->site;
  FOR_EACH(nest, region->nests)
    for (int axis = 0; axis < nest->depth; axis++) {
      nest->loops[axis] = loop_at(probe, table_find_pointer(copies, nest->ranges[axis].loop));
      if (!nest->loops[axis] || !nest->loops[axis]->start) uncounted = nest->ranges[axis].loop;
    }
  if (uncounted)
    verdict_refuse(region->construct->verdict, uncounted->at,
                   "under 'extend', this loop must count by one from a known start");
  return !uncounted;
}

static Poly *with_coordinate(Algebra *algebra, Poly *index, const Loop *loop, Symbol *coordinate) {
  Poly *steps = poly_sub(algebra, poly_symbol(algebra, coordinate), loop->start);
  return poly_substitute(algebra, index, loop->counter, poly_scale(algebra, steps, loop->direction));
}

static Poly *in_coordinates(const Scope *scope, const Plane *nest, Poly *index) {
  for (int axis = 0; axis < nest->depth; axis++)
    index = with_coordinate(scope->algebra, index, nest->loops[axis], scope->axes[axis]);
  return with_coordinate(scope->algebra, index, nest->region->levels, scope->level);
}

static void limit_levels(const Scope *scope, GridTouch *touch, Cond *when) {
  Algebra *algebra = scope->algebra;
  if (when->kind == COND_AND) {
    limit_levels(scope, touch, when->left);
    limit_levels(scope, touch, when->right);
  }
  Poly *poly = when->poly ? in_coordinates(scope, touch->statement->nest, when->poly) : NULL;
  int64_t sign;
  if (!poly || !poly_is_constant(poly_coefficient(algebra, poly, scope->level), &sign) ||
      (sign != 1 && sign != -1))
    return;
  Poly *limit = poly_sub(algebra, poly_symbol(algebra, scope->level), poly_scale(algebra, poly, sign));
  if (!limit || limit->depth > 0) return;
  if (when->kind == COND_NONZERO) PUSH(scope->arena, touch->holes, limit);
  if (when->kind == COND_ZERO || (when->kind == COND_NONNEGATIVE && sign > 0))
    PUSH(scope->arena, touch->above, limit);
  if (when->kind == COND_ZERO || (when->kind == COND_NONNEGATIVE && sign < 0))
    PUSH(scope->arena, touch->below, limit);
}

/* The few values that a choice, or the counter of a short loop inside the statement, can take. */
static Polys values_of(const Scope *scope, const Plane *nest, const Symbol *symbol, int budget) {
  Polys values = {0};
  int64_t bound;
  if (symbol->kind == SYMBOL_SELECT && symbol->depth > LEVEL_DEPTH && budget > 1) {
    PUSH(scope->arena, values, symbol->a);
    PUSH(scope->arena, values, symbol->b);
  } else if (symbol->kind == SYMBOL_COUNTER && symbol->depth > LEVEL_DEPTH + nest->depth &&
             poly_is_constant(symbol->loop->bound, &bound) && bound / symbol->loop->step < budget) {
    for (int64_t i = 0; i * symbol->loop->step <= bound; i++)
      PUSH(scope->arena, values, poly_constant(scope->algebra, i));
  }
  return values;
}

static void add_grid_touch(const Scope *scope, GridTouch model) {
  const Plane *nest = model.statement->nest;
  GridTouch *touch = NEW(scope->arena, GridTouch, model.access, model.statement, .is_exact = model.is_exact);
  FOR_EACH(offset, model.offsets) {
    offset.index = in_coordinates(scope, nest, offset.index);
    PUSH(scope->arena, touch->offsets, offset);
  }
  limit_levels(scope, touch, model.access->when);
  limit_levels(scope, touch,
               cond_leaf(scope->algebra, COND_NONNEGATIVE,
                         poly_symbol(scope->algebra, nest->region->levels->counter)));
  PUSH(scope->arena, model.statement->touches, touch);
}

static GridTouch with_value(const Scope *scope, GridTouch model, const Symbol *symbol, Poly *value) {
  GridTouch changed = {model.access, model.statement};
  FOR_EACH(offset, model.offsets) {
    offset.index = poly_substitute(scope->algebra, offset.index, symbol, value);
    PUSH(scope->arena, changed.offsets, offset);
  }
  return changed;
}

static void add_alternatives(const Scope *scope, GridTouch model, int budget) {
  FOR_EACH(offset, model.offsets) {
    FOR_EACH_OF(symbol, poly_symbols(scope->arena, offset.index)) {
      Polys values = values_of(scope, model.statement->nest, symbol, budget);
      FOR_EACH(value, values)
        add_alternatives(scope, with_value(scope, model, symbol, value), budget / values.count);
      if (values.count > 0) return;
    }
  }
  add_grid_touch(scope, model);
}

static bool is_field(const Array *array) {
  return !array->scans && !array->is_only_guarded &&
         (array->kind == ARRAY_MEMORY ||
          (array->kind == ARRAY_LOCAL && array->declared_depth <= LEVEL_DEPTH));
}

static void assign_accesses(const Scope *scope, const Nest *probe) {
  Table owners = {0};
  FOR_EACH(statement, scope->statements) {
    FOR_EACH_OF(node, nodes_under(scope->arena, statement->probed)) {
      table_put_pointer(scope->arena, &owners, node, statement);
      statement->is_opaque |= node->kind == NODE_CALL && !call_keeps_to(node, EFFECTS_OF_CONST);
    }
  }
  FOR_EACH(array, probe->arrays)
    FOR_EACH(access, array->accesses) {
      RegionStatement *statement = is_field(array) ? table_find_pointer(&owners, access->node) : NULL;
      if (statement && !is_reduced(statement->nest, access->node))
        add_alternatives(scope, (GridTouch){access, statement, access->offsets, .is_exact = true},
                         MOST_ALTERNATIVES);
    }
}

static Construct *region_at(const Scope *scope, Location at) {
  Construct *found = scope->regions.items[0]->construct;
  FOR_EACH(region, scope->regions)
    if (region->construct->site->begin.file == at.file && region->construct->site->begin.offset <= at.offset)
      found = region->construct;
  return found;
}

static bool run_probe(const Scope *scope, Nest *probe) {
  bool is_complete = analyse_accesses(probe);
  if (is_complete && probe->unknown_access)
    verdict_keep(probe->verdict, probe->unknown_access->at, "it cannot be told which array this is");
  FOR_EACH(array, probe->arrays)
    if (is_complete && array->is_passed_on && array->is_written && array->accesses.count > 0)
      verdict_keep(probe->verdict, first_use(array), "a function whose body is not visible gets '%s'",
                   array->name);
  if (!verdict_is_fast(probe->verdict))
    verdict_refuse(region_at(scope, probe->verdict->problem->at)->verdict, probe->verdict->problem->at,
                   "'extend' cannot be applied: %s", probe->verdict->problem->message);
  return verdict_is_fast(probe->verdict);
}

bool find_touches(Scope *scope) {
  Table copies = {0};
  Nest *probe = new_probe(scope, &copies);
  if (!run_probe(scope, probe)) return false;
  if (!ALL(region, scope->regions, find_loops(region, probe, &copies))) return false;
  scope->algebra = probe->algebra;
  scope->level = symbol_new(scope->algebra, (Symbol){SYMBOL_UNKNOWN, .depth = LEVEL_DEPTH});
  for (int axis = 0; axis < AXES; axis++)
    scope->axes[axis] = symbol_new(scope->algebra, (Symbol){SYMBOL_UNKNOWN, .depth = LEVEL_DEPTH + 1});
  FOR_EACH(statement, scope->statements) statement->probed = table_find_pointer(&copies, statement->node);
  assign_accesses(scope, probe);
  return true;
}
