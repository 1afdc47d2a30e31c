/* Rewrites a recursive function's body so that its calls are tasks. A statement that needs their results is
 * deferred if more calls follow, and else waits. Deferred statements and results are replayed in the order of
 * the source, so `sum += f(i)` rounds as it did. */
#include "plan/tasks/recursion.h"

#include "ir/print.h"
#include "plan/plan.h"

enum { LARGEST_COPY = 256, DEEPEST_LOOP = 8 };

/* What may be outstanding at a place in the body. Code that cannot be reached has nothing. */
typedef struct {
  bool has_tasks;
  Vars late;    /* deferred statements and results use them in place */
  Nodes stores; /* memory that they, or calls through their arguments, will write */
} Pending;

/* Where jumps go, and whether the function may call itself again. */
typedef struct {
  Pending *at_break, *at_continue, *at_case;
  bool calls_follow;
  bool ends_lifetimes; /* a task may point into a block that a jump leaves */
} Context;

typedef struct {
  Splitter splitter;
  Recursion *recursion;
  Arena *arena;
  Vars short_lived; /* declared in an inner block */
  Table results;    /* the variable of each lifted call, to that call */
  Table outputs;    /* a pointer argument, to what it points to */
  bool has_overlap;
} Planner;

/* Returns whether `into` has grown. */
static bool merge(Arena *arena, Pending *into, Pending from) {
  Pending both = {into->has_tasks || from.has_tasks};
  PUSH_ALL(arena, both.late, into->late);
  FOR_EACH(var, from.late) PUSH_UNIQUE(arena, both.late, var);
  PUSH_ALL(arena, both.stores, into->stores);
  FOR_EACH(store, from.stores) PUSH_UNIQUE(arena, both.stores, store);
  bool has_grown = both.has_tasks != into->has_tasks || both.late.count > into->late.count ||
                   both.stores.count > into->stores.count;
  *into = both;
  return has_grown;
}

static void add_event(Planner *planner, const char *label, Location at, const char *text) {
  if (at.file) PUSH(planner->arena, planner->recursion->events, (TaskEvent){label, at, text});
}

static Node *frame_call(Arena *arena, Intrinsic function) {
  return CALL(arena, function, node_intrinsic(arena, INTRINSIC_FRAME, 0));
}

/* Puts a wait before the statement if there is a reason. */
static Node *after_wait(Planner *planner, Node *statement, Pending *pending, const char *reason) {
  if (!reason || !pending->has_tasks) return statement;
  *pending = (Pending){0};
  if (reason[0]) add_event(planner, "waits", statement->at, reason);
  return SEQUENCE(planner->arena, frame_call(planner->arena, INTRINSIC_WAIT), statement);
}

/* Where a node stands. What the pragma claims of calls covers their arguments, and the tests that lead to
 * them as far as the source shows nothing else. */
typedef enum { IN_STATEMENT, IN_TEST, IN_ARGUMENT } Role;

static bool may_change(const Planner *planner, const Node *read, Role role) {
  const Recursion *recursion = planner->recursion;
  const Var *var = node_storage(read);
  if (recursion->is_pure) return false;
  if (var && var->storage == STORAGE_AUTOMATIC) return true;
  return (role != IN_ARGUMENT && may_alias_any(read, recursion->stores)) ||
         (role == IN_STATEMENT && recursion->has_unseen_stores);
}

static const char *memory_obstacle(Planner *planner, Node *node, const Pending *pending, Role role) {
  MemoryUse use = memory_use(&planner->splitter, node);
  bool is_pure = planner->recursion->is_pure;
  if (is_pure && planner->splitter.exposed.count == 0) return NULL;
  if (use.writes.count > 0)
    return format(planner->arena, "to write '%s'", node_text(planner->arena, use.writes.items[0]));
  if (use.calls_writer ||
      (use.calls_reader && !is_pure && (role != IN_ARGUMENT || pending->stores.count > 0)))
    return "to call a function that uses memory";
  FOR_EACH(read, use.reads)
    if (may_change(planner, read, role) || may_alias_any(read, pending->stores))
      return format(planner->arena, "to read '%s'", node_text(planner->arena, read));
  return NULL;
}

