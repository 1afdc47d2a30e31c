/* Runs the user's command with edited files in the place of the originals. It is never split into steps: an
 * edited file has its original's base name, so the compiler names outputs and side files (.gcno, .dwo) as it
 * would have. */
#include "base/files.h"
#include "driver/words.h"
#include "wrapper/job.h"
#include "wrapper/runtime_link.h"

#include <errno.h>
#include <unistd.h>

static const JobSource *edited_source(const Job *job, const CcArgument *argument) {
  return FIND(source, job->sources, source->argument == argument && source->edited);
}

/* Whether the edited files define TRANSFORMED_MACRO themselves, because a -D would reach the line's other
 * sources too. Only a header from -include needs it that early. */
static bool defines_in_text(const Job *job) {
  return !cc_line_find(&job->textual_line, CC_FORCED_INCLUDE) && cc_line_source_count(&job->line) > 1;
}

/* The test marks the macro as used. */
static bool define_in_text(Arena *arena, const JobSource *source) {
  Text text = text_from(arena, "#define " TRANSFORMED_MACRO " 1\n#if " TRANSFORMED_MACRO "\n#endif\n");
  bool is_written = read_file(source->edited, &text) && write_file(source->edited, text.data, text.length);
  if (is_written) copy_times(source->name, source->edited);
  return is_written;
}

/* clang can read one file under another's name, so that nothing it writes knows of the copy. */
static Strings remapping_flags(const Job *job, const JobSource *source) {
  Strings flags = {0};
  if (job_source_has_file(job, source, SHADOW_FOR_CLANG) && !source->copy && !strchr(source->name, ';'))
    words_add(job->arena, &flags,
              WORDS("-Xclang", "-remap-file", "-Xclang",
                    format(job->arena, "%s;%s", source->name, source->edited)));
  return flags;
}

static bool is_taken_over(const Job *job, const CcArgument *argument) {
  return ANY(source, job->sources,
             argument->role == CC_FORCED_INCLUDE && job_source_has_file(job, source, SHADOW_HAS_INCLUDES));
}

/* Those that must come before the user's. */
static Strings leading_flags(const Job *job) {
  Strings flags = {0};
  if (stderr_takes_colour()) PUSH(job->arena, flags, "-fdiagnostics-color=always");
  if (!defines_in_text(job) && job_has_edits(job)) PUSH(job->arena, flags, "-D" TRANSFORMED_MACRO);
  FOR_EACH(source, job->sources)
    if (source->edited) words_add(job->arena, &flags, job_source_flags(job, source));
  if (job_has_edits(job)) words_add(job->arena, &flags, instrumentation_flags(job->arena, &job->line));
  return flags;
}

static void show_messages(const Job *job, const ChildResult *result) {
  Text messages = hide_paths_in_messages(job, result->errors);
  write_descriptor(STDERR_FILENO, text_string(&messages), messages.length);
}

static ChildResult parse_originals(Job *job, bool as_transformed) {
  Strings words = {0};
  FOR_EACH(argument, job->line.arguments)
    if (argument->role != CC_OWN && !cc_argument_asks_for_entry(argument))
      words_add(job->arena, &words, argument->words);
  words_add(job->arena, &words, header_search_flags(job->arena));
  words_add(job->arena, &words, WORDS("-fsyntax-only", "-w"));
  if (as_transformed) PUSH(job->arena, words, "-D" TRANSFORMED_MACRO);
  return job_run_compiler(job, words);
}

/* Under -fsyntax-only, unlike -E, the user's own line gives these files their usual names and targets. */
static ChildResult write_dependency_files(Job *job) {
  if (!cc_line_find(&job->line, CC_DEPENDENCY) && !getenv("DEPENDENCIES_OUTPUT") &&
      !getenv("SUNPRO_DEPENDENCIES"))
    return (ChildResult){0};
  ChildResult result = parse_originals(job, true);
  /* With the macro, pragmacc.h may leave names for the engine to replace. */
  if (!child_succeeded(&result)) result = parse_originals(job, false);
  FOR_EACH(source, job->sources) {
    Strings unseen = job_source_note(job, source, SHADOW_INPUTS);
    if (source->edited && job->options.tuned_params) PUSH(job->arena, unseen, job->options.tuned_params);
    FOR_EACH(path, unseen)
      if (!add_dependency(job, source, path)) result.status = 1;
  }
  unsetenv("DEPENDENCIES_OUTPUT");
  unsetenv("SUNPRO_DEPENDENCIES");
  return result;
}

