#include "runtime/threads/threads.h"
#include "tests/unit/fixture.h"

enum { MOST_CHUNKS = 600 };

typedef struct {
  int runs[MOST_CHUNKS], threads[MOST_CHUNKS];
  int finished, chunks;
} Tally;

static void count_run(void *state, pragmacc_int chunk, int thread) {
  Tally *tally = state;
  __atomic_add_fetch(&tally->runs[chunk], 1, __ATOMIC_RELAXED);
  tally->threads[chunk] = thread;
  __atomic_add_fetch(&tally->finished, 1, __ATOMIC_RELAXED);
}

static int run(int threads, bool is_balanced, pragmacc_chunk_runner *runner, Tally *tally) {
  pragmacc_context context;
  pragmacc_get_context(&context);
  return pragmacc_run_chunks(threads, &context, tally->chunks, is_balanced, runner, tally);
}

Test(chunks, each_runs_once_and_stays_with_its_member_unless_it_is_stolen) {
  for (int round = 0; round < 400; round++) {
    Tally tally = {.chunks = 1 + random_below(round % 2 ? MOST_CHUNKS : 30)};
    bool is_balanced = random_below(3) > 0;
    int team = run(1 + random_below(22), is_balanced, count_run, &tally);
    for (int chunk = 0; chunk < MOST_CHUNKS; chunk++) cr_assert_eq(tally.runs[chunk], chunk < tally.chunks);
    for (int member = 0; member < team; member++) {
      int first = tally.chunks * member / team,
          end = is_balanced ? first + 1 : tally.chunks * (member + 1) / team;
      for (int chunk = first; chunk < end; chunk++) cr_assert_eq(tally.threads[chunk], member);
    }
  }
}

/* The first chunk lasts until all the others have run, so those behind it must be stolen. */
static void hold_first(void *state, pragmacc_int chunk, int thread) {
  Tally *tally = state;
  int attempts = 0;
  while (chunk == 0 && __atomic_load_n(&tally->finished, __ATOMIC_RELAXED) < tally->chunks - 1)
    pragmacc_back_off(&attempts);
  count_run(state, chunk, thread);
}

Test(chunks, those_behind_a_long_one_go_to_other_members, .timeout = 60) {
  Tally tally = {.chunks = 100};
  cr_assert_eq(run(3, true, hold_first, &tally), 3);
  for (int chunk = 1; chunk < tally.chunks; chunk++) cr_assert_neq(tally.threads[chunk], 0);
}
