/* Statements. A loop is traced twice: a rehearsal on fresh symbols finds what each variable steps by, and
 * then one iteration with a symbolic number stands for all. */
#include "analysis/deferred/tracer.h"

static void doubt(Tracer *tracer, Sources tested) {
  tracer->doubts = (Doubts){tracer->loops.count, tracer->doubts.tested | tested};
}

/* The value is bound to the condition meanwhile, so that it is joined with the rest. */
static void trace_arm(Tracer *tracer, const Node *condition, const Node *arm) {
  TracedValue value = trace(tracer, arm);
  if (arm && arm->type) traced_bind(tracer, condition, false, value);
}

/* After an arm that jumps, what follows depends on the condition too. */
TracedValue trace_branches(Tracer *tracer, const Node *condition, const Node *then, const Node *otherwise) {
  TracedTest test = trace_test(tracer, condition);
  int truth = traced_truth(test), jumps = tracer->jumps;
  if (truth >= 0) return trace(tracer, truth ? then : otherwise);
  Doubts outside = tracer->doubts;
  TracedState other = traced_copy(tracer, tracer->state);
  doubt(tracer, test.sources);
  trace_arm(tracer, condition, then);
  TracedState first = tracer->state;
  tracer->state = other;
  trace_arm(tracer, condition, otherwise);
  traced_join(tracer, &tracer->state, first);
  if (tracer->jumps == jumps) tracer->doubts = outside;
  const TracedBinding *result = traced_binding(&tracer->state, condition);
  TracedValue value = result ? result->value : (TracedValue){0};
  traced_forget(tracer, condition);
  value.sources |= test.sources;
  return value;
}

static bool is_scope_of(const JumpScope *scope, NodeKind kind) {
  return scope->node && scope->node->kind == kind;
}

static void jump_to(Tracer *tracer, TracedState *target) {
  if (target) traced_join(tracer, target, tracer->state);
  tracer->state = (TracedState){0};
  tracer->jumps++;
}

static JumpScope *leave_loops(JumpScope *scope, bool ends_program) {
  for (; scope->outer && (ends_program || !is_scope_of(scope, NODE_CALL)); scope = scope->outer)
    scope->is_left_early = true;
  return scope;
}

void trace_departure(Tracer *tracer, bool ends_program) {
  JumpScope *call = leave_loops(tracer->scope, ends_program);
  jump_to(tracer, ends_program ? NULL : &call->left);
}

static JumpScope *innermost(const Tracer *tracer, NodeKind kind) {
  JumpScope *scope = tracer->scope;
  while (scope->outer && !is_scope_of(scope, kind)) scope = scope->outer;
  return scope;
}

static JumpScope *enter(Tracer *tracer, const Node *node) {
  return tracer->scope = NEW(tracer->arena, JumpScope, node, tracer->scope->function, tracer->scope,
                             traced_copy(tracer, tracer->state));
}

static void trace_switch(Tracer *tracer, const Node *node) {
  Doubts outside = tracer->doubts;
  doubt(tracer, trace(tracer, KID(node, 0)).sources);
  JumpScope *scope = enter(tracer, node);
  jump_to(tracer, NULL);
  trace(tracer, KID(node, 1));
  traced_join(tracer, &tracer->state, scope->left);
  traced_join(tracer, &tracer->state, scope->entry);
  tracer->scope = scope->outer;
  if (!scope->is_left_early && !node_contains_kind(node, NODE_CONTINUE)) tracer->doubts = outside;
}

/* How one binding changes from an iteration to the next. */
typedef struct {
  TracedBinding first;
  Poly *placeholders[MAX_DEFERRED_RANK], *steps[MAX_DEFERRED_RANK]; /* a step is NULL if it varies */
  bool is_lost;
} Progression;

typedef VEC(Progression) Progressions;

static void trace_body(Tracer *tracer, JumpScope *scope) {
  scope->continued = (TracedState){0};
  trace(tracer, KID(scope->node, LOOP_BODY));
  traced_join(tracer, &tracer->state, scope->continued);
  trace(tracer, KID(scope->node, LOOP_STEP));
}

/* So that what the loop only reads has one symbol in both passes. */
static void bind_what_is_read(Tracer *tracer, const Node *node) {
  if (!node) return;
  const Node *variable = node->kind == NODE_VAR ? node : member_variable(tracer, node);
  const DeferredArray *array = variable ? traced_read(tracer, variable).array : NULL;
  if (array) traced_sizes(tracer, array);
  FOR_EACH(kid, node->kids) bind_what_is_read(tracer, kid);
}

static Progressions insert_placeholders(Tracer *tracer) {
  Progressions all = {0};
  FOR_EACH(binding, tracer->state.bindings) {
    Progression progression = {binding};
    for (int i = 0; i < traced_part_count(&binding); i++)
      tracer->state.bindings.items[binding_index].value.parts[i] = progression.placeholders[i] =
          traced_unknown(tracer);
    PUSH(tracer->arena, all, progression);
  }
  return all;
}

