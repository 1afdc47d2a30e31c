#include "tests/unit/algebra.h"

SUITE_WITH_ALGEBRA(condition);

enum { POOL = 24, POOL_COMPARISONS = 4 };

static const CondKind comparisons[] = {COND_NONNEGATIVE, COND_ZERO, COND_NONZERO};

static Poly *linear_poly(void) { return random_poly(2, 1); }
static Cond *comparison(void) { return cond_leaf(&algebra, RANDOM_OF(comparisons), linear_poly()); }

static bool compares(CondKind kind, int64_t value) {
  return kind == COND_NONNEGATIVE ? value >= 0 : kind == COND_ZERO ? value == 0 : value != 0;
}

/* Few comparisons in many combinations, so that the simplifications for shared and opposite parts apply. */
static void fill_pool(Cond **pool) {
  for (int i = 0; i < POOL_COMPARISONS; i++) pool[i] = comparison();
  for (int i = POOL_COMPARISONS; i < POOL; i++) {
    Cond *a = pool[random_below(i)], *b = pool[random_below(i)];
    int form = random_below(4);
    pool[i] = form == 0 ? cond_not(&algebra, a) : (form == 1 ? cond_or : cond_and)(&algebra, a, b);
  }
}

Test(condition, connectives_agree_with_logic) {
  for (int round = 0; round < ROUNDS; round++) {
    Cond *pool[POOL];
    fill_pool(pool);
    Cond *a = RANDOM_OF(pool), *b = RANDOM_OF(pool), *c = RANDOM_OF(pool);
    for (int tried = 0; next_point(tried); tried++) {
      cr_assert_eq(holds(cond_and(&algebra, a, b)), holds(a) && holds(b));
      cr_assert_eq(holds(cond_or(&algebra, a, b)), holds(a) || holds(b));
      cr_assert_eq(holds(cond_not(&algebra, a)), !holds(a));
      cr_assert_eq(holds(cond_choose(&algebra, a, b, c)), holds(holds(a) ? b : c));
    }
  }
}

Test(condition, a_path_implies_its_prefix_and_is_restored_from_what_lies_beyond) {
  for (int round = 0; round < ROUNDS; round++) {
    Cond *pool[POOL];
    fill_pool(pool);
    Cond *path = RANDOM_OF(pool), *other = RANDOM_OF(pool), *beyond = cond_beyond(&algebra, path, other);
    for (int tried = 0; next_point(tried); tried++) {
      if (cond_extends(path, other) && holds(path)) cr_assert(holds(other));
      if (holds(other)) cr_assert_eq(holds(beyond), holds(path));
    }
  }
}

Test(condition, both_branches_of_an_if_meet_in_the_path_before_it) {
  Cond *path = cond_and(&algebra, cond_leaf(&algebra, COND_NONNEGATIVE, variable(0)),
                        cond_leaf(&algebra, COND_NONZERO, variable(1)));
  for (int i = 0; i < COUNT_OF(comparisons); i++) {
    Cond *test = cond_leaf(&algebra, comparisons[i], variable(2));
    Cond *then = cond_and(&algebra, path, test);
    Cond *otherwise = cond_and(&algebra, path, cond_not(&algebra, test));
    cr_assert_eq(cond_or(&algebra, then, otherwise), path);
    cr_assert_eq(cond_and(&algebra, otherwise, test), &cond_false);
  }
}

Test(condition, a_comparison_with_the_largest_integer_can_be_negated) {
  Cond *fits = cond_at_most(&algebra, variable(0), poly_constant(&algebra, INT64_MAX));
  point[0] = 0;
  cr_assert(holds(fits) && !holds(cond_not(&algebra, fits)));
}

static Poly *random_selection(void) {
  Poly *a = linear_poly(), *b = linear_poly();
  switch (random_below(4)) {
  case 0: return poly_maximum(&algebra, a, b);
  case 1: return poly_select(&algebra, cond_at_most(&algebra, poly_plus(&algebra, a, 1), b), a, b);
  case 2: return poly_select(&algebra, comparison(), random_poly(1, 0), random_poly(1, 0));
  default: return poly_select(&algebra, comparison(), a, b);
  }
}

Test(condition, comparing_a_selection_keeps_its_meaning) {
  for (int round = 0; round < 4 * ROUNDS; round++) {
    CondKind kind = RANDOM_OF(comparisons);
    Poly *poly = random_selection();
    if (random_below(2))
      poly = poly_add(&algebra, poly_scale(&algebra, poly, random_within(2)), linear_poly());
    Cond *leaf = cond_leaf(&algebra, kind, poly);
    for (int tried = 0; next_point(tried); tried++) cr_assert_eq(holds(leaf), compares(kind, value_of(poly)));
  }
}

static Cond *with_first_variable_set(Cond *leaf, void *value) {
  Poly *constant = poly_constant(&algebra, *(const int64_t *)value);
  return cond_leaf(&algebra, leaf->kind, poly_substitute(&algebra, leaf->poly, variables[0], constant));
}

Test(condition, mapping_reaches_every_comparison) {
  for (int round = 0; round < ROUNDS; round++) {
    Cond *pool[POOL];
    fill_pool(pool);
    int64_t value = random_within(3);
    Cond *cond = RANDOM_OF(pool), *mapped = cond_map(&algebra, cond, with_first_variable_set, &value);
    for (int tried = 0; next_point(tried); tried++) {
      bool after = holds(mapped);
      point[0] = value;
      cr_assert_eq(after, holds(cond));
    }
  }
}
