/* The user's build, with a probe that sees each compiler start. */
#include "base/files.h"
#include "driver/driver.h"
#include "driver/words.h"
#include "port/porter.h"
#include "probes/probes.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 32 };

/* The link gives the library a path without the spaces at which LD_PRELOAD is split. A second shell runs the
 * command, so that it has the probe too. */
const char *with_probe(const Porter *porter, const char *probe, Strings variables, const char *command) {
  Arena *arena = porter->arena;
  Strings words = words_concat(arena, WORDS("exec", "env"), variables);
  if (probe) {
    const char *link = format(arena, "%s/%s.so", porter->session.workspace.folder, probe);
    const char *others = getenv("LD_PRELOAD"), *options = getenv("ASAN_OPTIONS");
    if (!file_exists(link) && symlink(support_file(arena, format(arena, "probe-%s.so", probe)), link) != 0)
      perror(link);
    PUSH(arena, words, format(arena, "LD_PRELOAD=%s %s", others ? others : "", link));
    PUSH(arena, words, format(arena, "ASAN_OPTIONS=%s:verify_asan_link_order=0", options ? options : ""));
  }
  return words_for_shell(arena, words_concat(arena, words, WORDS("/bin/sh", "-c", command)));
}

static const char *commands_file(const Porter *porter) {
  return format(porter->arena, "%s/commands", porter->session.workspace.folder);
}

static ShellResult build(Porter *porter, const char *wrapper, double limit) {
  Arena *arena = porter->arena;
  Strings variables = {0};
  words_add(arena, &variables,
            WORDS(format(arena, COMMANDS_VARIABLE "=%s", commands_file(porter)), "CCACHE_DISABLE=1"));
  if (wrapper) PUSH(arena, variables, format(arena, WRAPPER_VARIABLE "=%s", wrapper));
  return shell_run(&porter->session, arena,
                   with_probe(porter, "compilers", variables, porter->line.trial.build), limit);
}

static bool have_same_flags(Arena *arena, CompileCommand a, CompileCommand b) {
  return same(a.source, b.source) && same(join(arena, a.words, "\n"), join(arena, b.words, "\n"));
}

/* What configure has compiled is gone by now. */
static void add_commands(Porter *porter, const char *folder, Strings words) {
  Arena *arena = porter->arena;
  const char *compiler = path_base(words.items[0]);
  CcLine line = cc_line_parse(arena, words_after(words, 1), strstr(compiler, "++"));
  porter->has_foreign_driver |= cc_line_links(&line) &&
                                (strstr(compiler, "++") || !is_compiler_name(compiler)) &&
                                !same(compiler, "pragmacc");
  FOR_EACH(argument, line.arguments) {
    if (argument->input != INPUT_C || line.stop < STOP_ASSEMBLY) continue;
    const char *name = argument->value;
    CompileCommand command = {
        folder, path_resolved(arena, *name == '/' ? name : format(arena, "%s/%s", folder, name)), words};
    if (command.source && file_exists(folder) &&
        !ANY(known, porter->commands, have_same_flags(arena, known, command)))
      PUSH(arena, porter->commands, command);
  }
}

static void read_commands(Porter *porter) {
  Text records = {.arena = porter->arena};
  Strings fields = {0};
  read_file(commands_file(porter), &records);
  for (size_t at = 0; at < records.length; at += strlen(records.data + at) + 1)
    PUSH(porter->arena, fields, records.data + at);
  for (long count;
       fields.count > 0 && (count = strtol(fields.items[0], NULL, 10)) > 0 && count + 2 <= fields.count;
       fields = words_after(fields, (int)count + 2))
    add_commands(porter, fields.items[1], words_slice(fields, 2, (int)count + 2));
}

static void touch(const char *path) { utimensat(AT_FDCWD, path, NULL, 0); }

static int touch_if_source(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status;
  if (kind == FTW_D && place->level > 0 && path[place->base] == '.') return FTW_SKIP_SUBTREE;
  if (kind == FTW_F && ends_with(path, ".c")) touch(path);
  return FTW_CONTINUE;
}

void touch_sources(const Porter *porter) {
  FOR_EACH(command, porter->commands) touch(command.source);
}

/* A build that is up to date would show no command. */
bool build_first(Porter *porter) {
  Session *session = &porter->session;
  show_progress(session, "building the program as it is");
  nftw(".", touch_if_source, OPEN_FOLDERS, FTW_PHYS | FTW_MOUNT | FTW_ACTIONRETVAL);
  ShellResult result = build(porter, NULL, seconds_left(session));
  porter->build_seconds = porter->plain_build_seconds = result.seconds;
  if (is_cut_short(session)) return false;
  read_commands(porter);
  const char *said = all_said(porter->arena, &result);
  if (result.was_stopped)
    session_fail(session, "", "the budget of %g s ended before the first build did; give a larger --budget",
                 session->budget);
  else if (result.status != 0)
    session_fail(session, said, "the build ended with status %d: %s", result.status,
                 porter->line.trial.build);
  else if (porter->commands.count == 0)
    session_fail(
        session, said,
        "the build compiled no C file with gcc or clang; make it start afresh, as 'make clean && make' does");
  return !is_cut_short(session);
}

/* Time is kept for one plain build, in case the pragmas go again. */
ShellResult build_through_pragmacc(Porter *porter) {
  touch_sources(porter);
  ShellResult result =
      build(porter, getenv(DRIVER_VARIABLE), seconds_left(&porter->session) - porter->plain_build_seconds);
  if (result.status == 0) porter->build_seconds = result.seconds;
  return result;
}

void build_as_found(Porter *porter) {
  show_progress(&porter->session, "building the program as it was");
  touch_sources(porter);
  ShellResult result = shell_run(&porter->session, porter->arena, porter->line.trial.build, 1e9);
  if (result.status != 0 && !result.was_stopped)
    session_fail(&porter->session, all_said(porter->arena, &result),
                 "the last build ended with status %d: %s", result.status, porter->line.trial.build);
}
