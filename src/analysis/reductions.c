/* Finds the statements that accumulate into each reduced variable, and checks that nothing else uses it. */
#include "analysis/partials.h"
#include "analysis/passes.h"
#include "ir/print.h"
#include "ir/walk.h"

#include <string.h>

/* A bare `amt reduce` gives each thread a copy of an array no larger than this. */
enum { LARGEST_INFERRED_ARRAY = 1 << 16 };

typedef struct {
  Pattern *pattern;
  Arena *arena;
  Accumulations found;
  Vars declared;
} Finder;

static void find_accumulations(Finder *finder, Node *node, bool is_statement) {
  if (!node) return;
  Accumulation accumulation;
  if (is_statement && match_accumulation(finder->arena, node, &accumulation))
    PUSH(finder->arena, finder->found, arena_copy(finder->arena, &accumulation, sizeof accumulation));
  if (node->kind == NODE_DECLARE) PUSH(finder->arena, finder->declared, node->var);
  FOR_EACH(kid, node->kids) {
    bool is_last = kid_index == node->kids.count - 1;
    bool discards = node->kind == NODE_BLOCK || node->kind == NODE_SEQUENCE ||
                    (node->kind == NODE_IF && kid_index > 0) || (node->kind == NODE_SWITCH && is_last) ||
                    (node->kind == NODE_LOOP && kid_index >= LOOP_STEP) ||
                    ((node->kind == NODE_VALUE_BLOCK || node->op == OP_COMMA) && (!is_last || is_statement));
    find_accumulations(finder, kid, discards);
  }
}

static bool same_ignoring_spaces(const char *text, const char *path, const char **rest) {
  for (; *path; path++, text++) {
    text += strspn(text, " ");
    path += strspn(path, " ");
    if (*text != *path) return false;
  }
  *rest = text;
  return true;
}

/* Whether the lvalue is what the clause names, or with `elements`, an element of it. */
static bool is_named(const Finder *finder, Node *lvalue, const char *path, bool elements) {
  const char *rest;
  const Var *root = node_root(lvalue);
  return root && !CONTAINS(finder->declared, root) &&
         same_ignoring_spaces(node_text(finder->arena, lvalue), path, &rest) &&
         (elements ? rest[0] == '[' && lvalue->kind == NODE_INDEX : !rest[0]);
}

static bool is_fixed(const Finder *finder, Node *lvalue) {
  Nodes all = nodes_under(finder->arena, lvalue);
  FOR_EACH(node, all) {
    if (node->kind != NODE_VAR) continue;
    if (CONTAINS(finder->declared, node->var) ||
        (node != lvalue && node_assigns(finder->pattern->loop, node->var)))
      return false;
  }
  return node_root(lvalue) && !node_contains_kind(lvalue, NODE_CALL);
}

/* The first node that names the path, apart from the statements that accumulate into it. */
static Node *other_use(const Finder *finder, Node *node, const char *path, Accumulations own) {
  if (!node) return NULL;
  FOR_EACH(accumulation, own)
    if (accumulation->statement == node) return NULL;
  bool is_lvalue = node->kind == NODE_VAR || node->kind == NODE_MEMBER || node->kind == NODE_INDEX;
  if (is_lvalue && node_root(node) && strstr(path, node_root(node)->name) &&
      is_named(finder, node, path, false))
    return node;
  FOR_EACH(kid, node->kids) {
    Node *use = other_use(finder, kid, path, own);
    if (use) return use;
  }
  return NULL;
}

/* Integers have no NaN and no ties that could be told apart, so all their minima and maxima are one form. */
static void normalise(Accumulation *accumulation) {
  bool selects = accumulation->kind >= REDUCE_IGNORING_NAN && accumulation->kind <= REDUCE_UNLESS_HOLDS;
  if (!selects || !type_is_integer(accumulation->target->type) || accumulation->followers.count > 0) return;
  accumulation->op = same(accumulation_operator(accumulation), "min") ? OP_LT : OP_GT;
  accumulation->kind = REDUCE_IF_BEATS;
}

static bool same_form(const Accumulation *a, const Accumulation *b) {
  if (a->kind != b->kind || a->op != b->op || a->followers.count != b->followers.count) return false;
  FOR_EACH(follower, a->followers)
    if (!node_equal(follower, b->followers.items[follower_index])) return false;
  return a->kind != REDUCE_FUNCTION || (a->function == b->function && a->is_reversed == b->is_reversed);
}

