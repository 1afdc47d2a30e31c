/* The forms in which a statement accumulates into a variable. */
#include "analysis/reduce/reduce.h"

static bool node_uses_lvalue(const Node *root, const Node *lvalue) {
  if (!root) return false;
  return node_equal(root, lvalue) || ANY(kid, root->kids, node_uses_lvalue(kid, lvalue));
}

void replace_lvalue(Arena *arena, Node *root, const Node *lvalue, const Node *value) {
  if (!root) return;
  if (node_equal(root, lvalue))
    *root = *node_copy(arena, value);
  else
    FOR_EACH(kid, root->kids) replace_lvalue(arena, kid, lvalue, value);
}

static Nodes flat_statements(Arena *arena, Node *block, Nodes so_far) {
  if (!block) return so_far;
  if (block->kind != NODE_BLOCK && block->kind != NODE_SEQUENCE && block->op != OP_COMMA) {
    PUSH(arena, so_far, block);
    return so_far;
  }
  FOR_EACH(statement, block->kids) so_far = flat_statements(arena, statement, so_far);
  return so_far;
}

/* What an inlined function returns along `if`s that do nothing but return; NULL if it does more. */
static Node *returned_value(Arena *arena, Nodes statements, int at) {
  Node *first = at < statements.count ? statements.items[at] : NULL;
  if (first && is_plain_assignment(first) && KID(first, 0)->var) {
    const Node *next = at + 1 < statements.count ? statements.items[at + 1] : NULL;
    return next && (next->kind == NODE_GOTO || next->kind == NODE_LABEL) ? KID(first, 1) : NULL;
  }
  if (!first || first->kind != NODE_IF) return NULL;
  Node *then = returned_value(arena, flat_statements(arena, KID(first, 1), (Nodes){0}), 0);
  Node *otherwise = KID(first, 2)
                        ? returned_value(arena, flat_statements(arena, KID(first, 2), (Nodes){0}), 0)
                        : returned_value(arena, statements, at + 1);
  return then && otherwise ? NODE(arena, NODE_CONDITIONAL, then->type, KID(first, 0), then, otherwise) : NULL;
}

/* max(a, b) as a function or a statement expression, written out as one expression. */
static Node *see_through(Arena *arena, Node *node) {
  node = node_without_implicit_casts(node);
  if (node->kind != NODE_VALUE_BLOCK || node->kids.count == 0 || node_has_effects(arena, node)) return node;
  Node *copy = node_copy(arena, node);
  copy->kind = NODE_BLOCK;
  Nodes statements = flat_statements(arena, copy, (Nodes){0});
  int at = 0;
  for (; at < statements.count && statements.items[at]->kind == NODE_DECLARE; at++) {
    const Node *declaration = statements.items[at];
    if (!KID(declaration, 0)) continue;
    if (node_assigns(copy, declaration->var) || declaration->var->address_taken || node_count(copy) > 2000)
      return node;
    replace_lvalue(arena, copy, node_var(arena, declaration->var), KID(declaration, 0));
  }
  Node *value = at == statements.count - 1 ? statements.items[at] : returned_value(arena, statements, at);
  return value && value->type && type_equal(value->type, node->type) ? node_without_implicit_casts(value)
                                                                     : node;
}

static bool is_target(const Accumulation *found, Node *node) {
  return node_equal(node_without_implicit_casts(node), found->target);
}

static bool add_operand(Arena *arena, Accumulation *found, Operator op, Node *value) {
  PUSH(arena, found->operands, (Operand){op, value});
  if (type_is_integer(found->target->type) && type_is_floating(value->type) &&
      found->kind == REDUCE_ARITHMETIC)
    found->problem = "each floating operand is rounded into an integer, so their order matters";
  else if (op == OP_DIV && !type_is_floating(found->target->type))
    found->problem = "each integer division rounds, so their order matters";
  return !node_uses_lvalue(value, found->target);
}

static Operator family(Operator op) { return op == OP_SUB ? OP_ADD : op == OP_DIV ? OP_MUL : op; }

static bool is_associative(Operator op) {
  return op == OP_ADD || op == OP_MUL || (op >= OP_BIT_AND && op <= OP_BIT_XOR);
}

/* v + a - b, a + v, v * a * b */
static bool match_chain(Arena *arena, Node *node, Accumulation *found) {
  node = node_without_implicit_casts(node);
  if (is_target(found, node)) return true;
  if (node->kind != NODE_BINARY || family(node->op) != found->op) return false;
  int side = node->op == found->op && node_uses_lvalue(KID(node, 1), found->target);
  return match_chain(arena, KID(node, side), found) && add_operand(arena, found, node->op, KID(node, !side));
}

static bool is_order(Operator op) { return op >= OP_LT && op <= OP_GE; }

