#include "tests/unit/compilation.h"

SUITE_WITH_ARENA(normal_forms);

static const char *dump_of(const char *pass, const char *before, const char *pragma, const char *loop) {
  return dump_after(pass, format(arena,
                                 "int f(int n, int m, double *a, double *b, double *c) {\nint r = "
                                 "0;%s\n#pragma %s\n%s\nreturn r;\n}\n",
                                 before, pragma, loop));
}

#define I "for (int i = 0; i < n; i++) "
#define J "for (int j = 0; j < m; j++) "
#define K "for (int k = 1; k < m; k++) "

Test(normal_forms, every_spelling_of_a_map_has_two_independent_loops_in_the_order_of_memory) {
  static const char *const spellings[] = {
      I J "c[i * m + j] = a[i * m + j] + a[i * m + j + 1];",
      J I "c[i * m + j] = a[i * m + j] + a[i * m + j + 1];",
      "for (int at = 0; at < n * m; at++) c[at / m * m + at % m] = a[at] + a[at + 1];",
      I "{ double *to = c + i * m, *from = a + i * m;" J "{ *to++ = from[0] + from[1]; from++; } }",
      I "{ double left = a[i * m];" J
        "{ double right = a[i * m + j + 1]; c[i * m + j] = left + right; left = right; } }",
  };
  for (int i = 0; i < COUNT_OF(spellings); i++) {
    const char *dump = dump_of("classify", "", "amt map", spellings[i]);
    expect_text(dump, ": m iterations, independent\n  array");
    cr_expect_null(strstr(dump, "carries"), "%s", dump);
  }
}

Test(normal_forms, an_exact_reduction_is_reordered_and_a_floating_sum_is_not) {
  expect_text(dump_of("schedule", "", "amt reduce", J I "r += a[i * m + j] > 0;"), "schedule: threads i");
  expect_text(dump_of("schedule", "double s = 0;", "amt reduce", J I "s += a[i * m + j];"),
              "schedule: threads j");
}

Test(normal_forms, scratch_that_nothing_reads_afterwards_moves_into_the_loop_that_uses_it) {
  const char *column = I J "{ w[0] = 0;" K "w[k] = w[k - 1] + a[(k * n + i) * m + j];" K
                           "c[(k * n + i) * m + j] = w[m - k]; }";
  cr_expect_null(strstr(dump_of("classify", "double w[99];", "amt map", column), "private"));
  expect_text(dump_of("classify", "static double w[99];", "amt map", column), "array w, private");
}

Test(normal_forms, an_element_that_changes_is_not_read_again) {
  const char *loop =
      I "{ double left = c[i * m];" K "{ double own = c[i * m + k]; c[i * m + k] = left; left = own; } }";
  expect_text(dump_of("classify", "", "amt map", loop), "carries a scalar");
}
