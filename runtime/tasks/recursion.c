/* Decides, call by call, which version of a recursive function runs.
 *
 * A thread splits calls into tasks until it has a few queued, and then runs serial code that counts its
 * calls. That code asks again when one of its tasks is stolen, so work is found at any depth. A run starts on
 * the caller's thread alone, and the team joins once it has lasted long enough. */
#include "tasks.h"

#include <errno.h>
#include <stdlib.h>

enum {
  ENOUGH_QUEUED = 2,
  MOST_STEPS = 4096,       /* that one call may have outstanding */
  CALLERS_STACK = 1 << 15, /* what a run may add to a stack that is not ours */
  STEP_ALIGNMENT = 64,
  SHORT_WORK = 400000, /* a run that may be this long starts unwatched */
  HEAVY_CREDIT = 2048, /* the same in calls, where their work is unknown */
  POLLS_PER_CREDIT = 16
};

#define SHORT_SECONDS 30e-6
#define LONG_SECONDS 300e-6

/* One outermost call. */
typedef struct {
  pragmacc_recursion *recursion;
  pragmacc_runner runner;
  int threads, workers; /* those it may use, and the most that it did */
  int is_eager;         /* it wants the team at once */
  int has_fallen_back;
  const pragmacc_step *root;
  double alone_since;
  double seconds; /* in the root, without the start and end of a team around it */
  pragmacc_int calls_elsewhere;
  pragmacc_status_log log; /* for the flags; each step carries its own errno */
} session;

static PRAGMACC_THREAD_LOCAL pragmacc_runner *current;

static pragmacc_int credit_of(const pragmacc_recursion *recursion) {
  return recursion->work ? SHORT_WORK / recursion->work + 1 : HEAVY_CREDIT;
}

static void allow_calls(pragmacc_pulse *pulse, pragmacc_int calls) {
  __atomic_store_n(&pulse->limit, pulse->calls + calls, __ATOMIC_RELAXED);
}

/* A race between threads can only lose some of what was learnt. */
static void learn_size(pragmacc_recursion *recursion, pragmacc_int size, double seconds) {
  if (recursion->has_size && seconds < SHORT_SECONDS && !pragmacc_get_settings()->is_forced &&
      size > __atomic_load_n(&recursion->small_size, __ATOMIC_RELAXED))
    __atomic_store_n(&recursion->small_size, size, __ATOMIC_RELAXED);
}

static int is_overdue(const session *run) {
  return run->is_eager || pragmacc_stack_used(&run->runner) > CALLERS_STACK ||
         pragmacc_now() - run->alone_since > SHORT_SECONDS;
}

/* Returns whether the team has made the call. */
static int call_in_team(session *run, pragmacc_step *call) {
  int workers = pragmacc_run_tasks(&run->runner, &call->task, run->threads);
  if (workers > run->workers) run->workers = workers;
  if (!workers) run->threads = run->has_fallen_back = 1;
  run->alone_since = pragmacc_now();
  return workers;
}

static void run_version(session *run, pragmacc_step *call, int version) {
  pragmacc_status report;
  pragmacc_visit visit;
  pragmacc_start_visit(&visit, run->log.what, run->log.first);
  run->recursion->run(call, version);
  report = pragmacc_end_visit(&visit);
  call->left_errno = report.error;
  report.error = PRAGMACC_UNCHANGED;
  if (report.flags) pragmacc_log_status(&run->log, report, NULL);
}

static void split_call(session *run, pragmacc_step *call) {
  double start = run->recursion->has_size ? pragmacc_now() : 0;
  run_version(run, call, PRAGMACC_SPLIT);
  if (run->recursion->has_size) learn_size(run->recursion, call->size, pragmacc_now() - start);
}

/* Plain code takes no more stack than the original, however deep it goes from here. Where sizes cut the calls
 * off, all the others are split until the team starts, so that it finds the whole of the work queued. */
static int version_for(const session *run, const pragmacc_runner *runner, const pragmacc_step *call) {
  if (run->threads == 1 || pragmacc_stack_used(runner) > PRAGMACC_TASK_STACK ||
      pragmacc_is_small_call(run->recursion, call->size))
    return PRAGMACC_PLAIN;
  if (!runner->crew && run->recursion->has_size) return PRAGMACC_SPLIT;
  return __atomic_load_n(&runner->queued, __ATOMIC_RELAXED) < ENOUGH_QUEUED ? PRAGMACC_SPLIT
                                                                            : PRAGMACC_POLLED;
}

