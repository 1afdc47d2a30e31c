/* Events go from rank 0 down a binary tree, so no rank sends more than two messages for one. */
#include "mpi.h"

#include <string.h>
#include <unistd.h>

enum { WORD = sizeof(pragmacc_int) };

static const pragmacc_network *mpi;
static int own_rank, rank_count, has_stopped;
static pragmacc_words event_words;

int pragmacc_rank(void) { return own_rank; }
int pragmacc_rank_count(void) { return rank_count; }
const pragmacc_network *pragmacc_the_network(void) { return mpi; }

void pragmacc_add_to_event(const void *data, pragmacc_int bytes) {
  pragmacc_int words = pragmacc_divide_up(bytes, WORD);
  if (bytes == 0) return;
  pragmacc_must_have(PRAGMACC_RESERVE(event_words, words) ? &event_words : NULL);
  event_words.items[event_words.count + words - 1] = 0;
  memcpy(event_words.items + event_words.count, data, (size_t)bytes);
  event_words.count += words;
}

pragmacc_event *pragmacc_start_event(int kind) {
  pragmacc_event head = {kind};
  event_words.count = 0;
  pragmacc_add_to_event(&head, sizeof head);
  return (pragmacc_event *)event_words.items;
}

const void *pragmacc_read_event(const pragmacc_int **cursor, pragmacc_int bytes) {
  const void *data = *cursor;
  *cursor += pragmacc_divide_up(bytes, WORD);
  return data;
}

const pragmacc_event *pragmacc_announce_event(void) {
  int child;
  for (child = 2 * own_rank + 1; child <= 2 * own_rank + 2 && child < rank_count; child++)
    mpi->post_event(event_words.items, event_words.count * WORD, 1, child);
  mpi->wait();
  return (const pragmacc_event *)event_words.items;
}

static const pragmacc_event *receive_event(void) {
  int parent = (own_rank - 1) / 2;
  pragmacc_int words = mpi->probe(parent) / WORD;
  event_words.count = 0;
  pragmacc_must_have(PRAGMACC_RESERVE(event_words, words) ? &event_words : NULL);
  mpi->post_event(event_words.items, (event_words.count = words) * WORD, 0, parent);
  mpi->wait();
  return pragmacc_announce_event();
}

pragmacc_plan *pragmacc_follow_move(const pragmacc_event *event, const pragmacc_needs *request,
                                    const pragmacc_set *unplaced) {
  const pragmacc_set nothing = {0, 0, 0};
  pragmacc_plan *plan = pragmacc_plan_of(event);
  if (!plan) plan = pragmacc_make_plan(request, &nothing, unplaced);
  pragmacc_start_exchange(&plan->exchange);
  pragmacc_finish_exchange(&plan->exchange);
  pragmacc_end_plan(plan);
  return plan;
}

static void serve(void) {
  const pragmacc_needs nothing = {0};
  pragmacc_set_running(1);
  for (;;) {
    const pragmacc_event *event = receive_event();
    if (event->forgets) pragmacc_forget_plans();
    switch (event->kind) {
    case PRAGMACC_STEP: pragmacc_run_step(pragmacc_plan_step(event), event, NULL); break;
    case PRAGMACC_MOVE: pragmacc_follow_move(event, &nothing, &nothing.owned); break;
    case PRAGMACC_SURVEY: pragmacc_follow_survey(event); break;
    default: mpi->finish(); _exit(0);
    }
  }
}

static int stop_ranks(int is_patient) {
  if (!pragmacc_close_target(PRAGMACC_ON_MPI, is_patient)) return 0;
  if (!has_stopped) {
    pragmacc_start_event(PRAGMACC_STOP);
    pragmacc_announce_event();
    mpi->finish();
  }
  has_stopped = 1;
  pragmacc_unlock_placement();
  return 1;
}

int pragmacc_start_ranks(const pragmacc_network *network) {
  mpi = network;
  if ((rank_count = mpi->start(&own_rank, stop_ranks)) && own_rank > 0) serve();
  return rank_count;
}
