/* The effects of functions with visible bodies: those of their own statements, and then those of their calls
 * until nothing changes. */
#include "analysis/effects/effects.h"
#include "analysis/queries.h"
#include "ir/foreign.h"
#include "ir/recursion.h"

/* Where an object lies, as the function's callers see it. */
typedef enum { IN_OWN_FRAME, BEHIND_ARGUMENT, ELSEWHERE } Whereabouts;

typedef struct {
  Function *function;
  Nodes all, calls;
  Vars reassigned;
} SummarisedBody;

static Whereabouts whereabouts_behind(const SummarisedBody *body, const Node *pointer);

static Whereabouts whereabouts_of(const SummarisedBody *body, const Node *lvalue) {
  switch (lvalue->kind) {
  case NODE_VAR:
    return lvalue->var->storage == STORAGE_AUTOMATIC || lvalue->var->is_const || lvalue->var->is_size
               ? IN_OWN_FRAME
               : ELSEWHERE;
  case NODE_MEMBER:
  case NODE_UNARY: return whereabouts_of(body, KID(lvalue, 0));
  case NODE_INDEX:
  case NODE_CAST: return whereabouts_behind(body, KID(lvalue, 0));
  default: return IN_OWN_FRAME;
  }
}

static Whereabouts whereabouts_behind(const SummarisedBody *body, const Node *pointer) {
  if (node_addressed(pointer)) return whereabouts_of(body, node_addressed(pointer));
  if (pointer->type->kind != TYPE_POINTER) return ELSEWHERE;
  const Var *var = pointer->var;
  if (var)
    return var->is_parameter && !var->address_taken && !CONTAINS(body->reassigned, var) ? BEHIND_ARGUMENT
                                                                                        : ELSEWHERE;
  bool moves = pointer->kind == NODE_CAST || pointer->kind == NODE_INCREMENT ||
               (pointer->kind == NODE_BINARY && pointer->op != OP_COMMA);
  return moves ? whereabouts_behind(body, KID(pointer, 0)) : ELSEWHERE;
}

static Effects effects_of_access(Whereabouts where, bool is_write) {
  if (where == IN_OWN_FRAME) return 0;
  if (where == BEHIND_ARGUMENT) return is_write ? EFFECTS_ON_ARGUMENTS : EFFECT_READS_ARGUMENTS;
  return is_write ? EFFECTS_ON_MEMORY : EFFECT_READS_MEMORY;
}

static Effects effects_of_node(const SummarisedBody *body, const Node *node) {
  if (node->kind == NODE_UNSUPPORTED) return EFFECTS_OF_UNKNOWN;
  if (node_target(node)) return effects_of_access(whereabouts_of(body, node_target(node)), true);
  if (node->kind != NODE_VAR && node->kind != NODE_INDEX && node->kind != NODE_MEMBER) return 0;
  if (node->type->is_volatile) return EFFECTS_ON_MEMORY;
  Effects effects = effects_of_access(whereabouts_of(body, node), false);
  return node->var && node->var->is_thread_local ? effects | EFFECT_USES_THREAD : effects;
}

static Effects effects_of_call(const SummarisedBody *body, const Node *call) {
  Effects effects = call_effects(call) & ~(EFFECTS_ON_ARGUMENTS | EFFECT_USES_FRAME);
  for (int i = 1; i < call->kids.count; i++) {
    ArgumentAccess access = argument_use(call, i).access;
    if (access != ARGUMENT_UNUSED)
      effects |= effects_of_access(whereabouts_behind(body, KID(call, i)), access == ARGUMENT_WRITTEN);
  }
  return effects & EFFECT_UNSEEN ? effects & ~body->function->ruled_out : effects;
}

static SummarisedBody read_body(Arena *arena, Function *function) {
  SummarisedBody body = {
      function, nodes_under(arena, NODE(arena, NODE_SEQUENCE, NULL, function->prologue, function->body))};
  FOR_EACH(node, body.all) {
    if (node->kind == NODE_CALL) PUSH(arena, body.calls, node);
    if (is_plain_assignment(node) && KID(node, 0)->var && KID(node, 0)->var->is_parameter)
      PUSH_UNIQUE(arena, body.reassigned, KID(node, 0)->var);
  }
  return body;
}

typedef VEC(SummarisedBody) Bodies;

