/* New contents for several files, which all get them or all stay as they are. Each function reports its
 * errors. */
#pragma once

#include "rewrite/markers.h"

typedef struct {
  const char *name; /* for messages */
  const char *path; /* absolute, with links resolved */
  Text before, after;
  bool existed;
  bool is_product; /* not the user's: it may be made, and another run may write it meanwhile */
  bool is_touched; /* written even if it is the same, so that make sees it done */
} Change;

typedef struct {
  Arena *arena;
  VEC(Change *) all;
  bool keeps_sources; /* no source is going to be written */
} Changes;

/* The one change for this file. At first it keeps what is there. NULL on an error. */
Change *change_of_source(Changes *changes, const char *name);
Change *change_of_product(Changes *changes, const char *name);
bool change_differs(const Change *change);

/* The file without generated code. If that was edited, a copy of the file is added to the changes. */
bool change_unmark(Changes *changes, const Change *change, Unmarked *unmarked);

bool changes_commit(const Changes *changes);
/* To standard output, for `patch -p1`. */
bool changes_print_diff(const Changes *changes);
