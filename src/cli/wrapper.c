#include "cli/wrapper.h"

#include "base/files.h"
#include "base/process.h"
#include "cli/edited_build.h"
#include "cli/engine_line.h"
#include "cli/messages.h"
#include "cli/own_options.h"
#include "cli/runtime_link.h"
#include "cli/source_scan.h"
#include "cli/translation.h"
#include "cli/words.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127 };

static int report_not_started(const char *program, int error) {
  CLI_ERROR("cannot run '%s': %s", program, strerror(error));
  return error == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
}

int become_command(Arena *arena, Strings command) {
  char **argv = process_argv(arena, command);
  execvp(argv[0], argv);
  return report_not_started(argv[0], errno);
}

static int become_compiler(const Job *job, Strings typed) {
  Arena *arena = job->arena;
  Strings words = cc_line_find(&job->line, CC_OWN) ? cc_line_words(arena, &job->line) : typed;
  if (job->needs_header) words_add(arena, &words, header_search_flags(arena));
  if (job_keeps_pragmas(job)) PUSH(arena, words, QUIET_PRAGMAS);
  if (!job->compiler.nested)
    words = with_runtime(arena, &job->compiler, &job->line, &job->options, words, (Strings){0});
  return become_command(arena, job_command(job, words));
}

static bool read_own_options(Job *job) {
  if (!own_options_from_environment(job->arena, &job->options)) return false;
  FOR_EACH(argument, job->line.arguments)
    if (argument->role == CC_OWN && !own_option_parse(job->arena, argument->words.items[0], &job->options))
      return false;
  return true;
}

/* The descriptor that an input stands for, or -1. */
static int descriptor_named(const char *path) {
  if (same(path, "-") || same(path, "/dev/stdin")) return STDIN_FILENO;
  if (!starts_with(path, "/dev/fd/") && !starts_with(path, "/proc/self/fd/")) return -1;
  char *end;
  long number = strtol(path_base(path), &end, 10);
  return *end || end == path_base(path) ? -1 : (int)number;
}

/* A stream can be read only once, so a copy takes its place. Returns false if the stream is lost; an input
 * that cannot be read counts as empty, and the compiler will say why. */
static bool read_input(Job *job, const char *path, Text *contents) {
  int stream = descriptor_named(path);
  if (stream < 0 || (!same(path, "-") && file_is_regular(path))) {
    if (file_is_regular(path)) read_file(path, contents);
    return true;
  }
  if (!read_descriptor(stream, contents)) return true;
  int copy = memory_file(text_string(contents), contents->length);
  if (copy < 0 || dup2(copy, stream) < 0) {
    CLI_ERROR("cannot hold the input '%s': %s", path, strerror(errno));
    return false;
  }
  close(copy);
  job->holds_stdin |= stream == STDIN_FILENO;
  return true;
}

static bool scan_input(Job *job, const CcArgument *input) {
  Text contents = {.arena = job->arena};
  if (!read_input(job, input->value, &contents)) return false;
  const char *name = same(input->value, "-") ? "<stdin>" : input->value;
  SourceSigns signs = source_scan(&job->line, name, &contents);
  job->needs_header |= signs.needs_header;
  bool is_compiled = input->input == INPUT_C && job->line.stop > STOP_PREPROCESSED;
  job->has_rewritten_source |= is_compiled && signs.is_rewritten;
  if (is_compiled && signs.may_be_annotated && (job->holds_stdin || file_is_regular(input->value)))
    PUSH(job->arena, job->sources,
         NEW(job->arena, JobSource, input, name, signs.place, .has_extend = signs.has_extend,
             .has_deferred = signs.has_deferred));
  return true;
}

static bool scan_inputs(Job *job) {
  if (job->line.stop == STOP_AT_ONCE) return true;
  FOR_EACH(argument, job->line.arguments)
    if (argument->input != INPUT_OPAQUE && !scan_input(job, argument)) return false;
  return true;
}

/* A source that only might be annotated gets no warning: most such have no annotation. */
static int compile_unchanged(Job *job, Strings typed, const char *reason) {
  bool may_go_on = true;
  FOR_EACH(source, job->sources)
    if (source->place) may_go_on &= job_keep_loops(job, source, reason);
  return may_go_on ? become_compiler(job, typed) : 1;
}

static int end_like(const Job *job, const ChildResult *compiler) {
  if (compiler->start_error) return report_not_started(job->compiler.command.items[0], compiler->start_error);
  if (compiler->signal) die_by_signal(compiler->signal);
  return compiler->status;
}

static int transform_and_compile(Job *job, Strings typed) {
  const char *obstacle = runtime_obstacle(job->arena, &job->compiler, &job->line);
  if (obstacle) return compile_unchanged(job, typed, obstacle);
  if (!workspace_open(job->arena, &job->workspace))
    return compile_unchanged(job, typed,
                             format(job->arena, "cannot make a temporary folder: %s", strerror(errno)));
  bool translated = translate_sources(job);
  if (!translated || !job_has_edits(job)) {
    workspace_close(&job->workspace);
    return translated ? become_compiler(job, typed) : 1;
  }
  ChildResult result = build_with_edits(job);
  workspace_close(&job->workspace);
  return end_like(job, &result);
}

int wrapper_run(Arena *arena, const char *own_name, Strings words) {
  Job job = {.arena = arena};
  int launcher_count = launcher_word_count(arena, words);
  if (!real_compiler_find(arena, own_name, words_slice(words, 0, launcher_count), &job.compiler)) return 1;
  Strings typed = {0};
  words_add(arena, &typed, job.compiler.flags);
  words_add(arena, &typed, words_after(words, launcher_count));
  job.line = cc_line_parse(arena, words_expand_response_files(arena, typed), job.compiler.is_cxx);
  /* The outer pragmacc has done the work. */
  if (job.compiler.nested) return become_compiler(&job, typed);
  if (!read_own_options(&job) || !scan_inputs(&job)) return 1;
  /* A compiler that is not there is the thing to report. */
  return job.sources.count && job.compiler.found ? transform_and_compile(&job, typed)
                                                 : become_compiler(&job, typed);
}
