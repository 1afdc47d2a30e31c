/* Runs each survey in a process of its own, so that a crash loses one source and no more. */
#pragma once

#include "suggest/survey.h"

typedef VEC(Survey) Surveys;

/* Shows progress on standard error, and reports errors. Returns the number of sources that failed. */
int run_surveys(Arena *arena, const Project *project, Surveys surveys, Entries *entries);
