#include "base/files.h"
#include "driver/driver.h"

#include <errno.h>
#include <unistd.h>

bool stderr_takes_colour(void) {
  const char *terminal = getenv("TERM"), *refusal = getenv("NO_COLOR");
  return terminal && !same(terminal, "dumb") && !(refusal && *refusal) && isatty(STDERR_FILENO);
}

void cli_message(MessageKind kind, const char *place, const char *format, ...) {
  Arena *arena = arena_new();
  va_list arguments;
  va_start(arguments, format);
  const char *text = vformat(arena, format, arguments);
  va_end(arguments);
  const char *label = kind == MESSAGE_ERROR ? "error" : "warning";
  const char *colour = kind == MESSAGE_ERROR ? "31" : "35";
  if (stderr_takes_colour())
    fprintf(stderr, "\033[1m%s: \033[%sm%s:\033[m %s\n", place, colour, label, text);
  else
    fprintf(stderr, "%s: %s: %s\n", place, label, text);
  arena_free(arena);
}

bool cli_print(const char *bytes, size_t length) {
  return write_descriptor(STDOUT_FILENO, bytes, length) ||
         CLI_FAIL("cannot write to standard output: %s", strerror(errno));
}

const char *cli_suggestion(Arena *arena, const char *word, Strings candidates) {
  const char *closest = closest_word(word, candidates);
  return closest ? format(arena, "; did you mean '%s'?", closest) : "";
}
