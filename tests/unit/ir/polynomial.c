#include "tests/unit/algebra.h"

SUITE_WITH_ALGEBRA(polynomial);

static Poly *any_poly(void) { return random_poly(4, 2); }
static Poly *plus(Poly *a, Poly *b) { return poly_add(&algebra, a, b); }
static Poly *times(Poly *a, Poly *b) { return poly_mul(&algebra, a, b); }
static Poly *constant(int64_t value) { return poly_constant(&algebra, value); }

Test(polynomial, arithmetic_agrees_with_integers) {
  for (int round = 0; round < ROUNDS; round++) {
    Poly *a = any_poly(), *b = any_poly();
    Poly *sum = plus(a, b), *difference = poly_sub(&algebra, a, b), *product = times(a, b);
    for (int tried = 0; next_point(tried); tried++) {
      cr_assert_eq(value_of(sum), value_of(a) + value_of(b));
      cr_assert_eq(value_of(difference), value_of(a) - value_of(b));
      cr_assert_eq(value_of(product), value_of(a) * value_of(b));
    }
  }
}

Test(polynomial, equal_ones_are_one_pointer) {
  for (int round = 0; round < ROUNDS; round++) {
    Poly *a = any_poly(), *b = any_poly(), *c = any_poly();
    Poly *product = times(a, plus(b, c));
    cr_assert_not_null(product);
    cr_assert_eq(product, plus(times(c, a), times(a, b)));
    cr_assert_eq(times(times(a, b), c), times(a, times(b, c)));
    cr_assert(poly_equals(poly_sub(&algebra, a, a), 0));
  }
}

Test(polynomial, substitution_is_evaluation_at_the_value) {
  for (int round = 0; round < ROUNDS; round++) {
    int index = random_below(VARIABLES);
    Poly *poly = any_poly(), *value = any_poly();
    Poly *result = poly_substitute(&algebra, poly, variables[index], value);
    for (int tried = 0; next_point(tried); tried++) {
      int64_t substituted = value_of(result);
      point[index] = value_of(value);
      cr_assert_eq(substituted, value_of(poly));
    }
  }
}

Test(polynomial, the_coefficient_of_a_linear_symbol_is_recovered) {
  for (int round = 0; round < ROUNDS; round++) {
    int index = random_below(VARIABLES);
    Poly *slope = poly_substitute(&algebra, any_poly(), variables[index], constant(1));
    Poly *rest = poly_substitute(&algebra, any_poly(), variables[index], constant(1));
    Poly *line = plus(times(slope, variable(index)), rest);
    cr_assert_eq(poly_coefficient(&algebra, line, variables[index]), slope);
  }
  cr_assert_null(poly_coefficient(&algebra, times(variable(0), variable(0)), variables[0]));
}

Test(polynomial, division_is_exact_and_undoes_multiplication) {
  for (int round = 0; round < ROUNDS; round++) {
    Poly *poly = any_poly(), *divisor = any_poly(), *remainder;
    if (poly_equals(divisor, 0)) continue;
    Poly *quotient = poly_divide(&algebra, poly, divisor, &remainder);
    cr_assert_eq(plus(times(quotient, divisor), remainder), poly);
    cr_assert_eq(poly_divide(&algebra, times(poly, divisor), divisor, &remainder), poly);
    cr_assert(poly_equals(remainder, 0));
  }
}

Test(polynomial, floor_and_maximum_agree_with_integers) {
  for (int round = 0; round < ROUNDS; round++) {
    int divisor = 1 + random_below(5);
    Poly *a = any_poly(), *b = any_poly();
    Poly *floor = poly_floor(&algebra, a, divisor), *maximum = poly_maximum(&algebra, a, b);
    for (int tried = 0; next_point(tried); tried++) {
      cr_assert_eq(value_of(floor), rounded_down(value_of(a), divisor));
      cr_assert_eq(value_of(maximum), value_of(value_of(a) > value_of(b) ? a : b));
    }
  }
}

Test(polynomial, linearising_keeps_the_value) {
  int affine = 0;
  for (int round = 0; round < ROUNDS; round++) {
    Poly *poly = any_poly(), *linear = poly_linearised(&algebra, poly);
    cr_assert_eq(linear != NULL, poly_is_affine(poly));
    if (!linear) continue;
    affine++;
    FOR_EACH_TERM(term, linear) cr_assert_leq(term_degree(term), 1);
    for (int tried = 0; next_point(tried); tried++) cr_assert_eq(value_of(linear), value_of(poly));
  }
  cr_assert_gt(affine, ROUNDS / 4);
}

Test(polynomial, a_counter_times_a_pitch_is_not_affine) {
  cr_assert(poly_is_affine(plus(times(variable(0), variable(1)), variable(2))));
  cr_assert_not(poly_is_affine(times(variable(0), variable(2))));
}

Test(polynomial, what_does_not_fit_is_unknown_and_stays_so) {
  cr_assert_null(plus(constant(INT64_MAX), constant(1)));
  cr_assert_null(times(constant(INT64_MAX), constant(2)));
  cr_assert_null(constant(INT64_MIN)); /* it could not be negated */
  Poly *power = constant(1);
  for (int degree = 0; degree < MAX_DEGREE; degree++) power = times(power, variable(0));
  cr_assert_not_null(power);
  cr_assert_null(times(power, variable(0)));
  cr_assert_null(plus(NULL, variable(0)));
  cr_assert_null(times(variable(0), NULL));
}
