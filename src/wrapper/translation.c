/* Runs the engine on a job's sources. */
#include "base/files.h"
#include "driver/words.h"
#include "wrapper/job.h"

#include <errno.h>
#include <unistd.h>

/* The copy's name makes a compiler call its outputs what it would for the stream. */
static bool save_stream(const Job *job, JobSource *source, const Text *input) {
  const char *folder = format(job->arena, "%s.stream", source->out_dir);
  const char *name = job_source_is_stdin(source) ? "-.c" : path_base(source->name);
  const char *path = format(job->arena, "%s/%s", folder, name);
  Text saved = {.arena = job->arena};
  size_t mark = starts_with(text_string(input), "\xEF\xBB\xBF") ? 3 : 0;
  text_add(&saved, "#line 1 %s\n", quoted(job->arena, source->name));
  text_append(&saved, text_string(input) + mark, input->length - mark);
  if (make_directory(job->arena, folder) && write_file(path, saved.data, saved.length)) source->copy = path;
  return source->copy;
}

static bool save_if_stream(const Job *job, JobSource *source) {
  const HeldPipe *pipe = streams_pipe(&job->streams, source->argument->value);
  if (pipe) return save_stream(job, source, &pipe->contents);
  Text input = {.arena = job->arena};
  return !job_source_is_stdin(source) ||
         (lseek(STDIN_FILENO, 0, SEEK_SET) == 0 && read_descriptor(STDIN_FILENO, &input) &&
          save_stream(job, source, &input));
}

/* The edited file can stand for the -include flags only if they reach no other source. */
static bool may_edit_forced_includes(const CcLine *line) {
  return !ANY(argument, line->arguments,
              argument->role == CC_FORCED_INCLUDE && !cc_argument_includes_text(argument)) &&
         cc_line_source_count(line) == 1;
}

static bool is_source_file(const CcArgument *argument) {
  return argument->input == INPUT_C && !names_descriptor(argument->value) && file_is_regular(argument->value);
}

static Strings siblings_of(const Job *job, const JobSource *source) {
  Strings paths = {0};
  FOR_EACH(argument, job->line.arguments)
    if (argument != source->argument && is_source_file(argument)) PUSH(job->arena, paths, argument->value);
  return paths;
}

/* A failure leaves its cause in errno. */
static bool prepare_request(const Job *job, JobSource *source, Request *request) {
  if (!save_if_stream(job, source)) return false;
  Strings flags =
      words_concat(job->arena, job_source_flags(job, source), engine_flags(job->arena, &job->textual_line));
  *request = (Request){job->options,
                       source->copy ? source->copy : source->argument->value,
                       job->compiler.command,
                       flags,
                       .out_dir = source->out_dir,
                       .siblings = siblings_of(job, source),
                       .exports = source->exports,
                       .edits_forced_includes = may_edit_forced_includes(&job->textual_line),
                       .measures_coverage = measures_coverage(&job->line)};
  return make_directory(job->arena, source->out_dir);
}

/* If the compiler takes the source as the user gave it, its annotations must not be dropped in silence. */
static bool leave_to_compiler(Job *job, JobSource *source) {
  Strings words = cc_line_compile_flags(job->arena, &job->line);
  words_add(job->arena, &words, header_search_flags(job->arena));
  words_add(job->arena, &words, WORDS(QUIET_PRAGMAS, "-fsyntax-only", "-x", "c", source->argument->value));
  ChildResult result = job_run_compiler(job, words);
  return !child_succeeded(&result) ||
         job_keep_loops(job, source, "the compiler rejects it under the flags with which pragmacc reads it");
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
  ChildResult result =
      workspace_run(&job->workspace, command, source->translations++ ? ERRORS_CAPTURED : ERRORS_SHOWN);
  switch (result.status) {
  case ENGINE_DONE:
    source->edited =
        format(arena, "%s/" SHADOW_SOURCE_FOLDER "/%s", source->out_dir, path_base(request.source));
    source->kept = request.measures_coverage;
    return (!job->options.keep || keep_generated_files(arena, source, job->options.keep)) &&
           compile_auxiliary_units(job, source);
  case ENGINE_UNCHANGED: source->kept = request.measures_coverage; return true;
  case ENGINE_UNREAD: return leave_to_compiler(job, source);
  case ENGINE_REFUSED: job_remove_output(job, source); return false;
  default: return job_keep_loops(job, source, describe_failure(arena, command.items[0], &result));
  }
}

/* A source with no annotation joins the job once another relies on one of its bodies. */
static void request_export(Job *job, const char *path, const char *function) {
  const CcArgument *argument =
      FIND(each, job->line.arguments, is_source_file(each) && same_file(each->value, path));
  JobSource *source = FIND(each, job->sources, each->argument == argument);
  if (!argument) return;
  if (!source) {
    SourceSigns signs = {.place = format(job->arena, "%s:1:1", argument->value)};
    PUSH(job->arena, job->sources, source = NEW(job->arena, JobSource, argument, argument->value, signs));
  }
  strings_push_unique(job->arena, &source->exports, function);
}

/* One that was translated before it was asked for a body is translated again. Its messages have been shown.
 */
static JobSource *next_to_translate(const Job *job) {
  JobSource *fresh = FIND(source, job->sources, !source->out_dir);
  return fresh ? fresh : FIND(source, job->sources, source->exported < source->exports.count);
}

bool translate_sources(Job *job) {
  bool may_go_on = true;
  int count = 0;
  for (JobSource *source; (source = next_to_translate(job));) {
    /* The ending keeps one folder's path from being a prefix of another's. */
    source->out_dir = format(job->arena, "%s/%d.out", job->workspace.folder, count++);
    source->exported = source->exports.count;
    source->edited = NULL;
    source->objects.count = 0;
    may_go_on &= translate_source(job, source);
    Strings imports = job_source_note(job, source, SHADOW_IMPORTS);
    for (int i = 0; i + 1 < imports.count; i += 2)
      request_export(job, imports.items[i], imports.items[i + 1]);
  }
  return may_go_on;
}
