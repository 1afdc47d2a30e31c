/* A read that may take an earlier iteration's value. The pragma is refused only if it surely does, and the
 * value surely matters; otherwise the loop is kept. */
#include "ir/slice/slice.h"
#include "ir/walk.h"
#include "poly/model.h"

const Loop *common_loop(const Access *a, const Access *b) {
  const Loop *loop = a->loop;
  while (loop && !loop_encloses(loop, b->loop)) loop = loop->parent;
  return loop;
}

static void refuse_scalar(Checker *checker, const Access *write, const Access *read) {
  Nest *nest = checker->nest;
  const char *name = read->array->name;
  if (!nest->verdict->conflict) nest->verdict->conflict = read->array;
  Diagnostic *error =
      verdict_refuse(nest->verdict, read->node->at,
                     "'%s' carries a value from one iteration to the next, so '%s' does not hold", name,
                     nest->directive->title);
  diagnostic_note(checker->arena, error, write->node->at, "an earlier iteration writes '%s' here", name);
}

/* Whether it gives a new value, and can come before the read in one iteration. A later one in the text does
 * so in an inner loop, if data decide which rounds make either. */
static bool may_set_first(const Access *write, const Access *read) {
  const Loop *shared = common_loop(read, write);
  return write->is_write && !write->is_update &&
         (write->order < read->order ||
          (shared && shared->depth > 1 && (read->path->from_data || write->path->from_data)));
}

/* Whether data decide if it is set first. Conditions on counters alone are modelled exactly. */
static bool may_be_set(const Access *read, Accesses accesses) {
  return ANY(write, accesses,
             may_set_first(write, read) &&
                 (read->array->kind != ARRAY_SCALAR || write->when->from_data || read->path->from_data));
}

static bool has_alternatives(Cond *cond) {
  return cond->kind == COND_OR ||
         (cond->kind == COND_AND && (has_alternatives(cond->left) || has_alternatives(cond->right)));
}

/* As in `if (x[i] > 0) latest = x[i]; y[i] = latest;`. Several tests might cover all values between them, and
 * an inner loop might always run, but the source has one test only so that it can fail. */
static bool hangs_on_one_test(const Access *read, Accesses accesses) {
  int tests = 0;
  FOR_EACH(write, accesses)
    if (may_set_first(write, read)) tests += write->loop->depth > 1 || has_alternatives(write->when) ? 2 : 1;
  return tests == 1 && !read->path->from_data && !read->array->private_clause;
}

static bool writes_within(Checker *checker, const Access *write, const Access *wider) {
  Model model = model_of_accesses(checker, write, wider);
  isl_set *own = model_elements(&model, model_access(&model, write, FIRST, MAY), write->index, MAY),
          *other = model_elements(&model, model_access(&model, wider, FIRST, MAY), wider->index, MAY);
  bool is_within = isl_set_is_subset(own, other) == isl_bool_true;
  isl_set_free(own);
  isl_set_free(other);
  model_close(&model);
  return is_within;
}

/* As in `level += rise[i]; ...; level -= rise[i];`, which is exact for integers. */
static bool undoes(const Access *write, const Access *other) {
  const Node *first = write->store, *second = other->store;
  if (!first || !second || first == second || first->kind != NODE_ASSIGN || second->kind != NODE_ASSIGN)
    return false;
  bool is_inverse = (first->op == OP_ADD && second->op == OP_SUB) ||
                    (first->op == OP_SUB && second->op == OP_ADD) ||
                    (first->op == OP_BIT_XOR && second->op == OP_BIT_XOR);
  return is_inverse && type_is_integer(first->type) && node_equal(KID(first, 0), KID(second, 0)) &&
         node_equal(KID(first, 1), KID(second, 1));
}

static bool saves(const Node *node, const Var *copy, const Node *lvalue) {
  Node *value = NULL;
  if (node->kind == NODE_DECLARE && node->var == copy && node->kids.count > 0) value = KID(node, 0);
  if (node->kind == NODE_ASSIGN && node->op == OP_NONE && KID(node, 0)->var == copy) value = KID(node, 1);
  return value && node_equal(node_without_casts(value), lvalue);
}

/* As in `saved = x[j]; x[j] += h; ...; x[j] = saved;`. */
static bool puts_back(Checker *checker, const Access *write) {
  const Node *store = write->store;
  if (!store || store->kind != NODE_ASSIGN || store->op != OP_NONE) return false;
  const Node *copy = node_without_casts(KID(store, 1));
  FOR_EACH_OF(node, nodes_under(checker->arena, checker->nest->loop)) {
    if (node == store || copy->kind != NODE_VAR) break;
    if (saves(node, copy->var, KID(store, 0))) return true;
  }
  return false;
}

/* As in `while (bits) bits >>= 1`, which ends with the same value whatever it starts from. */
static bool is_drained(const Access *write) {
  const Node *loop = write->loop->node;
  if (!write->store || write->loop->depth == 1 || !KID(loop, LOOP_TEST)) return false;
  const Node *test = node_without_casts(KID(loop, LOOP_TEST));
  bool compares = test->kind == NODE_BINARY && (test->op == OP_NE || test->op == OP_GT) &&
                  node_constant(KID(test, 1), &(int64_t){0});
  return node_equal(compares ? node_without_casts(KID(test, 0)) : test, KID(write->store, 0));
}

