#include "wrapper/job.h"
#include "base/files.h"
#include "base/process.h"
#include "driver/words.h"
#include "front/front.h"
#include "rewrite/markers.h"

#include <sys/stat.h>
#include <unistd.h>

bool job_source_is_stdin(const JobSource *source) { return same(source->argument->value, "-"); }

bool job_source_has_file(const Job *job, const JobSource *source, const char *name) {
  return source->edited && file_exists(format(job->arena, "%s/%s", source->out_dir, name));
}

Strings job_source_flags(const Job *job, const JobSource *source) {
  Strings flags = {0};
  const char *folder = path_folder(job->arena, source->argument->value);
  if (source->copy) words_add(job->arena, &flags, WORDS("-iquote", *folder ? folder : "."));
  return flags;
}

bool job_has_edits(const Job *job) { return ANY(source, job->sources, source->edited); }

bool job_keeps_pragmas(const Job *job) { return ANY(source, job->sources, source->kept); }

Annotations active_annotations(const Job *job, const JobSource *source) {
  Arena *arena = job->arena;
  const CcArgument *input = source->argument;
  if (input->input == INPUT_PREPROCESSED || source->signs.unread_header) return source->signs.annotations;
  Strings words = cc_line_parse_flags(arena, &job->textual_line);
  words_add(arena, &words, header_search_flags(arena));
  words_add(arena, &words, WORDS("-E", "-w", ANALYSING_FLAG, "-x", input->input == INPUT_C ? "c" : "c++"));
  words_add(arena, &words, job_source_flags(job, source));
  PUSH(arena, words, source->copy ? source->copy : input->value);
  Text output = {.arena = arena};
  return process_capture(job_command(job, words), &output) ? preprocessed_annotations(&output)
                                                           : source->signs.annotations;
}

/* Why a warning is not enough, as the end of a message; or NULL. */
static const char *why_it_cannot_be_kept(const Job *job, Annotations active) {
  if (active.has_extend) return "; as written, an 'extend' region means something else";
  if (active.has_pragma && job->options.target >= TARGET_CUDA)
    return "; as written, they would not fetch data that other files leave on this target";
  return job->options.strict ? " [--strict]" : NULL;
}

bool job_keep_loops(const Job *job, JobSource *source, const char *reason) {
  source->edited = NULL;
  Annotations active = active_annotations(job, source);
  source->kept = active.has_pragma;
  if (!active.has_pragma && !active.has_deferred && !active.has_extend && !source->signs.unread_header)
    return true;
  const char *why = why_it_cannot_be_kept(job, active);
  if (!active.has_deferred && !why) {
    cli_message(MESSAGE_WARNING, source->signs.place, "the loops of '%s' are kept as written: %s",
                source->name, reason);
    return true;
  }
  cli_message(MESSAGE_ERROR, source->signs.place, "the %s of '%s' cannot be transformed: %s%s",
              active.has_deferred ? "deferred arrays" : "loops", source->name, reason,
              active.has_deferred ? "" : why);
  job_remove_output(job, source);
  return false;
}

void job_remove_output(const Job *job, const JobSource *source) {
  const char *output = cc_line_output_of(job->arena, &job->line, source->argument->value);
  /* Not a device, and not a link such as /dev/stdout. */
  struct stat status;
  if (!output || lstat(output, &status) != 0 || !S_ISREG(status.st_mode)) return;
  FOR_EACH(argument, job->line.arguments)
    if (argument->role == CC_INPUT && same_file(argument->value, output)) return;
  unlink(output);
}

Strings job_command(const Job *job, Strings arguments) {
  streams_rewind(&job->streams, arguments);
  Strings command = job->compiler.command;
  /* The code in such a source may be stale, even if the loop has since lost its pragma. */
  if (job->has_rewritten_source)
    command = words_concat(job->arena, command, WORDS("-D" DISABLING_MACRO, "-D" REGENERATING_MACRO));
  return words_concat(job->arena, command, words_fit_for_exec(job->arena, arguments));
}

ChildResult job_run_compiler(Job *job, Strings arguments) {
  return workspace_run(&job->workspace, job_command(job, arguments), ERRORS_CAPTURED);
}

Strings job_source_note(const Job *job, const JobSource *source, const char *name) {
  Text text = {.arena = job->arena};
  if (source->edited) read_file(format(job->arena, "%s/%s", source->out_dir, name), &text);
  return words_parse(job->arena, text_string(&text));
}
