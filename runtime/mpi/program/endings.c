/* A launcher counts a rank that ends without MPI_Finalize as a failure, whatever its status. So each call
 * that ends rank 0 stops the other ranks first. A signal needs nothing: the launcher reports it and ends
 * them. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { UNKNOWN_STATUS = -1, SECONDS_TO_STOP = 10 };

/* Not every C library has the first, and not every dialect declares the second. */
/* NOLINTBEGIN(readability-redundant-declaration) */
extern int on_exit(void (*)(int, void *), void *) __attribute__((weak));
extern int at_quick_exit(void (*)(void));
/* NOLINTEND(readability-redundant-declaration) */

struct pragmacc_ending {
  pid_t process; /* 0 unless the ranks run. A forked child has no part in them */
  pragmacc_stopper *stop;
  void (*end_job)(void);
  int status;
  pthread_key_t main_thread;
};

extern struct pragmacc_ending pragmacc_ending;
PRAGMACC_ONCE struct pragmacc_ending pragmacc_ending;

static int has_ranks(void) { return pragmacc_ending.process == getpid(); }

static int stop_ranks(int is_patient) {
  if (has_ranks() && pragmacc_ending.stop(is_patient)) {
    pragmacc_ending.process = 0;
    pthread_key_delete(pragmacc_ending.main_thread);
  }
  return !has_ranks();
}

/* In the middle of a loop the ranks cannot be stopped in order. The launcher passes on a failure as it is. */
static void cut_ranks_short(int status) {
  if (status == UNKNOWN_STATUS || (status & 0xff) != 0) return;
  pragmacc_ending.process = 0;
  pragmacc_ending.end_job();
}

static __attribute__((noreturn)) void leave(int status) {
  for (;;) syscall(SYS_exit_group, status); /* NOLINT(bugprone-signal-handler) */
}

static void leave_late(PRAGMACC_UNUSED int signal_number) { leave(pragmacc_ending.status); }

/* A signal handler may call this, and may have interrupted a holder of a lock that MPI needs. */
static __attribute__((noreturn)) void end_at_once(int status) {
  sigset_t alarms;
  if (!has_ranks()) leave(status);
  pragmacc_ending.status = status;
  sigemptyset(&alarms);
  sigaddset(&alarms, SIGALRM);
  signal(SIGALRM, SIG_IGN);
  alarm(SECONDS_TO_STOP);
  signal(SIGALRM, leave_late);
  pthread_sigmask(SIG_UNBLOCK, &alarms, NULL);
  if (!stop_ranks(0)) cut_ranks_short(status);
  leave(status);
}

PRAGMACC_ONCE void _exit(int status) { end_at_once(status); }
PRAGMACC_ONCE void _Exit(int status) { end_at_once(status); }

static void note_status(int status, PRAGMACC_UNUSED void *argument) { pragmacc_ending.status = status; }

static void at_quick_end(void) { stop_ranks(0); }

/* After the program's own exit handlers and destructors, which may still run loops. */
static void at_end(void) {
  if (stop_ranks(0)) return;
  fflush(NULL);
  cut_ranks_short(pragmacc_ending.status);
}

/* MPI's own threads would keep the process alive. Loops of the remaining threads run on this rank. */
static void at_end_of_main_thread(PRAGMACC_UNUSED void *value) { stop_ranks(1); }

/* An exit handler that was added before the constructors ran would run after the destructors. */
static void watch_status(void) {
  if (has_ranks() && on_exit) on_exit(note_status, NULL);
}

static void (*second_constructor)(void) __attribute__((used, section(".init_array.00001"))) = watch_status;
static void (*last_destructor)(void) __attribute__((used, section(".fini_array.00000"))) = at_end;

