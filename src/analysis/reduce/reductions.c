/* Finds the statements that accumulate into each reduced variable, and checks that nothing else uses it. */
#include "analysis/reduce/reduce.h"
#include "ir/print.h"

/* A bare `amt reduce` gives each thread a copy of an array no larger than this. */
enum { LARGEST_INFERRED_ARRAY = 1 << 16 };

typedef struct {
  Nest *nest;
  Arena *arena;
  Accumulations found;
  Nodes all;
  Vars declared;
  Nodes presets; /* the lvalues that the header is sure to assign */
} Finder;

static void find_accumulations(Finder *finder, Node *node, bool is_statement) {
  if (!node) return;
  Accumulation accumulation;
  if (is_statement && match_accumulation(finder->arena, node, &accumulation)) {
    PUSH(finder->arena, finder->found, arena_copy(finder->arena, &accumulation, sizeof accumulation));
    if (accumulation.kind == REDUCE_SATURATING) return;
  }
  if (node->kind == NODE_DECLARE) PUSH(finder->arena, finder->declared, node->var);
  FOR_EACH(kid, node->kids) {
    bool is_init = node->kind == NODE_LOOP && kid_index == LOOP_INIT;
    find_accumulations(finder, kid, !is_init && discards_kid(node, kid_index, is_statement));
  }
}

static void find_presets(Finder *finder, Node *node) {
  if (!node) return;
  bool assigns = is_plain_assignment(node);
  if (assigns && !(KID(node, 0)->field && KID(node, 0)->field->bit_width >= 0))
    PUSH(finder->arena, finder->presets, KID(node, 0));
  if (assigns || node->kind == NODE_SEQUENCE || node->kind == NODE_CAST || node->op == OP_COMMA)
    FOR_EACH(kid, node->kids) find_presets(finder, kid);
}

static bool is_named(const Finder *finder, Node *lvalue, ReducedName name, bool elements) {
  const Node *origin =
      elements && lvalue->kind == NODE_INDEX ? origin_of(finder->arena, finder->all, lvalue) : NULL;
  return (name_matches(finder->arena, name, lvalue, elements) ||
          (origin && name_matches(finder->arena, name, origin, false))) &&
         !CONTAINS(finder->declared, name.root);
}

static bool is_fixed(const Finder *finder, Node *lvalue) {
  FOR_EACH_OF(node, nodes_under(finder->arena, lvalue)) {
    if (node->kind != NODE_VAR) continue;
    if (CONTAINS(finder->declared, node->var) ||
        (node != lvalue && node_assigns(finder->nest->loop, node->var)))
      return false;
  }
  return node_root(lvalue) && !node_contains_kind(lvalue, NODE_CALL);
}

/* Whether the node only asks if this operand is true, or how it compares. */
static bool only_tests(const Node *parent, int operand) {
  bool is_choice = parent->kind == NODE_IF || parent->kind == NODE_CONDITIONAL;
  return (is_choice && operand == 0) || parent->op == OP_NOT || parent->op == OP_AND || parent->op == OP_OR ||
         operator_compares(parent->op);
}

/* The first node that has the name, apart from the statements that accumulate into it. If it names a section,
 * a test such as `if (bins)` looks at none of its elements and does not count. */
static Node *other_use(const Finder *finder, Node *node, ReducedName name, bool is_section,
                       Accumulations own) {
  if (!node) return NULL;
  if (ANY(accumulation, own, accumulation->statement == node)) return NULL;
  if (node_is_lvalue(node) && is_named(finder, node, name, false))
    return (CONTAINS(finder->presets, node) && node->type->kind != TYPE_POINTER) ||
                   (is_section && starts_walk(finder->all, node))
               ? NULL
               : node;
  FOR_EACH(kid, node->kids) {
    if (is_section && kid && only_tests(node, kid_index) &&
        is_named(finder, node_without_casts(kid), name, false))
      continue;
    Node *use = other_use(finder, kid, name, is_section, own);
    if (use) return use;
  }
  return NULL;
}

