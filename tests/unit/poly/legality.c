/* Random nests whose dependences have constant distances, for which the textbook rules say what is legal. */
#include "analysis/effects/effects.h"
#include "plan/plan.h"
#include "poly/poly.h"
#include "pragmas/pragmas.h"
#include "tests/unit/compilation.h"

SUITE_WITH_ARENA(legality);

enum { NESTS = 40, READS = 2, FARTHEST = 2 };

/* From the iteration that comes first to the other. */
typedef struct {
  int i, j;
} Distance;

static Distance random_read(Text *source) {
  int i = random_below(2 * FARTHEST + 1) - FARTHEST, j = random_below(2 * FARTHEST + 1) - FARTHEST;
  text_add(source, " + a[k][i + %d][j + %d]", i, j);
  return i < 0 || (i == 0 && j < 0) ? (Distance){-i, -j} : (Distance){i, j};
}

static Constructs classified(const char *source) {
  Unit *unit = read_source(source, (Options){0});
  unit->solver = solver_new(arena);
  summarise_effects(unit);
  Constructs constructs = pragmas_lower(unit, &(Edits){0});
  survey_environment(unit);
  FOR_EACH(construct, constructs) classify(construct);
  return constructs;
}

static bool allows(const Nest *nest, Transform *transforms, int count) {
  return !violated_dependence(nest, (Schedule){transforms, count, count});
}

static void check_nest(const Nest *nest, const Distance *distances) {
  Loop *k = nest->loops.items[0], *i = nest->loops.items[1], *j = nest->loops.items[2];
  bool i_carries = false, j_carries = false, goes_back = false, stays = false;
  int least_skew = 0;
  for (const Distance *d = distances; d < distances + READS; d++) {
    i_carries |= d->i > 0;
    j_carries |= d->i == 0 && d->j > 0;
    goes_back |= d->i > 0 && d->j < 0;
    stays |= d->i > 0 && d->j == 0;
    while (d->j + least_skew * d->i < 0) least_skew++;
  }
  cr_expect(allows(nest, &(Transform){TRANSFORM_THREADS, k}, 1));
  cr_expect_eq(allows(nest, &(Transform){TRANSFORM_THREADS, i}, 1), !i_carries);
  cr_expect_eq(allows(nest, &(Transform){TRANSFORM_VECTORISE, j}, 1), !j_carries);
  cr_expect_eq(allows(nest, &(Transform){TRANSFORM_INTERCHANGE, i, j}, 1), !goes_back);
  cr_expect_eq(allows(nest, &(Transform){TRANSFORM_LANES, i, .amount = 8}, 1), !goes_back && !stays);
  for (int skew = 0; skew <= FARTHEST; skew++)
    cr_expect_eq(allows(nest, (Transform[]){{TRANSFORM_SKEW, j, .amount = skew}, {TRANSFORM_TILE, j}}, 2),
                 skew >= least_skew);
}

Test(legality, agrees_with_distance_vectors) {
  Distance distances[NESTS][READS];
  Text source = {.arena = arena};
  text_add(&source, "double a[9][99][99];\nvoid f(int n) {\n");
  for (int nest = 0; nest < NESTS; nest++) {
    text_add(&source, "#pragma amt map\nfor (int k = 0; k < 9; k++) for (int i = 2; i < n; i++) for (int j = "
                      "2; j < 90; j++) a[k][i][j] = 1");
    for (int read = 0; read < READS; read++) distances[nest][read] = random_read(&source);
    text_add(&source, ";\n");
  }
  text_add(&source, "}\n");
  Constructs constructs = classified(source.data);
  cr_assert_eq(constructs.count, NESTS);
  FOR_EACH(construct, constructs) check_nest(construct->nest, distances[construct_index]);
  solver_free(constructs.items[0]->unit->solver);
}

Test(legality, distribution_may_not_turn_a_dependence_round) {
  const char *nest = "#pragma amt map\nfor (int k = 0; k < 9; k++) for (int i = 1; i < 90; i++) ";
  Constructs constructs = classified(
      format(arena,
             "double a[9][99], b[9][99];\nvoid f(void) {\n%s{ a[k][i] = 1; b[k][i] = a[k][i - 1]; }\n"
             "%s{ b[k][i] = a[k][i - 1]; a[k][i] = 1; }\n}\n",
             nest, nest));
  FOR_EACH(construct, constructs) {
    Transform distribute = {TRANSFORM_DISTRIBUTE, construct->nest->loops.items[1]};
    cr_expect_eq(allows(construct->nest, &distribute, 1), construct_index == 0);
  }
  solver_free(constructs.items[0]->unit->solver);
}

Test(legality, a_relation_names_both_accesses) {
  expect_text(dump_after("classify", "double a[9][99];\nvoid f(void) {\n#pragma amt map\nfor (int k = 0; k < "
                                     "9; k++) for (int i = 1; i < 90; i++) a[k][i] = a[k][i - 1];\n}\n"),
              "carries a[k][i] -> a[k][i - 1]");
}
