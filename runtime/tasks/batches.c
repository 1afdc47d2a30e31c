/* Collects the jobs of a batch, and decides whether they are worth a team. */
#include "tasks.h"

#include <stdlib.h>

/* After this many short runs in a row, the next is taken to be short unless it uses far more memory. */
enum { SHORT_RUNS = 4 };

#define SHORT_BATCH 30e-6
#define SHORT_JOB 1e-6

/* Returns the site that stands for the variant, and gives its threads. */
static pragmacc_site *vary(pragmacc_site *site, pragmacc_pick *pick, pragmacc_variant *settings,
                           pragmacc_int *threads) {
  pick->variant = NULL;
  if (site->variants) *pick = pragmacc_pick_variant(site, 0, settings);
  if (pick->variant) site = pick->site;
  if (pick->variant && settings->threads) *threads = settings->threads;
  if (site->flags & PRAGMACC_SERIAL) *threads = 1;
  return site;
}

int pragmacc_start_turn(pragmacc_turn *turn, pragmacc_site *site, pragmacc_int threads) {
  pragmacc_thread_context *self = &pragmacc_this_thread;
  turn->site = vary(site, &turn->pick, &turn->settings, &threads);
  if (turn->pick.variant) turn->outer_settings = pragmacc_hand_down(&turn->settings);
  turn->outer_task = self->task;
  turn->is_silent = 0;
  self->task = turn->site;
  turn->outer_limit = self->limit;
  turn->outer_workers = self->workers;
  if (threads > 0 && threads < (self->limit ? self->limit : 1L << 30)) self->limit = (int)threads;
  self->workers = 1;
  turn->start = pragmacc_now();
  return 1;
}

static double finish_turn(pragmacc_turn *turn) {
  pragmacc_thread_context *self = &pragmacc_this_thread;
  double seconds = pragmacc_now() - turn->start;
  if (pragmacc_get_settings()->profile && !turn->is_silent)
    pragmacc_record(self->task, seconds, self->workers, 1, 0);
  self->task = turn->outer_task;
  if (turn->pick.variant) {
    pragmacc_end_pick(&turn->pick, 1);
    pragmacc_hand_down(turn->outer_settings);
  }
  self->limit = turn->outer_limit;
  if (turn->outer_workers > self->workers) self->workers = turn->outer_workers;
  return seconds;
}

void pragmacc_end_turn(pragmacc_turn *turn) {
  PRAGMACC_PARK(ticket, 1);
  if (turn->site) finish_turn(turn);
}

/* errno is each thread's own, so it is handed on in the order of the source. */
static int errno_before(const pragmacc_batch *batch, int index) {
  int left = PRAGMACC_UNCHANGED;
  while (left < 0 && index > 0) left = __atomic_load_n(&batch->jobs[--index].left_errno, __ATOMIC_RELAXED);
  return left < 0 ? batch->first_errno : left;
}

/* While an earlier job may still set errno, this one's own error must show even if errno has that value. */
static pragmacc_status status_before(const pragmacc_batch *batch, int index) {
  pragmacc_status status;
  int done = 0;
  while (done < index && __atomic_load_n(&batch->jobs[done].is_done, __ATOMIC_ACQUIRE)) done++;
  status.error = errno_before(batch, index);
  if (done < index) status.error = pragmacc_neutral_errno(status.error);
  status.flags = __atomic_load_n(&batch->raised_flags, __ATOMIC_RELAXED);
  return status;
}

void pragmacc_run_job(pragmacc_batch *batch, int index) {
  pragmacc_job *job = &batch->jobs[index];
  pragmacc_status report;
  pragmacc_visit visit;
  pragmacc_turn turn;
  pragmacc_start_turn(&turn, job->site, job->threads);
  pragmacc_start_visit(&visit, PRAGMACC_ALL_STATUS, status_before(batch, index));
  job->run(batch->environment);
  report = pragmacc_end_visit(&visit);
  __atomic_or_fetch(&batch->raised_flags, report.flags, __ATOMIC_RELAXED);
  __atomic_store_n(&job->left_errno, report.error, __ATOMIC_RELAXED);
  __atomic_store_n(&job->is_done, 1, __ATOMIC_RELEASE);
  job->seconds = finish_turn(&turn);
}

static int is_short(const pragmacc_batch *batch) {
  return batch->seconds < SHORT_BATCH + SHORT_JOB * batch->count;
}

static int is_expected_short(const pragmacc_batch *batch) {
  const pragmacc_graph *graph = batch->graph;
  return !pragmacc_get_settings()->is_forced && is_short(batch) &&
         __atomic_load_n(&graph->short_runs, __ATOMIC_RELAXED) >= SHORT_RUNS &&
         batch->bytes / 2 <= __atomic_load_n(&graph->short_bytes, __ATOMIC_RELAXED);
}

