/* Adds to the files that -MD and its like write, for inputs that the compiler never sees. */
#include "base/files.h"
#include "wrapper/job.h"

#include <errno.h>

static const char *with_suffix_d(Arena *arena, const char *path) {
  return format(arena, "%s.d", path_without_suffix(arena, path));
}

/* -MF FILE, or the preprocessor's own -MD FILE. */
static const char *named_file(const CcLine *line) {
  const char *file = NULL;
  FOR_EACH(argument, line->arguments) {
    const char *option = argument->role == CC_DEPENDENCY ? argument->plain_words.items[0] : "";
    if (starts_with(option, "-MF") ||
        (word_in(option, "-MD -MMD -dependency-file") && argument->plain_words.count == 2))
      file = argument->value;
  }
  return file;
}

static const char *file_from_environment(Arena *arena) {
  const char *value =
      getenv("DEPENDENCIES_OUTPUT") ? getenv("DEPENDENCIES_OUTPUT") : getenv("SUNPRO_DEPENDENCIES");
  return value ? arena_strndup(arena, value, strcspn(value, " ")) : NULL;
}

/* NULL if none is written. With no -o, gcc puts `a-` before the names of what a link's sources leave. */
static const char *dependency_file(const Job *job, const JobSource *source) {
  const CcArgument *output = cc_line_find(&job->line, CC_OUTPUT);
  if (!cc_line_find(&job->line, CC_DEPENDENCY)) return file_from_environment(job->arena);
  if (named_file(&job->line)) return named_file(&job->line);
  if (output) return with_suffix_d(job->arena, output->value);
  const char *own = with_suffix_d(job->arena, path_base(source->argument->value));
  const char *linked = format(job->arena, "a-%s", own);
  return job->line.stop == STOP_LINKED && file_exists(linked) ? linked : own;
}

static bool wants_phony_targets(const CcLine *line) {
  return ANY(argument, line->arguments, argument->role == CC_DEPENDENCY && same(argument->value, "-MP"));
}

static const char *escaped_for_make(Arena *arena, const char *path) {
  Text text = {.arena = arena};
  for (; *path; path++)
    text_add(&text, "%s%c", strchr(" \t#", *path) ? "\\" : *path == '$' ? "$" : "", *path);
  return text_string(&text);
}

static size_t length_of_first_rule(const char *rules) {
  const char *end = strchrnul(rules, '\n');
  while (*end && end > rules && end[-1] == '\\') end = strchrnul(end + 1, '\n');
  return (size_t)(end - rules);
}

bool add_dependency(const Job *job, const JobSource *source, const char *path) {
  Arena *arena = job->arena;
  const char *file = dependency_file(job, source), *name = escaped_for_make(arena, path);
  Text old = {.arena = arena};
  if (!file || !file_is_regular(file) || !read_file(file, &old) || old.length == 0 ||
      strstr(old.data, format(arena, "\n %s\n", name)) || strstr(old.data, format(arena, "\n %s \\\n", name)))
    return true;
  size_t first = length_of_first_rule(old.data);
  const char *rules = format(arena, "%.*s \\\n %s%s%s", (int)first, old.data, name, old.data + first,
                             wants_phony_targets(&job->line) ? format(arena, "%s:\n", name) : "");
  return write_file(file, rules, strlen(rules)) || CLI_FAIL("cannot write '%s': %s", file, strerror(errno));
}
