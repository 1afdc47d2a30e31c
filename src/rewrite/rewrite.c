#include "rewrite/rewrite.h"
#include "driver/driver.h"
#include "driver/words.h"
#include "engine/engine.h"
#include "rewrite/rewriter.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* Returns how many words it took, or 0. */
static int parse_next(Arena *arena, Strings words, RewriteLine *line) {
  const char *word = words.items[0];
  if (starts_with(word, "-o")) return words_take_value(words, REWRITE_USAGE, &line->output);
  if (same(word, "-p")) return words_take_value(words, REWRITE_USAGE, &line->build_folder);
  if (same(word, "--check")) return line->checks = true;
  if (same(word, "--diff")) return line->shows_diff = true;
  if (starts_with(word, "--")) return own_option_parse(arena, word, &line->options);
  if (word[0] == '-') return CLI_FAIL("unknown option '%s'; compiler flags go after '--'", word);
  PUSH(arena, line->sources, word);
  return 1;
}

static bool parse_line(Arena *arena, Strings words, RewriteLine *line) {
  if (!own_options_from_environment(arena, &line->options)) return false;
  for (int taken; words.count > 0 && !same(words.items[0], "--"); words = words_after(words, taken))
    if (!(taken = parse_next(arena, words, line))) return false;
  line->flags = words_expand_response_files(arena, words_after(words, 1));
  if (line->sources.count == 0 && !line->build_folder)
    return CLI_FAIL("no file given; usage: " REWRITE_USAGE);
  return !line->output || line->sources.count == 1 || CLI_FAIL("-o takes exactly one source file");
}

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
    if (line->sources.count == 0 && ends_with(command.source, ".c"))
      strings_push_unique(rewriter->arena, &sources, command.source);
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
  if (!parse_line(arena, words, &line)) return 1;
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
