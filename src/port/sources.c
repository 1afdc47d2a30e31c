/* Pragmas on trial go into the user's own files, since only those are built. If `port` is killed, a guardian
 * process takes them out again. */
#include "base/files.h"
#include "driver/driver.h"
#include "port/porter.h"
#include "rewrite/changes.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A `routine` line serves a loop that has its pragma, or a time loop around such loops. */
static bool is_needed(const Porter *porter, HotLoops loops, const Entry *line) {
  if (!*line->serves) return ANY(loop, loops, same(loop->entry.place, line->place));
  const HotLoop *served = FIND(loop, porter->loops, same(loop->entry.place, line->serves));
  return served && (*served->entry.pragma ? CONTAINS(loops, (HotLoop *)served) : loops.count > 0);
}

static Entries lines_for(const Porter *porter, HotLoops loops, const char *path) {
  Entries lines = {0};
  FOR_EACH(entry, porter->entries)
    if (*entry.pragma && (!path || same(entry.path, path)) && is_needed(porter, loops, &entry))
      PUSH(porter->arena, lines, entry);
  return entries_merged(porter->arena, lines);
}

int shifted_line(const Porter *porter, HotLoops loops, const HotLoop *loop, int line) {
  FOR_EACH_OF(entry, lines_for(porter, loops, loop->entry.path)) line += entry.offset <= loop->entry.offset;
  return line;
}

/* Whether it is the original, with some of our lines. */
static bool is_ours(const PortSource *source, const Text *now) {
  Entries present = {0};
  size_t added = 0;
  FOR_EACH(line, source->lines) {
    size_t at = (size_t)line.line_start + added;
    if (at > now->length ||
        !starts_with(text_string(now) + at, format(now->arena, "#pragma %s", line.pragma)))
      continue;
    PUSH(now->arena, present, line);
    added = with_pragmas(&source->original, present).length - source->original.length;
  }
  Text expected = with_pragmas(&source->original, present);
  return text_equal(&expected, now);
}

/* A file that someone has edited meanwhile is left alone, but the others can still be put back. */
bool write_pragmas(Porter *porter, HotLoops loops) {
  Changes changes = {porter->arena};
  bool is_whole = true;
  FOR_EACH(source, porter->sources) {
    Change *change = change_of_source(&changes, source.path);
    if (change && is_ours(&source, &change->before))
      change->after = with_pragmas(&source.original, lines_for(porter, loops, source.path));
    else if (change)
      is_whole = CLI_FAIL(
          "'%s' was edited while port ran; it is left as it is, and may hold pragmas that were on trial",
          source.path);
    is_whole &= change != NULL;
  }
  is_whole = (is_whole || loops.count == 0) && changes_commit(&changes) && is_whole;
  porter->session.has_failed |= !is_whole;
  return is_whole;
}

static _Noreturn void guard(Porter *porter, int lifeline) {
  char word;
  setsid();
  if (read(lifeline, &word, 1) == 0) {
    write_pragmas(porter, (HotLoops){0});
    touch_sources(porter);
    remove_tree(porter->session.workspace.folder);
  }
  _exit(0);
}

void start_guardian(Porter *porter) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return;
  if ((porter->guardian = fork()) == 0) {
    close(ends[1]);
    guard(porter, ends[0]);
  }
  close(ends[0]);
  porter->lifeline = ends[1];
}

void dismiss_guardian(Porter *porter) {
  if (porter->guardian <= 0) return;
  if (write_descriptor(porter->lifeline, "", 1)) waitpid(porter->guardian, NULL, 0);
  close(porter->lifeline);
  porter->guardian = 0;
}

bool open_sources(Porter *porter, HotLoops candidates) {
  Arena *arena = porter->arena;
  FOR_EACH_OF(line, lines_for(porter, candidates, NULL)) {
    if (porter->sources.count == 0 || !same(LAST(porter->sources).path, line.path)) {
      PortSource source = {line.path, {.arena = arena}};
      if (!read_file(line.path, &source.original))
        return CLI_FAIL("cannot read '%s': %s", line.path, strerror(errno));
      if (!same(line.stamp, file_stamp(arena, text_string(&source.original), source.original.length)))
        return CLI_FAIL("'%s' was edited while port ran", line.path);
      PUSH(arena, porter->sources, source);
    }
    PUSH(arena, LAST(porter->sources).lines, line);
  }
  dismiss_guardian(porter);
  start_guardian(porter);
  return true;
}
