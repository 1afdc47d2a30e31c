/* What the files of `port` share. */
#pragma once

#include "suggest/suggester.h"
#include "trial/trial.h"

#include <sys/types.h>

typedef struct {
  TrialLine trial;
  const char *check, *report, *profile; /* or NULL */
  bool applies, allows_rounding;
} PortLine;

/* A loop that samples pass through. Times are seconds of the whole run. */
typedef struct {
  Entry entry;
  double before;
  double own;          /* of `before`, what no annotated loop around it covers */
  double after;        /* in the latest profile that had its pragma */
  double calls;        /* there, outside groups */
  double serial;       /* of `before`, what stays serial and is put down to this loop */
  bool is_kept;        /* its pragma is part of the result */
  const char *dropped; /* why its pragma is not, or NULL */
  bool is_at_fault;
} HotLoop;

typedef VEC(HotLoop *) HotLoops;

/* A file that may get pragmas. */
typedef struct {
  const char *path;
  Text original;
  Entries lines; /* all that it may get, in order */
} PortSource;

/* One set of pragmas, built and run. */
typedef struct {
  HotLoops loops;
  const char *problem, *said; /* NULL if all went well; and the command's own words */
  bool has_failed;            /* a command has, so no results were compared */
  double seconds;
  Profile profile;
} Attempt;

typedef struct {
  Arena *arena;
  PortLine line;
  Session session;
  Results results;

  CompileCommands commands;
  bool has_foreign_driver; /* the build runs a Fortran or C++ compiler too */
  double plain_build_seconds, build_seconds, plain_seconds;
  Samples samples;
  double scale; /* from their weights to seconds of the run; below 1 for several processes */

  Entries entries; /* not merged */
  HotLoops loops;  /* in the order of the source */
  VEC(PortSource) sources;
  pid_t guardian;
  int lifeline;

  HotLoops built; /* those whose pragmas the program on disk has */
  Attempt *best;  /* NULL unless one is faster than the plain build */
  bool ran_out_of_time;
} Porter;

/* builds.c */

/* The command, with these variables and one of the libraries of src/probes. NULL gives none. */
const char *with_probe(const Porter *porter, const char *probe, Strings variables, const char *command);
/* Learns the compile commands. Ends the session if it fails. */
bool build_first(Porter *porter);
ShellResult build_through_pragmacc(Porter *porter);
/* Leaves the tree as the user's own command does. */
void build_as_found(Porter *porter);
/* Makes any build compile all the sources again. */
void touch_sources(const Porter *porter);

/* stacks.c. From what the sampler wrote. */
Samples samples_of_stacks(Arena *arena, const char *text);

/* runs.c */

/* Takes the samples, the time and the results. Ends the session if it fails. */
bool measure_plain(Porter *porter);
/* NULL if a signal, an error or the budget has ended it. */
Attempt *attempt_pragmas(Porter *porter, HotLoops loops, bool is_timed);

/* loops.c */

/* Surveys the sampled functions. Returns the loops whose pragmas are worth a try, by time. */
HotLoops find_candidates(Porter *porter);
/* Gives each of its loops its time there. */
void take_profile(const Porter *porter, const Attempt *attempt);
/* Marks the loops of the result, and finds what stays serial. */
void settle_loops(Porter *porter);

/* sources.c. All report errors. */

void start_guardian(Porter *porter);
/* What the files hold then stays. */
void dismiss_guardian(Porter *porter);
/* Reads those that may get pragmas, and tells the guardian of them. */
bool open_sources(Porter *porter, HotLoops candidates);
/* The files get these loops' pragmas, and lose all others of ours. */
bool write_pragmas(Porter *porter, HotLoops loops);
/* Where a line of the loop's file lies once it has these pragmas. */
int shifted_line(const Porter *porter, HotLoops loops, const HotLoop *loop, int line);

/* search.c */
void find_best_pragmas(Porter *porter, HotLoops candidates);

/* summary.c */
Strings summary_lines(const Porter *porter);

/* page.c */
/* While the sources hold the result's pragmas. */
Strings explain_groups(Porter *porter);
/* While they hold none. */
bool write_port_page(Porter *porter, Strings summary, Strings groups);
