/* `pragmacc tune`, and what its parts share. */
#pragma once

#include "base/tuned_params.h"
#include "driver/workspace.h"

#include <regex.h>

#define TUNE_USAGE "pragmacc tune --build CMD --run CMD [--budget SECONDS]"

typedef struct {
  const char *build, *run, *params, *crt;
  double budget;
  Strings outputs, targets;
  VEC(regex_t *) ignored;
  regex_t *clock; /* finds the time that a run reports, or NULL; it is among the ignored */
} TuneLine;

typedef VEC(double) Times;

typedef struct {
  int id;
  IniSettings settings;
  const char *move; /* what sets it apart from the best that it was made from, or NULL */
  bool is_in_file;  /* it was there before the search */
  bool is_out;      /* it has been rejected, or has lost a duel */
  Times times;
} Candidate;

typedef VEC(Candidate *) Candidates;

/* A name in the profile that takes enough time to be worth tuning. */
typedef struct {
  const char *name, *kind, *target;
  Candidate *defaults, *best;
  Candidate *picked; /* for the next run */
  Candidates all;
  Candidates round;   /* compiled in now, for their first run */
  Strings poor_moves; /* that gained nothing, and wait until the others are used up */
  double seconds;     /* in the last run; negative if the picked variant did not run */
  bool is_foreign;    /* only its variants in the file can run */
  bool is_settled;
} TunedConstruct;

typedef VEC(TunedConstruct *) Subjects;

typedef struct {
  const char *name, *kind, *target;
  int variant;
  long calls;
  double seconds;
} ProfileRow;

typedef VEC(ProfileRow) Profile;

typedef struct {
  Arena *arena;
  TuneLine line;
  Workspace workspace;
  double start;
  double build_seconds, run_seconds; /* the longest build, and the shortest good run */
  int ending_signal, builds, runs, rejected;
  bool has_failed, has_run_variant, remakes_all;

  const char *kept_params; /* what the files held before */
  TunedSections sections;
  SourceFile *kept_crt;
  IniSections crt_sections;

  Subjects subjects;
  VEC(Text) expected; /* standard output, then each of the outputs; empty before the first run */
} Tuner;

/* tune.c. Takes the words after the verb, and returns the exit status. */
int tune_run(Arena *arena, Strings words);

/* line.c. It reports errors. */
bool tune_line_parse(Arena *arena, Strings words, TuneLine *line);

/* shell.c */
typedef struct {
  int status; /* as a shell gives it */
  bool was_stopped;
  double seconds;
  Text output, errors;
} ShellResult;

double seconds_left(const Tuner *tuner);
/* Whether a signal or an error has ended the search. */
bool is_cut_short(const Tuner *tuner);
/* Stops the command after `limit` seconds, or on a signal. */
ShellResult shell_run(Tuner *tuner, Arena *arena, const char *command, double limit);
void show_progress(const Tuner *tuner, const char *format, ...) PRINTF_LIKE(2);

/* profile.c. Rows that are not whole are left out. */
Profile profile_parse(Arena *arena, const char *text);

/* records.c: the two .ini files. All report errors. */
bool read_records(Tuner *tuner);
/* For each of --targets, adds a variant of the subjects' loops to what the file keeps. */
void keep_target_variants(Tuner *tuner);
/* With each subject's best variant, and if asked, those of its round. */
bool write_records(Tuner *tuner, bool with_round);
/* The user's crt.ini, with the subjects' picked variants. */
const char *crt_text(const Tuner *tuner, Arena *arena);

/* subjects.c */
void choose_subjects(Tuner *tuner, Profile profile);
enum { LEVELS = 3 };
/* 1 for a task and 2 for a graph, whose times hold those of others; else 0. */
int level_of(const TunedConstruct *subject);
void pick_best(Tuner *tuner);
/* NULL if one with these settings is there already. */
Candidate *add_candidate(Arena *arena, TunedConstruct *subject, IniSettings settings);

/* moves.c. Fills the subject's round with untried neighbours of its best variant. */
void plan_round(const Tuner *tuner, TunedConstruct *subject);

/* trials.c */
typedef enum { RUN_GOOD, RUN_BAD, RUN_NOT_COMPILED_IN, RUN_STOPPED } RunVerdict;

typedef struct {
  RunVerdict verdict;
  double seconds;
  const char *problem, *errors;
  Profile profile;
} Run;

/* Returns whether the program has been built. */
bool build_program(Tuner *tuner);
/* Runs the picked variants, and compares the results with those of the first run. */
Run run_program(Tuner *tuner, bool is_profiled);
/* Ends the search with an error. */
void give_up(Tuner *tuner, const char *errors, const char *format, ...) PRINTF_LIKE(3);

/* timings.c */
typedef enum { COMPARISON_OPEN, COMPARISON_WON, COMPARISON_LOST } Comparison;

enum { FEWEST_PAIRS = 3, MOST_PAIRS = 5 };

double median_of(Times times);
/* Whether this time is enough below the other to be worth a change. */
bool is_gain(double seconds, double before);
/* From equally many runs of each, taken in turns. */
Comparison compare_times(Times challenger, Times holder);
/* Without asking whether noise could explain it. */
bool seems_slower(Times times, Times before);

/* search.c */
void search(Tuner *tuner);