static bool same_form(const Accumulation *a, const Accumulation *b) {
  if (a->kind != b->kind || a->op != b->op || a->limit != b->limit ||
      a->followers.count != b->followers.count)
    return false;
  if (!ALL(follower, a->followers, node_equal(follower, b->followers.items[follower_index]))) return false;
  return a->kind != REDUCE_FUNCTION || (a->function == b->function && a->is_reversed == b->is_reversed);
}

static bool check_followers(const Finder *finder, const Reduction *reduction, Accumulations own) {
  FOR_EACH(follower, own.items[0]->followers) {
    ReducedName name = name_of_lvalue(finder->arena, follower);
    Node *use = other_use(finder, finder->nest->loop, name, false, own);
    FOR_EACH(accumulation, own) {
      Nodes all = nodes_under(finder->arena, accumulation->statement);
      int mentions = 0;
      FOR_EACH(node, all) mentions += node_equal(node, follower);
      if (mentions > 1) use = follower;
    }
    if (!use && is_fixed(finder, follower)) continue;
    Diagnostic *error =
        verdict_refuse(finder->nest->verdict, (use ? use : follower)->at,
                       "'%s' depends on the value that '%s' has so far", name.path, reduction->name);
    diagnostic_note(finder->arena, error, own.items[0]->statement->at,
                    "only a variable that the loop does not otherwise use can follow the winner");
    return false;
  }
  return true;
}

static const char *form_problem(const Finder *finder, const Reduction *reduction,
                                const Accumulation *accumulation, const Accumulation *first) {
  if (accumulation->problem) return accumulation->problem;
  if (!same_form(accumulation, first)) return "its statements treat ties or NaN in different ways";
  if (!reduction->is_array && accumulation->kind == REDUCE_SATURATING)
    return "only an array may count up to a limit";
  if (!reduction->is_array)
    return is_fixed(finder, accumulation->target) && node_equal(accumulation->target, first->target)
               ? NULL
               : "which element it is changes in the loop";
  if (accumulation->compared) return "an array section must hold the values that it is compared with";
  bool is_simple = accumulation->kind != REDUCE_LOGICAL && accumulation->kind != REDUCE_FUNCTION &&
                   !accumulation->has_more;
  return is_simple ? NULL
                   : "an array section takes only + * & | ^, and min and max without further statements";
}

static void add_reduction(Finder *finder, Reduction *reduction, Accumulations own) {
  const Accumulation *first = own.items[0];
  FOR_EACH(accumulation, own) {
    const char *problem = form_problem(finder, reduction, accumulation, first);
    if (!problem) continue;
    verdict_keep(finder->nest->verdict, accumulation->statement->at, "'%s' cannot be reduced: %s",
                 reduction->name, problem);
    return;
  }
  if (!check_followers(finder, reduction, own)) return;
  reduction->kind = first->kind;
  reduction->op = first->op;
  reduction->op_text = accumulation_operator(first);
  reduction->function = first->kind == REDUCE_FUNCTION ? first->function : NULL;
  reduction->is_reversed = first->is_reversed;
  reduction->value.target = node_copy(finder->arena, first->target);
  FOR_EACH(accumulation, own)
    if (accumulation->compared &&
        !(reduction->compared && type_holds(reduction->compared, accumulation->compared)))
      reduction->compared = accumulation->compared;
  FOR_EACH(follower, first->followers)
    PUSH(finder->arena, reduction->followers, (Partial){node_copy(finder->arena, follower)});
  reduction->limit = first->limit;
  const char *problem =
      finder->nest->directive->is_ordered ? make_serial(reduction, own, finder->presets) : NULL;
  if (problem) {
    verdict_keep(finder->nest->verdict, first->statement->at, "'%s' cannot be reduced: %s", reduction->name,
                 problem);
    return;
  }
  rewrite_to_partials(finder->nest, reduction, own, finder->presets);
  PUSH(finder->arena, finder->nest->reductions, reduction);
}

static Accumulations accumulations_into(const Finder *finder, ReducedName name, bool elements) {
  Accumulations own = {0};
  FOR_EACH(accumulation, finder->found)
    if (is_named(finder, accumulation->target, name, elements) &&
        !node_contains(KID(finder->nest->loop, LOOP_INIT), accumulation->statement))
      PUSH(finder->arena, own, accumulation);
  return own;
}

