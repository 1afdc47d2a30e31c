/* Sends the terms of `ordered` reductions to the logs of runtime/loops/turns.c. A loop that has one term for
 * each in every iteration writes them side by side, and so can vectorise. */
#include "plan/nest/choose.h"
#include "plan/nest/lowering.h"

enum { RUN_TERMS = 256 }; /* as in runtime/loops/loops.h */

/* The reduction that the node gives a term to, or NULL. */
static const Reduction *takes_term(const Nest *nest, const Node *node) {
  return node->kind != NODE_ASSIGN
             ? NULL
             : FIND(reduction, nest->reductions,
                    reduction->is_serial &&
                        (reduction == node->reduction || reduction->value.var == KID(node, 0)->var));
}

static Node *log_of(Arena *arena, const Nest *nest, const Reduction *reduction) {
  return int_constant(arena, INDEX_OF(serial_reductions(nest), reduction));
}

static bool always_runs(const Node *code, const Node *statement) {
  return code == statement || ((is_statement_list(code) || code->kind == NODE_VALUE_BLOCK) &&
                               ANY(kid, code->kids, always_runs(kid, statement)));
}

static bool walks_along_row(const Nest *nest, const Loop *loop, const Reduction *reduction,
                            const Node *site) {
  const Array *array = reduced_array(nest, reduction);
  int64_t step;
  return array && !array->inspection &&
         ALL(access, array->accesses,
             access->node != KID(site, 0) ||
                 (access_step(nest->algebra, access, loop, &step) && step == site->type->size));
}

bool wants_runs_of_terms(const Nest *nest, const Loop *loop) {
  Node *body = KID(loop->node, LOOP_BODY);
  VEC(const Reduction *) seen = {0};
  FOR_EACH_OF(node, nodes_under(nest->unit->arena, loop->node)) {
    const Reduction *reduction = takes_term(nest, node);
    if (node->kind == NODE_CONTINUE || node->kind == NODE_GOTO) return false;
    if (!reduction) continue;
    if (CONTAINS(seen, reduction) || !always_runs(body, node) ||
        (reduction->is_array && !walks_along_row(nest, loop, reduction, node)))
      return false;
    PUSH(nest->unit->arena, seen, reduction);
  }
  return seen.count > 0 && !loop->has_inner_loop;
}

void choose_logs(Launch *launch) {
  const Nest *nest = launch->nest;
  FOR_EACH_OF(reduction, serial_reductions(nest))
    reduction->logs_singles =
        reduction->is_array &&
        !ANY(loop, nest->loops,
             schedule_find(launch->schedule, TRANSFORM_STRIP_MINE, loop) &&
                 ANY(node, nodes_under(nest->unit->arena, loop->node), takes_term(nest, node) == reduction));
}

static Node *element_address(Arena *arena, const Reduction *reduction, const Node *site) {
  return as_pointer_to(arena, reduction->value.var->type, node_address(arena, KID(site, 0)));
}

/* The site stores term number `position` of a run of `length`. What goes before and after the run is added to
 * those blocks. */
static void store_in_run(const Nest *nest, Node *site, Node *position, Node *length, Node *before,
                         Node *after) {
  Arena *arena = nest->unit->arena;
  const Reduction *reduction = takes_term(nest, site);
  Node *log = log_of(arena, nest, reduction), *stores = BLOCK(arena);
  Node *room = CALL(arena, INTRINSIC_TERMS, log, int_constant(arena, reduction->is_array));
  Var *terms = declare_new(arena, before, "terms", type_pointer_to(arena, reduction->term),
                           as_pointer_to(arena, reduction->term, room));
  Node *term = element_of(arena, node_var(arena, terms), reduction->term, position);
  Node *model = node_deref(arena, node_var(arena, terms));
  PUSH(arena, stores->kids, node_assign(arena, OP_NONE, term, KID(site, 1)));
  if (reduction->is_array) {
    Node *address = element_address(arena, reduction, site);
    Var *last = declare_new(arena, before, "last", address->type, int_constant(arena, 0));
    PUSH(arena, stores->kids, assign_to(arena, last, address));
    PUSH(arena, after->kids, CALL(arena, INTRINSIC_END_RUN, log, node_var(arena, last), length, model));
  } else {
    PUSH(arena, after->kids, CALL(arena, INTRINSIC_END_TERMS, log, length, model));
  }
  PUSH(arena, after->kids, CALL(arena, INTRINSIC_MAKE_ROOM, log));
  replace_node(site, stores);
}

