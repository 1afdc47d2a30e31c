/* The verdict on each loop, as it travels from the process that read a source to the one that reports, and
 * from there into the user's files. */
#pragma once

#include "base/text.h"
#include "suggest/advice.h"

typedef struct {
  const char *path;  /* absolute, with links resolved */
  const char *stamp; /* of the file as it was read */
  int offset;        /* of the loop */
  int line_start;    /* where the pragma goes */
  AdviceKind kind;
  const char *pragma; /* empty unless it is to be inserted */
  const char *place;
  const char *report; /* whole lines; empty for a loop that another one speaks for */
} Entry;

typedef VEC(Entry) Entries;

const char *file_stamp(Arena *arena, const char *text, size_t length);

const char *entries_print(Arena *arena, Entries entries);
void entries_parse(Arena *arena, const char *text, Entries *entries);
/* One for each loop, by file and place. A loop that several sources hold gets a pragma only if all agree. */
Entries entries_merged(Arena *arena, Entries entries);

/* Puts merged entries' pragmas into the user's files, or with `only_shows` prints a patch. Returns how many.
 * A file that cannot be changed is reported and left whole, and counts in `failures`. */
int insert_pragmas(Entries entries, bool only_shows, int *failures);
