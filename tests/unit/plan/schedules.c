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
      {"amt reduce(+: s) ordered",
       I "{double least = 9; " J "{double d = 0; for (int k = 0; k < n; k++) d += a[i][k] * b[j][k];"
         "if (d < least) least = d;} s += least;}",
       "threads i, vectorise k, chains j by 4"},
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

#define K "for (int k = 0; k < n; k++) "
#define TAPS "for (int p = 0; p < 5; p++) for (int q = 0; q < 5; q++) "

static void expect_schedules(const char *helper, const char *const *loops, int count, const char *schedule) {
  for (int i = 0; i < count; i++)
    expect_text(dump_after("schedule", format(arena, "%s\n%s", helper, function_with("amt map", loops[i]))),
                schedule);
}

Test(schedules, every_spelling_of_a_product_is_tiled) {
  static const char *const loops[] = {
      I J K "if (a[i][k] + b[k][j] < c[i][j]) c[i][j] = a[i][k] + b[k][j];",
      I J "{ double least = 9; " K
          "{ double t = a[i][k] + b[k][j]; if (t < least) least = t; } c[i][j] = least; }",
      I K J "c[i][j] = lesser(a[i][k] + b[k][j], c[i][j]);",
      I J "c[i][j] = dot(n, a[i], b[j]);",
      "for (int ii = 0; ii < n; ii += 32) for (int kk = 0; kk < n; kk += 32) for (int i = ii; i < ii + 32 && "
      "i < n; i++)"
      "for (int k = kk; k < kk + 32 && k < n; k++) " J "c[i][j] += a[i][k] * b[k][j];",
  };
  expect_schedules("static double lesser(double p, double q) { if (p < q) return p; return q; }\n"
                   "static double dot(int n, double *p, double *q) {\n"
                   "double s = 0; if (n < 1) return 0; while (n--) s += *p++ * *q++; return s; }",
                   loops, COUNT_OF(loops), "tiling: rows i, columns j, depth ");
}

Test(schedules, every_spelling_of_a_filter_sums_in_registers) {
  static const char *const loops[] = {
      I J "{ double t = 0; " TAPS "t += a[i + p][j + q] * x[5 * p + q]; c[i][j] = t; }",
      J I "{ c[i][j] = 0; " TAPS "c[i][j] += a[i + p][j + q] * x[5 * p + q]; }",
      I "{" J "c[i][j] = 0; " TAPS J "c[i][j] += a[i + p][j + q] * x[5 * p + q]; }",
      I J "{ double t = 0; for (int p = 0; p < 25; p++) t += a[i + p / 5][j + p % 5] * x[p]; c[i][j] = t; }",
      I J "c[i][j] = window(&a[i][j], x, n);",
  };
  expect_schedules(
      "static double window(double *at, double *w, int pitch) { double s = 0;\n"
      "for (int p = 0; p < 5; p++, at += pitch - 5) for (int q = 0; q < 5; q++) s += *at++ * *w++;\n"
      "return s; }",
      loops, COUNT_OF(loops), "lanes j by 32, registers j\n");
}

Test(schedules, every_spelling_of_a_column_sum_runs_in_lanes) {
  static const char *const loops[] = {
      J "{ double t = 0; int k = 0; while (k < n) { t += a[k][j]; k++; } x[j] = t; }",
      J "{ double t = 0, *at = &a[0][j]; int left = n; while (left--) t += *at, at += n; x[j] = t; }",
      J "{ double t = 0; if (n % 2) " K "t += a[k][j]; x[j] = t; }",
  };
  expect_schedules("", loops, COUNT_OF(loops), "lanes j by 256\n");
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
