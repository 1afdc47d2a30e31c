#include "analysis/extend/extend.h"

#include "analysis/extend/model.h"

static bool lies_in(const Construct *inner, const Construct *outer) {
  return inner != outer && inner->site && outer->site && node_contains(outer->site, inner->site);
}

/* A kept loop runs as it is written, which here would be another meaning. */
static void refuse_if_kept(Construct *construct) {
  if (construct->site && !unit_can_edit(construct->unit, construct->site->begin.file))
    verdict_keep(construct->verdict, construct->directive->at,
                 "its file comes in by -include or through a system header");
  if (construct->verdict->outcome == OUTCOME_KEPT)
    verdict_refuse(construct->verdict, construct->verdict->problem->at, "'extend' cannot be applied: %s",
                   construct->verdict->problem->message);
}

static void absorb_inner_loops(const Construct *region, Constructs constructs) {
  FOR_EACH(inner, constructs) {
    if (!inner->loop || !lies_in(inner, region)) continue;
    if (inner->directive->extends) {
      verdict_refuse(inner->verdict, inner->directive->at, "an 'extend' region cannot stand in another");
      continue;
    }
    inner->site->pragmas.count = 0;
    inner->loop = NULL;
    inner->remark = "part of an extend region";
  }
}

/* A macro may have wrapped the loop in a block. */
static void unwrap(Construct *region) {
  Node *site = region->site;
  if (site->kind == NODE_LOOP && site->form == LOOP_FOR) return;
  site->kind = NODE_LOOP;
  site->form = LOOP_FOR;
  site->kids = region->loop->kids;
}

static bool lower_scope(Scope *scope) {
  FOR_EACH(region, scope->regions)
    if (!find_nests(scope, region)) return false;
  if (!find_domains(scope) || !find_touches(scope) || !find_flows(scope) || !widen(scope)) return false;
  if (!ALL(statement, scope->statements, check_array_limits(statement))) return false;
  FOR_EACH(nest, scope->nests)
    if (!form_sweeps(scope, nest)) return false;
  FOR_EACH(region, scope->regions) describe_region(scope, region);
  FOR_EACH(nest, scope->nests)
    if (!expand_nest(scope, nest)) return false;
  return true;
}

/* Constructs are in source order, so the first pipeline around a region is the outermost. */
static Node *scope_statement(const Construct *region, Constructs constructs) {
  FOR_EACH(outer, constructs)
    if (outer->directive->kind == DIRECTIVE_PIPELINE && lies_in(region, outer)) return outer->site;
  return region->site;
}

static void lower_together(Arena *arena, Node *statement, Constructs regions) {
  Scope scope = {arena, statement};
  FOR_EACH(region, regions) {
    if (region->widening_scope != statement) continue;
    unwrap(region);
    PUSH(arena, scope.regions, NEW(arena, ExtendRegion, .construct = region));
  }
  if (scope.regions.count == 1)
    LAST(scope.regions)->construct->widening_scope = LAST(scope.regions)->construct->site;
  if (lower_scope(&scope)) return;
  FOR_EACH(region, scope.regions) {
    region->construct->loop = NULL;
    if (verdict_is_fast(region->construct->verdict))
      region->construct->remark = "in a pipeline with a refused region";
  }
}

void lower_extend_regions(Arena *arena, Constructs constructs) {
  Constructs regions = {0};
  Nodes scopes = {0};
  FOR_EACH(construct, constructs) {
    if (!construct->directive->extends) continue;
    refuse_if_kept(construct);
    if (!verdict_is_fast(construct->verdict)) continue;
    absorb_inner_loops(construct, constructs);
    construct->widening_scope = scope_statement(construct, constructs);
    PUSH(arena, regions, construct);
    PUSH_UNIQUE(arena, scopes, construct->widening_scope);
  }
  FOR_EACH(statement, scopes) lower_together(arena, statement, regions);
}