/* Why the node cannot be evaluated yet, or NULL. */
static const char *obstacle(Planner *planner, Node *node, const Pending *pending, Role role) {
  if (!node || !pending->has_tasks) return NULL;
  if (has_jumps(node)) return "before a jump";
  FOR_EACH(var, pending->late) {
    if (!node_mentions(node, var)) continue;
    return var->at.file ? format(planner->arena, "to use '%s'", var->name) : "for the result of a call";
  }
  const char *reason = memory_obstacle(planner, node, pending, role);
  planner->has_overlap |= !reason && has_self_call(planner->recursion, node);
  return reason;
}

static bool is_copied(const Planner *planner, const Var *var, const Pending *pending, Vars written) {
  return var->storage == STORAGE_AUTOMATIC && !CONTAINS(pending->late, var) && !CONTAINS(written, var) &&
         !CONTAINS(planner->splitter.exposed, var) && !var->address_taken &&
         (type_is_scalar(var->type) || (var->type->kind == TYPE_RECORD && var->type->size <= LARGEST_COPY));
}

/* Returns false if one of the statement's variables would be gone by the time it runs. */
static bool capture(Planner *planner, Deferred *deferred, Pending *pending) {
  Arena *arena = planner->arena;
  Nodes all = nodes_under(arena, deferred->statement);
  Vars written = {0};
  Pending added = {0};
  FOR_EACH(node, all)
    if (node_target(node)) PUSH(arena, written, node_storage(node_target(node)));
  FOR_EACH(node, all) {
    Var *var = node->var;
    if (!var || var->storage == STORAGE_FILE) continue;
    if (is_copied(planner, var, pending, written)) {
      PUSH_UNIQUE(arena, deferred->copied, var);
      continue;
    }
    if (CONTAINS(planner->short_lived, var)) return false;
    PUSH_UNIQUE(arena, deferred->shared, var);
    if (!var->is_const && (CONTAINS(written, var) || plain_storage(&planner->splitter, node)))
      PUSH_UNIQUE(arena, added.late, var);
  }
  merge(arena, pending, added);
  return true;
}

/* Of memory, only the place that takes a call's result may be written late, as that call's own writes are. */
static bool may_run_late(Planner *planner, Node *statement, MemoryUse use, const Pending *pending) {
  bool is_pure = planner->recursion->is_pure;
  if (has_self_call(planner->recursion, statement) || node_contains_kind(statement, NODE_DECLARE) ||
      has_jumps(statement) || use.calls_writer || (use.calls_reader && !is_pure))
    return false;
  FOR_EACH(read, use.reads)
    if (may_change(planner, read, IN_STATEMENT) || may_alias_any(read, pending->stores)) return false;
  if (use.writes.count == 0) return true;
  if (is_pure || use.writes.count > 1 || use.writes.items[0] != node_target(statement)) return false;
  return ANY(var, pending->late, table_find_pointer(&planner->results, var) && node_mentions(statement, var));
}

/* Returns NULL if it cannot be deferred. */
static Node *defer(Planner *planner, Node *statement, Pending *pending) {
  Arena *arena = planner->arena;
  MemoryUse use = memory_use(&planner->splitter, statement);
  Deferred deferred = {statement, frame_call(arena, INTRINSIC_GENERATED)};
  if (!may_run_late(planner, statement, use, pending) || !capture(planner, &deferred, pending)) return NULL;
  merge(arena, pending, (Pending){.stores = use.writes});
  FOR_EACH(var, deferred.copied) PUSH(arena, deferred.call->kids, node_var(arena, var));
  FOR_EACH(var, deferred.shared) PUSH(arena, deferred.call->kids, node_address(arena, node_var(arena, var)));
  PUSH(arena, planner->recursion->deferred, deferred);
  add_event(planner, "defers", statement->at, "until the calls before it are done, in its turn");
  return deferred.call;
}

