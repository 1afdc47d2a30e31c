/* Where the calls go. A statement gets them as a whole if that is exact; otherwise each of its parts does. */
#include "plan/offload/resident/resident.h"

static bool is_site_of(const Construct *construct, const Node *statement) {
  if (ANY(nest, construct->delegates, is_site_of(nest, statement))) return true;
  if (placement_kind(construct) == PLACEMENT_ON_HOST) return construct->placement->statement == statement;
  return (construct->launch || (construct->group && construct->group->body)) && construct->site &&
         (construct->group ? CONTAINS(construct->site->kids, statement)
                           : construct->site == statement && construct_has_call_site(construct));
}

/* A loop's or a group's generated code fetches what it needs, also for its original. */
static bool looks_after_itself(Follower *follower, const Node *statement) {
  bool does = false;
  FOR_EACH(construct, follower->constructs) {
    if (!is_site_of(construct, statement)) continue;
    does = true;
    if (construct->group)
      FOR_EACH(callee, construct->group->followed)
        PUSH_UNIQUE(follower->unit->arena, follower->callees, callee);
  }
  return does;
}

/* A move or a scope above the statement has done its work before the statement starts. */
static bool holds_annotation(const Follower *follower, Node *statement) {
  FOR_EACH(pragma, follower->unit->pragmas) {
    const Directive *directive = pragma->directive;
    if (!follower->writer || pragma->function != follower->writer || !directive) continue;
    bool only_precedes = directive->kind == DIRECTIVE_MOVE || directive->kind == DIRECTIVE_PIPELINE;
    if (pragma->statement == statement ? !only_precedes : span_holds(span_of(statement), pragma->at))
      return true;
  }
  return false;
}

/* An OpenMP construct has a fixed form, inside which no other code may stand. */
static bool has_fixed_form(const Follower *follower, const Node *statement) {
  return ANY(pragma, statement->pragmas,
             follower->writer && pragma_is(pragma, "omp acc") &&
                 (follower->unit->has_openmp || statement->kind == NODE_LOOP) &&
                 (statement->kind == NODE_LOOP || !holds_annotation(follower, (Node *)statement)));
}

static bool has_target(const Node *statement) {
  return node_contains_kind(statement, NODE_LABEL) ||
         (statement->kind != NODE_SWITCH && node_contains_kind(statement, NODE_CASE));
}

static bool add_site(Follower *follower, HostSite site) {
  Unit *unit = follower->unit;
  FOR_EACH(callee, site.uses.callees) PUSH_UNIQUE(unit->arena, follower->callees, callee);
  if (site.uses.calls.count == 0) return true;
  if (follower->writer && !has_own_text_to_edit(unit, site.statement)) return false;
  site.releases_pins = site.uses.pins && !site.is_after && !has_target(site.statement);
  PUSH(unit->arena, follower->sites, site);
  return true;
}

static HostUses uses_of(const Follower *follower, Node *first, Node *second) {
  return find_host_uses(follower->unit, SEQUENCE(follower->unit->arena, first, second), follower->writer);
}

/* One macro may give several statements. */
static Node *run_from(Arena *arena, const Node *block, int first) {
  Node *run = SEQUENCE(arena, KID(block, first));
  run->begin = KID(block, first)->begin;
  run->end = KID(block, first)->end;
  for (int i = first + 1; i < block->kids.count; i++) {
    Node *next = KID(block, i);
    if (next->begin.file != run->begin.file || next->begin.offset >= run->end.offset) break;
    PUSH(arena, run->kids, next);
    run->end = next->end;
  }
  run->shares_macro = run->begin.file != block->begin.file || run->begin.offset <= block->begin.offset ||
                      run->end.offset >= block->end.offset;
  return run;
}

