#include "base/files.h"
#include "driver/driver.h"
#include "wrapper/inputs.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The descriptor that an input stands for, or -1. */
static int descriptor_named(const char *path) {
  if (same(path, "-") || same(path, "/dev/stdin")) return STDIN_FILENO;
  if (!starts_with(path, "/dev/fd/") && !starts_with(path, "/proc/self/fd/")) return -1;
  char *end;
  long number = strtol(path_base(path), &end, 10);
  return *end || end == path_base(path) ? -1 : (int)number;
}

bool names_descriptor(const char *path) { return descriptor_named(path) >= 0; }

static bool report_lost(const char *path) {
  return CLI_FAIL("cannot hold the input '%s': %s", path, strerror(errno));
}

/* A copy takes the stream's place. */
static bool hold_descriptor(HeldStreams *held, const char *path, int stream, Text *contents) {
  if (stream < 0 || !read_descriptor(stream, contents)) return true;
  int copy = memory_file(text_string(contents), contents->length);
  if (copy < 0 || dup2(copy, stream) < 0) return report_lost(path);
  close(copy);
  held->has_stdin |= stream == STDIN_FILENO;
  return true;
}

static bool hold_pipe(HeldStreams *held, const char *path, Text *contents) {
  HeldPipe *pipe = NEW(contents->arena, HeldPipe, path, {.arena = contents->arena});
  if (!read_file(path, &pipe->contents)) return report_lost(path);
  PUSH(contents->arena, held->pipes, pipe);
  text_append(contents, text_string(&pipe->contents), pipe->contents.length);
  return true;
}

bool streams_read(HeldStreams *held, const char *path, Text *contents) {
  struct stat status;
  bool exists = !same(path, "-") && stat(path, &status) == 0;
  if (exists && S_ISREG(status.st_mode))
    read_file(path, contents);
  else if (names_descriptor(path))
    return hold_descriptor(held, path, descriptor_named(path), contents);
  else if (exists && S_ISFIFO(status.st_mode))
    return hold_pipe(held, path, contents);
  return true;
}

const HeldPipe *streams_pipe(const HeldStreams *held, const char *path) {
  return FIND(pipe, held->pipes, same(pipe->path, path));
}

/* The compiler may end without opening the pipe, so the writer dies with this process. */
static void offer_again(HeldPipe *pipe) {
  pid_t parent = getpid();
  if (pipe->writer > 0 && kill(pipe->writer, SIGKILL) == 0) waitpid(pipe->writer, NULL, 0);
  if ((pipe->writer = fork()) != 0) return;
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
    write_file(pipe->path, text_string(&pipe->contents), pipe->contents.length);
  _exit(0);
}

void streams_rewind(const HeldStreams *held, Strings arguments) {
  if (held->has_stdin) lseek(STDIN_FILENO, 0, SEEK_SET);
  FOR_EACH(pipe, held->pipes)
    if (strings_contain(arguments, pipe->path)) offer_again(pipe);
}
