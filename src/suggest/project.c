/* Shares a project's sources out among the workers. */
#include "base/files.h"
#include "engine/routines/routines.h"
#include "suggest/suggester.h"

#include <limits.h>
#include <sys/stat.h>

#define LEAST_SHARE 0.002 /* of a profile, for a loop to be tried */

/* Each share parses the whole source, which pays only if there is much to analyse. */
enum { BYTES_FOR_A_SHARE = 100000 };

static const char *common_folder(Arena *arena, CompileCommands commands) {
  char *common = NULL;
  FOR_EACH(command, commands) {
    const char *path = path_resolved(arena, command.source);
    if (path && !common) common = arena_strdup(arena, path);
    while (path && !path_below(path, common)) *strrchr(common, '/') = '\0';
  }
  return common;
}

static Surveys share_out(Arena *arena, CompileCommands commands, int jobs) {
  Surveys surveys = {0};
  FOR_EACH(command, commands) {
    struct stat status;
    off_t wanted = stat(command.source, &status) == 0 ? 1 + status.st_size / BYTES_FOR_A_SHARE : 1;
    int shares = wanted < jobs ? (int)wanted : jobs;
    for (int share = 0; share < shares; share++) PUSH(arena, surveys, (Survey){command, share, shares});
  }
  return surveys;
}

Entries survey_project(Arena *arena, const SuggestLine *line, CompileCommands commands, Samples samples,
                       int *failures) {
  Project project = {line, path_resolved(arena, "."), common_folder(arena, commands), .samples = samples};
  project.least_weight = LEAST_SHARE * samples_weight(samples);
  CompileCommands wanted = {0};
  FOR_EACH(command, commands) {
    const char *path = path_resolved(arena, command.source);
    if (path && commands.count > 1) strings_push_unique(arena, &project.sources, path);
    if (!path || samples.count == 0 || samples_weight_in(samples, path, 1, INT_MAX) >= project.least_weight)
      PUSH(arena, wanted, command);
  }
  project.definitions = index_definitions(arena, project.sources);
  Entries entries = {0};
  *failures += run_surveys(arena, &project, share_out(arena, wanted, line->jobs), &entries);
  FOR_EACH(entry, entries)
    entries.items[entry_index].weight =
        samples_weight_in(samples, entry.path, entry.first_line, entry.last_line);
  return entries;
}