static bool operators_agree(const char *declared, const char *used) {
  return same(declared, used) || (same(declared, "&&") && same(used, "&")) ||
         (same(declared, "||") && same(used, "|"));
}

static bool is_only_assigned(const Finder *finder, Node *node, ReducedName name) {
  if (node && is_plain_assignment(node) && is_named(finder, KID(node, 0), name, false))
    return is_only_assigned(finder, KID(node, 1), name);
  const Node *use = other_use(finder, node, name, false, (Accumulations){0});
  if (!use || use == node) return !use;
  return ALL(kid, node->kids, is_only_assigned(finder, kid, name));
}

/* Why the use only keeps the loop; NULL if it surely needs the running value. */
static const char *why_irreducible(const Finder *finder, ReduceClause clause, Node *use, Accumulations own) {
  Nest *nest = finder->nest;
  FOR_EACH_OF(node, nodes_under(finder->arena, nest->loop))
    if (node->kind == NODE_ADDRESS && KID(node, 0) == use) return "the loop takes its address";
  FOR_EACH(accumulation, finder->found)
    if (own.count == 0 && accumulation->target->kind == NODE_MEMBER && use->type->base &&
        node_contains(accumulation->target, use))
      return "its elements are structs";
  if (node_contains(KID(nest->loop, LOOP_INIT), use)) return "the header does more than assign it";
  if (running_value_shows(nest, name_in_clause(nest->unit, nest->site, nest->loop, clause.target.path)))
    return NULL;
  return format(finder->arena, "this use is not one of the known forms of '%s'", clause.op);
}

static void report_other_use(const Finder *finder, ReduceClause clause, Node *use, Accumulations own) {
  const char *name = clause.target.path, *reason = why_irreducible(finder, clause, use, own);
  if (reason) {
    verdict_keep(finder->nest->verdict, use->at, "'%s' cannot be reduced: %s", name, reason);
    return;
  }
  Diagnostic *error =
      verdict_refuse(finder->nest->verdict, use->at,
                     "'%s' is reduced with '%s', but this use needs its running value", name, clause.op);
  if (own.count > 0)
    diagnostic_note(finder->arena, error, own.items[0]->statement->at, "it is accumulated here");
}

static void report_unused(const Finder *finder, ReduceClause clause) {
  if (finder->nest->is_inner) return;
  FOR_EACH(var, finder->declared)
    if (same(var->name, clause.target.path) && var->owner == finder->nest->site->owner) {
      verdict_refuse(finder->nest->verdict, clause.target.at,
                     "'%s' is declared inside the loop, so it cannot be reduced", var->name);
      return;
    }
  PUSH(finder->arena, finder->nest->unused_reductions, clause.target);
}

/* The section that is all of a true array; NULL for a pointer. */
static const Section *whole_array(const Finder *finder, Node *element, ReducedName name) {
  while (element->kids.count > 0 && !is_named(finder, element, name, false)) element = KID(element, 0);
  if (!is_named(finder, element, name, false)) return NULL;
  const Type *type = node_without_casts(element)->type;
  if (type->kind != TYPE_ARRAY || type->length <= 0) return NULL;
  Section *section = NEW(finder->arena, Section, .path = name.path);
  PUSH(finder->arena, section->ranges,
       (SectionRange){"0", format(finder->arena, "%lld", (long long)type->length)});
  return section;
}

static bool check_operators(const Finder *finder, const ReduceClause *clause, Accumulations own) {
  FOR_EACH(accumulation, own) {
    if (operators_agree(clause->op, accumulation_operator(accumulation))) continue;
    Diagnostic *error = verdict_refuse(finder->nest->verdict, accumulation->statement->at,
                                       "'%s' is accumulated with '%s', not with '%s'", clause->target.path,
                                       accumulation_operator(accumulation), clause->op);
    diagnostic_note(finder->arena, error, clause->target.at, "the clause names it here");
    return false;
  }
  return true;
}

