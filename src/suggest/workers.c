/* Runs each survey in a process of its own, so that a crash loses one source and no more. */
#include "base/files.h"
#include "base/process.h"
#include "driver/driver.h"
#include "suggest/suggester.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Progress is first shown after QUIET_SECONDS; then at each tick on a terminal, else every LOG_SECONDS. */
enum { QUIET_SECONDS = 1, LOG_SECONDS = 5, TICK_MILLISECONDS = 200 };

typedef struct {
  pid_t process;
  int survey;
  int results, messages; /* a pipe, and a file in memory */
} Worker;

typedef struct {
  Arena *arena;
  const Project *project;
  Surveys surveys;
  Entries *entries;
  VEC(Worker) running;
  volatile double *done; /* for each survey; the workers write it */
  Strings failed;
  double next_progress;
  bool has_progress_line;
} Pool;

static void clear_progress(Pool *pool) {
  if (pool->has_progress_line) fputs("\r\033[K", stderr);
  pool->has_progress_line = false;
}

static void show_progress(Pool *pool) {
  if (monotonic_seconds() < pool->next_progress || pool->running.count == 0) return;
  double done = 0;
  for (int i = 0; i < pool->surveys.count; i++) done += pool->done[i];
  bool is_terminal = isatty(STDERR_FILENO);
  clear_progress(pool);
  fprintf(stderr, "pragmacc: %d%% analysed, at %.50s%s", (int)(100 * done / pool->surveys.count),
          path_base(pool->surveys.items[pool->running.items[0].survey].command.source),
          is_terminal ? "" : "\n");
  pool->has_progress_line = is_terminal;
  pool->next_progress = monotonic_seconds() + (is_terminal ? TICK_MILLISECONDS / 1e3 : LOG_SECONDS);
}

/* The shares of one source fail alike, and one report is enough. */
static bool note_failure(Pool *pool, int survey) {
  const char *source = pool->surveys.items[survey].command.source;
  if (strings_contain(pool->failed, source)) return false;
  PUSH(pool->arena, pool->failed, source);
  clear_progress(pool);
  return true;
}

static _Noreturn void work(Pool *pool, const Worker *worker, int results) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  double deadline = pool->project->line->deadline, left = deadline - monotonic_seconds();
  if (deadline > 0) alarm(left < 1 ? 1 : (unsigned)left);
  dup2(worker->messages, STDERR_FILENO);
  Entries entries = {0};
  if (!survey_source(pool->arena, pool->project, pool->surveys.items[worker->survey],
                     &pool->done[worker->survey], &entries))
    _exit(1);
  const char *text = entries_print(pool->arena, entries);
  _exit(!write_descriptor(results, text, strlen(text)));
}

static void start(Pool *pool, int survey) {
  int ends[2] = {-1, -1};
  Worker worker = {-1, survey, .messages = memory_file("", 0)};
  if (worker.messages >= 0 && pipe2(ends, O_CLOEXEC) == 0) worker.process = fork();
  if (worker.process == 0) work(pool, &worker, ends[1]);
  if (worker.process < 0 && note_failure(pool, survey))
    CLI_ERROR("cannot start to read '%s': %s", pool->surveys.items[survey].command.source, strerror(errno));
  close(ends[1]);
  worker.results = ends[0];
  if (worker.process > 0) {
    PUSH(pool->arena, pool->running, worker);
    return;
  }
  close(worker.results);
  close(worker.messages);
}

/* A worker writes only when it has finished, so reading all of it takes no time. */
static void finish(Pool *pool, const Worker *worker) {
  Text results = {.arena = pool->arena}, messages = {.arena = pool->arena};
  int status = 1;
  read_descriptor(worker->results, &results);
  close(worker->results);
  while (waitpid(worker->process, &status, 0) < 0 && errno == EINTR) continue;
  memory_file_drain(worker->messages, &messages);
  pool->done[worker->survey] = 1;
  if (status == 0) entries_parse(pool->arena, text_string(&results), pool->entries);
  if (status == 0 || !note_failure(pool, worker->survey)) return;
  fputs(text_string(&messages), stderr);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
    CLI_ERROR("the time for the analysis of '%s' is up", pool->surveys.items[worker->survey].command.source);
  else if (WIFSIGNALED(status))
    CLI_ERROR("the analysis of '%s' ended with: %s", pool->surveys.items[worker->survey].command.source,
              strsignal(WTERMSIG(status)));
}

static void wait_a_moment(Pool *pool, struct pollfd *watched) {
  FOR_EACH(worker, pool->running) watched[worker_index] = (struct pollfd){worker.results, POLLIN};
  poll(watched, (nfds_t)pool->running.count, TICK_MILLISECONDS);
  int left = 0;
  FOR_EACH(worker, pool->running) {
    if (watched[worker_index].revents)
      finish(pool, &worker);
    else
      pool->running.items[left++] = worker;
  }
  pool->running.count = left;
}

int run_surveys(Arena *arena, const Project *project, Surveys surveys, Entries *entries) {
  size_t bytes = sizeof(double) * ((size_t)surveys.count + 1);
  void *shared = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  double *done = shared == MAP_FAILED ? arena_alloc(arena, bytes) : shared;
  Pool pool = {arena, project, surveys, entries, .done = done};
  pool.next_progress = monotonic_seconds() + QUIET_SECONDS;
  struct pollfd *watched = NEW_ARRAY(arena, struct pollfd, project->line->jobs);
  signal(SIGCHLD, SIG_DFL); /* if it is ignored, a child leaves no status */
  for (int next = 0; next < surveys.count || pool.running.count > 0;) {
    while (next < surveys.count && pool.running.count < project->line->jobs) start(&pool, next++);
    show_progress(&pool);
    wait_a_moment(&pool, watched);
  }
  clear_progress(&pool);
  if (shared != MAP_FAILED) munmap(shared, bytes);
  return pool.failed.count;
}