static void run_call(pragmacc_task *task, pragmacc_runner *runner) {
  pragmacc_step *call = (pragmacc_step *)task;
  session *run = runner->owner;
  pragmacc_recursion *recursion = run->recursion;
  pragmacc_pulse *pulse = recursion->pulse();
  pragmacc_runner *outer = current;
  pragmacc_int calls = pulse->calls;
  double start;
  int version, is_traced = !outer && runner != &run->runner && pragmacc_get_settings()->trace_path;
  int asks_often = !runner->crew && !recursion->work;
  if (!runner->crew && run->threads > 1 && is_overdue(run) && call_in_team(run, call)) return;
  __atomic_store_n(&runner->alarm, &pulse->limit, __ATOMIC_RELAXED);
  allow_calls(pulse, asks_often ? 1 : credit_of(recursion) / POLLS_PER_CREDIT + 1);
  version = version_for(run, runner, call);
  start = call == run->root || is_traced ? pragmacc_now() : 0;
  current = runner;
  if (version == PRAGMACC_SPLIT) {
    pulse->calls++;
    split_call(run, call);
  } else {
    run_version(run, call, version);
  }
  current = outer;
  if (call == run->root) run->seconds = pragmacc_now() - start;
  if (is_traced) pragmacc_trace("task", recursion->site.name, start, 0);
  if (version == PRAGMACC_SPLIT || !outer) allow_calls(pulse, 0);
  if (!outer && runner != &run->runner)
    __atomic_add_fetch(&run->calls_elsewhere, pulse->calls - calls, __ATOMIC_RELAXED);
}

static int park_for(const pragmacc_recursion *recursion) {
  return pragmacc_park_status(recursion->site.flags & PRAGMACC_KEEPS_FLAGS);
}

/* A call whose caller goes on only when it has returned. */
static void run_at_once(pragmacc_step *call, pragmacc_runner *runner) {
  int ticket = park_for(((session *)runner->owner)->recursion);
  run_call(&call->task, runner);
  pragmacc_deliver_status((pragmacc_status){call->left_errno, 0});
  pragmacc_restore_status(&ticket);
}

static int threads_for(const pragmacc_site *site, pragmacc_int wanted) {
  if (current || (site->flags & PRAGMACC_SERIAL) || pragmacc_is_bound_to_caller(site)) return 1;
  return pragmacc_thread_count((double)PRAGMACC_LARGEST, wanted);
}

/* The next run is taken to be like this one. Tasks slow a run down, so few calls make it short too. */
static void remember(const session *run, pragmacc_int calls, int may_skip) {
  pragmacc_recursion *recursion = run->recursion;
  int is_counted = recursion->work && !recursion->has_size && run->threads > 1;
  int is_short = run->seconds < SHORT_SECONDS || (is_counted && calls < credit_of(recursion) / 2);
  __atomic_store_n(&recursion->was_long, !is_short && run->seconds > LONG_SECONDS, __ATOMIC_RELAXED);
  recursion->pulse()->reserve = credit_of(recursion) / 2;
  if (is_short && may_skip && !recursion->has_size) allow_calls(recursion->pulse(), credit_of(recursion));
}

static void run_session(pragmacc_recursion *recursion, pragmacc_site *site, pragmacc_step *call,
                        pragmacc_int wanted) {
  const pragmacc_settings *settings = pragmacc_get_settings();
  pragmacc_int calls = recursion->pulse()->calls;
  double start = pragmacc_now();
  pragmacc_floating_mode mode;
  session run = {.recursion = recursion, .workers = 1, .root = call, .alone_since = start};
  run.runner.owner = &run;
  run.runner.stack_top = (pragmacc_int)__builtin_frame_address(0);
  run.has_fallen_back = !pragmacc_get_floating_mode(&mode);
  run.threads = run.has_fallen_back ? 1 : threads_for(site, wanted);
  run.is_eager = settings->is_forced || wanted > 0 ||
                 (wanted == 0 && __atomic_load_n(&recursion->was_long, __ATOMIC_RELAXED));
  pragmacc_open_log(&run.log, recursion->site.flags);
  run_at_once(call, &run.runner);
  pragmacc_deliver_status(run.log.last);
  learn_size(recursion, call->size, run.seconds);
  allow_calls(recursion->pulse(), 0);
  if (wanted != PRAGMACC_INNER_CALL)
    remember(&run, recursion->pulse()->calls - calls + run.calls_elsewhere,
             !settings->is_forced && !settings->profile);
  if (settings->profile) pragmacc_record(site, pragmacc_now() - start, run.workers, 1, run.has_fallen_back);
}