static ChildResult run_whole_line(Job *job) {
  Arena *arena = job->arena;
  Strings words = leading_flags(job);
  FOR_EACH(argument, job->textual_line.arguments) {
    const JobSource *source = edited_source(job, argument);
    if (source && remapping_flags(job, source).count == 0)
      PUSH(arena, words, source->edited);
    else if (argument->role != CC_OWN && argument->role != CC_DEPENDENCY && !is_taken_over(job, argument))
      words_add(arena, &words, argument->words);
  }
  words_add(arena, &words, header_search_flags(arena));
  FOR_EACH(source, job->sources) {
    if (source->edited) words_add(arena, &words, hiding_flags(job, source));
    words_add(arena, &words, remapping_flags(job, source));
  }
  if (job_keeps_pragmas(job)) PUSH(arena, words, QUIET_PRAGMAS);
  words_add(arena, &words, contraction_flags(job));
  Strings auxiliary_units = auxiliary_words(job);
  words_add(arena, &words, auxiliary_units);
  return job_run_compiler(job, with_runtime(job, words, auxiliary_units));
}

/* One file, with no link and no output of the user's, so that a failure is the file's own. */
static ChildResult compile_alone(Job *job, Strings words, const char *path, bool is_edited) {
  Arena *arena = job->arena;
  CcLine line = {0};
  FOR_EACH(argument, job->textual_line.arguments)
    if (!is_edited || !is_taken_over(job, argument)) PUSH(arena, line.arguments, argument);
  words_add(arena, &words, cc_line_compile_flags(arena, &line));
  PUSH(arena, words, QUIET_PRAGMAS);
  words_add(arena, &words, header_search_flags(arena));
  const char *object = format(arena, "%s/alone.o", job->workspace.folder);
  words_add(arena, &words, WORDS("-c", "-o", object, "-x", "c", path));
  return job_run_compiler(job, words);
}

/* Drops the edit if it does not compile. Returns whether the build may go on. */
static bool check_edit(Job *job, JobSource *source) {
  ChildResult edited = compile_alone(job, leading_flags(job), source->edited, true);
  if (child_succeeded(&edited)) return true;
  ChildResult original = compile_alone(job, (Strings){0}, source->argument->value, false);
  if (!child_succeeded(&original)) {
    source->edited = NULL;
    source->kept = true;
    return true;
  }
  if (job->options.strict) show_messages(job, &edited);
  return job_keep_loops(job, source, "internal error: the generated code did not compile");
}

static ChildResult failure(const Job *job) {
  return (ChildResult){.status = 1, .errors = {.arena = job->arena}};
}

static ChildResult recover(Job *job, ChildResult first) {
  bool may_go_on = true, dropped = false;
  FOR_EACH(source, job->sources) {
    if (!source->edited) continue;
    may_go_on &= check_edit(job, source);
    dropped |= !source->edited;
  }
  if (!may_go_on) return failure(job);
  return dropped ? run_whole_line(job) : first;
}

static bool prepare_edits(Job *job) {
  bool may_go_on = true;
  FOR_EACH(source, job->sources)
    if (defines_in_text(job) && source->edited && !define_in_text(job->arena, source))
      may_go_on &= job_keep_loops(
          job, source, format(job->arena, "cannot write '%s': %s", source->edited, strerror(errno)));
  return may_go_on;
}

/* Each as one text that words_parse reads, so that an option and its value go together. */
static Strings added_flags(const Job *job) {
  Arena *arena = job->arena;
  Strings single = instrumentation_flags(arena, &job->line), all = {0};
  words_add(arena, &all, WORDS("-fdiagnostics-color=always", "-D " TRANSFORMED_MACRO));
  FOR_EACH(source, job->sources) {
    if (source->edited) words_add(arena, &single, hiding_flags(job, source));
    Strings remapping = remapping_flags(job, source);
    if (remapping.count > 0) PUSH(arena, all, words_print(arena, remapping));
  }
  FOR_EACH(flag, single) PUSH(arena, all, words_print(arena, WORDS(flag)));
  return all;
}

ChildResult build_with_edits(Job *job) {
  if (!prepare_edits(job)) return failure(job);
  ChildResult dependencies = write_dependency_files(job);
  ChildResult result = run_whole_line(job);
  if (!child_succeeded(&result) && !result.signal && !result.start_error) result = recover(job, result);
  /* An object whose dependencies are unknown would never be rebuilt. */
  if (child_succeeded(&result) && !child_succeeded(&dependencies)) {
    FOR_EACH(source, job->sources) job_remove_output(job, source);
    result = dependencies;
  }
  show_messages(job, &result);
  hide_paths_in_side_files(job, added_flags(job));
  return child_succeeded(&result) ? merge_auxiliary_units(job) : result;
}
