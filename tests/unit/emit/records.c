#include "engine/engine.h"
#include "tests/unit/compilation.h"

SUITE_WITH_ARENA(records);

/* Of the first loop. */
static const char *definitions(const char *statement, Options options) {
  const char *source =
      format(arena, "double w[8];\nvoid f(int n, double *a, double *b, double *c) {\n%s\n}\n", statement);
  Compilation compilation = run_passes(read_source(source, options));
  return text_string(
      &emit_replacements(compilation.unit, compilation.constructs, 0).items[0]->generated.definitions);
}

#define MAP "#pragma amt map\nfor (int i = 0; i < n; i++) "

Test(records, guards_are_rows_that_share_their_values) {
  const char *code = definitions(MAP "a[i] = b[i] + c[i];", (Options){0});
  expect_text(code, "pcc_values[] = {0, 1, a_, 8, n_ - 1 >= 0, n_ - 1, b_, c_};");
  expect_text(code, "{2, 3, 4, PRAGMACC_WRITTEN, 1, {{3, 0, 5}}}");
  expect_text(code, "{7, 3, 4, 0, 1, {{3, 0, 5}}}");
  expect_text(code, "PRAGMACC_ROWS(pair, {0, 1, 1}, {0, 2, 1})");
}

Test(records, a_loop_has_only_the_phases_that_it_needs) {
  static const struct {
    const char *statement, *phases;
    Options options;
  } cases[] = {
      {MAP "a[i] += 1;", "pragmacc_run"},
      {MAP "a[i] = b[i];", "pragmacc_guard, pragmacc_run"},
      {MAP "a[i] = b[i];", "pragmacc_guard, pragmacc_verify, pragmacc_run", {.verify = true}},
      {MAP "a[i] = b[i];", "pragmacc_guard, pragmacc_try_offload, pragmacc_run", {.target = TARGET_MPI}},
      {MAP "{ w[0] = b[i]; a[i] = w[0]; }", "pragmacc_guard, pragmacc_add_privates, pragmacc_run"},
      {"for (int t = 0; t < n; t++) {\n" MAP "a[i] = b[i];\n}",
       "pragmacc_guard, pragmacc_enqueue, pragmacc_run"},
  };
  for (int i = 0; i < COUNT_OF(cases); i++)
    expect_text(definitions(cases[i].statement, cases[i].options),
                format(arena, "PRAGMACC_ROWS(phase, %s)", cases[i].phases));
}

Test(records, a_footprint_uses_the_row_of_its_guard) {
  const char *code = definitions("for (int t = 0; t < n; t++) {\n" MAP "a[i] = b[i];\n}", (Options){0});
  expect_text(code, "{0, PRAGMACC_WRITTEN | PRAGMACC_FLOATS, {{0, 0, 1}}}");
  expect_text(code, "{1, PRAGMACC_FLOATS, {{0, 0, 1}}}");
}

Test(records, only_verify_names_the_guards) {
  expect_text(definitions(MAP "a[i] = b[i + 1];", (Options){.verify = true}), "\"a and b are apart\"");
  expect_no_text(definitions(MAP "a[i] = b[i + 1];", (Options){0}), "apart");
}

Test(records, a_floating_sum_takes_the_original_loop_only_where_that_adds_alike) {
  expect_text(definitions(MAP "a[i] = 1;", (Options){0}), "PRAGMACC_EXACT");
  const char *sum = definitions(
      "double s = 0;\n#pragma amt reduce\nfor (int i = 0; i < n; i++) s += a[i];\n*b = s;", (Options){0});
  expect_no_text(sum, "PRAGMACC_EXACT");
  expect_text(sum, " && pcc_env->s == 0) return 0;");
}
