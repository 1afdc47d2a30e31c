/* Shapes loops so that the C compiler vectorises them. */
#include "analysis/effects/effects.h"
#include "plan/cost.h"
#include "plan/nest/choose.h"
#include "plan/nest/lowering.h"

bool reuses_memory(const Node *node) {
  if (node->kind == NODE_ADDRESS)
    return node_storage(KID(node, 0)) && node_storage(KID(node, 0))->storage == STORAGE_AUTOMATIC;
  return node->kind == NODE_COMPOUND || (node->kind == NODE_DECLARE && !type_is_scalar(node->var->type) &&
                                         node->var->storage == STORAGE_AUTOMATIC);
}

static LoopHint hint_for(Nest *nest, const Loop *loop) {
  if (!loop->is_independent || loop->has_unknown_call || nest->opaque_calls.count > 0) return HINT_NONE;
  if (nest->seeks_wavefront && loop->carries_scalar) return HINT_NONE;
  if (loop->depth == 1 && nest->private_groups.count > 0) return HINT_NONE;
  if (ANY(array, nest->guards.watched, ANY(access, array->accesses, loop_encloses(loop, access->loop))))
    return HINT_NONE;
  Nodes all = nodes_under(nest->unit->arena, loop->node);
  bool accumulates = false;
  FOR_EACH(node, all) {
    bool is_captured = node->kind == NODE_ADDRESS && find_capture(nest->captures, node_storage(KID(node, 0)));
    if ((reuses_memory(node) && !is_captured) || node_is_intrinsic_call(node, INTRINSIC_STOP) ||
        (node->reduction &&
         ((node->reduction->is_array && !node->reduction->is_serial) || loop->has_inner_loop)))
      return HINT_NONE;
    accumulates |=
        node->reduction && node->kind != NODE_CALL && !type_is_integer(node->reduction->value.var->type);
  }
  return accumulates || loop->carries_floating || loop->has_inner_loop ? HINT_NO_MEMORY_DEPENDENCE
                                                                       : HINT_INDEPENDENT;
}

/* Only a loop that the compiler unrolls can turn a distance that varies into a constant. */
static bool may_be_neighbours(const Nest *nest, Poly *a, Poly *b) {
  Poly *distance = poly_sub(nest->algebra, a, b);
  return a != b && !ANY(loop, nest->loops,
                        distance && loop->bound && poly_depends_on(distance, loop->counter) &&
                            (poly_constant_term(loop->bound) > LONGEST_UNROLLED_LOOP * loop->step ||
                             ANY(symbol, poly_symbols(nest->unit->arena, loop->bound), symbol->depth == 0)));
}

/* gcc 12 makes fused multiply-adds of alternating sums under AVX-512, even with contraction off. It takes
 * neighbouring stores to one array, or complex values, to form them. */
static bool may_alternate(const Nest *nest) {
  FOR_EACH(array, nest->arrays) {
    if (!array->is_written || array->scans || array->kind > ARRAY_LOCAL || array->is_only_guarded ||
        !type_is_floating(array->element))
      continue;
    bool is_long = array->field && array->field->type->size > LONGEST_UNROLLED_LOOP * array->element_size;
    if ((array->field && !is_long) || array->element->kind == TYPE_COMPLEX) return true;
    FOR_EACH(access, array->accesses)
      FOR_EACH(other, array->accesses)
        if (access->is_write && other->is_write && access->loop == other->loop && access->index.count > 0 &&
            may_be_neighbours(nest, LAST(access->index), LAST(other->index)))
          return true;
  }
  return false;
}

static Intrinsic extremum_for(const char *name) {
  if (starts_with(name, "fmin")) return same(name, "fmin") ? INTRINSIC_FMIN : INTRINSIC_FMINF;
  return same(name, "fmax") ? INTRINSIC_FMAX : INTRINSIC_FMAXF;
}

