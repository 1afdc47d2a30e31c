/* What `tune` and `port` share: running the user's commands against a budget, and judging the runs. */
#pragma once

#include "driver/workspace.h"

#include <regex.h>

/* line.c. All report errors. */

typedef struct {
  const char *build, *run;
  double budget;
  Strings outputs;
  VEC(regex_t *) ignored;
} TrialLine;

/* The options of one verb, beside those of a TrialLine. */
typedef struct {
  const char *usage;
  const char *with_value, *without_value; /* separated by spaces */
  bool (*apply)(Arena *arena, const char *option, const char *value, void *own);
  void *own;
} VerbOptions;

bool trial_line_parse(Arena *arena, Strings words, VerbOptions verb, TrialLine *line);
/* Adds it to the ignored ones. NULL on an error. */
regex_t *trial_line_ignore(Arena *arena, const char *option, const char *pattern, TrialLine *line);
void trial_line_free(TrialLine *line);

/* session.c */

typedef struct {
  Arena *arena;
  Workspace workspace;
  double start, budget;
  int ending_signal;
  bool has_failed;
} Session;

typedef struct {
  int status; /* as a shell gives it */
  bool was_stopped;
  double seconds;
  Text output, errors;
} ShellResult;

/* Reports an error. */
bool session_open(Session *session);
/* Does not return if a signal has come. */
void session_close(Session *session);
double seconds_left(const Session *session);
/* Whether a signal or an error has ended it. */
bool is_cut_short(const Session *session);
/* Stops the command after `limit` seconds, or on a signal. */
ShellResult shell_run(Session *session, Arena *arena, const char *command, double limit);
void show_progress(const Session *session, const char *format, ...) PRINTF_LIKE(2);
/* Ends it with an error, below what a command has said. */
void session_fail(Session *session, const char *said, const char *format, ...) PRINTF_LIKE(3);
/* As much of its end as is worth showing. */
const char *tail_of(Arena *arena, const Text *text);
/* That of both its streams. */
const char *all_said(Arena *arena, const ShellResult *result);

/* results.c. Compares what runs print and write, line by line. */

typedef struct {
  Arena *arena;
  const TrialLine *line;
  bool skips_output;               /* only the files count */
  VEC(struct Expected *) expected; /* standard output, then each of the files; empty before the first run */
} Results;

/* The first run's are kept. Both return what is wrong with a run's, or NULL. */
const char *results_compare(Results *results, Text output);
/* Takes another run of the same program. Lines in which it differs no longer count. */
const char *results_allow(Results *results, Text output);
void results_count(const Results *results, int *compared, int *varying);

/* profile.c. What PRAGMACC_PROFILE writes under PRAGMACC_TUNING. */

typedef struct {
  const char *name, *kind, *target;
  int variant;
  long calls;
  double seconds, bytes_moved;
} ProfileRow;

typedef VEC(ProfileRow) Profile;

/* Rows that are not whole are left out. */
Profile profile_parse(Arena *arena, const char *text);

/* timings.c */

typedef VEC(double) Times;
typedef enum { COMPARISON_OPEN, COMPARISON_WON, COMPARISON_LOST } Comparison;

enum { FEWEST_PAIRS = 3, MOST_PAIRS = 5 };

double median_of(Times times);
/* Whether this time is enough below the other to be worth a change. */
bool is_gain(double seconds, double before);
/* From equally many runs of each, taken in turns. */
Comparison compare_times(Times challenger, Times holder);
/* Without asking whether noise could explain it. */
bool seems_slower(Times times, Times before);
