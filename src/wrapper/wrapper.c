#include "wrapper/wrapper.h"
#include "base/files.h"
#include "base/process.h"
#include "driver/driver.h"
#include "driver/words.h"
#include "rewrite/markers.h"
#include "wrapper/runtime_link.h"

#include <errno.h>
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
  if (job->preprocesses_for_cache) words_add(arena, &words, WORDS("-dD", "-D" TRANSFORMED_MACRO));
  if (!job->compiler.nested) words = with_runtime(job, words, (Strings){0});
  return become_command(arena, job_command(job, words));
}

static bool read_own_options(Job *job) {
  if (!own_options_from_environment(job->arena, &job->options)) return false;
  return !ANY(argument, job->line.arguments,
              argument->role == CC_OWN &&
                  !own_option_parse(job->arena, argument->words.items[0], &job->options));
}

/* Generated code, which -save-temps or a rewritten source may show, still has some of its pragmas. */
static SourceSigns scan_preprocessed(const Text *contents) {
  const char *text = text_string(contents);
  if (strstr(text, "\"<pragmacc>\"") || strstr(text, RUNTIME_FILE "\"")) return (SourceSigns){0};
  Annotations found = preprocessed_annotations(contents);
  return (SourceSigns){found.has_pragma || found.has_deferred, .annotations = found};
}

/* Only C is transformed. Deferred arrays may well reach C++ through a header, and stay unused there. */
static bool check_other_language(const Job *job, JobSource *source) {
  if (source->argument->input == INPUT_PREPROCESSED)
    return job_keep_loops(job, source, "it is already preprocessed");
  if (!source->signs.annotations.has_extend && !source->signs.annotations.has_deferred) return true;
  Annotations active = active_annotations(job, source);
  if (active.has_extend) return job_keep_loops(job, source, "it is not compiled as C");
  if (active.has_deferred)
    cli_message(MESSAGE_WARNING, source->signs.place,
                "'%s' is not compiled as C, so its deferred arrays have a fixed capacity", source->name);
  return true;
}

static bool scan_input(Job *job, const CcArgument *input) {
  Text contents = {.arena = job->arena};
  if (!streams_read(&job->streams, input->value, &contents)) return false;
  bool is_read = contents.length > 0 || file_exists(input->value) || same(input->value, "-");
  const char *name = same(input->value, "-") ? "<stdin>" : input->value;
  SourceSigns signs = input->input == INPUT_PREPROCESSED ? scan_preprocessed(&contents)
                                                         : source_scan(&job->textual_line, name, &contents);
  job->needs_header |= signs.needs_header;
  /* ccache sets this variable for the compiler that it starts. */
  job->preprocesses_for_cache |=
      job->line.stop == STOP_PREPROCESSED && signs.may_be_annotated && getenv("CCACHE_DISABLE");
  if (job->line.stop <= STOP_PREPROCESSED || input->input == INPUT_HEADER) return true;
  job->has_rewritten_source |= input->input == INPUT_C && signs.is_rewritten;
  if (!is_read || (!signs.may_be_annotated && !signs.unread_header)) return true;
  if (!signs.place) signs.place = format(job->arena, "%s:1:1", name);
  JobSource *source = NEW(job->arena, JobSource, input, name, signs);
  if (input->input != INPUT_C) return signs.is_rewritten || check_other_language(job, source);
  if (signs.unread_header)
    return job_keep_loops(job, source, format(job->arena, "'%s' can be read only once", signs.unread_header));
  PUSH(job->arena, job->sources, source);
  return true;
}

static bool scan_inputs(Job *job) {
  if (job->line.stop == STOP_AT_ONCE) return true;
  FOR_EACH(argument, job->line.arguments)
    if (argument->role == CC_FORCED_INCLUDE && names_descriptor(argument->value) &&
        !streams_read(&job->streams, argument->value, &(Text){.arena = job->arena}))
      return false;
  job->textual_line = without_precompiled_headers(job->arena, &job->line, job->compiler.command);
  FOR_EACH(argument, job->line.arguments)
    if (argument->input != INPUT_OPAQUE && !scan_input(job, argument)) return false;
  return true;
}

static int compile_unchanged(Job *job, Strings typed, const char *reason) {
  bool may_go_on = true;
  FOR_EACH(source, job->sources) may_go_on &= job_keep_loops(job, source, reason);
  return may_go_on ? become_compiler(job, typed) : 1;
}

static int end_like(const Job *job, const ChildResult *compiler) {
  if (compiler->start_error) return report_not_started(job->compiler.command.items[0], compiler->start_error);
  if (compiler->signal) die_by_signal(compiler->signal);
  return compiler->status;
}

static int transform_and_compile(Job *job, Strings typed) {
  const char *obstacle = runtime_obstacle(job);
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

/* After clang's `--` all words are inputs, also any that were added. Most inputs do without it. */
static Strings without_end_of_options(Arena *arena, Strings words) {
  int end = words.count - 1;
  while (end >= 0 && words.items[end][0] != '-') end--;
  if (end < 0 || !same(words.items[end], "--")) return words;
  return words_concat(arena, words_slice(words, 0, end), words_after(words, end + 1));
}

int wrapper_run(Arena *arena, const char *own_name, Strings words) {
  Job job = {.arena = arena};
  int launcher_count = launcher_word_count(arena, words);
  if (!real_compiler_find(arena, own_name, words_slice(words, 0, launcher_count), &job.compiler)) return 1;
  Strings typed = words_concat(arena, job.compiler.flags,
                               without_end_of_options(arena, words_after(words, launcher_count)));
  job.line = cc_line_parse(arena, words_expand_response_files(arena, typed), job.compiler.is_cxx);
  /* The outer pragmacc has done the work. */
  if (job.compiler.nested) return become_compiler(&job, typed);
  if (!read_own_options(&job) || !scan_inputs(&job)) return 1;
  note_precompiled_header(arena, &job.line);
  /* A compiler that is not there is the thing to report. */
  return job.sources.count && job.compiler.found ? transform_and_compile(&job, typed)
                                                 : become_compiler(&job, typed);
}
