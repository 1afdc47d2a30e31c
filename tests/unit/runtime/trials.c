/* `auto`, with made-up times: a call "takes" as long as its start is moved back. */
#include "runtime/tuning/tuning.h"

#include <criterion/criterion.h>

enum { COUNT = 3, TRIALS = 3 * COUNT };

static const pragmacc_variant all[COUNT] = {{.id = 2}, {.id = 5}, {.id = 9}};
static pragmacc_variants variants = {"loop", all, COUNT, .chosen = PRAGMACC_AUTO};

/* Returns the id that ran. A negative cost is a variant that cannot run. */
static int call(double work, const double *costs) {
  pragmacc_pick pick = pragmacc_pick_from(&variants, work, 1);
  pick.start -= work * costs[pick.index];
  pragmacc_end_pick(&pick, costs[pick.index] > 0);
  return pick.variant->id;
}

Test(trials_by_size, all_take_turns_and_the_quickest_stays) {
  for (int i = 0; i < TRIALS; i++) cr_assert_eq(call(1e6, (double[]){3, 1, 2}), all[i % COUNT].id);
  for (int i = 0; i < TRIALS; i++) cr_assert_eq(call(1e6, (double[]){1, 9, 1}), 5);
}

Test(trials_by_size, one_slow_call_does_not_decide) {
  for (int i = 0; i < TRIALS; i++) call(1e6, (double[]){3, 2, i < COUNT ? 100 : 1});
  cr_assert_eq(call(1e6, (double[]){1, 1, 1}), 9);
}

Test(trials_by_size, a_larger_call_is_not_held_against_its_variant) {
  for (int i = 0; i < TRIALS; i++) call(i % COUNT == 1 ? 2e6 : 5e5, (double[]){2, 1, 2});
  cr_assert_eq(call(1e6, (double[]){1, 1, 1}), 5);
}

Test(trials_by_size, small_and_large_calls_have_their_own_winners) {
  const double small[] = {1, 2, 3}, large[] = {3, 2, 1};
  for (int i = 0; i < TRIALS; i++) call(1e4, small), call(1e8, large);
  cr_assert_eq(call(1e4, small), 2);
  cr_assert_eq(call(1e8, large), 9);
}

Test(trials_by_size, a_variant_that_cannot_run_loses) {
  for (int i = 0; i < TRIALS; i++) call(1e6, (double[]){-1, 2, 3});
  cr_assert_eq(call(1e6, (double[]){1, 1, 1}), 5);
}