/* Their comparisons raise a flag for NaN, which fmin and fmax do not. */
static void use_vector_extrema(Launch *launch) {
  Nest *nest = launch->nest;
  FOR_EACH_OF(node, nodes_under(nest->unit->arena, nest->loop)) {
    const Function *callee = node->kind == NODE_CALL ? node_callee(node) : NULL;
    if (!is_library_math(callee) || !word_in(callee->name, "fmin fmax fminf fmaxf")) continue;
    if (!nest->unit->environment.reads_flags)
      KID(node, 0) = node_intrinsic(nest->unit->arena, extremum_for(callee->name), 0);
    launch->uses_fmin_or_fmax = true;
  }
  FOR_EACH(reduction, nest->reductions) launch->uses_fmin_or_fmax |= reduction->kind == REDUCE_IGNORING_NAN;
}

/* Without trapping math, gcc 12 turns (double)(int)x into trunc(x), which gives -0.0 for -0.5. */
static bool truncates_floating(const Node *node) {
  bool converts = node->kind == NODE_CAST || (node->kind == NODE_ASSIGN && node->op != OP_NONE);
  return converts && node->type && node->type->kind == TYPE_INTEGER &&
         type_is_floating(KID(node, node->kind == NODE_ASSIGN)->type);
}

/* clang then fuses whatever a kernel's pragmas say, if the instruction set lets it. */
static bool contracts_freely(const Unit *unit) {
  return unit->contraction && same(unit->contraction, "fast");
}

/* When gcc 12 makes vectors of straight-line code, it folds (double)(float)x to x. */
static bool narrows_and_widens(const Nest *nest) {
  bool narrows = false, widens = false;
  FOR_EACH_OF(node, nodes_under(nest->unit->arena, nest->loop)) {
    bool updates = node->kind == NODE_ASSIGN && node->op != OP_NONE;
    const Type *from = updates || node->kind == NODE_CAST ? LAST(node->kids)->type : NULL;
    if (!from || !type_is_floating(from) || !type_is_floating(node->type)) continue;
    narrows |= from->size > node->type->size;
    widens |= updates ? from->size > node->type->size : from->size < node->type->size;
  }
  return narrows && widens;
}

static bool shares_fixed_load(const Nest *nest, const Loop *loop) {
  return ANY(array, nest->arrays,
             array->kind == ARRAY_MEMORY &&
                 ANY(other, array->accesses, other->order < loop->order && other->loop) &&
                 ANY(access, array->accesses, access->loop == loop && !access_varies_with(access, loop)));
}

void add_vector_hints(Launch *launch) {
  Nest *nest = launch->nest;
  FOR_EACH(loop, nest->loops) {
    loop->node->hint = hint_for(nest, loop);
    loop->node->is_short_vector = fills_few_vectors(nest, loop);
    launch->vectors.shares_loads |= loop->node->is_short_vector && shares_fixed_load(nest, loop);
    launch->vectors.has_vector_loop |=
        loop->node->hint != HINT_NONE ||
        (!loop->has_inner_loop && loop->is_independent && !(nest->seeks_wavefront && loop->carries_scalar));
  }
  bool is_complex = false, truncates = false, multiplies = false, adds = false, subtracts = false;
  FOR_EACH_OF(node, nodes_under(nest->unit->arena, nest->loop)) {
    is_complex |= node->type && node->type->kind == TYPE_COMPLEX;
    truncates |= truncates_floating(node);
    if (!node->type || !type_is_floating(node->type)) continue;
    multiplies |= node->op == OP_MUL || node->op == OP_DIV;
    adds |= node->op == OP_ADD;
    subtracts |= node->op == OP_SUB || node->op == OP_NEGATE;
  }
  bool interleaves = is_complex || may_alternate(nest);
  int written = 0;
  FOR_EACH(array, nest->arrays)
    written += array->kind == ARRAY_MEMORY && array->is_written && !array->is_only_guarded;
  launch->vectors.narrows_and_widens = narrows_and_widens(nest);
  launch->vectors.mixes_stores = written > 1;
  launch->vectors.is_branchless = !truncates;
  launch->vectors.suits_widest_vectors = !contracts_freely(nest->unit) && !interleaves;
  launch->vectors.alternates = interleaves && multiplies && (is_complex || (adds && subtracts));
  use_vector_extrema(launch);
}

