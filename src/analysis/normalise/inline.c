/* Replaces calls by the callees' bodies, so that their accesses are the loop's own. */
#include "analysis/passes.h"
#include "ir/identity.h"
#include "ir/quota.h"

/* A larger function that touches nothing but its own variables is called, not copied. */
enum { LARGE_FUNCTION = 1000 };

/* An inlined call that may be put back. */
typedef struct {
  Node *block, *call;
} Accessor;

typedef struct {
  Nest *nest;
  Arena *arena;
  Functions active;
  VEC(Accessor) accessors;
  int nodes;
} Inliner;

static bool has_call_with_effects(Arena *arena, Node *argument) {
  return ANY(node, nodes_under(arena, argument),
             node->kind == NODE_CALL && !node_is_intrinsic_call(node, INTRINSIC_STOP) &&
                 (!call_keeps_to(node, EFFECTS_OF_PURE) || (call_effects(node) & EFFECT_SETS_SIGNGAM)));
}

/* As in `gauss(erand48(s), erand48(s))`. Only a call has its arguments in the compiler's own order. */
static bool depends_on_argument_order(Arena *arena, const Node *call) {
  int changers = 0;
  FOR_EACH(argument, call->kids) changers += has_call_with_effects(arena, argument);
  return changers > 1;
}

static bool should_inline(Inliner *inliner, Function *function, const Node *call) {
  if (!has_known_body(function)) return false;
  FOR_EACH(clause, inliner->nest->directive->reductions)
    if (same(clause.op, function->name) && !word_in(clause.op, "min max")) return false;
  Functions reached = functions_reached(inliner->arena, function->body);
  bool fits = !CONTAINS(reached, function) && call->kids.count - 1 == function->parameters.count &&
              !(function->type->has_prototype && function->type->is_variadic);
  bool is_better_inlined = node_count(function->body) < LARGE_FUNCTION &&
                           !node_contains_kind(function->body, NODE_GOTO) &&
                           !depends_on_argument_order(inliner->arena, call);
  return fits && (is_better_inlined || !call_keeps_to(call, EFFECTS_OF_CONST));
}

/* With `p` replaced by `&x`, `*p` is `x`: a scalar that a helper sets stays a scalar. */
static void substitute_address(Arena *arena, Node *node, const Var *parameter, const Node *address) {
  if (!node) return;
  FOR_EACH(kid, node->kids) substitute_address(arena, kid, parameter, address);
  int64_t index;
  Location at = node->at;
  if (node->kind == NODE_VAR && node->var == parameter)
    *node = *node_copy(arena, address);
  else if (node->kind == NODE_INDEX && KID(node, 0)->kind == NODE_ADDRESS &&
           node_constant(KID(node, 1), &index) && !index)
    *node = *KID(KID(node, 0), 0);
  node->at = at;
}

static void bind_parameter(Arena *arena, Var *parameter, Node *argument, Node *body, Node *block) {
  Node *bare = node_without_implicit_casts(argument);
  if (bare->kind == NODE_ADDRESS && KID(bare, 0)->var && type_equal(bare->type, parameter->type) &&
      !parameter->address_taken && !node_assigns(body, parameter))
    substitute_address(arena, body, parameter, bare);
  else
    PUSH(arena, block->kids, node_declare(arena, parameter, node_convert(arena, parameter->type, argument)));
}

/* One array must have one pitch, whether the loop or the callee subscripts it. */
static void pair_pitches(Arena *arena, const Var *parameter, Node *argument, Node *prologue,
                         const Table *renamed) {
  if (argument->kind != NODE_CAST || parameter->type->kind != TYPE_POINTER ||
      !type_equal(parameter->type, argument->type))
    return;
  int levels = 0;
  for (const Type *row = parameter->type->base; row->kind == TYPE_VLA; row = row->base) levels++;
  if (levels != argument->kids.count - 1) return;
  const Type *row = parameter->type->base;
  for (int level = 1; level <= levels; level++, row = row->base)
    FOR_EACH(declaration, prologue->kids)
      if (declaration->var == table_find_pointer(renamed, row->count->var))
        PUSH(arena, declaration->kids, node_copy(arena, KID(argument, level)));
}