/* Comparing in the target's type must pick the winner that the source picks. */
static void check_precision(Accumulation *found, Type *compared, Node *value) {
  const Type *own = found->target->type, *given = node_without_implicit_casts(value)->type;
  bool is_exact = type_equal(compared, own) || (type_holds(own, given) && type_holds(compared, own));
  bool rounds_monotonically =
      own->kind == TYPE_FLOATING && compared->kind == TYPE_FLOATING && found->followers.count == 0;
  if (!is_exact && !rounds_monotonically)
    found->problem = "its type cannot hold the values that it is compared with";
  else if (!is_exact && found->kind != REDUCE_IGNORING_NAN)
    found->compared = compared;
}

static bool same_value(Arena *arena, Node *assigned, Node *compared, const Type *own) {
  assigned = see_through(arena, assigned);
  compared = see_through(arena, compared);
  return node_equal(assigned, compared) || (assigned->kind == NODE_CAST && type_equal(assigned->type, own) &&
                                            node_equal(see_through(arena, KID(assigned, 0)), compared));
}

/* Sets `op` so that the test reads `value op target`. */
static bool match_comparison(Arena *arena, Node *test, Node *value, Accumulation *found) {
  if (test->kind != NODE_BINARY || !is_order(test->op) || node_has_effects(arena, test)) return false;
  int side = is_target(found, KID(test, 1));
  if (!is_target(found, KID(test, side)) || !same_value(arena, value, KID(test, !side), found->target->type))
    return false;
  found->kind = REDUCE_IF_BEATS;
  found->op = side ? test->op : operator_mirrored(test->op);
  check_precision(found, KID(test, side)->type, KID(test, !side));
  return add_operand(arena, found, OP_NONE, KID(test, !side));
}

static bool match_choice(Arena *arena, Node *choice, Accumulation *found) {
  bool keeps_when_true = is_target(found, KID(choice, 1));
  if (!keeps_when_true && !is_target(found, KID(choice, 2))) return false;
  if (!match_comparison(arena, KID(choice, 0), KID(choice, keeps_when_true ? 2 : 1), found)) return false;
  if (keeps_when_true) {
    found->kind = REDUCE_UNLESS_HOLDS;
    found->op = operator_mirrored(found->op);
  }
  return true;
}

static bool match_call(Arena *arena, Node *call, Accumulation *found) {
  found->function = node_callee(call);
  if (!found->function || call->kids.count != 3) return false;
  found->is_reversed = is_target(found, KID(call, 2));
  Node *value = KID(call, found->is_reversed ? 1 : 2);
  found->kind = REDUCE_FUNCTION;
  if (is_library_math(found->function) && is_math_function(found->function->name, "fmin fmax")) {
    found->kind = REDUCE_IGNORING_NAN;
    found->op = is_math_function(found->function->name, "fmin") ? OP_LT : OP_GT;
    check_precision(found, call->type, value);
    if (!type_holds(call->type, found->target->type)) found->problem = "the call rounds it";
  } else if (!type_equal(call->type, found->target->type) || !type_equal(value->type, found->target->type)) {
    found->problem = "the function must take two values of its type and return a third";
  }
  return is_target(found, KID(call, found->is_reversed ? 2 : 1)) && add_operand(arena, found, OP_NONE, value);
}

static bool match_logical(Arena *arena, Node *node, Accumulation *found) {
  found->kind = REDUCE_LOGICAL;
  found->op = node->op;
  Nodes operands = node_operands(arena, node, node->op);
  Node *sides[2] = {NULL, NULL}; /* before the target, and after it */
  int targets = 0;
  FOR_EACH(operand, operands) {
    if (is_target(found, operand) && ++targets) continue;
    sides[targets > 0] = node_join(arena, node->op, sides[targets > 0], operand);
  }
  if (targets != 1 || operands.count < 2) return false;
  if (node_has_effects(arena, node))
    found->problem = "an operand with side effects runs only until the result is settled";
  if (!add_operand(arena, found, OP_NONE,
                   sides[0] && sides[1] ? node_join(arena, node->op, sides[0], sides[1]) : sides[!sides[0]]))
    return false;
  LAST(found->operands).skippable = sides[1];
  return true;
}

/* Integers have no NaN and no ties that could be told apart, so all their minima and maxima are one form. */
static void normalise(Accumulation *accumulation) {
  bool selects = accumulation->kind >= REDUCE_IGNORING_NAN && accumulation->kind <= REDUCE_UNLESS_HOLDS;
  if (!selects || !type_is_integer(accumulation->target->type) || accumulation->followers.count > 0) return;
  accumulation->op = same(accumulation_operator(accumulation), "min") ? OP_LT : OP_GT;
  accumulation->kind = REDUCE_IF_BEATS;
}

