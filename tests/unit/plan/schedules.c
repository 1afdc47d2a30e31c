#include "tests/unit/compilation.h"

#include "ir/group.h"

SUITE_WITH_ARENA(schedules);

static const char *function_with(const char *pragma, const char *loop) {
  return format(arena,
                "double f(int n, double *x, double *y, double a[n][n], double b[n][n], double c[n][n]) {\n"
                "double s = 0;\n#pragma %s\n%s\nreturn s;\n}\n",
                pragma, loop);
}

#define I "for (int i = 1; i < n - 1; i++) "
#define J "for (int j = 1; j < n - 1; j++) "

Test(schedules, each_kind_of_nest_gets_its_transformations) {
  static const struct {
    const char *pragma, *loop, *schedule;
  } cases[] = {
      {"amt map", I "x[i] = y[i];", "threads i, vectorise i"},
      {"amt reduce", I "s += x[i];", "threads i, vectorise i, strip-mine i by 16"},
      {"amt map", I "x[i] = y[i > 1 ? i - 1 : 1];", "threads i, vectorise i, split i"},
      {"amt map", I J "c[j][i] = a[j][i];", "threads j, threads i, vectorise i"},
      {"amt map", I J "c[j][i] = c[j - 1][i] + a[j][i];", "threads i, lanes i by 256"},
      {"amt map", I J "for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];",
       "threads i, lanes j by 256\n  tiling: rows i, columns j, depth k, threads i"},
      {"amt dp",
       "for (int k = 0; k < n; k++) for (int i = k + 1; i < n; i++) {c[i][k] /= c[k][k];"
       "for (int j = k + 1; j < n; j++) c[i][j] -= c[i][k] * c[k][j];}",
       "\n  tiling: rows i, columns j, depth k, threads i in a pipeline"},
      {"amt dp", I J "c[i][j] += c[i][3] * c[3][j];", "tile j, pivot j, vectorise j"},
      {"amt dp", I J "for (int k = 0; k < 3; k++) c[i][j] /= c[i - 1][j] + c[i][j - 1];",
       "tile j, diagonals i by 8 with lag 1"},
      {"amt dp", I J "c[i][j] = c[i - 1][j + 1] + c[i][j - 1];",
       "skew j by 1, tile j, jam i by 8 with lag 4"},
  };
  for (int i = 0; i < COUNT_OF(cases); i++)
    expect_text(dump_after("schedule", function_with(cases[i].pragma, cases[i].loop)),
                format(arena, "schedule: %s\n", cases[i].schedule));
}

#define TIME_LOOP "for (int t = 0; t < n; t++) {" I "y[i] = x[i - 1] + x[i + 1];" I "x[i] = y[i]; }"

Test(schedules, a_stage_has_footprints) {
  const char *dump = dump_after("schedule", function_with("amt stencil", TIME_LOOP));
  expect_text(dump, "part 0 reads x[0 .. n - 1], each iteration [0 .. 2]\n");
  expect_text(dump, "part 0 writes y[1 .. n - 2], each iteration [1]\n");
}

Test(schedules, an_unknown_call_makes_a_group_wait) {
  const char *source =
      "void report(void);\nvoid f(int n, double *x) {\nfor (int t = 0; t < n; t++) {\n#pragma amt map\n" I
      "x[i] += 1;\n"
      "#pragma amt map\n" I "x[i] *= 2;\nreport();\n}\n}\n";
  expect_text(dump_after("groups", source), "waits for the call of 'report'");
}

static const Stage *stage_in_two_groups(int terms) {
  Text sum = text_from(arena, "y[i - 1]");
  for (int term = 1; term < terms; term++) text_add(&sum, " + y[i + %d]", term);
  const char *source = format(
      arena,
      "double x[999], y[999];\nstatic void step(int n) {\n#pragma amt map\n" I "x[i] = %s;\n"
      "#pragma amt map\n" I "y[i] = x[i + 1];\n}\nvoid f(int n) { for (int t = 0; t < n; t++) step(n); }\n",
      sum.data);
  return &compile(source).constructs.items[0]->stage;
}

Test(schedules, a_long_loop_in_two_groups_has_one_fallback) {
  cr_expect_not(stage_in_two_groups(1)->original);
  const Stage *stage = stage_in_two_groups(60);
  cr_expect(stage->original);
  cr_assert_eq(stage->original_variables.count, 1);
  cr_expect_str_eq(stage->original_variables.items[0]->var->name, "n");
}

Test(schedules, a_group_takes_only_the_values_that_matter) {
  Compilation compilation =
      compile("int f(int n, double *x) {\nint t, i, last;\nfor (t = 0; t < n; t++) {\n#pragma amt map\n"
              "for (i = 0; i < n; i++) x[i] += 1;\nlast = t;\n}\nreturn last;\n}\n");
  const Group *group = LAST(compilation.constructs)->group;
  cr_assert(group);
  FOR_EACH(capture, group->captures) {
    cr_expect_eq(capture->is_read, word_in(capture->var->name, "n x"), "%s", capture->var->name);
    cr_expect_eq(capture->is_written, same(capture->var->name, "last"), "%s", capture->var->name);
  }
}
