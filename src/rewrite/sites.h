/* A unit's call sites, and the blocks that put their generated code into its files. */
#pragma once

#include "engine/replacements.h"
#include "rewrite/layout.h"
#include "rewrite/placing.h"
#include "rewrite/validity.h"

/* Numbers from here on are easy to find in generated names, where the names of sites take their place. */
enum { FIRST_SITE_NUMBER = 73400000 };

typedef struct {
  Unit *unit;
  Replacements replacements;
  Edits edits;         /* those of no replacement: pragmas to take out */
  const char *runtime; /* the macro that this version of the runtime defines */
  const char *result;  /* the path that the main file is written to */
  Strings command;     /* the real compiler, with the user's flags */
  bool is_copy;        /* for -o */
} Rewriting;

/* A replacement, with what a rewritten file needs to use it. */
typedef struct {
  const Replacement *replacement;
  Span text; /* with the pragmas above it */
  Validity validity;
  const char *name; /* also among those of other files */
  Layout layout;
  const char *items; /* the names of the watched items that it came from; NULL if it has no edits */
} Site;

typedef struct {
  const Rewriting *rewriting;
  Outline *outline;
  VEC(Site *) all;
  bool has_dropped; /* some replacement got no site */
} Sites;

/* sites.c */
/* Warns of loops whose validity cannot be checked, and leaves them alone. */
Sites find_sites(const Rewriting *rewriting, Diagnostics *diagnostics);
/* NULL if the replacement has none. */
const Site *site_of(const Sites *sites, const Replacement *replacement);
bool site_is_region(const Site *site); /* an OpenMP region that is taken out */
bool site_is_kernel(const Site *site); /* the call of a foreign kernel */
/* What stands for the site in generated names, until its name takes that place. */
const char *site_number(Arena *arena, const Site *site);
/* Of an `extend` region, whose own text means something else and so is no fallback. Else NULL. */
const Node *site_widening_scope(const Site *site);

/* blocks.c. Finds the sites, and makes their blocks. Sets `uses_runtime`. */
Insertions insertions_of(const Rewriting *rewriting, Diagnostics *diagnostics, bool *uses_runtime);

/* deferred.c */
/* For the top of the main file, once the runtime is included. */
const char *deferred_declarations(const Rewriting *rewriting);
void insert_deferred(const Unit *unit, Insertions *insertions);
