/* Runs the choice of a way against made-up machines, with no clock. */
#include "runtime/launch/launch.h"
#include "tests/unit/fixture.h"

enum { WEIGHT = 512, MOST = 16 };

/* Ticks of one launch by its way, and of the serial code after it. */
typedef struct {
  long own[MOST + 1], after[MOST + 1];
  int least;
} Machine;

/* Threads share the work, and each costs something to start. */
static Machine scaling(long serial, long per_thread) {
  Machine machine = {{serial}};
  for (int way = 1; way <= MOST; way++) machine.own[way] = serial / way + way * per_thread;
  return machine;
}

static long best_time(const Machine *machine) {
  long best = machine->own[MOST] + machine->after[MOST];
  for (int way = machine->least; way < MOST; way++)
    best = pragmacc_min(best, machine->own[way] + machine->after[way]);
  return best;
}

static pragmacc_choice starting_with(int way) {
  pragmacc_choice choice = {.best = way, .workers = way};
  pragmacc_take_way(&choice, way);
  return choice;
}

/* Up to 3% more, and rarely an interruption. */
static long with_noise(long ticks) {
  return ticks + ticks * random_below(30) / 1000 + (random_below(2000) ? 0 : 50000);
}

/* Returns the time over that of the best way. */
static double run(pragmacc_choice *choice, const Machine *machine, int launches) {
  double total = 0;
  for (int launch = 0; launch < launches; launch++) {
    bool is_timed = choice->skips == 0;
    if (is_timed) pragmacc_review_choice(choice, (pragmacc_ways){machine->least, MOST, 0});
    int way = choice->way;
    cr_assert(way >= machine->least && way <= MOST);
    total += (double)(machine->own[way] + machine->after[way]);
    choice->skips -= !is_timed;
    if (!is_timed) continue;
    if (way == choice->best) choice->workers = (int)pragmacc_max(way, 1);
    pragmacc_timing *timing = pragmacc_add_sample(choice, with_noise(machine->own[way]), WEIGHT, 0);
    if (timing) pragmacc_add_aftermath(timing, with_noise(machine->after[way]), WEIGHT);
  }
  return total / launches / (double)best_time(machine);
}

Test(rivals, any_start_comes_near_the_best_way) {
  for (int round = 0; round < 100; round++) {
    Machine machine = scaling(2000L << random_below(9), 50L << random_below(8));
    machine.least = random_below(2);
    pragmacc_choice choice = starting_with(random_below(2) ? 1 : MOST);
    run(&choice, &machine, 20000);
    double ratio = run(&choice, &machine, 20000);
    cr_expect_lt(ratio, 1.2, "%g for %ld ticks, with %d threads", ratio, machine.own[0], choice.best);
  }
}

Test(rivals, trials_cost_little) {
  Machine team_wins = scaling(1000000, 100), original_wins = scaling(3000, 3000);
  pragmacc_choice team = starting_with(MOST), original = starting_with(0);
  cr_expect_lt(run(&team, &team_wins, 30), 1.05);
  cr_expect_lt(run(&team, &team_wins, 100000), 1.05);
  cr_expect_lt(run(&original, &original_wins, 300000), 1.03);
}

Test(rivals, what_a_team_costs_the_code_after_it_counts) {
  Machine machine = scaling(16000, 200);
  for (int way = 0; way <= MOST; way++) machine.after[way] = way > 1 ? 30000 : 5000;
  pragmacc_choice choice = starting_with(MOST);
  run(&choice, &machine, 5000);
  cr_expect_lt(choice.best, 2);
}

Test(rivals, it_follows_a_load_that_comes_and_goes) {
  Machine idle = scaling(200000, 500), busy = scaling(200000, 150000);
  pragmacc_choice choice = starting_with(MOST);
  run(&choice, &idle, 5000);
  cr_expect_eq(choice.best, MOST);
  run(&choice, &busy, 5000);
  cr_expect_lt(choice.best, 2);
  run(&choice, &idle, 50000);
  cr_expect_gt(choice.best, MOST / 4);
}

Test(rivals, a_costly_guard_that_fails_is_tried_less_and_less_often) {
  Machine machine = {{50000}};
  for (int way = 1; way <= MOST; way++) machine.own[way] = 150000;
  pragmacc_choice choice = starting_with(MOST);
  choice.has_failed = 1;
  run(&choice, &machine, 500);
  double early = run(&choice, &machine, 500);
  run(&choice, &machine, 20000);
  double late = run(&choice, &machine, 50000);
  cr_expect(choice.best == 0 && late < early && late < 1.02, "%g, then %g", early, late);
}

Test(rivals, a_launch_that_is_mostly_preparation_soon_gives_way) {
  Machine machine = {{40000}};
  for (int way = 1; way <= MOST; way++) machine.own[way] = 700000;
  pragmacc_choice choice = starting_with(MOST);
  choice.preparation = 698000;
  run(&choice, &machine, 12);
  cr_expect_eq(choice.best, 0);
}
