/* Lists of commands: rank 0 writes and sends them, and every rank follows its own. */
#include "mpi.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WORD = sizeof(pragmacc_int) };

typedef PRAGMACC_LIST(pragmacc_int) command_list;

static const pragmacc_network *mpi;
static int own_rank, rank_count, has_stopped;
static command_list *lists;
static pragmacc_int bytes_in_flight;
static pragmacc_int followed; /* words of this rank's list */
typedef PRAGMACC_LIST(void *) list_of_sent_results;
static list_of_sent_results sent_results;

int pragmacc_rank_count(void) { return rank_count; }
const pragmacc_network *pragmacc_the_network(void) { return mpi; }

static pragmacc_command *command_at(const command_list *list, pragmacc_int word) {
  return (pragmacc_command *)(list->items + word);
}

static pragmacc_set ranges_of(pragmacc_command *command) {
  pragmacc_int bytes = command->words * WORD - (pragmacc_int)sizeof *command;
  return (pragmacc_set){(pragmacc_range *)(command + 1), bytes / (pragmacc_int)sizeof(pragmacc_range), 0};
}

void *pragmacc_add_command(int rank, int kind, pragmacc_int bytes) {
  command_list *list = &lists[rank];
  pragmacc_int words = pragmacc_divide_up((pragmacc_int)sizeof(pragmacc_command) + bytes, WORD);
  pragmacc_command *command;
  pragmacc_must_have(PRAGMACC_RESERVE(*list, words) ? list : NULL);
  command = memset(command_at(list, list->count), 0, (size_t)words * WORD);
  command->kind = kind;
  command->words = words;
  list->count += words;
  return command + 1;
}

static void add_transfer(int rank, int kind, int peer, int tag, const pragmacc_set *bytes,
                         pragmacc_int shift) {
  size_t size = (size_t)bytes->count * sizeof *bytes->items;
  pragmacc_command *command = (pragmacc_command *)pragmacc_add_command(rank, kind, (pragmacc_int)size) - 1;
  command->peer = peer;
  command->tag = tag;
  command->shift = shift;
  memcpy(command + 1, bytes->items, size);
}

void pragmacc_command_copy(int from, int to, const pragmacc_set *bytes, pragmacc_int shift) {
  add_transfer(from, PRAGMACC_SEND, to, PRAGMACC_DATA_TAG, bytes, from == PRAGMACC_HOST ? shift : 0);
  add_transfer(to, PRAGMACC_RECEIVE, from, PRAGMACC_DATA_TAG, bytes, to == PRAGMACC_HOST ? shift : 0);
}

void pragmacc_expect_results(int rank, pragmacc_range bytes) {
  pragmacc_set one = {&bytes, 1, 0};
  add_transfer(PRAGMACC_HOST, PRAGMACC_RECEIVE, rank, PRAGMACC_RESULTS_TAG, &one, 0);
}

void pragmacc_send_results(void *memory, pragmacc_int bytes) {
  pragmacc_range range = pragmacc_bytes_at(memory, bytes);
  mpi->send(PRAGMACC_HOST, PRAGMACC_RESULTS_TAG, &range.low, 1, 0);
  *PRAGMACC_APPEND(sent_results) = memory;
}

void pragmacc_commanded_bytes(int rank, int kind, pragmacc_set *bytes) {
  pragmacc_int word;
  for (word = 0; word < lists[rank].count; word += command_at(&lists[rank], word)->words) {
    pragmacc_command *command = command_at(&lists[rank], word);
    pragmacc_set ranges = ranges_of(command);
    if (command->kind == kind && command->tag == PRAGMACC_DATA_TAG) pragmacc_add_set(bytes, &ranges);
  }
}

