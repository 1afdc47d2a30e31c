/* What the files of `suggest` share. */
#pragma once

#include "base/text.h"
#include "front/database.h"
#include "ir/construct.h"
#include "ir/deferred.h"
#include "report/report.h"
#include "suggest/samples.h"
#include "suggest/suggest.h"

/* shapes.c. What kind of loop an analysed construct has. This picks among pragmas that hold; it proves
 * nothing. */

/* Its guard is that the loop misses one row or element of what it writes. Unlike one between two buffers,
 * such a guard tends to fail in every run. */
bool may_meet_pivot(const Construct *construct);
/* An access that would probably fail its inspection, or NULL. */
const Access *likely_conflict(const Nest *nest);
/* It repeats one step, and holds only if no step reads what the one before has left. */
bool surely_falls_back(const Construct *construct);
/* It is parallel, but the loops inside are the better place, if they are too. */
bool is_second_choice(Construct *construct);
/* Each iteration calls a parallel sweep that fills a global grid, of which it would need a copy. */
bool drives_sweeps(const Nest *nest);
/* No other pragma would fare better. */
bool is_hopeless(const Construct *construct);
/* It is one loop that does little more than move data. */
bool is_light(const Construct *construct);
bool reads_neighbours(Construct *construct);
/* Its counter picks levels of columns, each of which needs only its own or nearby points. */
bool has_levels(Construct *construct);
/* Data decide where it writes, or whether it takes an error path, so no tiles can cut it. */
bool has_irregular_stores(const Nest *nest);
/* It has two loops that a wavefront might cut. */
bool may_have_wavefront(const Construct *construct);
/* It is a wavefront with room for tiles. */
bool is_wide_wavefront(Construct *construct);
bool changes_rounding(const Construct *construct);

/* gain.c. Loops that would gain nothing. */

bool is_too_short(const Nest *nest);
/* Threads gain on its `ordered` reductions. */
bool has_costly_terms(const Nest *nest);
/* It only moves data at the edge of a grid. */
bool is_halo_copy(const Nest *nest);
/* It only looks for one of its iterations: the nearest, the largest, or any with some property. */
bool is_search(const Nest *nest);
/* By function, a bool: whether each call to it gets one element of an array that a loop around it goes over.
 */
Table find_element_functions(const Unit *unit);

/* advice.c. Chooses the pragmas for a function's loops, by trying them. */

typedef enum {
  ADVICE_INSERT,
  /* The pragma holds, but is not inserted. */
  ADVICE_ROUNDS,
  ADVICE_SHARES_LINE,
  ADVICE_TOO_SHORT,
  ADVICE_OUTWEIGHED,
  ADVICE_HALO,
  ADVICE_PER_ELEMENT,
  /* None does. */
  ADVICE_SERIAL,
  /* Only of an entry. */
  ADVICE_SIZES, /* its `pragma` is whole lines of C */
  ADVICE_RACE,
} AdviceKind;

typedef struct {
  AdviceKind kind;
  Node *loop;
  const char *pragma; /* after `#pragma` */
  Construct *trial;   /* of that pragma; for a serial loop, it has the reason */
} Advice;

typedef VEC(Advice *) Advices;

typedef struct {
  Unit *unit;
  bool allows_rounding;
  Table annotated; /* the functions that hold pragmas of ours */
  Table element_functions;
  Table sweeping;   /* by function, a bool: whether it holds a stencil */
  Table token_ends; /* by file, for own_line_of */
  Table skipped;    /* loops that are not worth trying */
} Advisor;

Advisor advisor_new(Unit *unit, bool allows_rounding);
/* In source order. A loop inside one that gets a pragma has no advice. */
Advices advise_function(Advisor *advisor, Function *function);

/* placing.c */
/* The start of the line in which code begins; -1 if other code, a comment or a continued line runs into that.
 */
int own_line_of(Advisor *advisor, Location begin);

/* routines.c */

typedef struct {
  const Function *declaration; /* it goes above that one's prototype */
  const Routine *routine;
} RoutineLine;

typedef VEC(RoutineLine) RoutineLines;

