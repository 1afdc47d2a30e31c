#include "analysis/analysis.h"
#include "engine/engine.h"
#include "ir/routine.h"
#include "ir/walk.h"
#include "plan/cost.h"
#include "suggest/suggester.h"

static Advices advise_within(Advisor *advisor, Node *node);

static Advice *attempt(Advisor *advisor, Node *loop, const char *pragma) {
  Construct *trial = try_pragma(advisor->unit, loop, pragma);
  if (trial && construct_runs_itself(trial) && surely_falls_back(trial))
    verdict_keep(trial->verdict, loop->begin, "each iteration updates what the one before has left");
  if (trial && construct_runs_itself(trial) && likely_conflict(trial->nest))
    verdict_keep(trial->verdict, likely_conflict(trial->nest)->node->at,
                 "'%s' is likely to be an element that another iteration writes",
                 access_text(advisor->unit->arena, likely_conflict(trial->nest)));
  bool holds = trial && construct_outcome(trial) < OUTCOME_KEPT && trial->nest->unused_reductions.count == 0;
  return NEW(advisor->unit->arena, Advice, holds ? ADVICE_INSERT : ADVICE_SERIAL, loop, pragma, trial);
}

static bool holds(const Advice *advice) { return advice && advice->kind != ADVICE_SERIAL; }

static bool inserts_any(Advices advices) { return ANY(advice, advices, advice->kind == ADVICE_INSERT); }

/* Clauses tell the reader more than a bare `amt reduce`, but not every variable has a name that one takes. */
static Advice *name_reductions(Advisor *advisor, Advice *bare) {
  Arena *arena = advisor->unit->arena;
  const char *clauses = reduce_clauses(arena, bare->trial->nest->reductions);
  Advice *named =
      attempt(advisor, bare->loop,
              format(arena, "amt %s%s", reads_neighbours(bare->trial) ? "stencil " : "", clauses));
  return holds(named) && named->trial->delegates.count == 0 ? named : bare;
}

static Advice *try_map(Advisor *advisor, Node *loop) {
  Advice *map = attempt(advisor, loop, "amt map");
  Advice *stencil = holds(map) && reads_neighbours(map->trial) ? attempt(advisor, loop, "amt stencil") : NULL;
  return holds(stencil) && stencil->trial->delegates.count == 0 ? stencil : map;
}

/* With the serial loop's bits, if there is enough to do beside the additions. */
static Advice *keep_bits(Advisor *advisor, Advice *tree) {
  if (advisor->allows_rounding || !changes_rounding(tree->trial)) return tree;
  Advice *ordered = attempt(advisor, tree->loop, format(advisor->unit->arena, "%s ordered", tree->pragma));
  return holds(ordered) && construct_runs_itself(ordered->trial) && has_costly_terms(ordered->trial->nest) &&
                 !drives_sweeps(ordered->trial->nest)
             ? ordered
             : tree;
}

/* If a loop reduces and is still serial, the reason is not the variable that it reduces. */
static Advice *try_independent(Advisor *advisor, Node *loop) {
  Advice *map = try_map(advisor, loop);
  if (is_hopeless(map->trial) || (holds(map) && !may_meet_pivot(map->trial))) return map;
  Advice *reduce = attempt(advisor, loop, "amt reduce");
  if (reduce->trial->nest->reductions.count == 0 || (holds(map) && !holds(reduce))) return map;
  return holds(reduce) ? keep_bits(advisor, name_reductions(advisor, reduce)) : reduce;
}

static Advice *qualified(Advisor *advisor, Advice *advice) {
  if (!holds(advice)) return advice;
  const Nest *nest = advice->trial->nest;
  const bool *serves_element = table_find_pointer(&advisor->element_functions, advice->loop->owner);
  if (is_too_short(nest))
    advice->kind = ADVICE_TOO_SHORT;
  else if (is_halo_copy(nest))
    advice->kind = ADVICE_HALO;
  else if (serves_element && *serves_element && is_search(nest))
    advice->kind = ADVICE_PER_ELEMENT;
  else if (own_line_of(advisor, advice->loop->begin) < 0)
    advice->kind = ADVICE_SHARES_LINE;
  else if (changes_rounding(advice->trial) && !advisor->allows_rounding)
    advice->kind = ADVICE_ROUNDS;
  return advice;
}

static void collect_nests(Arena *arena, Node *node, Nodes *nests) {
  if (node && node_is_for(node))
    PUSH(arena, *nests, node);
  else if (node)
    FOR_EACH(kid, node->kids) collect_nests(arena, kid, nests);
}

/* Whether each nest in the loop gets a map or a stencil, so that a pragma on the loop can replace them. */
static bool has_only_sweeps(Arena *arena, Node *loop, Advices inner, bool *has_stencil) {
  Nodes nests = {0};
  collect_nests(arena, KID(loop, LOOP_BODY), &nests);
  int sweeps = 0;
  FOR_EACH(advice, inner) {
    if ((advice->kind != ADVICE_INSERT && advice->kind != ADVICE_HALO) || !CONTAINS(nests, advice->loop) ||
        advice->trial->delegates.count > 0 || may_meet_pivot(advice->trial))
      continue;
    *has_stencil |= same(advice->pragma, "amt stencil");
    sweeps += same(advice->pragma, "amt stencil") || same(advice->pragma, "amt map");
  }
  return sweeps > 0 && sweeps == nests.count;
}