static void lower_returns(Arena *arena, Node *body, Node *block) {
  Node *last = LAST(body->kids)->kind == NODE_BLOCK ? LAST(body->kids) : body;
  Node *final = last->kids.count > 0 && LAST(last->kids)->kind == NODE_RETURN
                    ? last->kids.items[--last->kids.count]
                    : NULL;
  bool returns_early = node_contains_kind(body, NODE_RETURN);
  Var *result =
      returns_early && block->type->kind != TYPE_VOID ? var_new(arena, "result", block->type) : NULL;
  Label *end = NEW(arena, Label, .name = "done");
  if (result) PUSH(arena, block->kids, node_declare(arena, result, NULL));
  FOR_EACH_OF(node, nodes_under(arena, body)) {
    if (node->kind != NODE_RETURN) continue;
    Node *value = KID(node, 0);
    *node = *NODE(arena, NODE_BLOCK, NULL);
    if (value)
      PUSH(arena, node->kids, result ? node_assign(arena, OP_NONE, node_var(arena, result), value) : value);
    PUSH(arena, node->kids, NEW(arena, Node, .kind = NODE_GOTO, .label = end));
    end->uses++;
  }
  Node *value = final ? KID(final, 0) : NULL;
  if (value)
    PUSH(arena, last->kids, result ? node_assign(arena, OP_NONE, node_var(arena, result), value) : value);
  PUSH(arena, block->kids, KID(body, 0));
  if (returns_early) {
    PUSH(arena, block->kids, last);
    PUSH(arena, block->kids, NEW(arena, Node, .kind = NODE_LABEL, .label = end));
    if (result) PUSH(arena, block->kids, node_var(arena, result));
  } else {
    PUSH_ALL(arena, block->kids, last->kids);
    if (!value) block->type = &type_void;
  }
}

static void inline_below(Inliner *inliner, Node *node);

static void inline_call(Inliner *inliner, Node *call, Function *function) {
  Arena *arena = inliner->arena;
  Table renamed = {0};
  if (call->type->kind == TYPE_POINTER && call_keeps_to(call, EFFECTS_OF_PURE))
    PUSH(arena, inliner->accessors, (Accessor){call, node_copy(arena, call)});
  FOR_EACH(parameter, function->parameters)
    table_put_pointer(arena, &renamed, parameter, arena_copy(arena, parameter, sizeof(Var)));
  Node *body =
      node_clone(arena, NODE(arena, NODE_SEQUENCE, NULL, function->prologue, function->body), &renamed);
  Node *block =
      NEW(arena, Node, .kind = NODE_VALUE_BLOCK, .type = call->type, .at = call->at, .function = function);
  FOR_EACH(parameter, function->parameters) {
    pair_pitches(arena, parameter, KID(call, parameter_index + 1), KID(body, 0), &renamed);
    bind_parameter(arena, table_find_pointer(&renamed, parameter), KID(call, parameter_index + 1), body,
                   block);
  }
  inliner->nodes += node_count(body);
  PUSH(arena, inliner->active, function);
  inline_below(inliner, body);
  inliner->active.count--;
  lower_returns(arena, body, block);
  *call = *block;
  PUSH_UNIQUE(arena, inliner->nest->inlined, function);
}

static void inline_below(Inliner *inliner, Node *node) {
  if (!node || !verdict_is_fast(inliner->nest->verdict)) return;
  FOR_EACH(kid, node->kids) inline_below(inliner, kid);
  Function *function = called_function(node);
  if (!function || !should_inline(inliner, function, node)) return;
  if (inliner->active.count == MAX_INLINE_DEPTH)
    verdict_keep(inliner->nest->verdict, node->at, "its calls nest more than %d deep", MAX_INLINE_DEPTH);
  else if (inliner->nodes <= MAX_LOOP_NODES)
    inline_call(inliner, node, function);
}

static bool hands_out_static(const Nest *nest, Node *block) {
  return ANY(var, declared_variables(nest->unit->arena, block),
             var->storage == STORAGE_STATIC_LOCAL &&
                 address_is_observed(nest->unit->arena, nest->loop, var, nest->site));
}

bool inline_calls(Nest *nest) {
  Inliner inliner = {.nest = nest, .arena = nest->unit->arena, .nodes = node_count(nest->loop)};
  inline_below(&inliner, nest->loop);
  /* Only the function itself has the true address of its static variable. */
  FOR_EACH(accessor, inliner.accessors)
    if (hands_out_static(nest, accessor.block)) *accessor.block = *accessor.call;
  if (inliner.nodes > MAX_LOOP_NODES)
    verdict_keep(nest->verdict, nest->loop->at,
                 "with the functions that it calls, it has more than %d operators and operands",
                 MAX_LOOP_NODES);
  return verdict_is_fast(nest->verdict);
}