/* Those that a pragma on the loop needs. Some may be there already. */
RoutineLines lines_for_loop(Advisor *advisor, Node *loop);
/* Those that let a loop which stays serial be tiled in time, if it could be. */
RoutineLines lines_for_time_loop(Advisor *advisor, Node *loop, bool holds_pragmas);

/* races.c */

typedef struct {
  const char *name;
  Location write, other; /* in two iterations */
  bool other_writes;
  const char *fix;
} Race;

typedef VEC(Race *) Races;

/* None unless the pragma is an `omp for` or an `omp parallel for`. */
Races find_races(Unit *unit, const Pragma *pragma);

/* wording.c */
/* From the folder that `suggest` was started in, if the file lies below that. */
const char *place_text(Arena *arena, const char *home, Location at);
const char *advice_report(Arena *arena, const char *home, const Advice *advice);
/* What a user can do about the first reason in a report, or NULL. */
const char *remedy_for(const char *report);
const char *race_report(Arena *arena, const char *home, const Pragma *directive, const Race *race);

/* entries.c. The verdict on each loop, as it travels from the process that read a source to the one that
 * reports, and from there into the user's files. */

typedef struct {
  const char *path;  /* absolute, with links resolved */
  const char *stamp; /* of the file as it was read */
  int offset;        /* of the loop, or of what else it is about */
  int line_start;    /* where the pragma goes */
  AdviceKind kind;
  const char *pragma; /* empty unless it is to be inserted */
  const char *place;
  const char *report; /* whole lines; empty for a loop that another one speaks for */
  const char *serves; /* of a `routine` line: the place of a loop that needs it; else empty */
  const char *function;
  int first_line, last_line; /* of a loop; else 0 */
  double weight;             /* of the samples that pass through a loop */
} Entry;

typedef VEC(Entry) Entries;

const char *file_stamp(Arena *arena, const char *text, size_t length);

const char *entries_print(Arena *arena, Entries entries);
void entries_parse(Arena *arena, const char *text, Entries *entries);
/* One for each loop, by file and place. A loop that several sources hold gets a pragma only if all agree. */
Entries entries_merged(Arena *arena, Entries entries);

/* Whether it is a loop that has advice of its own. */
bool entry_is_loop(const Entry *entry);
/* The entries are one file's, in order. */
Text with_pragmas(const Text *before, Entries entries);
/* Puts merged entries' pragmas into the user's files, or with `only_shows` prints a patch. Returns how many.
 * A file that cannot be changed is reported and left whole, and counts in `failures`. */
int insert_pragmas(Entries entries, bool only_shows, int *failures);

/* sizes.c. Without its path and its stamp. */
Entry entry_for_sizes(Advisor *advisor, const char *home, MissingSizes missing);

/* survey.c. One source, with the project's files that it includes, from its bytes to entries. */

typedef struct {
  const SuggestLine *line;
  /* Files below these two folders are the project's. */
  const char *home;    /* the working folder */
  const char *root;    /* the one that holds all sources */
  Strings sources;     /* absolute */
  Table *definitions;  /* their index */
  Samples samples;     /* if there are any, only the loops that they pass through count */
  double least_weight; /* of those loops */
} Project;

/* A large source is shared out by function. */
typedef struct {
  CompileCommand command;
  int share, shares;
} Survey;

/* It enters the command's folder, so it is for a process of its own. `done` rises to 1. Reports errors. */
bool survey_source(Arena *arena, const Project *project, Survey survey, volatile double *done,
                   Entries *entries);

typedef VEC(Survey) Surveys;

/* workers.c. Shows progress on standard error, and reports errors. Returns how many sources failed. */
int run_surveys(Arena *arena, const Project *project, Surveys surveys, Entries *entries);

/* project.c. The entries of all the sources, not yet merged. Sources that are left out count in `failures`.
 */
Entries survey_project(Arena *arena, const SuggestLine *line, CompileCommands commands, Samples samples,
                       int *failures);

/* page.c. Adds a loop and its file to the report. */
ReportLoop *report_entry(Report *report, const Entry *entry);