static void transfer(pragmacc_command *command) {
  pragmacc_set ranges = ranges_of(command);
  pragmacc_range *range;
  bytes_in_flight += pragmacc_set_bytes(&ranges);
  if (own_rank != PRAGMACC_HOST)
    PRAGMACC_EACH(range, ranges) {
      pragmacc_map_range(*range);
      *range = pragmacc_between(pragmacc_local_address(range->low), pragmacc_local_address(range->high));
    }
  (command->kind == PRAGMACC_SEND ? mpi->send : mpi->receive)(
      (int)command->peer, (int)command->tag, &ranges.items->low, ranges.count, command->shift);
}

static void follow(pragmacc_command *command) {
  switch (command->kind) {
  case PRAGMACC_SEND:
  case PRAGMACC_RECEIVE: transfer(command); break;
  case PRAGMACC_MAP: pragmacc_map_range(*(pragmacc_range *)(command + 1)); break;
  case PRAGMACC_RUN: pragmacc_follow_run_command((pragmacc_run_command *)(command + 1), own_rank); break;
  case PRAGMACC_REPORT: pragmacc_send_report(); break;
  case PRAGMACC_AFRESH: pragmacc_start_afresh(); break;
  case PRAGMACC_STOP: mpi->finish(); _exit(0);
  default: break;
  }
}

/* Follows them up to the next wait or to the end of the list, and then waits for all transfers. */
static void follow_commands(command_list *list) {
  double start;
  int must_wait = 0;
  while (followed < list->count && !must_wait) {
    pragmacc_command *command = command_at(list, followed);
    followed += command->words;
    must_wait = command->kind == PRAGMACC_WAIT;
    follow(command);
  }
  start = pragmacc_get_settings()->profile ? pragmacc_now() : 0;
  mpi->wait();
  if (own_rank == PRAGMACC_HOST && bytes_in_flight > 0)
    pragmacc_trace("transfer", "to and from other ranks", start, bytes_in_flight);
  bytes_in_flight = 0;
  while (sent_results.count > 0) free(sent_results.items[--sent_results.count]);
  if (followed == list->count) list->count = followed = 0;
}

static void exchange_list(pragmacc_transfer *direction, int peer, const command_list *list) {
  pragmacc_range whole = pragmacc_bytes_at(list->items, list->count * WORD);
  direction(peer, PRAGMACC_COMMANDS_TAG, &whole.low, 1, 0);
}

void pragmacc_dispatch(void) {
  int rank;
  for (rank = 1; rank < rank_count; rank++) {
    if (lists[rank].count > 0) exchange_list(mpi->send, rank, &lists[rank]);
    lists[rank].count = 0;
  }
  mpi->wait(); /* a long list may move only while its sender is in MPI */
  follow_commands(&lists[PRAGMACC_HOST]);
}

void pragmacc_finish_commands(void) {
  do pragmacc_dispatch();
  while (lists[PRAGMACC_HOST].count > 0);
}

static void serve(void) {
  command_list list = {0, 0, 0};
  pragmacc_set_running(1);
  for (;;) {
    pragmacc_int words = mpi->probe() / WORD;
    pragmacc_must_have(PRAGMACC_RESERVE(list, words) ? &list : NULL);
    list.count = words;
    exchange_list(mpi->receive, PRAGMACC_HOST, &list);
    mpi->wait();
    while (list.count > 0) follow_commands(&list);
  }
}

static int stop_ranks(int is_patient) {
  int rank;
  if (!pragmacc_close_target(PRAGMACC_ON_MPI, is_patient)) return 0;
  if (!has_stopped) {
    for (rank = 1; rank < rank_count; rank++) pragmacc_add_command(rank, PRAGMACC_STOP, 0);
    pragmacc_dispatch();
    mpi->finish();
  }
  has_stopped = 1;
  pragmacc_unlock_placement();
  return 1;
}

int pragmacc_start_ranks(const pragmacc_network *network) {
  mpi = network;
  if (!(rank_count = mpi->start(&own_rank, stop_ranks))) return 0;
  if (own_rank != PRAGMACC_HOST) serve();
  lists = pragmacc_must_allocate(rank_count, sizeof *lists);
  return rank_count;
}
