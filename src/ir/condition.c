#include "ir/symbolic.h"

Cond cond_true = {.kind = COND_TRUE}, cond_false = {.kind = COND_FALSE};

static int larger(int a, int b) { return a > b ? a : b; }

static Cond *intern(Algebra *algebra, CondKind kind, Poly *poly, Cond *left, Cond *right) {
  uintptr_t key[] = {kind, (uintptr_t)poly, (uintptr_t)left, (uintptr_t)right};
  struct Cond *cond = table_find(&algebra->conds, key, sizeof key);
  if (cond) return cond;
  cond = NEW(algebra->arena, struct Cond, kind, poly, left, right);
  bool is_leaf = kind != COND_AND && kind != COND_OR;
  cond->depth = is_leaf ? poly->depth : larger(left->depth, right->depth);
  cond->from_data = is_leaf ? poly->from_data : left->from_data || right->from_data;
  cond->size = is_leaf ? poly_size(poly) : size_sum(left->size, right->size);
  table_put(algebra->arena, &algebra->conds, key, sizeof key, cond);
  return cond;
}

/* x <= min(a, b) is x <= a and x <= b, which isl and the loop analysis both take more easily. */
static Cond *split_extremum(Algebra *algebra, Poly *poly) {
  FOR_EACH_TERM(term, poly) {
    Symbol *select = term_degree(term) == 1 ? term->factors[0] : NULL;
    if (!select || select->kind != SYMBOL_SELECT || select->depth == 0 || poly_size(poly) > MAX_MODEL_SIZE)
      continue;
    if (select_extremum(algebra, select) != (term->coefficient > 0 ? -1 : 1)) continue;
    Poly *first = poly_substitute(algebra, poly, select, select->a),
         *second = poly_substitute(algebra, poly, select, select->b);
    if (first && second)
      return cond_and(algebra, cond_leaf(algebra, COND_NONNEGATIVE, first),
                      cond_leaf(algebra, COND_NONNEGATIVE, second));
  }
  return NULL;
}

static bool leaf_holds(CondKind kind, int64_t value) {
  return kind == COND_NONNEGATIVE ? value >= 0 : (kind == COND_ZERO) == (value == 0);
}

Cond *cond_leaf(Algebra *algebra, CondKind kind, Poly *poly) {
  int64_t value, otherwise;
  if (poly_is_constant(poly, &value)) return leaf_holds(kind, value) ? &cond_true : &cond_false;
  const Symbol *flag = poly_as_symbol(poly);
  if (flag && flag->kind == SYMBOL_SELECT && poly_is_constant(flag->a, &value) &&
      poly_is_constant(flag->b, &otherwise))
    return cond_choose(algebra, flag->cond, leaf_holds(kind, value) ? &cond_true : &cond_false,
                       leaf_holds(kind, otherwise) ? &cond_true : &cond_false);
  Cond *split = kind == COND_NONNEGATIVE ? split_extremum(algebra, poly) : NULL;
  return split ? split : intern(algebra, kind, poly, NULL, NULL);
}

Cond *cond_at_most(Algebra *algebra, Poly *a, Poly *b) {
  Poly *bound = poly_sub(algebra, b, a);
  return bound ? cond_leaf(algebra, COND_NONNEGATIVE, bound) : NULL;
}

static bool are_opposite(Algebra *algebra, Cond *a, Cond *b) { return cond_not(algebra, a) == b; }

Cond *cond_and(Algebra *algebra, Cond *a, Cond *b) {
  if (a == &cond_true || b == &cond_false) return b;
  if (b == &cond_true || a == &cond_false || a == b) return a;
  for (Cond *rest = a;; rest = rest->left) {
    Cond *last = rest->kind == COND_AND ? rest->right : rest;
    if (last == b || rest == b) return a;
    if (are_opposite(algebra, b, last)) return &cond_false;
    if (rest->kind != COND_AND) return intern(algebra, COND_AND, NULL, a, b);
  }
}