/* With the first values of what does not change; NULL if it holds anything else. */
static Poly *as_invariant(Tracer *tracer, Poly *step, const Table *unchanged) {
  FOR_EACH_OF(symbol, poly_symbols(tracer->arena, step)) {
    Poly *value = table_find_pointer(unchanged, symbol);
    step = step && value ? poly_substitute(&tracer->algebra, step, symbol, value) : NULL;
  }
  return step;
}

static void find_steps(Tracer *tracer, Progressions all) {
  Table unchanged = {0};
  for (Progression *each = all.items; each < all.items + all.count; each++) {
    const TracedValue *first = &each->first.value;
    const TracedBinding *next = traced_binding(&tracer->state, each->first.key);
    each->is_lost = !next || next->value.array != first->array || next->value.level != first->level;
    for (int i = 0; !each->is_lost && i < traced_part_count(&each->first); i++) {
      each->steps[i] = poly_sub(&tracer->algebra, next->value.parts[i], each->placeholders[i]);
      if (poly_equals(each->steps[i], 0))
        table_put_pointer(tracer->arena, &unchanged, poly_as_symbol(each->placeholders[i]), first->parts[i]);
    }
  }
  for (Progression *each = all.items; each < all.items + all.count; each++)
    for (int i = 0; i < MAX_DEFERRED_RANK; i++)
      each->steps[i] = as_invariant(tracer, each->steps[i], &unchanged);
}

static Progressions rehearse(Tracer *tracer, JumpScope *scope) {
  Doubts outside = tracer->doubts;
  Progressions all = insert_placeholders(tracer);
  tracer->rehearsals++;
  if (scope->node->form != LOOP_DO) trace_test(tracer, KID(scope->node, LOOP_TEST));
  trace_body(tracer, scope);
  if (scope->node->form == LOOP_DO) trace_test(tracer, KID(scope->node, LOOP_TEST));
  tracer->rehearsals--;
  find_steps(tracer, all);
  tracer->doubts = outside;
  scope->left = (TracedState){0};
  return all;
}

/* The state before the iteration with this number, which may be NULL. */
static void advance(Tracer *tracer, Progressions all, Poly *number) {
  Algebra *algebra = &tracer->algebra;
  tracer->state = (TracedState){.is_reached = true};
  FOR_EACH(each, all) {
    if (each.is_lost) continue;
    TracedValue value = each.first.value;
    for (int i = 0; i < traced_part_count(&each.first); i++)
      if (!poly_equals(each.steps[i], 0))
        value.parts[i] = poly_add(algebra, value.parts[i], poly_mul(algebra, each.steps[i], number));
    traced_bind(tracer, each.first.key, each.first.is_in_memory, value);
  }
}

/* The margin must fall by a fixed amount. Symbols after the counter were made within the test. */
static Poly *trips_of(Tracer *tracer, TracedTest test, const Symbol *counter) {
  Algebra *algebra = &tracer->algebra;
  Symbols symbols = poly_symbols(tracer->arena, test.margin);
  if (!CONTAINS(symbols, counter)) return traced_truth(test) == 0 ? poly_constant(algebra, 0) : NULL;
  if (ANY(symbol, symbols, symbol->id > counter->id && symbol->kind == SYMBOL_UNKNOWN)) return NULL;
  Poly *first = poly_substitute(algebra, test.margin, counter, poly_constant(algebra, 0));
  Poly *fall = poly_scale(algebra, poly_coefficient(algebra, test.margin, counter), -1), *rest;
  if (!first || !fall || (!test.is_nonzero && fall->terms[0].coefficient < 0)) return NULL;
  int64_t step;
  if (poly_is_constant(fall, &step) && !test.is_nonzero)
    first = poly_plus(algebra, first, (step - poly_constant_term(first) % step) % step);
  Poly *trips = first ? poly_divide(algebra, first, fall, &rest) : NULL;
  return trips && poly_equals(rest, 0) ? trips : NULL;
}

/* Whether data decide it anew in each iteration of the loops around. */
static bool may_vary_unseen(const Tracer *tracer, Poly *trips) {
  if (!trips) return true;
  return ANY(symbol, poly_symbols(tracer->arena, trips),
             symbol->kind != SYMBOL_COUNTER && symbol->id > tracer->loops.items[0].counter->id);
}

