/* One source, with the project's files that it includes, from its bytes to entries. */
#pragma once

#include "front/database.h"
#include "suggest/entries.h"
#include "suggest/line.h"

typedef struct {
  const SuggestLine *line;
  const char *home,
      *root; /* the working folder, and the one that holds all sources: files below them are the project's */
} Project;

/* A large source is shared out by function. */
typedef struct {
  CompileCommand command;
  int share, shares;
} Survey;

/* It enters the command's folder, so it is for a process of its own. `done` rises to 1. Reports errors. */
bool survey_source(Arena *arena, const Project *project, Survey survey, volatile double *done,
                   Entries *entries);
