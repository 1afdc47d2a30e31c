/* Which items of which files a piece of generated code came from. runtime/standalone/standalone.h says what
 * an item is. They are chosen by name, so that a new declaration of one of those names counts too. */
#pragma once

#include "rewrite/validity.h"
#include "runtime/standalone/standalone.h"

typedef VEC(pragmacc_item_entry) Entries;

typedef struct {
  SourceFile *file;
  Entries entries;
  bool is_far;     /* it shares no folder with the source, as a library's header does */
  bool is_watched; /* the program embeds it */
  bool is_whole;   /* it is part of an item, or could not be cut into items: every edit counts */
} WatchedFile;

typedef struct {
  Outline *outline;
  const char *mentions;     /* the names of deferred arrays, whose every use counts */
  VEC(WatchedFile *) files; /* all of the project's, the main one first */
  Strings lists;            /* of names, as they were returned */
} Watch;

Watch *watch_new(Outline *outline);
/* Watches all that a validity rests on, and returns the names of its items. */
const char *watch_validity(Watch *watch, const Validity *validity);
/* The same for the lines around deferred arrays and fits. */
const char *watch_deferred(Watch *watch);
/* Appends the entries of a text. */
void add_entries(Arena *arena, Entries *entries, pragmacc_file file);
