#include "suggest/insertion.h"

#include "driver/messages.h"
#include "rewrite/changes.h"

#include <string.h>

/* That of the line before, since a file may mix them. */
static const char *line_end_at(const char *text, int line_start) {
  if (line_start > 0 && text[line_start - 1] == '\r') return "\r";
  if (line_start > 0 && text[line_start - 1] == '\n')
    return line_start > 1 && text[line_start - 2] == '\r' ? "\r\n" : "\n";
  return strstr(text, "\r\n") ? "\r\n" : "\n";
}

static Text with_pragmas(const Text *before, Entries entries) {
  const char *text = text_string(before);
  Text after = {.arena = before->arena};
  size_t copied = 0;
  FOR_EACH(entry, entries) {
    text_append(&after, text + copied, (size_t)entry.line_start - copied);
    text_add(&after, "#pragma %s%s", entry.pragma, line_end_at(text, entry.line_start));
    copied = (size_t)entry.line_start;
  }
  text_append(&after, text + copied, before->length - copied);
  return after;
}

static bool change_file(Arena *arena, Entries entries, bool only_shows) {
  Changes changes = {arena};
  Change *change = change_of_source(&changes, entries.items[0].path);
  if (!change) return false;
  const char *stamp = file_stamp(arena, text_string(&change->before), change->before.length);
  FOR_EACH(entry, entries) {
    if (same(entry.stamp, stamp)) continue;
    CLI_ERROR("cannot write '%s': it has changed since it was read", change->name);
    return false;
  }
  change->after = with_pragmas(&change->before, entries);
  return only_shows ? changes_print_diff(&changes) : changes_commit(&changes);
}

int insert_pragmas(Entries entries, bool only_shows, int *failures) {
  int inserted = 0;
  for (int next = 0; next < entries.count;) {
    Arena *arena = arena_new();
    Entries own = {0};
    for (const char *path = entries.items[next].path;
         next < entries.count && same(entries.items[next].path, path); next++)
      if (*entries.items[next].pragma) PUSH(arena, own, entries.items[next]);
    if (own.count == 0 || change_file(arena, own, only_shows))
      inserted += own.count;
    else
      ++*failures;
    arena_free(arena);
  }
  return inserted;
}