static Advice *attempt_wavefront(Advisor *advisor, const Construct *probe) {
  if (!may_have_wavefront(probe)) return NULL;
  Advice *dp = attempt(advisor, probe->site, "amt dp");
  return is_wide_wavefront(dp->trial) ? dp : NULL;
}

/* The steps of a time loop carry arrays too. */
static Advice *attempt_recurrence(Advisor *advisor, const Construct *probe) {
  if (!probe || is_hopeless(probe) || !probe->nest->loops.items[0]->is_spatial ||
      !find_recurrence(advisor->unit->arena, probe->nest->loop))
    return NULL;
  Advice *dp = attempt(advisor, probe->site, "amt dp");
  return holds(dp) && dp->trial->nest->recurrence ? dp : NULL;
}

static bool inserts_wavefront(Advices advices) {
  return ANY(advice, advices, advice->kind == ADVICE_INSERT && advice->trial->nest->seeks_wavefront);
}

/* A pragma for a loop whose iterations run in order, or NULL. `probe` is a trial of it, or NULL. */
static Advice *try_ordered(Advisor *advisor, Node *loop, Construct *probe, Advices inner) {
  bool is_known = probe && probe->nest->loops.count > 1,
       is_spatial = is_known && probe->nest->loops.items[0]->is_spatial;
  bool has_stencil = false;
  Advice *replayed = attempt_recurrence(advisor, probe);
  if (replayed) return replayed;
  Advice *dense = is_known && inner.count > 0 && may_be_dense(probe->nest) && !is_hopeless(probe) &&
                          !has_irregular_stores(probe->nest)
                      ? attempt(advisor, loop, "amt dp")
                      : NULL;
  if (holds(dense) && dense->trial->nest->seeks_tiles) return dense;
  if (has_only_sweeps(advisor->unit->arena, loop, inner, &has_stencil)) {
    if (!is_spatial) return has_stencil ? attempt(advisor, loop, "amt stencil") : NULL;
    if (is_hopeless(probe) || probe->nest->opaque_calls.count > 0) return NULL;
    Advice *region = has_levels(probe) ? attempt(advisor, loop, "sir vertical_region") : NULL;
    return holds(region) ? region : attempt(advisor, loop, "amt dp");
  }
  if (!is_known || (!is_spatial && (inner.count == 0 || inserts_wavefront(inner)))) return NULL;
  return attempt_wavefront(advisor, probe);
}

static bool holds_annotation(const Advisor *advisor, const Node *loop) {
  if (!table_find_pointer(&advisor->annotated, loop->owner)) return false;
  FOR_EACH(pragma, advisor->unit->pragmas)
    if (pragma_is_ours(pragma) && span_holds((Span){loop->begin, loop->end.offset}, pragma->at)) return true;
  return false;
}

static bool calls_annotated(const Advisor *advisor, const Construct *trial) {
  return ANY(function, trial->nest->inlined, table_find_pointer(&advisor->annotated, function));
}

static bool adds_nothing(const Advice *inner, const Advice *outer) {
  if (!outer || inner->kind == ADVICE_INSERT || inner->kind == ADVICE_OUTWEIGHED) return false;
  if (holds(outer)) return true;
  const Diagnostic *a = inner->trial->verdict->problem, *b = outer->trial->verdict->problem;
  return !holds(inner) && a && b && a->at.offset == b->at.offset && same(a->message, b->message);
}

static Advices joined(Arena *arena, Advice *own, Advices inner) {
  Advices all = {0};
  if (own) PUSH(arena, all, own);
  FOR_EACH(advice, inner)
    if (!adds_nothing(advice, own)) PUSH(arena, all, advice);
  return all;
}

static bool stores_element(Arena *arena, Node *loop) {
  return ANY(node, nodes_under(arena, loop), node_target(node) && node_target(node)->kind == NODE_INDEX);
}

/* NULL for one that only searches or reads input: nobody expects that to be parallel. */
static Advice *refuse_while(Advisor *advisor, Node *loop) {
  if (!stores_element(advisor->unit->arena, loop)) return NULL;
  Construct *trial = construct_new(advisor->unit, NULL, NULL);
  verdict_keep(trial->verdict, loop->begin, "only a 'for' loop can run in parallel");
  return NEW(advisor->unit->arena, Advice, ADVICE_SERIAL, loop, NULL, trial);
}

static Advices only(Arena *arena, Advice *advice) { return joined(arena, advice, (Advices){0}); }