PRAGMACC_ONCE void pragmacc_watch_endings(pragmacc_stopper *stop, void (*end_job)(void)) {
  pragmacc_ending.process = getpid();
  pragmacc_ending.stop = stop;
  pragmacc_ending.end_job = end_job;
  pragmacc_ending.status = UNKNOWN_STATUS;
  at_quick_exit(at_quick_end);
  if (pthread_key_create(&pragmacc_ending.main_thread, at_end_of_main_thread) == 0)
    pthread_setspecific(pragmacc_ending.main_thread, &pragmacc_ending);
}

/* If an exec fails, the program goes on alone on rank 0. */

PRAGMACC_ONCE int execve(const char *path, char *const argv[], char *const envp[]) {
  stop_ranks(1);
  return (int)syscall(SYS_execve, path, argv, envp);
}

PRAGMACC_ONCE int fexecve(int fd, char *const argv[], char *const envp[]) {
  stop_ranks(1);
  return (int)syscall(SYS_execveat, fd, "", argv, envp, AT_EMPTY_PATH);
}

PRAGMACC_ONCE int execv(const char *path, char *const argv[]) { return execve(path, argv, environ); }

/* POSIX gives a file that the system cannot run to the shell. */
static void exec_or_interpret(const char *path, char *const argv[], char *const envp[]) {
  size_t count = argv[0] != NULL;
  const char **line;
  execve(path, argv, envp);
  if (errno != ENOEXEC) return;
  while (argv[count]) count++;
  line = __builtin_alloca((count + 3) * sizeof *line);
  line[0] = "/bin/sh";
  line[1] = path;
  line[2] = NULL;
  if (count > 0) memcpy((void *)(line + 2), (const void *)(argv + 1), count * sizeof *line);
  execve(line[0], (void *)line, envp);
}

/* These definitions hide all of the C library's functions that search PATH. */
PRAGMACC_ONCE int execvpe(const char *file, char *const argv[], char *const envp[]) {
  const char *rest = !*file || strchr(file, '/') ? "" : getenv("PATH");
  char path[PATH_MAX];
  int error = ENOENT;
  if (!rest) rest = "/bin:/usr/bin";
  do {
    int length = (int)strcspn(rest, ":");
    errno = ENAMETOOLONG;
    if (snprintf(path, sizeof path, "%.*s%s%s", length, rest, length ? "/" : "", file) < (int)sizeof path)
      exec_or_interpret(path, argv, envp);
    if (error != EACCES) error = errno;
    if (errno != EACCES && errno != ENOENT && errno != ENOTDIR) return -1;
    rest += length;
  } while (*rest++);
  errno = error;
  return -1;
}

PRAGMACC_ONCE int execvp(const char *file, char *const argv[]) { return execvpe(file, argv, environ); }

enum { LISTS_ARGUMENTS, SEARCHES_PATH, LISTS_VARIABLES };

static int exec_list(int form, const char *file, const char *first, va_list rest) {
  va_list counted;
  size_t count = 1, i;
  const char **arguments;
  char *const *vector;
  __builtin_va_copy(counted, rest);
  while (va_arg(counted, const char *)) count++;
  va_end(counted);
  arguments = __builtin_alloca((count + 1) * sizeof *arguments);
  for (arguments[0] = first, i = 1; i <= count; i++) arguments[i] = va_arg(rest, const char *);
  vector = (void *)arguments;
  return form == SEARCHES_PATH
             ? execvp(file, vector)
             : execve(file, vector, form == LISTS_VARIABLES ? va_arg(rest, char **) : environ);
}

#define EXEC_WITH_LIST(function, form, name)                                                                 \
  PRAGMACC_ONCE int function(const char *name, const char *arg, ...) {                                       \
    va_list rest;                                                                                            \
    int result;                                                                                              \
    va_start(rest, arg);                                                                                     \
    result = exec_list(form, name, arg, rest);                                                               \
    va_end(rest);                                                                                            \
    return result;                                                                                           \
  }
EXEC_WITH_LIST(execl, LISTS_ARGUMENTS, path)
EXEC_WITH_LIST(execlp, SEARCHES_PATH, file)
EXEC_WITH_LIST(execle, LISTS_VARIABLES, path)