static bool follow_block(Follower *follower, Node *block, bool in_block) {
  for (int i = 0; i < block->kids.count; i++) {
    Node *statement = KID(block, i);
    if (statement->kind == NODE_LABEL || statement->kind == NODE_CASE) continue;
    if (follower->writer && statement->shares_macro) {
      Node *run = run_from(follower->unit->arena, block, i);
      if (!add_site(follower, (HostSite){run, uses_of(follower, run, NULL), .in_block = in_block}))
        return false;
      i += run->kids.count - 1;
    } else if (!follow_statement(follower, statement, in_block)) {
      return false;
    }
  }
  return true;
}

static void add_continues(Arena *arena, Node *node, Nodes *jumps) {
  if (!node || node->kind == NODE_LOOP) return;
  if (node->kind == NODE_CONTINUE) PUSH(arena, *jumps, node);
  FOR_EACH(kid, node->kids) add_continues(arena, kid, jumps);
}

static bool hides_variable(Arena *arena, Node *body, Nodes calls) {
  Vars declared = declared_variables(arena, body);
  return ANY(node, nodes_under(arena, node_new(arena, NODE_SEQUENCE, NULL, calls.items, calls.count)),
             node->var && has_name(declared, node->var->name));
}

/* The step and the test run at the end of the body, and at each `continue`. */
static bool follow_loop(Follower *follower, Node *loop, bool in_block) {
  Arena *arena = follower->unit->arena;
  Node *body = KID(loop, LOOP_BODY), *test = KID(loop, LOOP_TEST);
  HostUses again = uses_of(follower, KID(loop, LOOP_STEP), test);
  HostUses first = uses_of(follower, KID(loop, LOOP_INIT), loop->form == LOOP_DO ? NULL : test);
  Nodes jumps = {0};
  if (test && test->kind == NODE_UNSUPPORTED)
    return !node_contains_kind(test, NODE_INDEX) && follow_statement(follower, body, false);
  if (!follow_statement(follower, body, false)) return false;
  add_continues(arena, body, &jumps);
  HostUses at_jump = hides_variable(arena, body, again.calls) ? use_of_everything(arena) : again;
  FOR_EACH(jump, jumps)
    if (!add_site(follower, (HostSite){jump, at_jump})) return false;
  return add_site(follower, (HostSite){body, again, .is_after = true}) &&
         add_site(follower, (HostSite){loop, first, .in_block = in_block});
}

static bool follow_parts(Follower *follower, Node *statement, bool in_block) {
  if (statement->kind == NODE_LOOP) return follow_loop(follower, statement, in_block);
  if (is_statement_list(statement))
    return follow_block(follower, statement, statement->kind == NODE_BLOCK || in_block);
  for (int i = 1; i < statement->kids.count; i++)
    if (KID(statement, i) && !follow_statement(follower, KID(statement, i), false)) return false;
  return add_site(follower,
                  (HostSite){statement, uses_of(follower, KID(statement, 0), NULL), .in_block = in_block});
}

static bool is_better_in_parts(const Follower *follower, Node *statement) {
  if (has_fixed_form(follower, statement)) return false;
  if (statement->kind == NODE_SEQUENCE) return statement->is_implicit;
  if (statement->kind != NODE_LOOP)
    return statement->kind == NODE_BLOCK || statement->kind == NODE_IF || statement->kind == NODE_SWITCH;
  if (holds_annotation(follower, statement)) return true;
  HostUses whole = uses_of(follower, statement, NULL);
  return whole.calls.count > 0 && (whole.is_coarse || whole.calls_out);
}

/* Loops inside the statement could take back what it has asked for, so then it pins everything. */
bool follow_statement(Follower *follower, Node *statement, bool in_block) {
  int sites = follower->sites.count;
  if (looks_after_itself(follower, statement)) return true;
  if (is_better_in_parts(follower, statement) && follow_parts(follower, statement, in_block)) return true;
  follower->sites.count = sites;
  HostUses uses = uses_of(follower, statement, NULL);
  if (uses.calls.count > 0 && (holds_annotation(follower, statement) || has_target(statement))) {
    uses.calls = use_of_everything(follower->unit->arena).calls;
    uses.pins = uses.is_coarse = true;
  }
  return add_site(follower, (HostSite){statement, uses, .in_block = in_block});
}
