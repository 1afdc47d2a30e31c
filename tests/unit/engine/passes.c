#include "engine/engine.h"
#include "ir/walk.h"
#include "poly/poly.h"
#include "tests/unit/compilation.h"

SUITE_WITH_ARENA(passes);

static const char *const source =
    "double a[99][99];\nvoid f(int n) {\n#pragma amt map\n"
    "for (int i = 0; i < n; i++) for (int j = 1; j < n; j++) a[i][j] += a[i][j - 1];\n}\n";

Test(passes, each_has_a_dump) {
  Strings passes = compile(source).passes;
  cr_assert_geq(passes.count, 10);
  FOR_EACH(pass, passes) cr_expect_str_not_empty(dump_after(pass, source), "%s", pass);
}

Test(passes, an_unknown_one_is_an_error_that_lists_them) {
  Compilation compilation = run_passes(read_source(source, (Options){.dump = "shedule"}));
  cr_assert(diagnostics_have_errors(&compilation.unit->diagnostics));
  expect_text(compilation.unit->diagnostics.all.items[0]->message, "classify, groups, schedule");
}

/* With a schedule that needs no relations, which have ended with the passes. */
static Compilation consistent(void) {
  Compilation compilation = compile(source);
  compilation.unit->solver = solver_new(arena);
  compilation.constructs.items[0]->launch->schedule.count = 1;
  cr_assert_null(find_inconsistency(&compilation));
  return compilation;
}

static void expect_problem(Compilation *compilation, const char *problem) {
  const char *found = find_inconsistency(compilation);
  solver_free(compilation->unit->solver);
  cr_assert_not_null(found);
  expect_text(found, problem);
}

Test(passes, the_verifier_sees_a_nest_change) {
  Compilation compilation = consistent();
  compilation.constructs.items[0]->nest->loops.items[1]->is_independent = true;
  expect_problem(&compilation, "a nest has changed");
}

Test(passes, the_verifier_sees_an_illegal_schedule) {
  Compilation compilation = consistent();
  Launch *launch = compilation.constructs.items[0]->launch;
  launch->schedule =
      schedule_with(arena, launch->schedule, (Transform){TRANSFORM_THREADS, launch->nest->loops.items[1]});
  expect_problem(&compilation, "breaks a dependence");
}

Test(passes, the_verifier_sees_a_damaged_tree) {
  Compilation compilation = consistent();
  Nodes all = nodes_under(arena, compilation.constructs.items[0]->launch->body);
  FOR_EACH(node, all)
    if (node->kind == NODE_ASSIGN) node->kids.count = 1;
  expect_problem(&compilation, "operand");
}
