/* The code that may run inside a resident scope: the scope's own statements, the functions that they call,
 * and every function that a scope in another file could call. */
#include "plan/offload/resident/resident.h"

static void add_follower(Unit *unit, Function *function, HostSite site) {
  Arena *arena = unit->arena;
  Location at = site.statement->begin;
  Construct *construct = construct_new(
      unit, NEW(arena, Directive, .kind = DIRECTIVE_MOVE, .title = "resident", .at = at, .end = at), NULL);
  construct->pragma = NEW(arena, Pragma, .at = at, .function = function);
  construct->placement = NEW(arena, Placement, PLACEMENT_FOLLOWS, site.statement,
                             NEW(arena, HostCalls, site.uses.calls, site.uses.pins, site.releases_pins,
                                 site.is_after, site.in_block));
  PUSH(arena, unit->followers, construct);
}

typedef VEC(Follower) Followers;

static bool follow(Follower follower, Node *code, Followers *all, Functions *functions) {
  Unit *unit = follower.unit;
  bool is_followed = follow_statement(&follower, code, false);
  FOR_EACH(site, follower.sites) is_followed &= site.statement != follower.writer->body;
  FOR_EACH(callee, follower.callees) PUSH_UNIQUE(unit->arena, *functions, callee);
  if (is_followed) {
    PUSH(unit->arena, *all, follower);
    return true;
  }
  unit->ends_residence = true;
  report(&unit->diagnostics, SEVERITY_WARNING, code->begin,
         "no code can be put around these statements, so nothing in the program stays resident");
  return false;
}

static void list_coarse_sites(Construct *scope, const Follower *follower) {
  Arena *arena = scope->unit->arena;
  FOR_EACH(site, follower->sites)
    if (site.uses.is_coarse)
      PUSH(arena, scope->findings,
           (Finding){"moves out",
                     format(arena, "whole arrays for line %d, whose elements are not known before it",
                            position_of(site.statement->begin).line)});
}

static bool lies_in_scope(const Construct *inner, Constructs constructs) {
  return ANY(outer, constructs,
             placement_kind(outer) == PLACEMENT_RESIDES && outer->site != inner->site &&
                 span_holds(span_of(outer->site), inner->site->begin));
}

/* A table of functions at file scope is in no tree, so the text is searched for names that are not called. */
static void add_uncalled_names(Arena *arena, SourceFile *file, Table *names) {
  Lexer lexer = {arena, file, 0};
  Token before = lexer_next(&lexer);
  for (Token token; before.kind != TOKEN_END; before = token) {
    token = lexer_next(&lexer);
    if (before.kind == TOKEN_NAME && !token_is(token, "(")) table_put_name(arena, names, before.text, file);
  }
}

/* Data stay resident after the function that enters them has returned. */
static bool may_outlive_entry(const Unit *unit, const Function *function) {
  return ANY(pragma, unit->pragmas, pragma->directive && pragma->directive->entered.count > 0) ||
         (function->effects & EFFECT_UNSEEN);
}

/* Those that code in other files may call, by their names or through pointers. */
static Functions callable_from_outside(Unit *unit) {
  Arena *arena = unit->arena;
  VEC(SourceFile *) files = {0};
  Table uncalled = {0};
  Functions entries = {0};
  PUSH(arena, files, unit->main);
  FOR_EACH(function, unit->functions)
    if (function->begin.file) PUSH_UNIQUE(arena, files, function->begin.file);
  FOR_EACH(file, files) add_uncalled_names(arena, file, &uncalled);
  FOR_EACH(function, unit->functions)
    if ((function->is_external || table_find_name(&uncalled, function->name)) &&
        (!same(function->name, "main") || may_outlive_entry(unit, function)) &&
        can_be_followed(unit, function))
      PUSH(arena, entries, function);
  return entries;
}

void follow_resident_data(Unit *unit, Constructs constructs) {
  Functions functions = callable_from_outside(unit);
  Followers of_scopes = {0}, of_functions = {0};
  FOR_EACH(scope, constructs) {
    if (placement_kind(scope) != PLACEMENT_RESIDES || lies_in_scope(scope, constructs)) continue;
    if (follow((Follower){unit, constructs, scope->pragma->function}, scope->site, &of_scopes, &functions))
      list_coarse_sites(scope, &LAST(of_scopes));
  }
  FOR_EACH(function, functions)
    follow((Follower){unit, constructs, function}, function->body, &of_functions, &functions);
  /* A function that is followed as a whole has its scopes' sites already. */
  FOR_EACH(follower, of_scopes)
    if (!CONTAINS(functions, follower.writer)) PUSH(unit->arena, of_functions, follower);
  FOR_EACH(follower, of_functions)
    FOR_EACH(site, follower.sites) add_follower(unit, (Function *)follower.writer, site);
}