static Node *task_argument(Planner *planner, Node *argument) {
  Arena *arena = planner->arena;
  Var *var = CONTAINS(planner->splitter.borrowed, argument) ? node_root(argument) : NULL;
  if (!var || CONTAINS(planner->splitter.exposed, var)) return argument;
  add_event(planner, "copies", argument->at, format(arena, "'%s' for the task", var->name));
  return CALL(arena, INTRINSIC_SNAPSHOT, node_intrinsic(arena, INTRINSIC_FRAME, 0), argument,
              CALL(arena, INTRINSIC_SIZEOF, node_var(arena, var)));
}

/* A call that is given the address of a number, or of a pointer, may leave a result there. */
static void add_outputs(Planner *planner, const Node *call, Pending *pending) {
  for (int i = 1; i < call->kids.count && !planner->recursion->is_pure; i++) {
    Node *argument = KID(call, i), *output = table_find_pointer(&planner->outputs, argument);
    if (argument->type->kind != TYPE_POINTER || !type_is_scalar(type_pointee(argument->type))) continue;
    if (!output)
      output = argument->kind == NODE_ADDRESS ? KID(argument, 0) : node_deref(planner->arena, argument);
    table_put_pointer(planner->arena, &planner->outputs, argument, output);
    if (may_alias_any(output, planner->recursion->stores))
      merge(planner->arena, pending, (Pending){.stores = {&output, 1, 1}});
  }
}

static Node *spawn(Planner *planner, Node *statement, Pending *pending) {
  Arena *arena = planner->arena;
  Node *result = node_target(statement), *call = result ? KID(statement, 1) : statement;
  Node *task = frame_call(arena, INTRINSIC_GENERATED);
  const char *reason = NULL;
  task->at = call->at;
  PUSH(arena, task->kids, result ? node_address(arena, result) : int_constant(arena, 0));
  for (int i = 1; i < call->kids.count && !reason; i++)
    reason = obstacle(planner, KID(call, i), pending, IN_ARGUMENT);
  Node *started = after_wait(planner, task, pending, reason);
  add_event(planner, "task", call->at, node_text(arena, call));
  for (int i = 1; i < call->kids.count; i++) PUSH(arena, task->kids, task_argument(planner, KID(call, i)));
  PUSH(arena, planner->recursion->spawns, task);
  planner->has_overlap |= pending->has_tasks;
  if (result) table_put_pointer(arena, &planner->results, result->var, call);
  merge(arena, pending, (Pending){true, {result ? &result->var : NULL, result != NULL, 1}});
  add_outputs(planner, call, pending);
  return started;
}

static Node *place(Planner *planner, Node *statement, Pending *pending, Context context);

/* A variable-length or initialised array, or a compound literal, that a task may point to. */
static bool lends_own_storage(const Planner *planner, Node *block) {
  FOR_EACH_OF(node, nodes_under(planner->arena, block)) {
    if (node->kind == NODE_DECLARE && CONTAINS(planner->splitter.exposed, node->var)) return true;
    if (node_addressed(node) && node_contains_kind(node, NODE_COMPOUND)) return true;
  }
  return false;
}

static Node *place_block(Planner *planner, Node *block, Pending *pending, Context context) {
  Arena *arena = planner->arena;
  Node *placed = NODE(arena, block->kind, NULL);
  bool lends = block->kind == NODE_BLOCK && lends_own_storage(planner, block),
       calls_follow = context.calls_follow;
  int last_call = block->kids.count - 1;
  while (last_call >= 0 && !has_self_call(planner->recursion, KID(block, last_call))) last_call--;
  context.ends_lifetimes |= lends;
  FOR_EACH(kid, block->kids) {
    context.calls_follow = calls_follow || kid_index < last_call;
    PUSH(arena, placed->kids, place(planner, kid, pending, context));
  }
  if (lends) PUSH(arena, placed->kids, after_wait(planner, SEQUENCE(arena), pending, ""));
  return placed;
}

