#include "tests/unit/fixture.h"
#include "tune/tuner.h"

#include <string.h>

SUITE_WITH_ARENA(tune);

/* Up to 20% slower, and one run in ten takes twice as long. */
static double noisy(double seconds) {
  return seconds * (1 + random_below(2000) / 1e4) * (random_below(10) ? 1 : 2);
}

static int wins_in_1000(double challenger, double holder) {
  int wins = 0;
  for (int round = 0; round < 1000; round++) {
    Times times[2] = {0};
    while (compare_times(times[0], times[1]) == COMPARISON_OPEN) {
      PUSH(arena, times[0], noisy(challenger));
      PUSH(arena, times[1], noisy(holder));
    }
    cr_assert_leq(times[0].count, MOST_PAIRS);
    wins += compare_times(times[0], times[1]) == COMPARISON_WON;
  }
  return wins;
}

Test(tune, noise_seldom_passes_for_a_gain) {
  cr_assert_lt(wins_in_1000(1, 1), 40);
  cr_assert_lt(wins_in_1000(1.1, 1), 5);
}

Test(tune, a_gain_shows_through_noise) { cr_assert_gt(wins_in_1000(0.75, 1), 750); }

Test(tune, medians) {
  cr_assert_eq(median_of((Times){(double[]){3, 1, 9}, 3}), 3);
  cr_assert_eq(median_of((Times){(double[]){4, 1, 2, 2}, 4}), 2);
  cr_assert_eq(median_of((Times){(double[]){4, 1}, 2}), 2.5);
}

static const char *random_name(void) {
  static const char bytes[] = "ab:+,\"\n ";
  Text name = {.arena = arena};
  for (int left = 1 + random_below(6); left > 0; left--)
    text_append(&name, &bytes[random_below((int)strlen(bytes))], 1);
  return name.data;
}

Test(tune, reads_any_name_in_a_profile_and_skips_broken_rows) {
  for (int round = 0; round < 1000; round++) {
    const char *name = random_name();
    Text text = {.arena = arena};
    text_add(&text, "task,variant,elapsed_s,calls,fallbacks,target,threads,bytes_moved\nshort,1\n\"");
    for (const char *c = name; *c; c++) text_add(&text, "%s%c", *c == '"' ? "\"" : "", *c);
    text_add(&text, "\",7,0.5,3,0,cpu,2,0,group\n%s", random_name());
    Profile profile = profile_parse(arena, text.data);
    cr_assert_eq(profile.count, 1);
    ProfileRow row = profile.items[0];
    cr_assert(same(row.name, name) && row.variant == 7 && row.seconds == 0.5 && same(row.kind, "group"));
  }
}
