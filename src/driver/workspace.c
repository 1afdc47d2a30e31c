#include "driver/workspace.h"

#include "base/files.h"
#include "base/process.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static const int ending_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
                                     SIGALRM, SIGXCPU, SIGXFSZ, SIGUSR1, SIGUSR2};

/* Signals are blocked and taken while waiting, so there is no handler and no moment at which one is lost. */
static void hold_signals(Workspace *workspace) {
  sigprocmask(SIG_BLOCK, NULL, &workspace->earlier_mask);
  sigemptyset(&workspace->held);
  for (int i = 0; i < COUNT_OF(ending_signals); i++) {
    struct sigaction action;
    sigaction(ending_signals[i], NULL, &action);
    if (action.sa_handler != SIG_IGN && !sigismember(&workspace->earlier_mask, ending_signals[i]))
      sigaddset(&workspace->held, ending_signals[i]);
  }
  signal(SIGCHLD, SIG_DFL);
  sigaddset(&workspace->held, SIGCHLD);
  sigprocmask(SIG_BLOCK, &workspace->held, NULL);
}

/* The path goes into #include lines and prefix maps, which cannot escape these characters. */
static const char *make_folder_in(Arena *arena, const char *parent) {
  const char *absolute = parent ? path_resolved(arena, parent) : NULL;
  if (!absolute || strpbrk(absolute, "\"\\=?\r\n")) return NULL;
  return mkdtemp(format(arena, "%s/pragmacc-XXXXXX", same(absolute, "/") ? "" : absolute));
}

bool workspace_open(Arena *arena, Workspace *workspace) {
  *workspace = (Workspace){.arena = arena};
  hold_signals(workspace);
  const char *parents[] = {getenv("TMPDIR"), "/tmp", "/var/tmp"};
  for (int i = 0; i < COUNT_OF(parents) && !workspace->folder; i++)
    workspace->folder = make_folder_in(arena, parents[i]);
  if (!workspace->folder) sigprocmask(SIG_SETMASK, &workspace->earlier_mask, NULL);
  return workspace->folder;
}

void workspace_close(Workspace *workspace) {
  remove_tree(workspace->folder);
  sigprocmask(SIG_SETMASK, &workspace->earlier_mask, NULL);
}

void die_by_signal(int signal_number) {
  signal(signal_number, SIG_DFL);
  raise(signal_number);
}

/* Returns 0 or an errno. */
static int start_child(const Workspace *workspace, Strings command, int errors, pid_t *child) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (errors >= 0) posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &workspace->earlier_mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  char **argv = process_argv(workspace->arena, command);
  int error = posix_spawnp(child, argv[0], &actions, &attributes, argv, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

static int wait_for_child(Workspace *workspace, pid_t child) {
  int status = 0, ending = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    int received = sigwaitinfo(&workspace->held, NULL);
    if (received <= 0 || received == SIGCHLD) continue;
    ending = received;
    kill(child, received);
  }
  if (!ending) return status;
  workspace_close(workspace);
  die_by_signal(ending);
  _exit(STATUS_SIGNAL_BASE + ending);
}

ChildResult workspace_run(Workspace *workspace, Strings command, ErrorStream errors) {
  ChildResult result = {.status = STATUS_NOT_STARTED, .errors = {.arena = workspace->arena}};
  /* In memory, so that the message about a full disk survives it. */
  int capture = errors == ERRORS_CAPTURED ? memory_file("", 0) : -1;
  pid_t child;
  result.start_error = start_child(workspace, command, capture, &child);
  if (!result.start_error) {
    int status = wait_for_child(workspace, child);
    result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    result.status = result.signal ? STATUS_SIGNAL_BASE + result.signal : WEXITSTATUS(status);
  }
  memory_file_drain(capture, &result.errors);
  return result;
}

bool child_succeeded(const ChildResult *result) { return result->status == 0; }
