/* The user's commands, against the clock. Each has a process group of its own, so that all it starts can be
 * stopped with it. */
#include "base/files.h"
#include "base/process.h"
#include "driver/driver.h"
#include "driver/words.h"
#include "trial/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SECONDS_TO_CLEAN_UP = 1, SHOWN_BYTES = 4000 };

bool session_open(Session *session) {
  return workspace_open(session->arena, &session->workspace) ||
         CLI_FAIL("cannot make a temporary folder: %s", strerror(errno));
}

void session_close(Session *session) {
  workspace_close(&session->workspace);
  if (session->ending_signal) die_by_signal(session->ending_signal);
}

double seconds_left(const Session *session) { return session->start + session->budget - monotonic_seconds(); }

bool is_cut_short(const Session *session) { return session->ending_signal || session->has_failed; }

void show_progress(const Session *session, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = vformat(session->arena, format, arguments);
  va_end(arguments);
  fprintf(stderr, "[%3.0f/%.0f s] %s\n", monotonic_seconds() - session->start, session->budget, text);
}

/* Returns 0 or an errno. */
static int start(const Session *session, const char *command, int output, int errors, pid_t *child) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &session->workspace.earlier_mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
  char **argv = process_argv(session->arena, WORDS("sh", "-c", command));
  int error = posix_spawn(child, "/bin/sh", &actions, &attributes, argv, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/* Returns whether the child has ended; if not, the time is up or a signal has come. It is not reaped, so that
 * its group cannot become another's. */
static bool await_end(Session *session, pid_t child, double deadline) {
  for (;;) {
    siginfo_t ended = {0};
    if (waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid) return true;
    double left = deadline - monotonic_seconds();
    if (left <= 0) return false;
    struct timespec timeout = {(time_t)left, (long)(1e9 * (left - (double)(time_t)left))};
    int received = sigtimedwait(&session->workspace.held, NULL, &timeout);
    if (received <= 0 || received == SIGCHLD) continue;
    session->ending_signal = received;
    return false;
  }
}

/* Returns its status. make is given a moment to remove a file that is half written. */
static int reap(Session *session, pid_t child, bool must_stop) {
  if (must_stop) {
    kill(-child, SIGTERM);
    await_end(session, child, monotonic_seconds() + SECONDS_TO_CLEAN_UP);
    kill(-child, SIGKILL);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) ? STATUS_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

ShellResult shell_run(Session *session, Arena *arena, const char *command, double limit) {
  ShellResult result = {STATUS_NOT_STARTED, .output = {.arena = arena}, .errors = {.arena = arena}};
  int output = memory_file("", 0), errors = memory_file("", 0);
  double began = monotonic_seconds();
  pid_t child = 0;
  int error = output < 0 || errors < 0 ? errno : start(session, command, output, errors, &child);
  if (child <= 0 || error) {
    text_add(&result.errors, "cannot start a shell: %s\n", strerror(error));
  } else {
    result.was_stopped = !await_end(session, child, began + limit);
    result.seconds = monotonic_seconds() - began;
    result.status = reap(session, child, result.was_stopped);
  }
  memory_file_drain(output, &result.output);
  memory_file_drain(errors, &result.errors);
  return result;
}

void session_fail(Session *session, const char *said, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = vformat(session->arena, format, arguments);
  va_end(arguments);
  fputs(said, stderr);
  CLI_ERROR("%s", text);
  session->has_failed = true;
}

const char *tail_of(Arena *arena, const Text *text) {
  const char *tail = text_string(text) + (text->length > SHOWN_BYTES ? text->length - SHOWN_BYTES : 0);
  return format(arena, "%s%s", tail, *tail && !ends_with(tail, "\n") ? "\n" : "");
}

const char *all_said(Arena *arena, const ShellResult *result) {
  return format(arena, "%s%s", tail_of(arena, &result->output), tail_of(arena, &result->errors));
}
