/* What the files of `rewrite` share, once a source has been read. */
#pragma once

#include "base/source.h"
#include "base/table.h"
#include "base/text.h"
#include "engine/engine.h"
#include "rewrite/changes.h"
#include "rewrite/markers.h"
#include "rewrite/outline.h"
#include "rewrite/rewrite.h"
#include "rewrite/validity.h"
#include "runtime/standalone/standalone.h"

/* layout.c. Generated text, laid out for a file that people read. Each result is whole lines. */

typedef struct {
  Arena *arena;
  const char *indent; /* of the code around it */
  const char *step;   /* one level more */
  bool keeps_line_directives;
} Layout;

/* The blanks that start this place's line. */
const char *indent_at(Arena *arena, Location at);

/* Code that is indented already, by two spaces a level. */
const char *layout_definitions(Layout layout, const char *code);
/* Code of any shape, a statement a line. It may close braces that it has not opened. */
const char *layout_statements(Layout layout, const char *code);
const char *layout_comment(Layout layout, const char *lines);
/* `a && b`, broken where it grows long. The result has no final line end. */
const char *layout_conjunction(Arena *arena, Strings conditions, const char *line_break);

/* placing.c. Where blocks go, so that they split as few lines as may be, and in which order. */

/* A block, and its rank among those at the same offset. */
typedef struct {
  SourceFile *file;
  Block block;
  long rank;
} Insertion;

typedef VEC(Insertion) Insertions;

/* Blocks by which `lines` are compiled in place of a directive while `condition`, for #if, holds. */
void insert_in_place_of(Arena *arena, Insertions *insertions, Span directive, const char *condition,
                        const char *lines);
/* Those of one file, in order. */
Blocks blocks_of(Arena *arena, Insertions insertions, const SourceFile *file);

/* Goes up over the pragmas above a statement, also those that other macros would bring to life: they must
 * stay directly above it. */
Location above_pragmas(Outline *outline, const Function *function, Location statement);
/* The start of the line if only blanks come before the place, else the place. */
int offset_before(Location at);
/* The start of the next line if only blanks and comments come after the place, else the place. */
int offset_after(Arena *arena, Location at);
/* Where the declarations go: below the comments that open the file, such as its licence. */
int after_opening_comments(Arena *arena, SourceFile *file);

/* watch.c. Which items of which files a piece of generated code came from. runtime/standalone/standalone.h
 * says what an item is. They are chosen by name, so that a new declaration of one of those names counts too.
 */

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

/* sites.c. A unit's call sites, and the blocks that put their generated code into its files. */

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
bool site_is_export(const Site *site); /* the check after a function that other files inline */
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

/* fingerprints.c. The lines by which a rewritten program notices edits; runtime/standalone/standalone.h says
 * how. */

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

/* copies.c. rewrite -o: the source, and the headers that hold annotations, stay as they are and get copies.
 */

typedef VEC(SourceFile *) SourceFiles;

/* The main file, those with insertions, and those that include them. */
SourceFiles copied_files(const Unit *unit, Insertions insertions);
/* Adds `output`, and the copies of headers beside it, to the changes. Reports errors. */
bool add_copies(Changes *changes, const Unit *unit, Insertions insertions, const char *output);

/* runtime_header.c. pragmacc_rt.h: the items of the runtime that the rewritten files in one folder use. The
 * first lines of runtime/standalone/amalgamate.py describe the text that they are taken from. */

typedef struct RuntimeItem RuntimeItem;

/* What is wanted of the header that a change writes. */
typedef struct {
  Change *change;
  Strings names, macros;
} RuntimeRequest;

typedef struct {
  Arena *arena;
  const char *version; /* the macro that names it */
  VEC(RuntimeItem *) items;
  Table by_name; /* the items that a name needs */
  VEC(RuntimeRequest) requests;
} Runtime;

/* Reports an error. */
bool runtime_read(Arena *arena, Runtime *runtime);
/* Asks for the items that this generated code names. Returns the macro that the header defines for them. */
const char *runtime_request(Runtime *runtime, Change *header, const char *code);
/* Gives each header its text. It keeps what the folder's other files have asked for, so each folder stays
 * locked until the program ends. */
void runtime_write_headers(Runtime *runtime);

/* source.c. One source file, with the project files that it includes, from their bytes to their new contents.
 */

/* What the sources of one run share. */
typedef struct {
  Arena *arena;
  const RewriteLine *line;
  Changes changes;
  Table originals; /* by Change */
  Runtime runtime;
} Rewriter;

/* `command` is the real compiler with the user's flags. Reports errors, and adds to the changes. */
bool rewrite_source(Rewriter *rewriter, const char *source, Strings command);
