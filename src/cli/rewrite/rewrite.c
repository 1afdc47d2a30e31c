#include "cli/rewrite/rewrite.h"

#include "base/files.h"
#include "cli/cc_line.h"
#include "cli/messages.h"
#include "cli/real_compiler.h"
#include "cli/rewrite/source.h"
#include "cli/support_files.h"
#include "cli/words.h"
#include "front/database.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* `words` may start with the compiler's name. Empty on an error. */
static Strings parse_command(const Rewriter *rewriter, Strings words) {
  Arena *arena = rewriter->arena;
  if (words.count > 0 && same(path_base(words.items[0]), "pragmacc")) words = words_after(words, 1);
  int launcher_count = launcher_word_count(arena, words);
  RealCompiler compiler;
  Strings flags = {0}, command = {0};
  real_compiler_forget();
  if (!real_compiler_find(arena, "pragmacc", words_slice(words, 0, launcher_count), &compiler))
    return command;
  words_add(arena, &flags, compiler.flags);
  words_add(arena, &flags, words_expand_response_files(arena, words_after(words, launcher_count)));
  words_add(arena, &flags, rewriter->line->flags);
  CcLine line = cc_line_parse(arena, flags, false);
  words_add(arena, &command, compiler.command);
  words_add(arena, &command, cc_line_parse_flags(arena, &line));
  return command;
}

static bool rewrite_with(Rewriter *rewriter, const char *source, Strings words) {
  Strings command = parse_command(rewriter, words);
  return command.count > 0 && rewrite_source(rewriter, source, command);
}

static bool rewrite_as_built(Rewriter *rewriter, CompileCommand command) {
  int home = open(".", O_PATH | O_CLOEXEC);
  bool has_moved = home >= 0 && chdir(command.folder) == 0;
  if (!has_moved)
    CLI_ERROR("cannot enter '%s', where '%s' is compiled: %s", command.folder, command.source,
              strerror(errno));
  bool is_done = has_moved && rewrite_with(rewriter, command.source, command.words);
  if (has_moved && fchdir(home) != 0) is_done = false;
  if (home >= 0) close(home);
  return is_done;
}

/* The first, if it is built in several ways. */
static const CompileCommand *command_for(CompileCommands commands, const char *source) {
  for (int i = 0; i < commands.count; i++)
    if (same_file(commands.items[i].source, source)) return &commands.items[i];
  return NULL;
}

static bool rewrite_from_database(Rewriter *rewriter) {
  const RewriteLine *line = rewriter->line;
  CompileCommands commands = {0};
  if (!database_read(rewriter->arena, line->build_folder, &commands)) {
    CLI_ERROR("cannot read '%s/compile_commands.json'", line->build_folder);
    return false;
  }
  Strings sources = line->sources;
  FOR_EACH(command, commands)
    if (line->sources.count == 0 && ends_with(command.source, ".c") &&
        command_for(commands, command.source) == &commands.items[command_index])
      PUSH(rewriter->arena, sources, command.source);
  bool is_done = true;
  FOR_EACH(source, sources) {
    const CompileCommand *command = command_for(commands, source);
    if (!command) CLI_ERROR("'%s/compile_commands.json' has no command for '%s'", line->build_folder, source);
    is_done &= command && rewrite_as_built(rewriter, *command);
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

int rewrite_run(Arena *arena, Strings words) {
  RewriteLine line = {0};
  if (!rewrite_line_parse(arena, words, &line)) return 1;
  /* -p changes the working folder. */
  if (line.output && line.build_folder && line.output[0] != '/') {
    char buffer[PATH_MAX], *here = getcwd(buffer, sizeof buffer);
    line.output = format(arena, "%s/%s", here ? here : ".", line.output);
  }
  Rewriter rewriter = {arena,
                       &line,
                       {arena, .keeps_sources = line.output || line.checks || line.shows_diff},
                       .runtime = {.arena = arena}};
  if (read_file(support_runtime_header(arena), &rewriter.runtime))
    return !(rewrite_all(&rewriter) && finish(&rewriter));
  CLI_ERROR("cannot read '%s': %s", support_runtime_header(arena), strerror(errno));
  return 1;
}