static bool is_taken_back(Checker *checker, const Access *write) {
  FOR_EACH(other, write->array->accesses) {
    bool is_last = other->is_write && other->order >= write->order;
    if ((undoes(write, other) || (is_last && (puts_back(checker, other) || is_drained(other)))) &&
        writes_within(checker, write, other))
      return true;
  }
  return false;
}

bool keep_if_taken_back(Checker *checker, const Access *write) {
  if (!is_taken_back(checker, write)) return false;
  if (checker->doubted == write->array) return true;
  checker->doubted = write->array;
  checker->nest->verdict->resists_assumption = true;
  verdict_keep(checker->nest->verdict, write->node->at,
               "other iterations use '%s', which this one changes for a while",
               access_text(checker->arena, write));
  return true;
}

/* As in `sign = -sign`, `side = 1 - side`, `slot = (slot + 1) % 3` or a swap of two pointers. */
static bool goes_round(Node *store) {
  if (!store || store->kind != NODE_ASSIGN) return false;
  Node *value = node_without_casts(KID(store, 1));
  Operator op = store->op != OP_NONE ? store->op : value->op;
  if (store->op == OP_NONE && store->type->kind == TYPE_POINTER && KID(store, 1)->var) return true;
  if (op == OP_MUL || op == OP_BIT_XOR || op == OP_MOD) {
    Node *operand = store->op != OP_NONE ? value : node_without_casts(KID(value, 1));
    return op == OP_MUL ? operand->op == OP_NEGATE : node_constant(operand, &(int64_t){0});
  }
  return store->op == OP_NONE && (op == OP_NEGATE || op == OP_NOT || op == OP_SUB) &&
         node_equal(node_without_casts(LAST(value->kids)), KID(store, 0));
}

/* Whether each iteration may leave what `write` stores as it found it: it sets it back to a fixed value, as
 * an accumulator is cleared after use; it takes its change back; it steps both ways, as the top of a stack
 * does; or an inner loop takes it round, as it does the sign of a series. */
static bool may_be_restored(Checker *checker, const Access *read, const Access *write) {
  const Loop *own = checker->nest->loops.items[0];
  if ((write->loop != own && goes_round(write->store)) || is_taken_back(checker, write)) return true;
  FOR_EACH(other, read->array->accesses) {
    Cond *when = cond_beyond(checker->algebra, other->when, own->test);
    bool may_follow = when->from_data || other->loop != own || cond_extends(write->when, other->when) ||
                      !cond_reaches(when, is_counter_of, own);
    bool resets =
        other->stores_invariant && other->order > read->order && other->order >= write->order && may_follow;
    if ((resets || (other->step && write->step && other->step != write->step)) &&
        writes_within(checker, write, other))
      return true;
  }
  return false;
}

/* A promise that iterations are independent makes scratch private, but never a running value. */
void doubt_scratch(Checker *checker, const Access *read, Accesses accesses) {
  bool is_set = may_be_set(read, accesses);
  Nest *nest = checker->nest;
  const Array *array = read->array;
  if (array->private_clause || checker->doubted == array ||
      (nest->directive->assumes_independent && is_set && !read->is_update))
    return;
  if (array->inspection || (is_set ? try_inspection(nest, read->array, INSPECT_SCRATCH)
                                   : inspect_for_conflicts(nest, read->array)))
    return;
  checker->doubted = array;
  Diagnostic *problem = verdict_keep(
      nest->verdict, read->node->at, "it cannot be shown that each iteration %s '%s' before it reads it",
      array->kind == ARRAY_SCALAR ? "sets" : "writes",
      array->kind == ARRAY_SCALAR ? array->name : access_text(checker->arena, read));
  if (is_set) verdict_suggest_private(nest->verdict, problem, array->name);
}

bool keep_if_restored(Checker *checker, const Access *read, const Access *write) {
  if (!may_be_restored(checker, read, write)) return false;
  if (checker->doubted == read->array) return true;
  checker->doubted = read->array;
  Diagnostic *problem =
      verdict_keep(checker->nest->verdict, read->node->at,
                   "'%s' has what the iteration before left there, which may not always be the same",
                   access_text(checker->arena, read));
  diagnostic_note(checker->arena, problem, read->node->at, "if it is, set it at the start of each iteration");
  return true;
}

/* A bare `amt reduce` also claims accumulations of forms that are not known. */
static bool keep_if_accumulated(Checker *checker, const Access *read) {
  Nest *nest = checker->nest;
  if (!CONTAINS(nest->unknown_accumulators, read->array->var)) return false;
  if (checker->doubted == read->array) return true;
  checker->doubted = read->array;
  verdict_keep(nest->verdict, read->node->at,
               "'%s' cannot be reduced: this use is not one of the known forms", read->array->name);
  return true;
}

void judge_carried_scalar(Checker *checker, const Access *read, const Access *write, Accesses accesses) {
  if (may_be_set(read, accesses) && !hangs_on_one_test(read, accesses))
    doubt_scratch(checker, read, accesses);
  else if (!keep_if_restored(checker, read, write) && !keep_if_accumulated(checker, read))
    refuse_scalar(checker, write, read);
}