/* Also those that system headers define. */
static Bodies read_bodies(const Unit *unit, Functions *functions) {
  Bodies bodies = {0};
  Table seen = {0};
  FOR_EACH(function, unit->functions)
    if (is_first_visit(unit->arena, &seen, function)) PUSH(unit->arena, *functions, function);
  FOR_EACH(function, *functions) {
    PUSH(unit->arena, bodies, read_body(unit->arena, function));
    FOR_EACH(node, LAST(bodies).all)
      if (node->kind == NODE_FUNCTION && node->function->body &&
          is_first_visit(unit->arena, &seen, node->function))
        PUSH(unit->arena, *functions, node->function);
  }
  return bodies;
}

static bool is_standard_stream(const Var *var) {
  return var && var->is_external && word_in(var->name, "stdin stdout stderr");
}

/* A stream is a file's if the unit opens it and keeps it to itself, or if it is a standard one. glibc lets a
 * program replace those, and then any input or output may use memory. */
static void find_file_streams(PointsTo *graph, Bodies bodies) {
  bool replaces_standard = false;
  FOR_EACH(body, bodies)
    FOR_EACH(node, body.all) replaces_standard |= is_standard_stream(assigned_variable(node));
  FOR_EACH(body, bodies)
    FOR_EACH(call, body.calls) {
      Node *stream = call_stream(call) ? node_without_casts(call_stream(call)) : NULL;
      if (stream && stream->var)
        stream->var->is_file_stream = is_standard_stream(stream->var) || !pointer_escapes(graph, stream);
      if (replaces_standard && (call_effects(call) & EFFECT_INPUT_OUTPUT))
        node_callee(call)->effects |= EFFECTS_ON_MEMORY;
    }
}

/* Few programs read signgam. In one that does, it is a variable like any other. */
static void expose_signgam(Unit *unit, Bodies bodies) {
  FOR_EACH(body, bodies)
    FOR_EACH(node, body.all) unit->names_signgam |= node->var && node->var == unit->signgam;
  FOR_EACH(body, bodies)
    FOR_EACH(call, body.calls)
      if (unit->names_signgam && (call_effects(call) & EFFECT_SETS_SIGNGAM))
        node_callee(call)->effects |= EFFECT_WRITES_MEMORY;
}

/* A pure function of another file may read one that this file shares with it. */
static void expose_thread_locals(Bodies bodies) {
  bool shares_one = false;
  FOR_EACH(body, bodies)
    FOR_EACH(node, body.all) shares_one |= node->var && node->var->is_thread_local && node->var->is_external;
  FOR_EACH(body, bodies)
    FOR_EACH(call, body.calls) {
      Function *callee = node_callee(call);
      if (shares_one && callee && !callee->body && !callee->is_system && call_keeps_to(call, EFFECTS_OF_PURE))
        callee->effects |= EFFECT_USES_THREAD;
    }
}

/* Another language's code stands in for the body under a `casper kernel`. */
static void read_pragmas(const Unit *unit) {
  FOR_EACH(pragma, unit->pragmas) {
    Function *holder = pragma->function ? pragma->function : pragma->above_function;
    if (holder && (pragma_is_ours(pragma) || (unit->has_openmp && pragma_is(pragma, "omp"))))
      holder->effects |= EFFECT_LAUNCHES;
    if (pragma->prototype) pragma->prototype->function->effects |= EFFECTS_OF_UNKNOWN;
  }
}

static void propagate(Bodies bodies) {
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    FOR_EACH(body, bodies) {
      Effects before = body.function->effects;
      FOR_EACH(call, body.calls)
        if (has_known_body(body.function)) body.function->effects |= effects_of_call(&body, call);
      has_grown |= body.function->effects != before;
    }
  }
}

void summarise_effects(Unit *unit) {
  Functions functions = {0};
  Bodies bodies = read_bodies(unit, &functions);
  unit->points_to = points_to_new(unit, functions);
  find_file_streams(unit->points_to, bodies);
  FOR_EACH(body, bodies) {
    if (!has_known_body(body.function)) continue;
    body.function->effects = 0;
    FOR_EACH(node, body.all) body.function->effects |= effects_of_node(&body, node);
  }
  expose_signgam(unit, bodies);
  expose_thread_locals(bodies);
  read_pragmas(unit);
  propagate(bodies);
}