/* Both must have one operator, unless one has no operands yet. */
static bool append_operands(Arena *arena, Accumulation *found, Accumulation *more, const Node *when) {
  if (more->operands.count == 0) return true;
  if (found->operands.count > 0) {
    if (!same(accumulation_operator(found), accumulation_operator(more))) return false;
    normalise(found);
    normalise(more);
    if (found->kind != more->kind || found->op != more->op ||
        (found->kind == REDUCE_FUNCTION && found->is_reversed != more->is_reversed))
      found->problem = "its steps treat ties or NaN in different ways";
  }
  Accumulation earlier = *found;
  *found = *more;
  found->target = earlier.target;
  found->operands = earlier.operands;
  found->is_fused |= earlier.is_fused;
  if (earlier.problem) found->problem = earlier.problem;
  if (earlier.compared && !(found->compared && type_holds(found->compared, earlier.compared)))
    found->compared = earlier.compared;
  FOR_EACH(operand, more->operands) {
    if (node_uses_lvalue(operand.value, found->target)) return false;
    if (when)
      operand.when = operand.when ? node_join(arena, OP_AND, node_copy(arena, when), operand.when)
                                  : node_copy(arena, when);
    PUSH(arena, found->operands, operand);
  }
  return true;
}

static bool match_value(Arena *arena, Node *value, Accumulation *found);

/* c ? v + e : v */
static bool match_optional(Arena *arena, Node *choice, Accumulation *found) {
  const Type *own = found->target->type;
  bool returns_unchanged =
      type_holds(choice->type, own) ||
      (type_is_integer(own) && choice->type->size >= own->size && type_is_integer(choice->type));
  if (!returns_unchanged) return false;
  for (int arm = 1; arm <= 2; arm++) {
    Accumulation part = {found->statement, found->target};
    if (!(is_target(found, KID(choice, arm)) || match_value(arena, KID(choice, arm), &part)) ||
        !append_operands(arena, found, &part, arm == 1 ? KID(choice, 0) : node_not(arena, KID(choice, 0))))
      return false;
  }
  /* Each operand tests the condition anew. */
  return found->operands.count == 1 || !node_has_effects(arena, choice);
}

static bool match_selection(Arena *arena, Node *value, Accumulation *found) {
  return value->kind == NODE_CALL ? match_call(arena, value, found) : match_choice(arena, value, found);
}

/* In fmax(fmax(v, a), b), the inner result is the outer call's target. */
static bool match_selections(Arena *arena, Node *value, Accumulation *found) {
  if (value->kids.count != 3) return false;
  Node *inner =
      node_without_implicit_casts(KID(value, node_uses_lvalue(KID(value, 1), found->target) ? 1 : 2));
  if (is_target(found, inner)) return match_selection(arena, value, found);
  const Type *own = found->target->type;
  bool keeps_value =
      type_equal(inner->type, own) ||
      (own->kind == TYPE_FLOATING && inner->type->kind == TYPE_FLOATING && type_holds(inner->type, own));
  Accumulation outer = {found->statement, inner};
  return keeps_value && node_uses_lvalue(inner, found->target) &&
         (value->kind == NODE_CALL || !node_has_effects(arena, inner)) &&
         match_selection(arena, value, &outer) && match_value(arena, inner, found) &&
         append_operands(arena, found, &outer, NULL);
}

/* fma(a, b, v) adds a product. */
static bool match_fused(Arena *arena, Node *call, Accumulation *found) {
  found->op = OP_ADD;
  found->is_fused = true;
  if (node_changes_state(arena, KID(call, 1)) && node_changes_state(arena, KID(call, 2)))
    found->problem = "both factors have side effects, and C leaves their order open";
  return is_target(found, KID(call, 3)) &&
         add_operand(arena, found, OP_ADD,
                     node_binary(arena, OP_MUL, call->type, KID(call, 1), KID(call, 2)));
}

static bool match_value(Arena *arena, Node *value, Accumulation *found) {
  value = see_through(arena, value);
  if (value->kind == NODE_CAST && type_equal(value->type, found->target->type))
    value = see_through(arena, KID(value, 0));
  if (value->kind == NODE_CONDITIONAL && !node_uses_lvalue(KID(value, 0), found->target))
    return match_optional(arena, value, found);
  if (value->kind == NODE_CALL && value->kids.count == 4 && is_library_math(node_callee(value)) &&
      is_math_function(node_callee(value)->name, "fma"))
    return match_fused(arena, value, found);
  if (value->kind == NODE_CONDITIONAL || value->kind == NODE_CALL)
    return match_selections(arena, value, found);
  if (value->kind != NODE_BINARY) return false;
  if (value->op == OP_AND || value->op == OP_OR) return match_logical(arena, value, found);
  found->op = family(value->op);
  return is_associative(found->op) && match_chain(arena, value, found);
}

