/* Code that goes with a source but needs another compiler: its kernels for the GPU, the calls of MPI, and its
 * foreign kernels. It ends up in the source's one object file. */
#include "base/files.h"
#include "driver/request.h"
#include "driver/words.h"
#include "wrapper/job.h"

#include <errno.h>

/* The generated C refers to the auxiliary unit weakly, so without it the loops run on the processor. */
static bool do_without(const Job *job, const JobSource *source, const char *target, const char *reason) {
  cli_message(job->options.strict ? MESSAGE_ERROR : MESSAGE_WARNING, source->signs.place,
              "the loops of '%s' run on the processor, not on the target %s: %s%s", source->name, target,
              reason, job->options.strict ? " [--strict]" : "");
  if (job->options.strict) job_remove_output(job, source);
  return !job->options.strict;
}

static const char *first_error(Arena *arena, const Text *messages) {
  Strings lines = words_split_at(arena, text_string(messages), '\n');
  FOR_EACH(line, lines)
    if (strstr(line, "error") || strstr(line, "fatal")) return line;
  return lines.items[0];
}

static bool compile_with(Job *job, JobSource *source, const char *target, Strings start, const char *path) {
  Arena *arena = job->arena;
  const char *object = format(arena, "%s.%s.o", source->out_dir, target);
  if (job->line.stop == STOP_ASSEMBLY)
    return do_without(job, source, target, "-S leaves no place for that code");
  Strings command = words_concat(arena, start, WORDS("-c", path, "-o", object));
  ChildResult result = workspace_run(&job->workspace, command, ERRORS_CAPTURED);
  if (child_succeeded(&result)) {
    PUSH(arena, source->objects, object);
    return true;
  }
  const char *reason =
      result.start_error
          ? format(arena, "cannot run '%s': %s", start.items[0], strerror(result.start_error))
          : format(arena, "'%s' failed: %s", start.items[0], first_error(arena, &result.errors));
  return do_without(job, source, target, reason);
}

static bool names_architecture(Arena *arena, Strings flags) {
  const char *variables[] = {getenv("NVCC_PREPEND_FLAGS"), getenv("NVCC_APPEND_FLAGS")};
  for (int i = 0; i < COUNT_OF(variables); i++)
    if (variables[i]) flags = words_concat(arena, flags, words_parse(arena, variables[i]));
  return ANY(flag, flags,
             starts_with(flag, "-arch") || starts_with(flag, "-gencode") ||
                 starts_with(flag, "--gpu-architecture") || starts_with(flag, "--generate-code"));
}

/* The host's part must not need the C++ library, since a C compiler links it. Unless the user names their
 * cards, there is machine code for each family that the toolkit knows, so that none needs a compilation at
 * start-up. */
static bool compile_kernels(Job *job, JobSource *source, const char *path) {
  Arena *arena = job->arena;
  const char *nvcc = find_nvcc(arena);
  if (!nvcc) return do_without(job, source, "cuda", "there is no nvcc; set CUDA_HOME, or put it on PATH");
  Strings own = words_parse(arena, job->options.nvcc_flags ? job->options.nvcc_flags : "");
  Strings command = words_concat(arena,
                                 WORDS(nvcc, "-std=c++17", "-O2", "--fmad=false", "-w", "-Xcompiler",
                                       "-fno-exceptions,-fno-threadsafe-statics,-fPIC,-fno-strict-aliasing"),
                                 own);
  if (!names_architecture(arena, own)) words_add(arena, &command, WORDS("-arch=all-major", "--threads=0"));
  return compile_with(job, source, "cuda", command, path);
}

/* The engine has left a script for them. It reports its own errors, each at its pragma. */
static bool compile_foreign_kernels(Job *job, JobSource *source) {
  Arena *arena = job->arena;
  const char *script = format(arena, "%s/" SHADOW_FOREIGN_SCRIPT, source->out_dir),
             *object = format(arena, "%s.foreign.o", source->out_dir);
  if (!file_exists(script)) return true;
  ChildResult result =
      workspace_run(&job->workspace,
                    WORDS("env", format(arena, "CC=%s", join(arena, job->compiler.command, " ")),
                          format(arena, "TMPDIR=%s", job->workspace.folder), "sh", script, object,
                          job->line.stop == STOP_ASSEMBLY ? "-S leaves no place for its code" : ""),
                    ERRORS_SHOWN);
  if (result.start_error) CLI_ERROR("cannot run 'env': %s", strerror(result.start_error));
  if (!child_succeeded(&result))
    job_remove_output(job, source);
  else if (job->line.stop != STOP_ASSEMBLY)
    PUSH(arena, source->objects, object);
  return child_succeeded(&result);
}

bool compile_auxiliary_units(Job *job, JobSource *source) {
  const char *kernels = format(job->arena, "%s/" SHADOW_KERNELS, source->out_dir),
             *binding = format(job->arena, "%s/" MPI_FILE, source->out_dir);
  if (job->line.stop < STOP_ASSEMBLY) return true;
  return (!file_exists(kernels) || compile_kernels(job, source, kernels)) &&
         (!file_exists(binding) ||
          compile_with(job, source, "mpi", WORDS(mpi_compiler(), "-O1", "-fPIC", "-w"), binding)) &&
         compile_foreign_kernels(job, source);
}

Strings auxiliary_words(const Job *job) {
  Strings objects = {0}, flags = {0};
  FOR_EACH(source, job->sources)
    if (source->edited) words_add(job->arena, &objects, source->objects);
  if (objects.count == 0) return objects;
  if (job->line.stop == STOP_LINKED) return words_concat(job->arena, WORDS("-x", "none"), objects);
  PUSH(job->arena, flags, "-fno-lto");
  return flags;
}

static ChildResult merge_into(Job *job, const JobSource *source, const char *output) {
  Arena *arena = job->arena;
  const char *merged = format(arena, "%s.merged.o", source->out_dir);
  Text bytes = {.arena = arena};
  Strings command =
      words_concat(arena, job->compiler.command, WORDS("-r", "-nostdlib", "-o", merged, output));
  words_add(arena, &command, source->objects);
  ChildResult result = workspace_run(&job->workspace, command, ERRORS_SHOWN);
  if (child_succeeded(&result) &&
      !(read_file(merged, &bytes) && write_file(output, bytes.data, bytes.length))) {
    CLI_ERROR("cannot write '%s': %s", output, strerror(errno));
    result.status = 1;
  }
  if (!child_succeeded(&result)) job_remove_output(job, source);
  return result;
}

ChildResult merge_auxiliary_units(Job *job) {
  ChildResult result = {0};
  FOR_EACH(source, job->sources) {
    const char *output = cc_line_output_of(job->arena, &job->line, source->argument->value);
    if (job->line.stop == STOP_OBJECT && source->edited && source->objects.count > 0 && output &&
        file_is_regular(output) && child_succeeded(&result))
      result = merge_into(job, source, output);
  }
  return result;
}
