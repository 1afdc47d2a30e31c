/* `pragmacc tune`, and what its parts share. */
#pragma once

#include "base/tuned_params.h"
#include "trial/trial.h"

#define TUNE_USAGE "pragmacc tune --build CMD --run CMD [--budget TIME]"

typedef struct {
  TrialLine trial;
  const char *params, *crt;
  Strings targets;
  regex_t *clock; /* finds the time that a run reports, or NULL; it is among the ignored */
} TuneLine;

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
  Arena *arena;
  TuneLine line;
  Session session;
  double build_seconds, run_seconds; /* the longest build, and the shortest good run */
  int builds, runs, rejected;
  bool has_run_variant, remakes_all;

  const char *kept_params; /* what the files held before */
  TunedSections sections;
  SourceFile *kept_crt;
  IniSections crt_sections;

  Subjects subjects;
  Results results;
} Tuner;

/* tune.c. Takes the words after the verb, and returns the exit status. */
int tune_run(Arena *arena, Strings words);

/* line.c. It reports errors. */
bool tune_line_parse(Arena *arena, Strings words, TuneLine *line);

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

/* search.c */
void search(Tuner *tuner);