static bool match_assignment(Arena *arena, Node *statement, Accumulation *found) {
  if (statement->op == OP_NONE)
    return node_uses_lvalue(KID(statement, 1), found->target) && match_value(arena, KID(statement, 1), found);
  found->op = family(statement->op);
  return is_associative(found->op) &&
         add_operand(arena, found, statement->op,
                     statement->kind == NODE_ASSIGN ? KID(statement, 1) : node_integer(arena, &type_int, 1));
}

/* Each other statement under the `if` must set a variable, to a value that does not use the old winner. */
static bool match_followers(Arena *arena, Nodes statements, int winner, Accumulation *found) {
  FOR_EACH(statement, statements) {
    if (statement_index == winner) continue;
    if (!is_plain_assignment(statement) || node_has_effects(arena, KID(statement, 1))) return false;
    if (node_uses_lvalue(statement_index < winner ? statement : KID(statement, 0), found->target))
      return false;
    PUSH(arena, found->followers, KID(statement, 0));
    PUSH(arena, found->if_winning, KID(statement, 1));
  }
  return true;
}

static bool match_winner(Arena *arena, Node *statement, Nodes statements, int winner, Accumulation *found) {
  Node *assignment = statements.items[winner];
  if (!is_plain_assignment(assignment)) return false;
  *found = (Accumulation){statement, KID(assignment, 0)};
  if (!match_followers(arena, statements, winner, found) || node_has_effects(arena, KID(statement, 0)))
    return false;
  Nodes tests = node_operands(arena, KID(statement, 0), OP_AND);
  found->has_more = tests.count > 1 || statements.count > 1;
  int uses = 0;
  bool matches = false;
  FOR_EACH(test, tests) {
    if (uses > 0) PUSH(arena, found->if_winning, test);
    if (node_uses_lvalue(test, found->target) && ++uses)
      matches = match_comparison(arena, test, KID(assignment, 1), found);
  }
  return matches && uses == 1;
}

/* if (bin[k] < 255) bin[k]++; */
static bool match_saturating(Arena *arena, Node *statement, Node *count, Accumulation *found) {
  Node *test = KID(statement, 0), *target = node_target(count);
  int64_t amount = 1, limit;
  if (!target || target->kind != NODE_INDEX || target->type->kind != TYPE_INTEGER || count->op != OP_ADD ||
      (count->kind == NODE_ASSIGN && !(node_constant(KID(count, 1), &amount) && amount == 1)) ||
      test->kind != NODE_BINARY || !node_constant(KID(test, 1), &limit))
    return false;
  *found = (Accumulation){statement, target, REDUCE_SATURATING, OP_ADD, .limit = limit};
  return is_target(found, KID(test, 0)) && type_holds(KID(test, 0)->type, target->type) && limit > 0 &&
         (test->op == OP_LT
              ? limit <= type_maximum(target->type)
              : test->op == OP_NE && target->type->size < 8 && limit == type_maximum(target->type)) &&
         add_operand(arena, found, OP_ADD, node_integer(arena, &type_int, 1));
}

static bool match_statement(Arena *arena, Node *statement, Accumulation *found) {
  *found = (Accumulation){statement, node_target(statement)};
  if (found->target) return match_assignment(arena, statement, found);
  if (statement->kind != NODE_IF || KID(statement, 2)) return false;
  Nodes statements = flat_statements(arena, KID(statement, 1), (Nodes){0});
  if (statements.count == 1 && match_saturating(arena, statement, statements.items[0], found)) return true;
  for (int winner = 0; winner < statements.count; winner++)
    if (match_winner(arena, statement, statements, winner, found)) return true;
  return false;
}

bool match_accumulation(Arena *arena, Node *statement, Accumulation *found) {
  if (!match_statement(arena, statement, found) || found->operands.count == 0 ||
      node_changes_state(arena, found->target))
    return false;
  normalise(found);
  const Type *type = found->target->type;
  if (type->kind == TYPE_BOOL && found->kind == REDUCE_ARITHMETIC && found->op != OP_BIT_OR &&
      found->op != OP_BIT_AND)
    found->problem = "each step turns it into 0 or 1";
  if (found->target->field && found->target->field->bit_width >= 0) found->problem = "it is a bit-field";
  return type->kind != TYPE_POINTER || found->kind == REDUCE_FUNCTION;
}

const char *accumulation_operator(const Accumulation *accumulation) {
  if (accumulation->kind == REDUCE_FUNCTION) return accumulation->function->name;
  if (!is_order(accumulation->op)) return operator_text(accumulation->op);
  return accumulation->op == OP_LT || accumulation->op == OP_LE ? "min" : "max";
}