static void compare_quietly_in(Arena *arena, Node *accumulation) {
  const Var *own = accumulation->reduction->value.var;
  FOR_EACH_OF(node, nodes_under(arena, accumulation)) {
    if (node->kind != NODE_BINARY || node->op != accumulation->reduction->op || KID(node, 1)->var != own)
      continue;
    Intrinsic test = node->op == OP_LT || node->op == OP_LE ? INTRINSIC_IS_LESS : INTRINSIC_IS_GREATER;
    *node = *CALL(arena, test, KID(node, 0), KID(node, 1));
  }
}

void compare_quietly(Nest *nest) {
  FOR_EACH_OF(node, nodes_under(nest->unit->arena, nest->loop))
    if (nest->unit->environment.reads_flags && node->reduction && compares_with_nan(node->reduction))
      compare_quietly_in(nest->unit->arena, node);
}

/* Sums, products, fmin and fmax may be taken lane by lane. */
static bool is_lane_wise(const Reduction *reduction) {
  return !reduction->is_array && reduction->value.var->type->kind == TYPE_FLOATING &&
         (reduction->kind == REDUCE_ARITHMETIC || reduction->kind == REDUCE_IGNORING_NAN);
}

static void collect_unconditional(Arena *arena, Node *statement, Nodes *found) {
  if (statement->reduction) PUSH(arena, *found, statement);
  if (is_statement_list(statement))
    FOR_EACH(kid, statement->kids) collect_unconditional(arena, kid, found);
}

/* Other minima and maxima depend on their order for ties and NaN, so only their operands are computed by
 * lanes. */
static bool is_buffered(Arena *arena, const Reduction *reduction, Node *body) {
  bool selects = reduction->kind == REDUCE_IF_BEATS || reduction->kind == REDUCE_UNLESS_HOLDS;
  if (!selects || reduction->is_array || reduction->value.var->type->kind != TYPE_FLOATING) return false;
  Nodes all = nodes_under(arena, body), unconditional = {0};
  collect_unconditional(arena, body, &unconditional);
  bool is_used = false;
  FOR_EACH(node, all) {
    bool is_own = node->reduction == reduction;
    if (node->kind == NODE_CONTINUE || (node->kind == NODE_GOTO && node->at.file) ||
        (is_own && (node->kind == NODE_IF || !CONTAINS(unconditional, node))))
      return false;
    is_used |= is_own;
  }
  return is_used;
}

bool wants_strip_mining(const Nest *nest, const Loop *loop) {
  if (loop->has_inner_loop || !loop->bound) return false;
  if (serial_reductions(nest).count > 0) return wants_runs_of_terms(nest, loop);
  Node *body = KID(loop->node, LOOP_BODY);
  return ANY(reduction, nest->reductions,
             is_lane_wise(reduction)
                 ? node_mentions(body, reduction->value.var)
                 : loop->node->hint != HINT_NONE && is_buffered(nest->unit->arena, reduction, body));
}

static Node *lane_of(Arena *arena, Var *array, Var *lane) {
  return element_of(arena, node_var(arena, array), array->type->base, node_var(arena, lane));
}

static Node *lane_loop(Arena *arena, Var *lane, Node *step, Node *body) {
  Node *next = node_assign(arena, OP_ADD, node_var(arena, lane), int_constant(arena, 1));
  return NODE(arena, NODE_LOOP, NULL, assign_to(arena, lane, int_constant(arena, 0)),
              compare(arena, OP_LT, node_var(arena, lane), int_constant(arena, LANES)),
              step ? node_binary(arena, OP_COMMA, &type_void, next, step) : next, body);
}

static void spread_over_lanes(Lowering *lowering, const Reduction *reduction, Node *body, Var *lane) {
  Arena *arena = lowering->arena;
  const Var *partial = reduction->value.var;
  Var *lanes = table_find_pointer(&lowering->launch->lane_arrays, partial);
  if (!lanes)
    lanes = var_new(arena, format(arena, "%s_lanes", partial->name), array_of(arena, partial->type, LANES));
  table_put_pointer(arena, &lowering->launch->lane_arrays, partial, lanes);
  FOR_EACH_OF(node, nodes_under(arena, body))
    if (node->kind == NODE_VAR && node->var == reduction->value.var) *node = *lane_of(arena, lanes, lane);
}

