/* Samples the call stack of each process's main thread, by that thread's processor time. The timer fires only
 * while the thread runs, so it interrupts no sleep, and it ends at an exec.
 *
 * A sample is one line: its weight, and then the file and the offset of each frame, with tabs between. */
#include "probes/probes.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define SAMPLE_SIGNAL (SIGRTMAX - 3)

enum { MOST_FRAMES = 64, OWN_FRAMES = 2 };

static char output[PATH_MAX], program[PATH_MAX], folder[PATH_MAX];
static char line[1 << 15]; /* only the main thread's handler uses it */

static size_t add_frame(size_t length, char *address) {
  struct dl_find_object found;
  if (_dl_find_object(address, &found) != 0) return length;
  const char *name = *found.dlfo_link_map->l_name ? found.dlfo_link_map->l_name : program;
  size_t room = sizeof line - 1 - length;
  int added = snprintf(line + length, room, "\t%s%s%s\t%lx", *name == '/' ? "" : folder,
                       *name == '/' ? "" : "/", name, (unsigned long)address - found.dlfo_link_map->l_addr);
  return (size_t)added < room ? length + (size_t)added : length;
}

/* A return address may belong to the next line. The file is opened each time, since the program may close or
 * reuse any descriptor. */
static void take_sample(int number, siginfo_t *details, void *context) {
  void *frames[MOST_FRAMES];
  int saved = errno, count = backtrace(frames, MOST_FRAMES);
  size_t length = (size_t)snprintf(line, sizeof line, "%d", 1 + details->si_overrun);
  (void)number, (void)context;
  for (int i = OWN_FRAMES; i < count; i++) length = add_frame(length, (char *)frames[i] - (i > OWN_FRAMES));
  line[length++] = '\n';
  int file = open(output, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (file >= 0 && (write(file, line, length) < 0) + close(file) != 0) *output = '\0';
  errno = saved;
}

static void start_timer(void) {
  struct sigevent event = {
      .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL, ._sigev_un._tid = gettid()};
  struct timespec period = {0, 1000000000 / SAMPLES_PER_SECOND};
  timer_t timer;
  if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0)
    timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
}

/* The first backtrace loads the unwinder, which a signal handler could not. */
static __attribute__((constructor)) void start_sampling(void) {
  const char *path = getenv(SAMPLES_VARIABLE);
  int saved = errno;
  void *frame;
  if (path && realpath("/proc/self/exe", program) && getcwd(folder, sizeof folder)) {
    snprintf(output, sizeof output, "%s", path);
    backtrace(&frame, 1);
    sigaction(SAMPLE_SIGNAL,
              &(struct sigaction){.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART}, NULL);
    pthread_atfork(NULL, NULL, start_timer);
    start_timer();
  }
  errno = saved;
}
