/* Reductions that threads cannot add in any order: `ordered` ones, and floating-point sums into arrays. Each
 * update becomes an entry in a log, which runtime/gpu/logs.c adds up afterwards. */
#include "plan/cost.h"
#include "plan/gpu/gpu.h"

enum { MOST_LOGS = 8, MOST_COUNTED_TERMS = 1 << 12 }; /* the first is what a kernel's domain has room for */

static Nodes sites_of(const Nest *nest, const Reduction *reduction) {
  Nodes sites = {0};
  FOR_EACH_OF(node, nodes_under(nest->unit->arena, nest->loop))
    if (node->kind == NODE_ASSIGN && node->op != OP_NONE &&
        (node->reduction == reduction || KID(node, 0)->var == reduction->value.var))
      PUSH(nest->unit->arena, sites, node);
  return sites;
}

static bool needs_log(const Reduction *reduction) {
  return reduction->is_serial || (reduction->is_array && reduction->kind == REDUCE_ARITHMETIC &&
                                  reduction_depends_on_order(reduction));
}

/* A float sum or product that is computed in double rounds to the same float. */
static Type *term_type(const Reduction *reduction, Nodes sites) {
  Type *type = reduction->is_serial ? reduction->term : reduction->value.var->type;
  FOR_EACH(site, sites)
    if (!reduction->is_serial && type_is_floating(KID(site, 1)->type) &&
        KID(site, 1)->type->size > type->size)
      type = KID(site, 1)->type;
  return type;
}

Wait find_logs(Launch *launch) {
  const Nest *nest = launch->nest;
  FOR_EACH(reduction, nest->reductions) {
    if (!needs_log(reduction)) continue;
    Nodes sites = sites_of(nest, reduction);
    GpuLog log = {reduction, reduced_array(nest, reduction), term_type(reduction, sites),
                  reduction->op == OP_MUL};
    const Node *other = FIND(site, sites, site->op != OP_ADD && site->op != OP_SUB && site->op != OP_MUL);
    if (reduction->is_array && (other || !log.array || log.array->level > 0))
      return (Wait){other ? other->at : nest->site->at,
                    format(nest->unit->arena,
                           "it can add or multiply in order only into a flat array, unlike '%s'",
                           reduction->name)};
    PUSH(nest->unit->arena, launch->offload->logs, log);
  }
  return (Wait){nest->site->at,
                launch->offload->logs.count > MOST_LOGS ? "it has too many reductions in order" : NULL};
}

/* 0 if it is not known. */
static int terms_of_point(const Nest *nest, const Reduction *reduction, const Loop *point) {
  int64_t sum = 0;
  FOR_EACH_OF(site, sites_of(nest, reduction)) {
    int64_t terms = 1;
    FOR_EACH(loop, nest->loops)
      if (loop->depth > point->depth && node_contains(loop->node, site) && terms <= MOST_COUNTED_TERMS)
        terms *= fixed_trips(loop, MOST_COUNTED_TERMS + 1) <= MOST_COUNTED_TERMS ? fixed_trips(loop, 0)
                                                                                 : MOST_COUNTED_TERMS + 1;
    sum += terms;
  }
  return sum > MOST_COUNTED_TERMS || node_contains_kind(nest->loop, NODE_GOTO) ? 0 : (int)(sum > 0 ? sum : 1);
}

/* A log that turns out too small makes the kernel run again. */
Wait count_terms(Launch *launch, const Loop *point) {
  const Nest *nest = launch->nest;
  Offload *offload = launch->offload;
  bool may_repeat =
      offload->atomic_privates == 0 &&
      !ANY(array, nest->arrays,
           is_shared_data(array) && array->is_written && !array->reduction &&
               ANY(other, nest->arrays,
                   is_shared_data(other) && array_may_change(nest, other) &&
                       ANY(access, other->accesses, !access->is_write && !access->is_reduction)));
  for (int i = 0; i < offload->logs.count; i++) {
    GpuLog *log = &offload->logs.items[i];
    if (!(log->terms = terms_of_point(nest, log->reduction, point)) && !may_repeat)
      return (Wait){nest->site->at,
                    format(nest->unit->arena,
                           "the number of terms of '%s' is not known, and it changes other data in place",
                           log->reduction->name)};
  }
  return (Wait){0};
}

/* a - b and a + -b have the same bits. An integer is first converted as the update would convert it. */
static Node *term_of(Arena *arena, GpuLog log, const Node *site) {
  Node *value = KID(site, 1);
  if (!log.reduction->is_serial && !type_is_floating(value->type))
    value = cast_to(arena, log.reduction->value.var->type, value);
  value = cast_to(arena, log.term, value);
  if (site->op != OP_SUB) return value;
  Node *negation = NODE(arena, NODE_UNARY, log.term, value);
  negation->op = OP_NEGATE;
  return cast_to(arena, log.term, negation);
}

void send_terms_to_logs(Lowering *lowering) {
  Arena *arena = lowering->arena;
  Node *point = LAST(lowering->band)->node;
  FOR_EACH(log, lowering->launch->offload->logs) {
    FOR_EACH_OF(site, sites_of(lowering->nest, COPY_OF(lowering, log.reduction))) {
      Node *cursor = node_intrinsic(arena, INTRINSIC_LOG, log_index), *term = term_of(arena, log, site);
      replace_node(site, log.array ? CALL(arena, INTRINSIC_LOG_UPDATE, cursor,
                                          as_pointer_to(arena, log.reduction->value.var->type,
                                                        node_address(arena, KID(site, 0))),
                                          term)
                                   : CALL(arena, INTRINSIC_LOG_TERM, cursor, term));
      site->reduction = NULL;
    }
    KID(point, LOOP_BODY) =
        BLOCK(arena, CALL(arena, INTRINSIC_NEXT_POINT, node_intrinsic(arena, INTRINSIC_LOG, log_index)),
              KID(point, LOOP_BODY));
  }
}