/* If only one element is accumulated into, it is reduced as a scalar is, and the loop may use the other
 * elements. */
static bool is_one_element(const Finder *finder, Accumulations own) {
  return ALL(accumulation, own, node_equal(accumulation->target, own.items[0]->target)) && own.count > 0 &&
         is_fixed(finder, own.items[0]->target);
}

static void apply_clause(Finder *finder, const ReduceClause *clause) {
  const char *path = clause->target.path;
  ReducedName name = name_in_clause(finder->nest->unit, finder->nest->site, finder->nest->loop, path);
  Accumulations own =
      clause->target.ranges.count ? (Accumulations){0} : accumulations_into(finder, name, false);
  bool is_array = own.count == 0 && (own = accumulations_into(finder, name, true)).count > 0;
  if (!check_operators(finder, clause, own)) return;
  if (is_array && is_one_element(finder, own)) {
    name = name_of_lvalue(finder->arena, own.items[0]->target);
    is_array = false;
  }
  Node *use = other_use(finder, finder->nest->loop, name, is_array, own);
  /* A flag that is only ever set needs no reduction: it keeps its last value, as any scratch does. */
  if (use && own.count == 0 && is_only_assigned(finder, finder->nest->loop, name)) return;
  Reduction *reduction = NEW(finder->arena, Reduction, .name = path, .is_array = is_array);
  if (is_array)
    reduction->section =
        clause->target.ranges.count ? &clause->target : whole_array(finder, own.items[0]->target, name);
  if (use)
    report_other_use(finder, *clause, use, own);
  else if (own.count == 0)
    report_unused(finder, *clause);
  else
    add_reduction(finder, reduction, own);
}

static bool is_stepped_in_header(const Node *loop, const Var *var) {
  return node_assigns(KID(loop, LOOP_STEP), var) || node_assigns(KID(loop, LOOP_TEST), var);
}

/* The loop's counters, and the variables that are computed from them. */
static Vars moving_variables(const Finder *finder) {
  Node *loop = finder->nest->loop;
  Nodes all = nodes_under(finder->arena, loop);
  Vars moving = {0};
  for (int known = -1; known < moving.count;) {
    known = moving.count;
    FOR_EACH(node, all) {
      Var *var = node->kind == NODE_DECLARE ? node->var
                 : node_target(node)        ? node_storage(node_target(node))
                                            : NULL;
      if (var && !CONTAINS(moving, var) &&
          (is_stepped_in_header(loop, var) || node_mentions_any(node, moving)))
        PUSH(finder->arena, moving, var);
    }
  }
  return moving;
}

static bool wraps_to_few(const Node *subscript) {
  int64_t limit;
  return (subscript->op == OP_MOD || subscript->op == OP_BIT_AND) && subscript->kind == NODE_BINARY &&
         node_constant(KID(subscript, 1), &limit) && limit > 0 && limit <= LARGEST_INFERRED_ARRAY;
}

/* The array or pointer whose same elements all iterations go over, as in column[j] += a[i][j]; else NULL. */
static Node *revisited_array(const Finder *finder, Node *element) {
  Vars moving = moving_variables(finder);
  for (; element->kind == NODE_INDEX; element = node_without_implicit_casts(KID(element, 0))) {
    if (node_mentions_any(KID(element, 1), moving) && !wraps_to_few(KID(element, 1))) return NULL;
    if (KID(element, 0)->kind != NODE_CAST) return KID(element, 0);
  }
  return element;
}

/* A deferred array is small enough if the runtime finds memory for its copies. */
static Var *small_array_of(const Node *element) {
  Var *var = node_storage(element), *root = node_root(element);
  if (!var) return root && root->is_deferred ? root : NULL;
  return var->type->kind == TYPE_ARRAY && var->type->length > 0 && var->type->size <= LARGEST_INFERRED_ARRAY
             ? var
             : NULL;
}

