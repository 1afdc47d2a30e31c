#include "rewrite/rewrite.h"

#include "base/files.h"
#include "driver/messages.h"
#include "driver/support_files.h"
#include "engine/builds.h"
#include "rewrite/source.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool rewrite_with(Rewriter *rewriter, const char *source, Strings words) {
  Strings command = parsing_command(rewriter->arena, words, rewriter->line->flags);
  return command.count > 0 && rewrite_source(rewriter, source, command);
}

static bool rewrite_as_built(Rewriter *rewriter, CompileCommand command) {
  int home = open(".", O_PATH | O_CLOEXEC);
  bool has_moved = home >= 0 && enter_build_folder(command);
  bool is_done = has_moved && rewrite_with(rewriter, command.source, command.words);
  if (has_moved && fchdir(home) != 0) is_done = false;
  if (home >= 0) close(home);
  return is_done;
}

/* A source that is built in several ways takes its first command. */
static bool rewrite_from_database(Rewriter *rewriter) {
  const RewriteLine *line = rewriter->line;
  CompileCommands commands = {0};
  if (!read_build_commands(rewriter->arena, line->build_folder, &commands)) return false;
  Strings sources = line->sources;
  FOR_EACH(command, commands)
    if (line->sources.count == 0 && ends_with(command.source, ".c") &&
        !strings_contain(sources, command.source))
      PUSH(rewriter->arena, sources, command.source);
  bool is_done = true;
  FOR_EACH(source, sources) {
    CompileCommands own = commands_for_source(rewriter->arena, commands, line->build_folder, source);
    is_done &= own.count > 0 && rewrite_as_built(rewriter, own.items[0]);
  }
  return is_done;
}

static bool rewrite_all(Rewriter *rewriter) {
  if (rewriter->line->build_folder) return rewrite_from_database(rewriter);
  bool is_done = true;
  FOR_EACH(source, rewriter->line->sources) is_done &= rewrite_with(rewriter, source, (Strings){0});
  return is_done;
}

static bool report_stale(const Changes *changes) {
  bool is_fresh = true;
  FOR_EACH(change, changes->all) {
    if (!change_differs(change)) continue;
    CLI_ERROR("'%s' is %s; run 'pragmacc rewrite'", change->name, change->existed ? "stale" : "missing");
    is_fresh = false;
  }
  return is_fresh;
}

static bool finish(const Rewriter *rewriter) {
  const RewriteLine *line = rewriter->line;
  if (line->shows_diff && !changes_print_diff(&rewriter->changes)) return false;
  if (line->checks) return report_stale(&rewriter->changes);
  return line->shows_diff || changes_commit(&rewriter->changes);
}

static const char *from_any_folder(Arena *arena, const char *path) {
  char buffer[PATH_MAX], *here = getcwd(buffer, sizeof buffer);
  return path && path[0] != '/' ? format(arena, "%s/%s", here ? here : ".", path) : path;
}

int rewrite_run(Arena *arena, Strings words) {
  RewriteLine line = {0};
  if (!rewrite_line_parse(arena, words, &line)) return 1;
  /* -p changes the working folder. */
  if (line.build_folder) {
    line.output = from_any_folder(arena, line.output);
    line.options.tuned_params = from_any_folder(arena, line.options.tuned_params);
  }
  Rewriter rewriter = {arena, &line, {arena, .keeps_sources = line.output || line.checks || line.shows_diff}};
  if (!runtime_read(arena, &rewriter.runtime) || !rewrite_all(&rewriter)) return 1;
  runtime_write_headers(&rewriter.runtime);
  return !finish(&rewriter);
}
