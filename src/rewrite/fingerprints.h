/* The lines by which a rewritten program notices edits; runtime/standalone/standalone.h says how. */
#pragma once

#include "rewrite/sites.h"
#include "rewrite/watch.h"

typedef struct {
  const Rewriting *rewriting;
  Entries entries;     /* of the watched files, as they will be */
  Table paths;         /* by which the main file names the watched headers */
  const char *id;      /* tells the sources of one unit apart */
  const char *sources; /* lines for the top of the main file, before any #line directive */
} Fingerprints;

/* After all is watched, and all call sites are among the insertions. Warns of a file that cannot be named. */
Fingerprints fingerprints_of(const Rewriting *rewriting, const Watch *watch, Insertions insertions,
                             Diagnostics *diagnostics);
/* A line that defines what PRAGMACC_IS_CURRENT(site) tests. */
const char *origin_line(const Fingerprints *fingerprints, const char *site, const char *function,
                        const char *names, bool is_required);
/* A line that ends the program at its start if one of the named items has changed. */
const char *requirement_line(const Fingerprints *fingerprints, const char *name, const char *names);