static Node *place_choice(Planner *planner, Node *statement, Pending *pending, Context context) {
  Node *placed = node_detach(planner->arena, statement);
  bool leads_to_call =
      has_self_call(planner->recursion, statement) || (context.calls_follow && has_jumps(statement));
  Role role = leads_to_call ? IN_TEST : IN_STATEMENT;
  Node *whole = after_wait(planner, placed, pending, obstacle(planner, KID(statement, 0), pending, role));
  Pending entry = *pending, other = *pending;
  if (statement->kind == NODE_SWITCH) {
    context.at_case = &entry;
    context.at_break = &other;
  }
  KID(placed, 1) = place(planner, KID(statement, 1), pending, context);
  if (statement->kind == NODE_IF && KID(statement, 2))
    KID(placed, 2) = place(planner, KID(statement, 2), &other, context);
  merge(planner->arena, pending, other);
  return whole;
}

static Node *place_header_part(Planner *planner, Node *part, Pending *pending, Role role) {
  Node *placed = part ? after_wait(planner, part, pending, obstacle(planner, part, pending, role)) : NULL;
  return placed == part ? part : node_binary(planner->arena, OP_COMMA, part->type, KID(placed, 0), part);
}

/* One round from `pending` at the loop's head back to there. */
static Node *place_round(Planner *planner, Node *loop, Pending *pending, Context context) {
  Node *placed = node_detach(planner->arena, loop);
  Role role = has_self_call(planner->recursion, loop) ? IN_TEST : IN_STATEMENT;
  Pending continued = {0};
  context.at_continue = &continued;
  for (int half = 0; half < 2; half++) {
    if (half == (loop->form == LOOP_DO)) {
      KID(placed, LOOP_TEST) = place_header_part(planner, KID(loop, LOOP_TEST), pending, role);
      merge(planner->arena, context.at_break, *pending);
      continue;
    }
    KID(placed, LOOP_BODY) = place(planner, KID(loop, LOOP_BODY), pending, context);
    merge(planner->arena, pending, continued);
    KID(placed, LOOP_STEP) = place_header_part(planner, KID(loop, LOOP_STEP), pending, role);
  }
  return placed;
}

/* Rounds are tried until one leaves no more outstanding than it allowed for. */
static Node *place_loop(Planner *planner, Node *loop, Pending *pending, Context context) {
  Recursion before = *planner->recursion;
  Pending head = *pending, round;
  Node *placed;
  context.calls_follow |= has_self_call(planner->recursion, loop);
  context.ends_lifetimes = false;
  context.at_break = pending;
  do {
    *planner->recursion = before;
    *pending = (Pending){0};
    round = head;
    placed = place_round(planner, loop, &round, context);
  } while (merge(planner->arena, &head, round));
  return placed;
}

static Node *place_jump(Planner *planner, Node *jump, Pending *pending, Context context) {
  Pending *target = jump->kind == NODE_BREAK ? context.at_break : context.at_continue;
  Node *placed = after_wait(planner, jump, pending, context.ends_lifetimes ? "before a jump" : NULL);
  merge(planner->arena, target, *pending);
  *pending = (Pending){0};
  return placed;
}

static Node *place(Planner *planner, Node *statement, Pending *pending, Context context) {
  if (CONTAINS(planner->splitter.lifted, statement)) return spawn(planner, statement, pending);
  bool is_whole = !has_self_call(planner->recursion, statement) && !has_jumps(statement);
  if (is_statement_list(statement)) return place_block(planner, statement, pending, context);
  switch (is_whole || statement->type ? NODE_DECLARE : statement->kind) {
  case NODE_IF:
  case NODE_SWITCH: return place_choice(planner, statement, pending, context);
  case NODE_LOOP: return place_loop(planner, statement, pending, context);
  case NODE_BREAK:
  case NODE_CONTINUE: return place_jump(planner, statement, pending, context);
  case NODE_CASE: merge(planner->arena, pending, *context.at_case); return statement;
  case NODE_RETURN: return after_wait(planner, statement, pending, "to return");
  default: break;
  }
  const char *reason = obstacle(planner, statement, pending, IN_STATEMENT);
  Node *deferred = reason && context.calls_follow ? defer(planner, statement, pending) : NULL;
  return deferred ? deferred : after_wait(planner, statement, pending, reason);
}