bool cond_extends(Cond *path, Cond *prefix) {
  while (path != prefix && path->kind == COND_AND) path = path->left;
  return path == prefix || prefix == &cond_true;
}

bool cond_has_terms(Cond *cond, Cond *terms) {
  if (cond == terms || terms == &cond_true) return true;
  if (terms->kind == COND_AND) return cond_has_terms(cond, terms->left) && cond_has_terms(cond, terms->right);
  return cond->kind == COND_AND && (cond_has_terms(cond->right, terms) || cond_has_terms(cond->left, terms));
}

Cond *cond_beyond(Algebra *algebra, Cond *path, Cond *other) {
  if (cond_extends(other, path)) return &cond_true;
  return path->kind == COND_AND ? cond_and(algebra, cond_beyond(algebra, path->left, other), path->right)
                                : path;
}

/* Where two paths meet, what they share stays a prefix, and opposite endings cancel. */
Cond *cond_or(Algebra *algebra, Cond *a, Cond *b) {
  if (a == &cond_false || cond_extends(a, b)) return b;
  if (b == &cond_false || cond_extends(b, a)) return a;
  if (are_opposite(algebra, a, b)) return &cond_true;
  Cond *shared = a;
  while (!cond_extends(b, shared)) shared = shared->kind == COND_AND ? shared->left : &cond_true;
  if (shared == &cond_true) return intern(algebra, COND_OR, NULL, a, b);
  return cond_and(algebra, shared, cond_or(algebra, cond_beyond(algebra, a, b), cond_beyond(algebra, b, a)));
}

static Cond *is_negative(Algebra *algebra, Poly *poly) {
  Poly *opposite = poly_sub(algebra, poly_constant(algebra, -1), poly);
  if (opposite) return intern(algebra, COND_NONNEGATIVE, opposite, NULL, NULL);
  /* -1 - poly does not fit, but -poly always does. */
  return cond_and(algebra, cond_leaf(algebra, COND_NONNEGATIVE, poly_scale(algebra, poly, -1)),
                  cond_leaf(algebra, COND_NONZERO, poly));
}

static Cond *negation(Algebra *algebra, Cond *cond) {
  switch (cond->kind) {
  case COND_TRUE: return &cond_false;
  case COND_FALSE: return &cond_true;
  case COND_ZERO: return intern(algebra, COND_NONZERO, cond->poly, NULL, NULL);
  case COND_NONZERO: return intern(algebra, COND_ZERO, cond->poly, NULL, NULL);
  case COND_NONNEGATIVE: return is_negative(algebra, cond->poly);
  default:
    return intern(algebra, cond->kind == COND_AND ? COND_OR : COND_AND, NULL, cond_not(algebra, cond->left),
                  cond_not(algebra, cond->right));
  }
}

Cond *cond_not(Algebra *algebra, Cond *cond) {
  Cond *opposite = table_find_pointer(&algebra->negations, cond);
  if (!opposite)
    table_put_pointer(algebra->arena, &algebra->negations, cond, opposite = negation(algebra, cond));
  return opposite;
}

Cond *cond_choose(Algebra *algebra, Cond *cond, Cond *then, Cond *otherwise) {
  if (then == otherwise) return then;
  return cond_or(algebra, cond_and(algebra, cond, then),
                 cond_and(algebra, cond_not(algebra, cond), otherwise));
}

Cond *cond_map(Algebra *algebra, Cond *cond, Cond *(*change)(Cond *leaf, void *), void *argument) {
  if (cond->poly) return change(cond, argument);
  if (!cond->left) return cond;
  Cond *left = cond_map(algebra, cond->left, change, argument),
       *right = cond_map(algebra, cond->right, change, argument);
  return cond->kind == COND_AND ? cond_and(algebra, left, right) : cond_or(algebra, left, right);
}
