#include "wrapper/foreign_objects.h"

#include "base/files.h"
#include "driver/messages.h"
#include "driver/request.h"
#include "driver/words.h"

#include <string.h>

/* The script reports its own errors, each at its pragma. */
bool compile_foreign_kernels(Job *job, JobSource *source) {
  Arena *arena = job->arena;
  const char *script = format(arena, "%s/" SHADOW_FOREIGN_SCRIPT, source->out_dir),
             *object = format(arena, "%s.foreign.o", source->out_dir);
  if (job->line.stop < STOP_ASSEMBLY || !file_exists(script)) return true;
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

Strings foreign_kernel_files(Arena *arena, const JobSource *source) {
  Text list = {.arena = arena};
  bool has_list =
      source->edited && read_file(format(arena, "%s/" SHADOW_FOREIGN_FILES, source->out_dir), &list);
  return has_list ? words_split_at(arena, text_string(&list), '\n') : (Strings){0};
}