/* y[i] += x[i] is a map; hist[bin[i]]++ and column[j] += a[i][j] are reductions. */
static bool is_inferable_array(const Finder *finder, Node *element) {
  if (!small_array_of(element)) return false;
  for (; element->kind == NODE_INDEX; element = node_without_casts(KID(element, 0)))
    FOR_EACH_OF(node, nodes_under(finder->arena, KID(element, 1)))
      if (node->kind == NODE_VAR && is_stepped_in_header(finder->nest->loop, node->var) &&
          !node_contains_kind(KID(element, 1), NODE_INDEX) && KID(element, 1)->op != OP_MOD &&
          KID(element, 1)->op != OP_BIT_AND)
        return false;
  return element->kind == NODE_VAR;
}

static Node *conflicting_array(const Finder *finder, Node *element) {
  Node *origin = origin_of(finder->arena, finder->all, element);
  return origin && strings_contain(finder->nest->conflicting, node_text(finder->arena, origin)) ? origin
                                                                                                : NULL;
}

static bool is_used_in_operands(const Finder *finder, ReducedName name, const Accumulation *accumulation) {
  FOR_EACH(operand, accumulation->operands)
    if (other_use(finder, operand.value, name, false, (Accumulations){0})) return true;
  return false;
}

static void infer_from(Finder *finder, const Accumulation *seed, Nodes *tried) {
  Arena *arena = finder->arena;
  bool is_array = !is_fixed(finder, seed->target);
  Node *reduced = is_array ? conflicting_array(finder, seed->target) : seed->target;
  if (!reduced)
    reduced = is_inferable_array(finder, seed->target) ? node_var(arena, small_array_of(seed->target))
                                                       : revisited_array(finder, seed->target);
  if (seed->kind == REDUCE_FUNCTION || !reduced || !node_is_lvalue(reduced) || !is_fixed(finder, reduced))
    return;
  if (ANY(earlier, *tried, node_equal(earlier, reduced))) return;
  PUSH(arena, *tried, node_copy(arena, reduced));
  ReducedName name = name_of_lvalue(arena, reduced);
  Accumulations own = accumulations_into(finder, name, is_array);
  if (own.count == 0 || other_use(finder, finder->nest->loop, name, is_array, own)) return;
  FOR_EACH(accumulation, own)
    if (!same(accumulation_operator(accumulation), accumulation_operator(seed)) ||
        is_used_in_operands(finder, name, accumulation) ||
        node_contains(KID(finder->nest->loop, LOOP_STEP), accumulation->statement))
      return;
  add_reduction(finder, NEW(arena, Reduction, .name = name.path, .is_array = is_array), own);
}

static void refind(Finder *finder) {
  finder->all = nodes_under(finder->arena, finder->nest->loop);
  finder->found.count = finder->declared.count = finder->presets.count = 0;
  find_presets(finder, KID(finder->nest->loop, LOOP_INIT));
  find_accumulations(finder, finder->nest->loop, false);
}

static void find_unknown_accumulators(Nest *nest) {
  Arena *arena = nest->unit->arena;
  FOR_EACH_OF(var, assigned_variables(arena, nest->loop))
    if (!running_value_shows(nest, name_of_lvalue(arena, node_var(arena, var))))
      PUSH(arena, nest->unknown_accumulators, var);
}

bool extract_reductions(Nest *nest) {
  const Directive *directive = nest->directive;
  Finder finder = {.nest = nest, .arena = nest->unit->arena};
  int obstacles = nest->verdict->obstacles.count;
  for (int i = 0; i < directive->reductions.count; i++) {
    refind(&finder);
    apply_clause(&finder, &directive->reductions.items[i]);
  }
  Nodes tried = {0};
  for (int known = -1; directive->infers_reductions && known < nest->reductions.count;) {
    known = nest->reductions.count;
    refind(&finder);
    for (int i = 0; i < finder.found.count && known == nest->reductions.count; i++)
      if (!node_root(finder.found.items[i]->target) || !node_root(finder.found.items[i]->target)->is_partial)
        infer_from(&finder, finder.found.items[i], &tried);
  }
  if (directive->infers_reductions) find_unknown_accumulators(nest);
  return nest->verdict->outcome != OUTCOME_REFUSED && nest->verdict->obstacles.count == obstacles;
}