static bool check_followers(const Finder *finder, const Reduction *reduction, Accumulations own) {
  FOR_EACH(follower, own.items[0]->followers) {
    const char *name = node_text(finder->arena, follower);
    Node *use = other_use(finder, finder->pattern->loop, name, own);
    FOR_EACH(accumulation, own) {
      Nodes all = nodes_under(finder->arena, accumulation->statement);
      int mentions = 0;
      FOR_EACH(node, all) mentions += node_equal(node, follower);
      if (mentions > 1) use = follower;
    }
    if (!use && is_fixed(finder, follower)) continue;
    Diagnostic *error =
        pattern_refuse(finder->pattern, (use ? use : follower)->at,
                       "'%s' depends on the value that '%s' has so far", name, reduction->name);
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
  if (!reduction->is_array)
    return is_fixed(finder, accumulation->target) ? NULL : "which element it is changes in the loop";
  bool is_simple = accumulation->kind == REDUCE_ARITHMETIC || accumulation->kind == REDUCE_IGNORING_NAN ||
                   (accumulation->kind == REDUCE_IF_BEATS && !accumulation->has_more);
  return is_simple ? NULL : "an array section takes only + * & | ^, fmin, fmax and 'if (e > m) m = e'";
}

static void add_reduction(Finder *finder, Reduction *reduction, Accumulations own) {
  const Accumulation *first = own.items[0];
  FOR_EACH(accumulation, own) {
    normalise(accumulation);
    const char *problem = form_problem(finder, reduction, accumulation, first);
    if (!problem) continue;
    pattern_keep(finder->pattern, accumulation->statement->at, "'%s' cannot be reduced: %s", reduction->name,
                 problem);
    return;
  }
  if (!check_followers(finder, reduction, own)) return;
  reduction->kind = first->kind;
  reduction->op = first->op;
  reduction->op_text = accumulation_operator(first);
  reduction->function = first->kind == REDUCE_FUNCTION ? first->function : NULL;
  reduction->is_reversed = first->is_reversed;
  reduction->value.target = node_copy(finder->arena, first->target);
  FOR_EACH(follower, first->followers)
    PUSH(finder->arena, reduction->followers, (Partial){node_copy(finder->arena, follower)});
  rewrite_to_partials(finder->arena, reduction, own);
  PUSH(finder->arena, finder->pattern->reductions, reduction);
}

static Accumulations accumulations_into(const Finder *finder, const char *path, bool elements) {
  Accumulations own = {0};
  FOR_EACH(accumulation, finder->found)
    if (is_named(finder, accumulation->target, path, elements)) PUSH(finder->arena, own, accumulation);
  return own;
}

static bool operators_agree(const char *declared, const char *used) {
  return same(declared, used) || (same(declared, "&&") && same(used, "&")) ||
         (same(declared, "||") && same(used, "|"));
}

static bool is_only_assigned(const Finder *finder, Node *node, const char *path) {
  if (node && node->kind == NODE_ASSIGN && node->op == OP_NONE && is_named(finder, KID(node, 0), path, false))
    return is_only_assigned(finder, KID(node, 1), path);
  if (!node || !other_use(finder, node, path, (Accumulations){0})) return true;
  if (other_use(finder, node, path, (Accumulations){0}) == node) return false;
  FOR_EACH(kid, node->kids)
    if (!is_only_assigned(finder, kid, path)) return false;
  return true;
}

static void report_other_use(const Finder *finder, ReduceClause clause, Node *use, Accumulations own) {
  Pattern *pattern = finder->pattern;
  const char *name = clause.target.path;
  Nodes all = nodes_under(finder->arena, pattern->loop);
  FOR_EACH(node, all)
    if (node->kind == NODE_ADDRESS && KID(node, 0) == use) {
      pattern_keep(pattern, use->at, "'%s' cannot be reduced: the loop takes its address", name);
      return;
    }
  if (node_contains(KID(pattern->loop, LOOP_INIT), use)) {
    pattern_keep(pattern, use->at, "'%s' cannot be reduced: set it before the loop, not in the header", name);
    return;
  }
  Diagnostic *error = pattern_refuse(
      pattern, use->at, "'%s' is reduced with '%s', but this use needs its running value", name, clause.op);
  if (own.count > 0)
    diagnostic_note(finder->arena, error, own.items[0]->statement->at, "it is accumulated here");
}

static void report_unused(const Finder *finder, ReduceClause clause) {
  FOR_EACH(var, finder->declared)
    if (same(var->name, clause.target.path) && var->owner == finder->pattern->site->owner &&
        !finder->pattern->is_nest) {
      pattern_refuse(finder->pattern, clause.target.at,
                     "'%s' is declared inside the loop, so it cannot be reduced", var->name);
      return;
    }
  if (!finder->pattern->is_nest) PUSH(finder->arena, finder->pattern->unused_reductions, clause.target);
}

/* The section that is all of a true array; NULL for a pointer. */
static const Section *whole_array(const Finder *finder, Node *element, const char *path) {
  while (element->kids.count > 0 && !is_named(finder, element, path, false)) element = KID(element, 0);
  const Type *type = node_without_casts(element)->type;
  if (type->kind != TYPE_ARRAY || type->length <= 0) return NULL;
  Section *section = NEW(finder->arena, Section, .path = path);
  PUSH(finder->arena, section->ranges,
       (SectionRange){"0", format(finder->arena, "%lld", (long long)type->length)});
  return section;
}

static void apply_clause(Finder *finder, const ReduceClause *clause) {
  const char *path = clause->target.path;
  Reduction *reduction = NEW(finder->arena, Reduction, .name = path,
                             .section = clause->target.ranges.count ? &clause->target : NULL);
  Accumulations own = reduction->section ? (Accumulations){0} : accumulations_into(finder, path, false);
  reduction->is_array = own.count == 0 && (own = accumulations_into(finder, path, true)).count > 0;
  FOR_EACH(accumulation, own) {
    if (operators_agree(clause->op, accumulation_operator(accumulation))) continue;
    Diagnostic *error = pattern_refuse(finder->pattern, accumulation->statement->at,
                                       "'%s' is accumulated with '%s', not with '%s'", path,
                                       accumulation_operator(accumulation), clause->op);
    diagnostic_note(finder->arena, error, clause->target.at, "the clause names it here");
    return;
  }
  Node *use = other_use(finder, finder->pattern->loop, path, own);
  /* A flag that is only ever set needs no reduction: it keeps its last value, as any scratch variable does.
   */
  if (use && own.count == 0 && is_only_assigned(finder, finder->pattern->loop, path)) return;
  if (reduction->is_array && !reduction->section)
    reduction->section = whole_array(finder, own.items[0]->target, path);
  if (use)
    report_other_use(finder, *clause, use, own);
  else if (own.count == 0)
    report_unused(finder, *clause);
  else if (reduction->is_array && !reduction->section)
    pattern_refuse(finder->pattern, clause->target.at,
                   "the extent of '%s' is not known; name a section, as in '%s[0:n]'", path, path);
  else
    add_reduction(finder, reduction, own);
}

/* y[i] += x[i] is a map; hist[bin[i]]++ and column[j] += a[i][j] are reductions. */
static bool is_inferable_array(const Finder *finder, Node *element) {
  const Var *var = node_storage(element);
  if (!var || var->type->kind != TYPE_ARRAY || var->type->length <= 0 ||
      var->type->size > LARGEST_INFERRED_ARRAY)
    return false;
  for (; element->kind == NODE_INDEX; element = node_without_casts(KID(element, 0))) {
    Nodes all = nodes_under(finder->arena, KID(element, 1));
    FOR_EACH(node, all)
      if (node->kind == NODE_VAR && node_assigns(KID(finder->pattern->loop, LOOP_STEP), node->var) &&
          !node_contains_kind(KID(element, 1), NODE_INDEX) && KID(element, 1)->op != OP_MOD &&
          KID(element, 1)->op != OP_BIT_AND)
        return false;
  }
  return element->kind == NODE_VAR;
}

static void infer_from(Finder *finder, const Accumulation *seed, Strings *tried) {
  bool is_array = !is_fixed(finder, seed->target);
  if (seed->kind == REDUCE_FUNCTION || (is_array && !is_inferable_array(finder, seed->target))) return;
  const char *path = is_array ? node_storage(seed->target)->name : node_text(finder->arena, seed->target);
  if (strings_contain(*tried, path)) return;
  PUSH(finder->arena, *tried, path);
  Accumulations own = accumulations_into(finder, path, is_array);
  if (own.count == 0 || other_use(finder, finder->pattern->loop, path, own)) return;
  FOR_EACH(accumulation, own)
    if (!same(accumulation_operator(accumulation), accumulation_operator(seed)) ||
        node_contains(KID(finder->pattern->loop, LOOP_STEP), accumulation->statement))
      return;
  Reduction *reduction = NEW(finder->arena, Reduction, .name = path, .is_array = is_array);
  add_reduction(finder, reduction, own);
}

static void refind(Finder *finder) {
  finder->found.count = finder->declared.count = 0;
  find_accumulations(finder, finder->pattern->loop, false);
}

bool extract_reductions(Pattern *pattern) {
  const Directive *directive = pattern->directive;
  Finder finder = {.pattern = pattern, .arena = pattern->unit->arena};
  for (int i = 0; i < directive->reductions.count; i++) {
    refind(&finder);
    apply_clause(&finder, &directive->reductions.items[i]);
  }
  Strings tried = {0};
  for (int known = -1; directive->infers_reductions && known < pattern->reductions.count;) {
    known = pattern->reductions.count;
    refind(&finder);
    for (int i = 0; i < finder.found.count && known == pattern->reductions.count; i++)
      if (!node_root(finder.found.items[i]->target) || !node_root(finder.found.items[i]->target)->is_partial)
        infer_from(&finder, finder.found.items[i], &tried);
  }
  return pattern_is_fast(pattern);
}
