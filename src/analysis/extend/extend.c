#include "analysis/extend/extend.h"

#include "analysis/extend/model.h"
#include "ir/walk.h"

static bool extends(const Pattern *pattern) { return pattern->directive->extends; }

static bool lies_in(const Pattern *inner, const Pattern *outer) {
  return inner != outer && inner->site && outer->site && node_contains(outer->site, inner->site);
}

/* A kept loop runs as it is written, which here would be another meaning. */
static void refuse_if_kept(Pattern *pattern) {
  if (pattern->site && !unit_can_edit(pattern->unit, pattern->site->begin.file))
    pattern_keep(pattern, pattern->directive->at, "its file comes in by -include or through a system header");
  if (pattern->outcome == OUTCOME_KEPT)
    pattern_refuse(pattern, pattern->problem->at, "'extend' cannot be applied: %s",
                   pattern->problem->message);
}

static void absorb_inner_patterns(const Pattern *region, Patterns patterns) {
  FOR_EACH(inner, patterns) {
    if (!inner->loop || !lies_in(inner, region)) continue;
    if (extends(inner)) {
      pattern_refuse(inner, inner->directive->at, "an 'extend' region cannot stand in another");
      continue;
    }
    inner->site->pragmas.count = 0;
    inner->loop = NULL;
    inner->remark = "part of an extend region";
  }
}

/* A macro may have wrapped the loop in a block. */
static void unwrap(Pattern *region) {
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
  FOR_EACH(statement, scope->statements)
    if (!check_array_limits(statement)) return false;
  FOR_EACH(nest, scope->nests)
    if (!form_sweeps(scope, nest)) return false;
  FOR_EACH(region, scope->regions) describe_region(scope, region);
  FOR_EACH(nest, scope->nests)
    if (!expand_nest(scope, nest)) return false;
  return true;
}

/* Patterns are in source order, so the first pipeline around a region is the outermost. */
static Node *scope_statement(const Pattern *region, Patterns patterns) {
  FOR_EACH(outer, patterns)
    if (outer->directive->kind == DIRECTIVE_PIPELINE && lies_in(region, outer)) return outer->site;
  return region->site;
}

static void lower_together(Arena *arena, Node *statement, Patterns regions) {
  Scope scope = {arena, statement};
  FOR_EACH(region, regions) {
    if (region->widening_scope != statement) continue;
    unwrap(region);
    PUSH(arena, scope.regions, NEW(arena, Region, .pattern = region));
  }
  if (scope.regions.count == 1)
    LAST(scope.regions)->pattern->widening_scope = LAST(scope.regions)->pattern->site;
  if (lower_scope(&scope)) return;
  FOR_EACH(region, scope.regions) {
    region->pattern->loop = NULL;
    if (pattern_is_fast(region->pattern)) region->pattern->remark = "in a pipeline with a refused region";
  }
}

void lower_extend_regions(Arena *arena, Patterns patterns) {
  Patterns regions = {0};
  Nodes scopes = {0};
  FOR_EACH(pattern, patterns) {
    if (extends(pattern)) refuse_if_kept(pattern);
    if (!extends(pattern) || !pattern_is_fast(pattern)) continue;
    absorb_inner_patterns(pattern, patterns);
    pattern->widening_scope = scope_statement(pattern, patterns);
    PUSH(arena, regions, pattern);
    PUSH_UNIQUE(arena, scopes, pattern->widening_scope);
  }
  FOR_EACH(statement, scopes) lower_together(arena, statement, regions);
}
