#include "cli/translation.h"

#include "base/files.h"
#include "cli/companions.h"
#include "cli/engine_line.h"
#include "cli/foreign_objects.h"
#include "cli/keep.h"
#include "cli/words.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The name makes a compiler call its outputs what it would for "-". Returns the path, or NULL. */
static const char *save_stdin(const Job *job) {
  const char *path = format(job->arena, "%s/-.c", job->workspace.folder);
  Text input = {.arena = job->arena}, saved = {.arena = job->arena};
  if (lseek(STDIN_FILENO, 0, SEEK_SET) != 0 || !read_descriptor(STDIN_FILENO, &input)) return NULL;
  size_t mark = starts_with(text_string(&input), "\xEF\xBB\xBF") ? 3 : 0;
  text_add(&saved, "#line 1 \"<stdin>\"\n");
  text_append(&saved, text_string(&input) + mark, input.length - mark);
  return write_file(path, saved.data, saved.length) ? path : NULL;
}

/* A failure leaves its cause in errno. */
static bool prepare_request(const Job *job, const JobSource *source, Request *request) {
  *request =
      (Request){job->options, source->argument->value, job->compiler.command, .out_dir = source->out_dir};
  if (job_source_is_stdin(source)) {
    request->source = save_stdin(job);
    words_add(job->arena, &request->flags, WORDS("-iquote", "."));
  }
  words_add(job->arena, &request->flags, engine_flags(job->arena, &job->line));
  return request->source && make_directory(job->arena, source->out_dir);
}

static const char *describe_failure(Arena *arena, const char *engine, const ChildResult *result) {
  if (result->start_error) return format(arena, "cannot run '%s': %s", engine, strerror(result->start_error));
  if (result->signal)
    return format(arena, "internal error: the engine was killed (%s)", strsignal(result->signal));
  return format(arena, "internal error: the engine ended with status %d", result->status);
}

static bool translate_source(Job *job, JobSource *source) {
  Arena *arena = job->arena;
  Request request;
  if (!prepare_request(job, source, &request))
    return job_keep_loops(job, source,
                          format(arena, "cannot write in '%s': %s", job->workspace.folder, strerror(errno)));
  Strings command = engine_line_print(arena, "translate", &request);
  ChildResult result = workspace_run(&job->workspace, command, ERRORS_SHOWN);
  switch (result.status) {
  case ENGINE_DONE:
    source->edited =
        format(arena, "%s/" SHADOW_SOURCE_FOLDER "/%s", source->out_dir, path_base(request.source));
    return (!job->options.keep || keep_generated_files(arena, source, job->options.keep)) &&
           compile_companions(job, source) && compile_foreign_kernels(job, source);
  case ENGINE_UNCHANGED: return true;
  case ENGINE_REFUSED: job_remove_output(job, source); return false;
  default: return job_keep_loops(job, source, describe_failure(arena, command.items[0], &result));
  }
}

bool translate_sources(Job *job) {
  bool may_go_on = true;
  FOR_EACH(source, job->sources) {
    /* The ending keeps one folder's path from being a prefix of another's. */
    source->out_dir = format(job->arena, "%s/%d.out", job->workspace.folder, source_index);
    may_go_on &= translate_source(job, source);
  }
  return may_go_on;
}