/* A race between threads can only lose some of what was learnt. */
static void remember(const pragmacc_batch *batch) {
  pragmacc_graph *graph = batch->graph;
  int runs = __atomic_load_n(&graph->short_runs, __ATOMIC_RELAXED);
  pragmacc_int bytes = __atomic_load_n(&graph->short_bytes, __ATOMIC_RELAXED);
  __atomic_store_n(&graph->short_runs, is_short(batch) ? runs + (runs < SHORT_RUNS) : 0, __ATOMIC_RELAXED);
  __atomic_store_n(&graph->short_bytes, is_short(batch) ? pragmacc_max(bytes, batch->bytes) : 0,
                   __ATOMIC_RELAXED);
}

static void run_next_alone(pragmacc_batch *batch) {
  pragmacc_run_job(batch, batch->finished);
  batch->seconds += batch->jobs[batch->finished++].seconds;
}

void pragmacc_run_pending(pragmacc_batch *batch) {
  int workers = 0;
  while (batch->finished < batch->count && (batch->threads == 1 || is_expected_short(batch)))
    run_next_alone(batch);
  pragmacc_link_jobs(batch);
  while (batch->finished < batch->count && !workers) {
    workers = pragmacc_run_graph(batch);
    if (!workers) run_next_alone(batch);
  }
  while (batch->finished < batch->count) batch->seconds += batch->jobs[batch->finished++].seconds;
  if (workers > batch->workers) batch->workers = workers;
}

void pragmacc_open_batch(pragmacc_batch *batch, pragmacc_graph *graph, const void *environment,
                         pragmacc_job *jobs, pragmacc_int threads) {
  pragmacc_floating_mode mode;
  pragmacc_variant settings;
  pragmacc_status first;
  __builtin_memset(batch, 0, __builtin_offsetof(pragmacc_batch, few_spans));
  batch->parked = pragmacc_park_status(1);
  first = pragmacc_get_status(PRAGMACC_ALL_STATUS);
  batch->first_errno = first.error;
  batch->raised_flags = first.flags;
  batch->pick.site = vary(&graph->site, &batch->pick, &settings, &threads);
  batch->threads = graph->keeps_order || !pragmacc_get_floating_mode(&mode)
                       ? 1
                       : pragmacc_thread_count((double)PRAGMACC_LARGEST, threads);
  batch->graph = graph;
  batch->environment = environment;
  batch->jobs = jobs;
  batch->workers = 1;
  batch->spans = batch->few_spans;
  batch->span_room = PRAGMACC_FEW_SPANS;
  batch->start = pragmacc_get_settings()->profile ? pragmacc_now() : 0;
}

void pragmacc_use_bytes(pragmacc_batch *batch, pragmacc_int address, pragmacc_int bytes, int use) {
  if (bytes <= 0) return;
  if (use == PRAGMACC_NEEDS && pragmacc_is_pending(batch, address, address + bytes))
    pragmacc_run_pending(batch);
  pragmacc_add_span(batch, address, address + bytes, use);
  batch->bytes = pragmacc_min(batch->bytes + pragmacc_min(bytes, PRAGMACC_LARGEST), PRAGMACC_LARGEST);
}

typedef struct {
  pragmacc_batch *batch;
  int use;
} array_use;

static int use_span(void *state, pragmacc_int low, pragmacc_int high) {
  const array_use *how = state;
  pragmacc_use_bytes(how->batch, low, high - low, how->use);
  return 1;
}

int pragmacc_use_array(pragmacc_batch *batch, const pragmacc_array *array, int use) {
  array_use how = {batch, use};
  return pragmacc_visit_spans(array, use_span, &how);
}

void pragmacc_add_job(pragmacc_batch *batch, pragmacc_site *site, void (*run)(const void *),
                      unsigned long after, int flags, pragmacc_int threads) {
  pragmacc_job *job = &batch->jobs[batch->count++];
  *job = (pragmacc_job){site, run, after, flags, threads, .left_errno = PRAGMACC_UNCHANGED};
  job->spans[0] = batch->described_spans;
  job->spans[PRAGMACC_USES] = batch->described_spans = batch->span_count;
  if (batch->lacks_memory || ((flags & PRAGMACC_DERIVED) && pragmacc_writes_own_needs(batch, job)))
    job->flags |= PRAGMACC_UNDESCRIBED;
  batch->lacks_memory = 0;
}

void pragmacc_close_batch(pragmacc_batch *batch) {
  pragmacc_run_pending(batch);
  remember(batch);
  if (batch->pick.variant) pragmacc_end_pick(&batch->pick, 1);
  if (batch->spans != batch->few_spans) free(batch->spans);
  if (pragmacc_get_settings()->profile)
    pragmacc_record(batch->pick.site, pragmacc_now() - batch->start, batch->workers, batch->graph->is_first,
                    0);
  pragmacc_deliver_status((pragmacc_status){errno_before(batch, batch->count), batch->raised_flags});
  pragmacc_restore_status(&batch->parked);
}
