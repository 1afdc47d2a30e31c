#include "base/process.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

char **process_argv(Arena *arena, Strings command) {
  char **argv = NEW_ARRAY(arena, char *, command.count + 1);
  FOR_EACH(word, command) argv[word_index] = (char *)word;
  return argv;
}

bool process_capture(Strings command, Text *output) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return false;
  char **argv = process_argv(output->arena, command);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child;
  bool started = argv[0] && posix_spawnp(&child, argv[0], &actions, NULL, argv, environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  bool read = started && read_descriptor(ends[0], output);
  close(ends[0]);
  int status = 1;
  while (started && waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return read && status == 0;
}

double monotonic_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int processor_count(void) {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}