void log_runs_of_terms(Lowering *lowering, CountedLoop counted) {
  Arena *arena = lowering->arena;
  Node *node = counted.loop->node, *block = BLOCK(arena, counted.setup), *run = BLOCK(arena),
       *after = BLOCK(arena);
  Var *left = declare_new(arena, block, "left", &type_index, counted.count);
  Var *length =
      declare_new(arena, run, "length", &type_index,
                  CALL(arena, INTRINSIC_MIN, node_var(arena, left), index_constant(arena, RUN_TERMS)));
  Var *position = var_new(arena, "position", &type_index);
  FOR_EACH_OF(site, nodes_under(arena, KID(node, LOOP_BODY)))
    if (takes_term(lowering->nest, site))
      store_in_run(lowering->nest, site, node_var(arena, position), node_var(arena, length), run, after);
  PUSH(arena, run->kids, stepped_loop(arena, position, node_var(arena, length), node, KID(node, LOOP_BODY)));
  PUSH(arena, run->kids, after);
  PUSH(arena, block->kids, in_pieces(arena, left, node_var(arena, length), run));
  *node = *block;
}

/* Only an update that an earlier block may share has to wait. */
static void update_or_log(const Nest *nest, Node *site) {
  Arena *arena = nest->unit->arena;
  const Reduction *reduction = takes_term(nest, site);
  Node *block = BLOCK(arena), *log = log_of(arena, nest, reduction),
       *address = element_address(arena, reduction, site);
  Var *term = declare_new(arena, block, "term", reduction->term, KID(site, 1));
  Var *cell = declare_new(arena, block, "cell", address->type, address);
  PUSH(arena, block->kids,
       NODE(arena, NODE_IF, NULL, CALL(arena, INTRINSIC_MUST_WAIT, log, node_var(arena, cell)),
            CALL(arena, INTRINSIC_LOG_SINGLE, log, node_var(arena, cell), node_var(arena, term)),
            node_assign(arena, site->op, node_deref(arena, node_var(arena, cell)), node_var(arena, term))));
  replace_node(site, block);
}

/* The term is computed first, since that may log others. */
static void log_run_of_one(const Nest *nest, Node *site) {
  Arena *arena = nest->unit->arena;
  Node *block = BLOCK(arena), *after = BLOCK(arena), *store = node_detach(arena, site);
  KID(store, 1) = node_var(arena, declare_new(arena, block, "term", KID(site, 1)->type, KID(site, 1)));
  store_in_run(nest, store, index_constant(arena, 0), index_constant(arena, 1), block, after);
  PUSH(arena, block->kids, store);
  PUSH(arena, block->kids, after);
  replace_node(site, block);
}

/* The loop ends after the last iteration that may share an element with an earlier block. `direct`, a copy
 * that tests nothing, runs the rest. */
static void hand_over(Arena *arena, Node *loop, Node *direct) {
  Node *block = BLOCK(arena), *first = node_detach(arena, loop);
  Var *left = declare_new(arena, block, "sharing", &type_index,
                          node_intrinsic(arena, INTRINSIC_SHARING_ITERATIONS, 0));
  Node *fewer = node_assign(arena, OP_SUB, node_var(arena, left), index_constant(arena, 1));
  KID(first, LOOP_TEST) = node_binary(arena, OP_AND, &type_int, KID(first, LOOP_TEST),
                                      compare(arena, OP_GE, fewer, index_constant(arena, 0)));
  PUSH(arena, block->kids, first);
  PUSH(arena, block->kids, direct);
  replace_node(loop, block);
}

void log_single_terms(Lowering *lowering, const Node *body) {
  const Nest *nest = lowering->nest;
  Nodes all = nodes_under(lowering->arena, serial_reductions(nest).count > 0 ? nest->loop : NULL);
  FOR_EACH(loop, all)
    if (loop->kind == NODE_LOOP && ANY(node, nodes_under(lowering->arena, loop), takes_term(nest, node)))
      loop->hint = HINT_NONE;
  Node *outer =
      ALL(reduction, serial_reductions(nest), reduction->logs_singles)
          ? FIND(loop, all, loop->kind == NODE_LOOP && KID(loop, LOOP_BODY) == body && !KID(loop, LOOP_INIT))
          : NULL;
  Node *direct = outer ? node_clone(lowering->arena, outer, &(Table){0}) : NULL;
  FOR_EACH(site, all)
    if (takes_term(nest, site))
      (takes_term(nest, site)->logs_singles ? update_or_log : log_run_of_one)(nest, site);
  if (direct) hand_over(lowering->arena, outer, direct);
}
