/* One loop over all points, which finds its row and column by `/` and `%`, becomes a nest again. */
#include "ir/liveness.h"
#include "plan/cost.h"
#include "plan/normal/normal.h"

/* The value that a variable has from its declaration on, or the expression itself. It is only a hint. */
static Node *defining_value(const Nest *nest, Node *value) {
  Node *body = nest->site->owner->body;
  value = node_without_casts(value);
  if (!value->var || node_assigns(body, value->var)) return value;
  const Node *declaration =
      FIND(node, nodes_under(nest->unit->arena, body), node->kind == NODE_DECLARE && node->var == value->var);
  return declaration && KID(declaration, 0) ? node_without_casts(KID(declaration, 0)) : value;
}

static Nodes factors_of(const Nest *nest, Node *product) {
  Nodes factors = {0};
  product = defining_value(nest, product);
  if (product->kind != NODE_BINARY || product->op != OP_MUL)
    PUSH(nest->unit->arena, factors, product);
  else
    FOR_EACH(kid, product->kids) PUSH_ALL(nest->unit->arena, factors, factors_of(nest, kid));
  return factors;
}

/* Takes those of the divisor out of the list, if they all are in it. */
static bool remove_factors(const Nest *nest, Nodes *factors, Node *divisor) {
  Nodes left = {0};
  PUSH_ALL(nest->unit->arena, left, *factors);
  FOR_EACH_OF(wanted, factors_of(nest, divisor)) {
    int64_t part, whole;
    Node *match = FIND(factor, left, node_equal(factor, wanted));
    Node *multiple =
        FIND(factor, left,
             node_constant(wanted, &part) && node_constant(factor, &whole) && part > 0 && whole % part == 0);
    if (!match && !multiple) return false;
    int at = INDEX_OF(left, match ? match : multiple);
    left.items[at] =
        match ? int_constant(nest->unit->arena, 1) : index_constant(nest->unit->arena, whole / part);
  }
  *factors = left;
  return true;
}

/* It can be evaluated before the nest starts. Only the outermost header surely reads its memory. */
static bool is_steady(const Nest *nest, const Node *loop, Node *value) {
  Arena *arena = nest->unit->arena;
  return !node_has_effects(arena, value) && !node_mentions_any(value, changed_variables(arena, nest->loop)) &&
         ALL(node, nodes_under(arena, value),
             node->kind != NODE_CALL && node->op != OP_DIV && node->op != OP_MOD &&
                 (node->kind != NODE_INDEX ||
                  (loop == nest->loop &&
                   ANY(part, nodes_under(arena, KID(loop, LOOP_TEST)), node_equal(part, node)))));
}

typedef struct {
  Nest *nest;
  Node *loop;
  Var *counter;
  Node *count;   /* the loop's bound */
  Nodes factors; /* of that */
} FlatLoop;

static bool divides_counter(const FlatLoop *flat, Node *node) {
  return node->kind == NODE_BINARY && (node->op == OP_DIV || node->op == OP_MOD) &&
         node_without_implicit_casts(KID(node, 0))->var == flat->counter;
}

/* Threads share the rows. */
static bool leaves_many_rows(Nodes factors) {
  double rows = 1;
  int64_t value;
  FOR_EACH(factor, factors) rows *= node_constant(factor, &value) ? (double)value : INT32_MAX;
  return rows > UNROLLED_LOOP;
}

/* That of the fewest factors gives the innermost loop. */
static Node *find_divisor(const FlatLoop *flat) {
  const Nest *nest = flat->nest;
  Node *best = NULL;
  int64_t value, least;
  FOR_EACH_OF(node, nodes_under(nest->unit->arena, KID(flat->loop, LOOP_BODY))) {
    Nodes rest = flat->factors;
    if (!divides_counter(flat, node) ||
        !type_holds(flat->counter->type, node_without_implicit_casts(KID(node, 1))->type) ||
        !is_steady(nest, flat->loop, KID(node, 1)) || !remove_factors(nest, &rest, KID(node, 1)) ||
        (flat->loop == nest->loop && !leaves_many_rows(rest)))
      continue;
    Node *divisor = node_without_implicit_casts(KID(node, 1));
    if (!best || factors_of(nest, divisor).count < factors_of(nest, best).count ||
        (node_constant(divisor, &value) && node_constant(best, &least) && value < least))
      best = divisor;
  }
  return best;
}

static Node *typed(Arena *arena, Operator op, Type *type, Node *left, Node *right) {
  return node_binary(arena, op, type, node_convert(arena, type, node_copy(arena, left)),
                     node_convert(arena, type, node_copy(arena, right)));
}

/* What is left of `whole` when it is written as a product with `part`; NULL if it is not. */
static Node *cofactor(Arena *arena, Node *whole, Node *part) {
  int64_t a, b;
  whole = node_without_implicit_casts(whole);
  if (node_constant(whole, &a) && node_constant(part, &b) && a % b == 0)
    return node_integer(arena, whole->type, a / b);
  for (int side = 0;
       whole->kind == NODE_BINARY && whole->op == OP_MUL && !whole->type->is_unsigned && side < 2; side++)
    if (node_equal(node_without_implicit_casts(KID(whole, side)), part)) return KID(whole, !side);
  return NULL;
}

