#include "suggest/entries.h"

#include "driver/words.h"
#include "rewrite/markers.h"

#include <stdlib.h>
#include <string.h>

enum { FIELDS = 8 };

const char *file_stamp(Arena *arena, const char *text, size_t length) {
  return format(arena, "%zu-%s", length, text_checksum(arena, text, length));
}

const char *entries_print(Arena *arena, Entries entries) {
  Strings words = {0};
  FOR_EACH(entry, entries)
    words_add(arena, &words,
              WORDS(entry.path, entry.stamp, format(arena, "%d", entry.offset),
                    format(arena, "%d", entry.line_start), format(arena, "%d", entry.kind), entry.pragma,
                    entry.place, entry.report));
  return words_print(arena, words);
}

static int number(const char *word) { return (int)strtol(word, NULL, 10); }

void entries_parse(Arena *arena, const char *text, Entries *entries) {
  Strings words = words_parse(arena, text);
  for (int at = 0; at + FIELDS <= words.count; at += FIELDS) {
    const char **field = words.items + at;
    PUSH(arena, *entries,
         (Entry){field[0], field[1], number(field[2]), number(field[3]), (AdviceKind)number(field[4]),
                 field[5], field[6], field[7]});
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