static void run_variant(pragmacc_recursion *recursion, pragmacc_step *call, pragmacc_int wanted) {
  int ticket = park_for(recursion);
  pragmacc_variant settings;
  pragmacc_pick pick = pragmacc_pick_variant(&recursion->site, 0, &settings);
  run_session(recursion, pick.site, call, settings.threads && wanted >= 0 ? settings.threads : wanted);
  pragmacc_end_pick(&pick, 1);
  pragmacc_restore_status(&ticket);
}

/* An inner call has no session if the outermost one was expected to be short. */
void pragmacc_recurse(pragmacc_recursion *recursion, pragmacc_step *call, pragmacc_int threads) {
  pragmacc_need(PRAGMACC_HOST_RUNS);
  call->task.run = run_call;
  if (threads == PRAGMACC_INNER_CALL && current && ((session *)current->owner)->recursion == recursion)
    run_at_once(call, current);
  else
    run_variant(recursion, call, threads);
}

/* Steps: what a call that is split has left for later. */

/* The error that the frame's own code has set since its last step. pragmacc_wait replays them in order. */
static int take_errno(void) {
  const pragmacc_status_log *log = &((session *)current->owner)->log;
  int error = errno;
  if (!(log->what & PRAGMACC_SETS_ERRNO) || error == log->first.error) return PRAGMACC_UNCHANGED;
  errno = log->first.error;
  return error;
}

static void replay_errno(int error) {
  if (error != PRAGMACC_UNCHANGED) errno = error;
}

static pragmacc_step *add_step(pragmacc_frame *frame, pragmacc_int bytes) {
  int saved = errno;
  char *block = malloc((size_t)(bytes + STEP_ALIGNMENT));
  pragmacc_step *step;
  errno = saved;
  if (!block) return NULL;
  step = (pragmacc_step *)(block + STEP_ALIGNMENT - (pragmacc_int)block % STEP_ALIGNMENT);
  *step = (pragmacc_step){
      .task.is_done = 1, .block = block, .earlier_errno = take_errno(), .left_errno = PRAGMACC_UNCHANGED};
  *(frame->last ? &frame->last->next : &frame->first) = step;
  frame->last = step;
  frame->count++;
  return step;
}

static pragmacc_step *add_copy(pragmacc_frame *frame, const pragmacc_step *step, pragmacc_int bytes) {
  pragmacc_step *copy = frame->lacks_memory ? NULL : add_step(frame, bytes);
  if (!copy) return NULL;
  __builtin_memcpy(copy + 1, step + 1, (size_t)bytes - sizeof *step);
  copy->finish = step->finish;
  copy->size = step->size;
  return copy;
}

static void await_steps(const pragmacc_frame *frame) {
  int ticket = park_for(((session *)current->owner)->recursion);
  const pragmacc_step *step;
  for (step = frame->first; step; step = step->next) pragmacc_await_task(current, &step->task);
  pragmacc_restore_status(&ticket);
}

void pragmacc_wait(pragmacc_frame *frame) {
  int later_errno = frame->first ? take_errno() : PRAGMACC_UNCHANGED;
  pragmacc_step *step, *next;
  if (frame->first) await_steps(frame);
  for (step = frame->first; step; step = next) {
    next = step->next;
    replay_errno(step->earlier_errno);
    replay_errno(step->left_errno);
    if (step->finish) step->finish(step);
    free(step->block);
  }
  replay_errno(later_errno);
  __builtin_memset(frame, 0, sizeof *frame);
}

void pragmacc_defer(pragmacc_frame *frame, pragmacc_step *step, pragmacc_int bytes) {
  int is_queued = add_copy(frame, step, bytes) != NULL;
  if (!is_queued || frame->count >= MOST_STEPS) pragmacc_wait(frame);
  if (!is_queued && step->finish) step->finish(step);
}

void pragmacc_spawn(pragmacc_frame *frame, pragmacc_step *call, pragmacc_int bytes) {
  pragmacc_step *copy = add_copy(frame, call, bytes);
  (copy ? copy : call)->task.run = run_call;
  if (copy)
    pragmacc_push_task(current, &copy->task);
  else
    run_at_once(call, current);
  if (!copy || frame->count >= MOST_STEPS) pragmacc_wait(frame);
  if (!copy && call->finish) call->finish(call);
}

/* Without memory the call gets the original, and so must run at once. */
void *pragmacc_snapshot(pragmacc_frame *frame, void *object, pragmacc_int bytes) {
  pragmacc_int header = ((pragmacc_int)sizeof(pragmacc_step) | (STEP_ALIGNMENT - 1)) + 1;
  char *step = (char *)add_step(frame, header + bytes);
  frame->lacks_memory |= !step;
  return step ? __builtin_memcpy(step + header, object, (size_t)bytes) : object;
}