/* Returns how often the loop runs, or NULL. */
static Poly *trace_iteration(Tracer *tracer, JumpScope *scope) {
  const Node *loop = scope->node;
  TracedTest test = {0};
  tracer->is_in_loop_test = true;
  if (loop->form != LOOP_DO) test = trace_test(tracer, KID(loop, LOOP_TEST));
  tracer->is_in_loop_test = false;
  Poly *trips = trips_of(tracer, test, LAST(tracer->loops).counter);
  int64_t count;
  if (poly_is_constant(trips, &count) && count <= 0) return poly_constant(&tracer->algebra, 0);
  if (may_vary_unseen(tracer, trips)) tracer->doubts.loops = tracer->loops.count - 1;
  if (!trips) tracer->doubts.tested |= test.sources;
  if (scope->is_left_early) trips = NULL;
  /* A rehearsal of an outer loop needs only the state afterwards. */
  if (tracer->rehearsals > 0 && !scope->is_left_early) return trips;
  LAST(tracer->loops).trips = trips;
  LAST(tracer->loops).sources = test.sources;
  trace_body(tracer, scope);
  if (loop->form == LOOP_DO) trace_test(tracer, KID(loop, LOOP_TEST));
  return trips;
}

static void trace_repetition(Tracer *tracer, JumpScope *scope) {
  const Node *loop = scope->node;
  Doubts outside = tracer->doubts;
  Progressions all = rehearse(tracer, scope);
  Symbol *counter = symbol_new(&tracer->algebra, (Symbol){SYMBOL_COUNTER});
  PUSH(tracer->arena, tracer->loops, (TracedLoop){counter});
  advance(tracer, all, poly_symbol(&tracer->algebra, counter));
  Poly *trips = trace_iteration(tracer, scope);
  tracer->loops.count--;
  tracer->doubts = outside;
  advance(tracer, all, trips);
  tracer->rehearsals++;
  if (loop->form != LOOP_DO) trace_test(tracer, KID(loop, LOOP_TEST));
  tracer->rehearsals--;
}

static void trace_loop(Tracer *tracer, const Node *loop) {
  trace(tracer, KID(loop, LOOP_INIT));
  if (!tracer->state.is_reached) return;
  bind_what_is_read(tracer, loop);
  JumpScope *scope = enter(tracer, loop);
  int64_t test;
  if (loop->form == LOOP_DO && node_constant(KID(loop, LOOP_TEST), &test) && !test)
    trace_body(tracer, scope);
  else
    trace_repetition(tracer, scope);
  traced_join(tracer, &tracer->state, scope->left);
  tracer->scope = scope->outer;
  if (node_contains_kind(loop, NODE_RETURN) || node_contains_kind(loop, NODE_GOTO)) doubt(tracer, 0);
}

static void trace_declaration(Tracer *tracer, const Node *node) {
  const DeferredArray *array = pitched_array(tracer, node->var);
  if (node->var->storage != STORAGE_AUTOMATIC) return;
  if (array) traced_forget(tracer, array);
  if (!node->var->is_deferred) traced_write(tracer, node->var, trace(tracer, KID(node, 0)));
}

static void trace_jump(Tracer *tracer, const Node *node) {
  if (node->kind == NODE_RETURN) {
    traced_bind(tracer, tracer->scope->function, false, trace(tracer, KID(node, 0)));
    trace_departure(tracer, false);
  } else if (node->kind == NODE_GOTO) {
    leave_loops(tracer->scope, false);
    jump_to(tracer, NULL);
  } else if (node->kind == NODE_BREAK) {
    tracer->scope->is_left_early |= is_scope_of(tracer->scope, NODE_LOOP);
    jump_to(tracer, &tracer->scope->left);
  } else {
    jump_to(tracer, &innermost(tracer, NODE_LOOP)->continued);
  }
}

/* The tree does not show that `dace fit` changes its variable. */
static void forget_fitted(Tracer *tracer, const Node *block) {
  FOR_EACH(pragma, block->pragmas) {
    Nodes all = pragma_is(pragma, "dace") ? nodes_under(tracer->arena, (Node *)block) : (Nodes){0};
    FOR_EACH(node, all)
      if (node->kind == NODE_VAR) traced_forget(tracer, node->var);
  }
}

void trace_statement(Tracer *tracer, const Node *node) {
  if (node->kind == NODE_LABEL) {
    tracer->state = (TracedState){.is_reached = true};
    doubt(tracer, 0);
  } else if (node->kind == NODE_CASE) {
    traced_join(tracer, &tracer->state, innermost(tracer, NODE_SWITCH)->entry);
  } else if (node->kind == NODE_BLOCK || node->kind == NODE_SEQUENCE) {
    forget_fitted(tracer, node);
    FOR_EACH(kid, node->kids) trace(tracer, kid);
  } else if (tracer->state.is_reached) {
    switch (node->kind) {
    case NODE_DECLARE: trace_declaration(tracer, node); break;
    case NODE_IF: trace_branches(tracer, KID(node, 0), KID(node, 1), KID(node, 2)); break;
    case NODE_LOOP: trace_loop(tracer, node); break;
    case NODE_SWITCH: trace_switch(tracer, node); break;
    default: trace_jump(tracer, node);
    }
  }
}