static void buffer_operands(Arena *arena, const Reduction *reduction, Node *body, Var *lane, Node *round,
                            Node *afterwards) {
  FOR_EACH_OF(node, nodes_under(arena, body)) {
    if (node->reduction != reduction) continue;
    Var *buffer = var_new(arena, "operands", array_of(arena, reduction->value.var->type, LANES));
    Node *rest = node_detach(arena, node), *declaration = KID(rest, 0);
    PUSH(arena, round->kids, node_declare(arena, buffer, NULL));
    *node = *node_assign(arena, OP_NONE, lane_of(arena, buffer, lane), KID(declaration, 0));
    KID(declaration, 0) = lane_of(arena, buffer, lane);
    PUSH(arena, afterwards->kids, rest);
  }
}

/* LANES iterations of the loop. */
static Node *lane_round(Lowering *lowering, const Loop *loop) {
  Arena *arena = lowering->arena;
  Var *lane = var_new(arena, "lane", &type_int);
  Node *copy = node_copy(arena, BLOCK(arena, KID(loop->node, LOOP_STEP), KID(loop->node, LOOP_BODY)));
  Node *body = KID(copy, 1);
  Node *round = BLOCK(arena, node_declare(arena, lane, NULL)), *afterwards = BLOCK(arena);
  FOR_EACH(reduction, lowering->nest->reductions) {
    if (is_lane_wise(reduction) && node_mentions(body, reduction->value.var))
      spread_over_lanes(lowering, reduction, body, lane);
    else if (is_buffered(arena, reduction, body))
      buffer_operands(arena, reduction, body, lane, round, afterwards);
  }
  PUSH(arena, round->kids, lane_loop(arena, lane, KID(copy, 0), body));
  LAST(round->kids)->hint = loop->node->hint;
  LAST(round->kids)->at = loop->node->at;
  LAST(round->kids)->is_lane_loop = true;
  if (afterwards->kids.count > 0) PUSH(arena, round->kids, lane_loop(arena, lane, NULL, afterwards));
  return round;
}

bool counts_up_unsigned(const Loop *loop) {
  const Node *test = KID(loop->node, LOOP_TEST);
  const Var *counter = loop->stepped.count == 1 ? loop->stepped.items[0] : NULL;
  return counter && counter->type->is_unsigned && counter->type->size == sizeof(int) &&
         loop->direction == 1 && test->op == OP_LT && KID(test, 0)->var == counter;
}

/* Only a test of the counter itself shows the compiler that it does not wrap round. */
static void test_counter(Arena *arena, Node *block, Node *loop, Var *counter, Var *left) {
  Node *count = CALL(arena, INTRINSIC_MAX, node_var(arena, left), index_constant(arena, 0));
  Node *end =
      node_convert(arena, counter->type, index_operation(arena, OP_ADD, node_var(arena, counter), count));
  KID(loop, LOOP_TEST) = compare(arena, OP_LT, node_var(arena, counter),
                                 node_var(arena, declare_new(arena, block, "end", counter->type, end)));
}

/* A short sum keeps the serial order, so that the original loop can stand in for it. */
static Node *lane_rounds(Lowering *lowering, const Loop *loop, Var *left) {
  Arena *arena = lowering->arena;
  Node *rounds = count_down(arena, left, LANES, NULL, lane_round(lowering, loop));
  if (!lowering->launch->is_ordered || lowering->nest->loops.count > 1) return rounds;
  return if_then(arena, compare(arena, OP_GE, node_var(arena, left), index_constant(arena, SHORT_SUM)),
                 rounds);
}

void rebuild_loop(Lowering *lowering, CountedLoop counted) {
  Arena *arena = lowering->arena;
  Node *node = counted.loop->node;
  Var *left = var_new(arena, "left", &type_index);
  Node *block = BLOCK(arena, counted.setup, node_declare(arena, left, counted.count));
  Node *single = count_down(arena, left, 1, KID(node, LOOP_STEP), KID(node, LOOP_BODY));
  single->at = node->at;
  if (schedule_find(lowering->schedule, TRANSFORM_STRIP_MINE, counted.loop))
    PUSH(arena, block->kids, lane_rounds(lowering, counted.loop, left));
  else
    single->hint = node->hint;
  if (single->hint && counts_up_unsigned(counted.loop))
    test_counter(arena, block, single, counted.loop->stepped.items[0], left);
  PUSH(arena, block->kids, single);
  *node = *block;
}
