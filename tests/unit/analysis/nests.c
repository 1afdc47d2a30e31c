#include "tests/unit/compilation.h"

SUITE_WITH_ARENA(nests);

static const char *function_with(const char *pragma, const char *loop) {
  return format(arena,
                "double unknown(double), w[64];\nstatic double square(double x) { return x * x; }\n"
                "double f(int n, int m, double *a, double *b, int *index) {\ndouble s = 0;\n#pragma "
                "%s\n%s\nreturn s;\n}\n",
                pragma, loop);
}

static const char *classified(const char *pragma, const char *loop) {
  return dump_after("classify", function_with(pragma, loop));
}

Test(nests, a_flat_subscript_gets_its_dimensions_back) {
  const char *dump = classified(
      "amt map",
      "for (int j = 1; j < m; j++) for (int i = 0; i < n; i++) a[j * n + i] = b[(j - 1) * n + i];");
  expect_text(dump, "array a, strides (8 * n, 8)\n    write (#j + 1, #i)\n");
  expect_text(dump, "array b, strides (8 * n, 8)\n    read (#j, #i)\n");
  expect_text(dump, "guard: a apart from b\n");
}

Test(nests, a_walking_pointer_is_a_subscript) {
  expect_text(classified("amt map", "for (int i = 0; i < n; i++) *a++ = i;"), "write (#i)");
}

Test(nests, a_call_is_inlined_into_a_reduction) {
  const char *dump = classified("amt reduce", "for (int i = 0; i < n; i++) s += square(a[i]);");
  expect_text(dump, ": proven\n");
  expect_text(dump, "reduction s: +");
  expect_no_text(dump, "square(");
}

Test(nests, scratch_that_is_written_first_is_private) {
  expect_text(classified("amt map", "for (int i = 0; i < n; i++) { for (int k = 0; k < 64; k++) w[k] = b[i] "
                                    "* k; a[i] = w[index[i] & 63]; }"),
              "array w, private");
}

Test(nests, each_outcome_has_its_cause) {
  static const struct {
    const char *statement;
    Outcome outcome;
  } cases[] = {{"a[i] += 1;", OUTCOME_PROVEN},        {"a[i] = b[i];", OUTCOME_GUARDED},
               {"a[i] = a[i + m];", OUTCOME_GUARDED}, {"a[i] = unknown(i);", OUTCOME_KEPT},
               {"a[i + 1] = a[i];", OUTCOME_REFUSED}, {"s += a[i];", OUTCOME_REFUSED}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    Compilation compilation = compile(
        function_with("amt map", format(arena, "for (int i = 0; i < n; i++) %s", cases[i].statement)));
    const Verdict *verdict = compilation.constructs.items[0]->verdict;
    cr_expect_eq(verdict->outcome, cases[i].outcome, "%s", cases[i].statement);
    cr_expect_eq(verdict->problem != NULL, cases[i].outcome >= OUTCOME_KEPT, "%s", cases[i].statement);
  }
}

Test(nests, a_caller_has_the_effects_of_its_callees) {
  const char *dump = dump_after(
      "effects",
      "int g;\nstatic int twice(int x) { return 2 * x; }\nstatic void set(int *p) { *p = twice(1); }\n"
      "void f(int *a) {\n#pragma amt map\nfor (int i = 0; i < 9; i++) set(a + i);\n}\n");
  expect_text(dump, "twice: none\n");
  expect_text(strstr(dump, "\nf: "), "writes arguments");
  expect_no_text(dump, "writes memory");
}