/* A wavefront needs no guard against meeting a pivot. */
static Advices second_thoughts(Advisor *advisor, Advice *own, Advices inner) {
  bool are_sure = false;
  FOR_EACH(advice, inner) are_sure |= advice->kind == ADVICE_INSERT && !may_meet_pivot(advice->trial);
  if (are_sure) return inner;
  Advice *dp = may_meet_pivot(own->trial) ? attempt_wavefront(advisor, own->trial) : NULL;
  return only(advisor->unit->arena, dp ? dp : own);
}

static bool calls_loop(Arena *arena, Node *code) {
  return ANY(node, nodes_under(arena, code),
             node->kind == NODE_CALL && node_callee(node) &&
                 node_contains_kind(node_callee(node)->body, NODE_LOOP));
}

/* Rows are seldom long enough for threads. Where a serial loop goes over each too, what light loops gain by
 * wider vectors is lost on starting them. */
static void weigh_rows(const Construct *rows, Advices inner) {
  if (rows->nest->loops.count == 0 || !rows->nest->loops.items[0]->is_spatial) return;
  bool has_serial_loop = calls_loop(rows->unit->arena, rows->site) ||
                         ANY(advice, inner, advice->kind == ADVICE_ROUNDS || advice->kind == ADVICE_SERIAL);
  if (!has_serial_loop || ANY(advice, inner, advice->kind == ADVICE_INSERT && !is_light(advice->trial)))
    return;
  FOR_EACH(advice, inner)
    if (advice->kind == ADVICE_INSERT) advice->kind = ADVICE_OUTWEIGHED;
}

/* The loop itself is not to run in parallel. `own` says why, or is NULL for a `while` loop. */
static Advices advise_in_order(Advisor *advisor, Node *loop, Advice *own, Advices inner) {
  Arena *arena = advisor->unit->arena;
  if (own && !holds(own)) weigh_rows(own->trial, inner);
  Advice *ordered = qualified(advisor, try_ordered(advisor, loop, own ? own->trial : NULL, inner));
  if (ordered && ordered->kind == ADVICE_INSERT) return only(arena, ordered);
  if (holds(own) && is_second_choice(own->trial) && inserts_any(inner)) return inner;
  if (holds(own)) weigh_rows(own->trial, inner);
  if (holds(ordered) && !holds(own)) own = ordered;
  return joined(arena, own || inner.count > 0 ? own : refuse_while(advisor, loop), inner);
}

/* The outermost loop that is parallel wins. Where the user has annotated one, the level is chosen already. */
static Advices advise_loop(Advisor *advisor, Node *loop) {
  Node *body = KID(loop, LOOP_BODY);
  if (holds_annotation(advisor, loop)) return advise_within(advisor, body);
  Advice *own = node_is_for(loop) ? qualified(advisor, try_independent(advisor, loop)) : NULL;
  if (own && calls_annotated(advisor, own->trial)) return advise_within(advisor, body);
  bool inserts = own && own->kind == ADVICE_INSERT;
  bool is_idle =
      own && (own->kind == ADVICE_TOO_SHORT || own->kind == ADVICE_HALO || own->kind == ADVICE_PER_ELEMENT);
  if (own && (is_idle || (inserts && !is_second_choice(own->trial)))) return only(advisor->unit->arena, own);
  Advices inner = advise_within(advisor, body);
  return inserts ? second_thoughts(advisor, own, inner) : advise_in_order(advisor, loop, own, inner);
}

static bool is_annotated(const Node *statement) {
  FOR_EACH(pragma, statement->pragmas) {
    bool is_scope = pragma->tokens.count > 1 && (token_is(pragma->tokens.items[1], "pipeline") ||
                                                 token_is(pragma->tokens.items[1], "move"));
    if (pragma_is(pragma, "amt sir") && !is_scope) return true;
  }
  return false;
}

static bool repeats(const Node *node) {
  return node->kind == NODE_LOOP && node->begin.file && !node_runs_once(node);
}

static Advices advise_within(Advisor *advisor, Node *node) {
  Advices all = {0};
  if (!node || is_annotated(node) || table_find_pointer(&advisor->skipped, node)) return all;
  if (repeats(node)) return advise_loop(advisor, node);
  FOR_EACH(kid, node->kids) PUSH_ALL(advisor->unit->arena, all, advise_within(advisor, kid));
  return all;
}

Advisor advisor_new(Unit *unit, bool allows_rounding) {
  Advisor advisor = {unit, allows_rounding, .element_functions = find_element_functions(unit)};
  FOR_EACH(pragma, unit->pragmas) {
    const Function *function = pragma->function ? pragma->function : pragma->above_function;
    if (function && pragma_is_ours(pragma) && !function_is_imported(function))
      table_put_pointer(unit->arena, &advisor.annotated, function, pragma);
  }
  return advisor;
}

/* In a recursion or a foreign kernel's body, a loop runs as it is written. */
Advices advise_function(Advisor *advisor, Function *function) {
  if (table_find_pointer(&advisor->annotated, function))
    FOR_EACH(pragma, advisor->unit->pragmas)
      if (pragma->above_function == function && pragma_is_ours(pragma)) return (Advices){0};
  return advise_within(advisor, function->body);
}