static bool ends_in_return(const Node *node) {
  return node->kind == NODE_RETURN ||
         (node->kind == NODE_BLOCK && node->kids.count > 0 && ends_in_return(LAST(node->kids)));
}

/* It is cheap, and changes nothing unless it returns. */
static bool may_run_twice(const Planner *planner, Node *statement) {
  if (has_self_call(planner->recursion, statement) || node_contains_kind(statement, NODE_LABEL) ||
      node_contains_kind(statement, NODE_GOTO))
    return false;
  bool is_exit = statement->kind == NODE_IF && !KID(statement, 2) && ends_in_return(KID(statement, 1));
  Node *repeated = is_exit ? KID(statement, 0) : statement;
  return !node_has_effects(planner->arena, repeated) && !node_contains_kind(repeated, NODE_LOOP);
}

static int loop_depth(const Node *node) {
  int depth = 0;
  if (!node) return 0;
  FOR_EACH(kid, node->kids) {
    int below = loop_depth(kid);
    if (below > depth) depth = below;
  }
  return depth + (node->kind == NODE_LOOP);
}

static void find_short_lived(Planner *planner, Node *node, bool is_inner) {
  if (!node) return;
  if (node->kind == NODE_DECLARE && is_inner && node->var->storage == STORAGE_AUTOMATIC)
    PUSH(planner->arena, planner->short_lived, node->var);
  FOR_EACH(kid, node->kids) find_short_lived(planner, kid, is_inner || node->kind != NODE_SEQUENCE);
}

static Node *split_body(Planner *planner) {
  Arena *arena = planner->arena;
  const Function *function = planner->recursion->function;
  Node *body = node_copy(arena, SEQUENCE(arena, function->prologue, function->body));
  Node *statements =
      lift_calls(&planner->splitter,
                 node_new(arena, NODE_SEQUENCE, NULL, KID(body, 1)->kids.items, KID(body, 1)->kids.count));
  find_exposed(&planner->splitter, statements);
  find_short_lived(planner, statements, false);
  Pending pending = {0};
  Node *split = BLOCK(arena, KID(body, 0));
  FOR_EACH(var, planner->splitter.hoisted) PUSH(arena, split->kids, node_declare(arena, var, NULL));
  PUSH(arena, split->kids, place(planner, statements, &pending, (Context){0}));
  PUSH(arena, split->kids, after_wait(planner, SEQUENCE(arena), &pending, ""));
  return split;
}

static void keep_serial(Construct *construct, const Recursion *recursion) {
  Diagnostic *problem =
      verdict_keep(construct->verdict, construct->directive->at,
                   "no two calls of '%s' can run at the same time", recursion->function->name);
  FOR_EACH(event, recursion->events) {
    if (!same(event.label, "waits")) continue;
    diagnostic_note(construct->unit->arena, problem, event.at, "it waits here %s", event.text);
    return;
  }
}

void plan_recursion(Construct *construct, Recursion *recursion) {
  Arena *arena = construct->unit->arena;
  Planner planner = {{recursion, arena}, recursion, arena};
  Node *body = recursion->function->body;
  if (loop_depth(body) > DEEPEST_LOOP) {
    verdict_keep(construct->verdict, construct->directive->at, "its loops nest more than %d deep",
                 DEEPEST_LOOP);
    return;
  }
  recursion->split = split_body(&planner);
  while (may_run_twice(&planner, KID(body, recursion->poll_at))) recursion->poll_at++;
  if (planner.has_overlap)
    construct->recursion = recursion;
  else
    keep_serial(construct, recursion);
}
