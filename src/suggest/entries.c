#include "driver/driver.h"
#include "driver/words.h"
#include "rewrite/changes.h"
#include "suggest/suggester.h"

enum { FIELDS = 12 };

const char *file_stamp(Arena *arena, const char *text, size_t length) {
  return format(arena, "%zu-%s", length, text_checksum(arena, text, length));
}

const char *entries_print(Arena *arena, Entries entries) {
  Strings words = {0};
  FOR_EACH(entry, entries)
    words_add(arena, &words,
              WORDS(entry.path, entry.stamp, format(arena, "%d", entry.offset),
                    format(arena, "%d", entry.line_start), format(arena, "%d", entry.kind), entry.pragma,
                    entry.place, entry.report, entry.serves, entry.function,
                    format(arena, "%d", entry.first_line), format(arena, "%d", entry.last_line)));
  return words_print(arena, words);
}

static int number(const char *word) { return (int)strtol(word, NULL, 10); }

void entries_parse(Arena *arena, const char *text, Entries *entries) {
  Strings words = words_parse(arena, text);
  for (int at = 0; at + FIELDS <= words.count; at += FIELDS) {
    const char **field = words.items + at;
    PUSH(arena, *entries,
         (Entry){field[0], field[1], number(field[2]), number(field[3]), (AdviceKind)number(field[4]),
                 field[5], field[6], field[7], field[8], field[9], number(field[10]), number(field[11])});
  }
}

static int compare_places(const Entry *a, const Entry *b) {
  int order = strcmp(a->path, b->path);
  return order ? order : a->offset - b->offset;
}

/* Among those for one loop, an entry that says something comes first, whichever process ended first. */
static int compare_entries(const void *first, const void *second) {
  const Entry *a = first, *b = second;
  int order = compare_places(a, b);
  return order ? order : strcmp(b->report, a->report);
}

Entries entries_merged(Arena *arena, Entries entries) {
  Entries merged = {0};
  if (entries.count > 0) qsort(entries.items, (size_t)entries.count, sizeof(Entry), compare_entries);
  FOR_EACH(entry, entries) {
    Entry *known = merged.count > 0 && compare_places(&LAST(merged), &entry) == 0 ? &LAST(merged) : NULL;
    if (!known) PUSH(arena, merged, entry);
    if (!known || same(known->pragma, entry.pragma)) continue;
    known->kind = ADVICE_SERIAL;
    known->pragma = "";
    known->report =
        format(arena, "%s: stays serial: it is compiled in several ways, and no one pragma suits them all\n",
               known->place);
  }
  return merged;
}

/* That of the line before, since a file may mix them. */
static const char *line_end_at(const char *text, int line_start) {
  if (line_start > 0 && text[line_start - 1] == '\r') return "\r";
  if (line_start > 0 && text[line_start - 1] == '\n')
    return line_start > 1 && text[line_start - 2] == '\r' ? "\r\n" : "\n";
  return strstr(text, "\r\n") ? "\r\n" : "\n";
}

bool entry_is_loop(const Entry *entry) { return entry->first_line > 0 && *entry->report; }

Text with_pragmas(const Text *before, Entries entries) {
  const char *text = text_string(before);
  Text after = {.arena = before->arena};
  size_t copied = 0;
  FOR_EACH(entry, entries) {
    text_append(&after, text + copied, (size_t)entry.line_start - copied);
    const char *lines =
        entry.kind == ADVICE_SIZES ? entry.pragma : format(before->arena, "#pragma %s\n", entry.pragma);
    text_add(&after, "%s",
             replace_in_string(before->arena, lines, "\n", line_end_at(text, entry.line_start)));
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
  FOR_EACH(entry, entries)
    if (!same(entry.stamp, stamp))
      return CLI_FAIL("cannot write '%s': it has changed since it was read", change->name);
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