/* `at / (n * m)` is `row / m`. */
static void replace_divisions(const FlatLoop *flat, Node *divisor, Var *row, Var *column) {
  Arena *arena = flat->nest->unit->arena;
  FOR_EACH_OF(node, nodes_under(arena, KID(flat->loop, LOOP_BODY))) {
    if (!divides_counter(flat, node)) continue;
    Node *rest = node->op == OP_DIV && !flat->nest->unit->signed_overflow_wraps
                     ? cofactor(arena, defining_value(flat->nest, KID(node, 1)), divisor)
                     : NULL;
    if (node_equal(node_without_implicit_casts(KID(node, 1)), divisor)) {
      replace_node(node, node_convert(arena, node->type, node_var(arena, node->op == OP_DIV ? row : column)));
    } else if (rest && is_steady(flat->nest, NULL, KID(node, 1)) &&
               ALL(part, nodes_under(arena, rest),
                   !part->var || node_mentions(flat->nest->loop, part->var))) {
      add_precondition(flat->nest, compare(arena, OP_EQ, node_copy(arena, KID(node, 1)),
                                           typed(arena, OP_MUL, KID(node, 1)->type, rest, divisor)));
      replace_node(node, typed(arena, OP_DIV, node->type, node_var(arena, row), rest));
    }
  }
}

static Node *counted_up_to(Arena *arena, const Node *model, Var *counter, Node *count, Node *body) {
  Node *loop = counting_loop(arena, counter, count, node_integer(arena, counter->type, 1), body);
  loop->at = KID(loop, LOOP_TEST)->at = model->at;
  return loop;
}

/* The original loop runs unless the divisor really divides the count. */
static FlatLoop split_loop(FlatLoop flat, Node *divisor) {
  Arena *arena = flat.nest->unit->arena;
  Type *type = flat.counter->type;
  Var *row = var_new(arena, format(arena, "%s_row", flat.counter->name), type),
      *column = var_new(arena, format(arena, "%s_column", flat.counter->name), type),
      *own = var_new(arena, flat.counter->name, type);
  Node *zero = node_integer(arena, type, 0),
       *is_positive = compare(arena, OP_GT, node_convert(arena, type, node_copy(arena, divisor)), zero);
  divisor = node_copy(arena, divisor);
  replace_divisions(&flat, divisor, row, column);
  node_rename(KID(flat.loop, LOOP_BODY), flat.counter, own);
  add_precondition(flat.nest,
                   node_join(arena, OP_AND, node_copy(arena, is_positive),
                             compare(arena, OP_EQ, typed(arena, OP_MOD, type, flat.count, divisor), zero)));
  Node *rows =
      NODE(arena, NODE_CONDITIONAL, type, is_positive, typed(arena, OP_DIV, type, flat.count, divisor), zero);
  Node *value = typed(arena, OP_ADD, type, typed(arena, OP_MUL, type, node_var(arena, row), divisor),
                      node_var(arena, column));
  Node *body = BLOCK(arena, node_declare(arena, own, value), KID(flat.loop, LOOP_BODY));
  Node *inner =
      counted_up_to(arena, flat.loop, column, node_convert(arena, type, node_copy(arena, divisor)), body);
  *flat.loop = *counted_up_to(arena, flat.loop, row, rows, inner);
  remove_factors(flat.nest, &flat.factors, divisor);
  return (FlatLoop){flat.nest, flat.loop, row, node_copy(arena, rows), flat.factors};
}

/* for (at = 0; at < count; at++), where nothing reads `at` afterwards. */
static bool read_header(Nest *nest, Node *loop, FlatLoop *flat) {
  Var *counter;
  Step step;
  int64_t first, amount = 1;
  Node *start = node_is_for(loop) ? start_value(loop, &counter) : NULL,
       *test = start ? KID(loop, LOOP_TEST) : NULL;
  if (!test || !node_constant(start, &first) || first != 0 || test->op != OP_LT ||
      KID(test, 0)->var != counter || !KID(loop, LOOP_STEP) || !node_is_step(KID(loop, LOOP_STEP), &step) ||
      step.var != counter || step.op != OP_ADD || (step.amount && !node_constant(step.amount, &amount)) ||
      amount != 1)
    return false;
  bool is_own = CONTAINS(declared_variables(nest->unit->arena, loop), counter);
  if (counter->address_taken || node_assigns(KID(loop, LOOP_BODY), counter) ||
      node_contains_kind(KID(loop, LOOP_BODY), NODE_BREAK) || !is_steady(nest, loop, KID(test, 1)) ||
      !(is_own || !(is_live_after(counter, nest->site) || is_read_later(counter, loop, nest->loop))))
    return false;
  *flat = (FlatLoop){nest, loop, counter, KID(test, 1), factors_of(nest, KID(test, 1))};
  return true;
}

bool recover_loops(Nest *question) {
  FlatLoop flat;
  FOR_EACH_OF(node, nodes_under(question->unit->arena, question->loop)) {
    if (!read_header(question, node, &flat)) continue;
    for (Node *divisor; (divisor = find_divisor(&flat));) flat = split_loop(flat, divisor);
  }
  return question->precondition;
}
