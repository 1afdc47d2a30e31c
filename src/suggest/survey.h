/* One source, with the project's files that it includes, from its bytes to entries. */
#pragma once

#include "front/database.h"
#include "suggest/entries.h"
#include "suggest/suggest.h"

typedef struct {
  const SuggestLine *line;
  /* Files below these two folders are the project's. */
  const char *home; /* the working folder */
  const char *root; /* the one that holds all sources */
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
